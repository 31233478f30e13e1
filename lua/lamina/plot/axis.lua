-- An axis: the range it shows, and where that lies on the page.
local cairo = require "lamina.optional" "canvas"
local options = require "lamina.options"
local style = require "lamina.plot.style"
local ticks = require "lamina.plot.ticks"

local axis = {}

---@class lamina.axis_options
---@field label? string
---@field unit? string
---@field range? number[] the lowest and the highest value shown
---@field log? boolean
---@field reverse? boolean

---What a mark needs of one axis.
---@class lamina.extent
---@field low number
---@field high number
---@field least_positive number
---@field flush_low? boolean no margin is wanted below it
---@field flush_high? boolean
---@field reverse? boolean
---@field whole? boolean it counts rows or columns

---@class lamina.axis: lamina.scale
---@field options lamina.axis_options
---@field reverse? boolean
---@field whole? boolean
---@field ticks lamina.ticks
---@field caption string[] its lines
---@field label_width number of the widest tick label

local RULES = {
  label = { "string" },
  unit = { "string" },
  range = { "table" },
  log = { "boolean" },
  reverse = { "boolean" },
}
local MARGIN = 0.04
local OVERHANG = 32 -- how much longer than its axis a caption may be, in points
local LARGEST, SMALLEST = 1e300, 1e-300

---@param key string
---@param pair any
---@return number[]
function axis.check_pair(key, pair)
  for i = 1, 2 do
    if not (#pair == 2 and type(pair[i]) == "number" and math.abs(pair[i]) <= LARGEST) then
      error(("option '%s' must be two finite numbers"):format(key), 0)
    end
  end
  return { pair[1] + 0.0, pair[2] + 0.0 }
end

---@param range? number[]
---@return number[]?
function axis.check_range(range)
  range = range and axis.check_pair("range", range)
  if range and range[1] > range[2] then
    error(("option 'range' must run from low to high, got %g to %g"):format(range[1], range[2]), 0)
  end
  return range
end

---@param given? string|lamina.axis_options
---@return lamina.axis_options
function axis.read(given)
  local o =
    options.read(type(given) == "string" and { label = given } or given --[[@as table]], RULES)
  o.range = axis.check_range(o.range)
  if o.log and o.range and o.range[1] <= 0 then
    error(("a logarithmic axis needs a positive range, got %g"):format(o.range[1]), 0)
  end
  return o
end

---@param values lamina.plot_values
---@param flush? boolean
---@return lamina.extent
function axis.extent(values, flush)
  local low, high, least = cairo.extent(values)
  return { low = low, high = high, least_positive = least, flush_low = flush, flush_high = flush }
end

---A range that has room for ticks, even if the data are constant or absent.
---@param low number
---@param high number
---@param log? boolean
---@return number low, number high
function axis.widen(low, high, log)
  if low > high then return log and 1 or 0, log and 10 or 1 end
  local least = log and SMALLEST or -LARGEST
  low, high = math.min(math.max(low, least), LARGEST), math.min(math.max(high, least), LARGEST)
  local size = math.max(-low, high)
  if high - low > math.max(1e-13 * size, SMALLEST) then return low, high end
  if log then return low / 2, high * 2 end
  local half = size > 100 * SMALLEST and size / 10 or 1
  return low - half, high + half
end

---@param extents lamina.extent[]
---@param log? boolean
---@return number low, number high
local function data_range(extents, log)
  local low, high, flush_low, flush_high = math.huge, -math.huge, false, false
  for _, extent in ipairs(extents) do
    local least = log and extent.least_positive or extent.low
    if least < low then
      low, flush_low = least, least == extent.low and extent.flush_low == true
    end
    if extent.high > high then
      high, flush_high = extent.high, extent.flush_high == true
    end
  end
  low, high = axis.widen(low, high, log)
  local below, above = flush_low and 0 or MARGIN, flush_high and 0 or MARGIN
  if log then
    local decades = math.log(high, 10) - math.log(low, 10)
    return axis.widen(low / 10 ^ (below * decades), high * 10 ^ (above * decades), log)
  end
  return low - below * (high - low), high + above * (high - low)
end

---@param o lamina.axis_options
---@param extents lamina.extent[]
---@return lamina.axis
function axis.new(o, extents)
  local self = { options = o, log = o.log, reverse = o.reverse, whole = #extents > 0 }
  if o.range then
    self.low, self.high = axis.widen(o.range[1], o.range[2], o.log)
  else
    self.low, self.high = data_range(extents, o.log)
  end
  for _, extent in ipairs(extents) do
    if self.reverse == nil then self.reverse = extent.reverse end
    self.whole = self.whole and extent.whole == true
  end
  return self
end

---@param scale lamina.scale
---@param value number
---@return number position which is far off the page for a value that a logarithm cannot show
function axis.place(scale, value)
  local low, high = scale.low, scale.high
  if scale.log then
    value, low, high = math.log(math.max(value, 0)), math.log(low), math.log(high)
  end
  local fraction = math.min(math.max((value - low) / (high - low), -100), 100)
  return scale.from + fraction * (scale.to - scale.from)
end

---@param self lamina.axis
---@return number span in data units, or in decades
function axis.span(self)
  return self.log and math.log(self.high, 10) - math.log(self.low, 10) or self.high - self.low
end

---@param self lamina.axis
---@param count number the most intervals that there is room for
---@return lamina.ticks
function axis.ticks(self, count)
  local choose = self.log and ticks.logarithmic or ticks.linear
  return choose(self.low, self.high, math.max(count, 2), self.whole)
end

---@param self lamina.axis
---@param count number
local function choose_ticks(self, count)
  self.ticks = axis.ticks(self, count)
  self.label_width = 0
  for _, tick in ipairs(self.ticks) do
    self.label_width = math.max(self.label_width, style.width(style.tick, tick.label or ""))
  end
end

---Lays the axis between two page positions, with as many ticks as read well there.
---@param self lamina.axis
---@param from number left, or bottom
---@param to number right, or top
function axis.lay(self, from, to)
  local length, is_level = math.abs(to - from), from < to
  choose_ticks(self, math.min(length / (is_level and 46 or 30), 10))
  if is_level and self.label_width > 30 then
    choose_ticks(self, math.min(length / (self.label_width + 18), 8))
  end
  local caption = ticks.caption(self.ticks, self.options.label, self.options.unit)
  self.caption = style.wrap(style.caption, caption, length + OVERHANG)
  self.from, self.to = self.reverse and to or from, self.reverse and from or to
end

return axis
