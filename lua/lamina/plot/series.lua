-- Lines, scattered points and bands.
local array = require "lamina.array"
local axis = require "lamina.plot.axis"
local cairo = require "lamina.optional" "canvas"
local data = require "lamina.plot.data"
local options = require "lamina.options"

---@class lamina.figure
local Figure = require "lamina.plot.figure"

---@class lamina.series_options
---@field x? lamina.plot_values 1, 2, 3, ... by default
---@field label? string for the legend
---@field colour? integer|string a palette number, a name or "#rrggbb"

---@class lamina.line_options: lamina.series_options
---@field y lamina.plot_values
---@field dash? boolean
---@field width? number
---@field markers? boolean

---@class lamina.scatter_options: lamina.series_options
---@field y lamina.plot_values
---@field size? number a dot's diameter; it falls with the number of points by default
---@field opacity? number likewise

---@class lamina.band_options: lamina.series_options
---@field low lamina.plot_values
---@field high lamina.plot_values

local VALUES = { "array", required = true }
local SERIES = { x = { "array" }, label = { "string" }, colour = { "count|string" } }

local LINE = options.join(SERIES, {
  y = VALUES,
  dash = { "boolean" },
  width = { "positive", 1.5 },
  markers = { "boolean" },
})
local SCATTER =
  options.join(SERIES, { y = VALUES, size = { "positive" }, opacity = { "fraction" } })
local BAND = options.join(SERIES, { low = VALUES, high = VALUES })
Figure.MARK_RULES.line, Figure.MARK_RULES.scatter = LINE, SCATTER

---@param o table
---@param key string
---@return lamina.array x, lamina.array values, integer count
local function read_points(o, key)
  local values, count = data.vector(key, o[key])
  local x = data.vector("x", o.x or array.linspace(1, count, count), count)
  return x, values, count
end

---Joins points with a line, which breaks at NaN.
---@param given lamina.line_options
---@return lamina.figure self
function Figure:line(given)
  local o = options.read(given, LINE)
  if o.width > 20 then error(("a line's 'width' must be at most 20, got %g"):format(o.width), 2) end
  local x, y = read_points(o, "y")
  local line = { colour = self:pick_colour(o.colour), width = o.width, dash = o.dash }
  local dot = o.markers and { colour = line.colour, width = o.width + 3.5 } or nil
  return self:add {
    label = o.label,
    line = line,
    dot = dot,
    x = axis.extent(x, not dot),
    y = axis.extent(y),
    touches = function(box, view) return cairo.touches(box, view, x, y, true) end,
    draw = function(canvas, view)
      canvas:line(line, view, x, y)
      if dot then canvas:dots(dot, view, x, y) end
    end,
  }
end

---Draws a dot at each point.
---@param given lamina.scatter_options
---@return lamina.figure self
function Figure:scatter(given)
  local o = options.read(given, SCATTER)
  if o.size and o.size > 50 then error(("'size' must be at most 50, got %g"):format(o.size), 2) end
  local x, y, count = read_points(o, "y")
  local crowding = math.max(count / 100, 1) ^ 0.17 -- about 5 for a million points
  local dot = {
    colour = self:pick_colour(o.colour),
    width = o.size or math.max(5 / crowding, 1.2),
    opacity = o.opacity or (0.85 / crowding),
  }
  return self:add {
    label = o.label,
    dot = dot,
    x = axis.extent(x),
    y = axis.extent(y),
    touches = function(box, view) return cairo.touches(box, view, x, y) end,
    draw = function(canvas, view) canvas:dots(dot, view, x, y) end,
  }
end

---Shades the area between two curves. Without a colour it takes that of the next series.
---@param given lamina.band_options
---@return lamina.figure self
function Figure:band(given)
  local o = options.read(given, BAND)
  local x, low, count = read_points(o, "low")
  local high = data.vector("high", o.high, count)
  local fill = { colour = self:pick_colour(o.colour or self.colours_taken + 1), opacity = 0.2 }
  local extent, upper = axis.extent(low), axis.extent(high)
  extent.low, extent.high = math.min(extent.low, upper.low), math.max(extent.high, upper.high)
  extent.least_positive = math.min(extent.least_positive, upper.least_positive)
  return self:add {
    label = o.label,
    fill = fill,
    x = axis.extent(x, true),
    y = extent,
    touches = function(box, view)
      return cairo.touches(box, view, x, low, true) or cairo.touches(box, view, x, high, true)
    end,
    draw = function(canvas, view) canvas:band(fill, view, x, low, high) end,
  }
end
