-- Histograms, as bars or as a stepped outline.
local array = require "lamina.array"
local axis = require "lamina.plot.axis"
local cairo = require "lamina.optional" "canvas"
local data = require "lamina.plot.data"
local options = require "lamina.options"

---@class lamina.figure
local Figure = require "lamina.plot.figure"

---@class lamina.histogram_plot_options
---@field values? lamina.plot_values of any shape
---@field bins? integer
---@field range? number[]
---@field histogram? lamina.histogram in place of values
---@field edges? lamina.plot_values with counts, in place of values
---@field counts? lamina.plot_values
---@field density? boolean scales the area to 1
---@field style? "bars"|"step"
---@field label? string
---@field colour? integer|string

local RULES = {
  values = { "array" },
  bins = { "count" },
  range = { "table" },
  histogram = { "lamina.histogram" },
  edges = { "array" },
  counts = { "array" },
  density = { "boolean" },
  style = { { "bars", "step" }, "bars" },
  label = { "string" },
  colour = { "count|string" },
}
Figure.MARK_RULES.histogram = RULES

local MOST_BINS = 100000

---Bins the values, by default by Rice's rule.
---@return lamina.histogram
local function bin(o)
  local values = array.is(o.values) and o.values or data.copy("values", o.values)
  local bins = o.bins or math.min(math.max(math.ceil(2 * values:size() ^ (1 / 3)), 5), 100)
  if bins > MOST_BINS then error(("option 'bins' must be at most %d"):format(MOST_BINS), 0) end
  local low, high = table.unpack(axis.check_range(o.range) or { cairo.extent(values) })
  local histogram = require "lamina.histogram" { bins = bins, range = { axis.widen(low, high) } }
  histogram:add(values)
  return histogram
end

---@return lamina.array edges, lamina.array counts
local function read_bins(o)
  local sources = (o.values and 1 or 0) + (o.histogram and 1 or 0) + (o.counts and 1 or 0)
  if sources ~= 1 or (o.edges == nil) ~= (o.counts == nil) then
    error("a histogram needs one of: 'values', 'histogram', or 'edges' with 'counts'", 3)
  end
  if not o.values and (o.bins or o.range) then error("'bins' and 'range' go with 'values'", 3) end
  local histogram = o.values and bin(o) or o.histogram
  local counts, count = data.vector("counts", o.counts or histogram:counts())
  if count == 0 then error("option 'counts' must not be empty", 3) end
  return data.edges("edges", o.edges or histogram:edges(), count), counts
end

---@param edges lamina.array
---@param counts lamina.array
---@return lamina.array
local function density(edges, counts)
  local total = array.where(counts:isnan(), 0, counts):sum()
  return total > 0 and counts / total / data.steps(edges):abs() or array.zeros(#counts)
end

---The outline of the bars, from the floor back to the floor. With `parted`, it drops between bars.
---@param edges lamina.array
---@param heights lamina.array
---@param scale lamina.scale
---@param parted boolean
---@return lamina.array x, lamina.array y, lamina.array floor
local function outline(edges, heights, scale, parted)
  local base, corners = scale.log and scale.low / 2 or 0, parted and 3 or 2
  if scale.log then heights = array.where(heights:lt(base), base, heights) end
  local x = array.zeros { #edges, corners } + edges:reshape { -1, 1 }
  local y = array.full({ #edges, corners }, base)
  y:slice({ 2, -1 }, 1):assign(heights)
  y:slice({ 1, -2 }, corners):assign(heights)
  return x:flatten(), y:flatten(), array.full(x:size(), base)
end

---Draws how values are distributed.
---@param given lamina.histogram_plot_options
---@return lamina.figure self
function Figure:histogram(given)
  local o = options.read(given, RULES)
  local edges, heights = read_bins(o)
  if o.density then heights = density(edges, heights) end
  local colour, has_bars = self:pick_colour(o.colour), o.style == "bars"
  local fill = has_bars and { colour = colour, opacity = 0.4 } or nil
  local line = { colour = colour, width = has_bars and 0.75 or 1.5 }
  local extent = axis.extent(heights)
  extent.low, extent.high = math.min(extent.low, 0), math.max(extent.high, 0)
  extent.least_positive = extent.least_positive / 2 -- keeps the lowest bar visible on a log axis
  extent.flush_low = extent.low == 0
  if extent.low == extent.high then extent.high = 1 end
  return self:add {
    label = o.label,
    fill = fill,
    border = has_bars and line or nil,
    line = not has_bars and line or nil,
    x = axis.extent(edges),
    y = extent,
    touches = function(box, view)
      local x, y = outline(edges, heights, view.y, true)
      return cairo.touches(box, view, x, y, true)
    end,
    draw = function(canvas, view)
      local is_roomy = math.abs(view.x.to - view.x.from) > 7 * #heights
      local x, y, floor = outline(edges, heights, view.y, has_bars and is_roomy)
      if fill then canvas:band(fill, view, x, floor, y) end
      canvas:line(line, view, x, y)
    end,
  }
end
