-- Heat maps.
local axis = require "lamina.plot.axis"
local cairo = require "lamina.optional" "canvas"
local colours = require "lamina.plot.colours"
local data = require "lamina.plot.data"
local options = require "lamina.options"

---@class lamina.figure
local Figure = require "lamina.plot.figure"

---@class lamina.heatmap_options
---@field values lamina.array|number[][] indexed [row, column]
---@field x? lamina.plot_values the first and the last column edge, or all of them
---@field y? lamina.plot_values likewise; the first edge belongs to row 1
---@field origin? "upper"|"lower" where row 1 goes
---@field range? number[] the values at the two ends of the colour map
---@field colours? string|(integer|string)[] "sequential", "thermal", "diverging", "grey" or a list
---@field label? string of the colour bar
---@field unit? string
---@field colour_bar? boolean
---@field opacity? number below 1, earlier marks show through

local RULES = {
  values = { "array", required = true },
  x = { "array" },
  y = { "array" },
  origin = { { "upper", "lower" }, "upper" },
  range = { "table" },
  colours = { "string|table", "sequential" },
  label = { "string" },
  unit = { "string" },
  colour_bar = { "boolean", true },
  opacity = { "fraction", 1 },
}
Figure.MARK_RULES.heatmap = RULES

---Without edges, cell i is centred on i.
---@param key string
---@param given? lamina.plot_values
---@param count integer
---@return lamina.array edges, lamina.extent
local function read_edges(key, given, count)
  local edges = data.edges(key, given or { 0.5, count + 0.5 }, count)
  local extent = axis.extent(edges, true)
  extent.whole = not given
  return edges, extent
end

---@return number low, number high
local function colour_range(o, values)
  local range = axis.check_range(o.range)
  if range then return axis.widen(range[1], range[2]) end
  local low, high = cairo.extent(values)
  if o.colours ~= "diverging" then return axis.widen(low, high) end
  local reach = math.max(-low, high, 0)
  return axis.widen(-reach, reach)
end

---Colours a grid of cells by value, leaving those that are NaN clear.
---@param given lamina.heatmap_options
---@return lamina.figure self
function Figure:heatmap(given)
  local o = options.read(given, RULES)
  local values = data.copy("values", o.values)
  local shape = values:shape()
  if #shape ~= 2 or shape[1] == 0 or shape[2] == 0 then
    error("option 'values' must have rows and columns, got shape " .. table.concat(shape, " x "), 2)
  end
  local x, x_extent = read_edges("x", o.x, shape[2])
  local y, y_extent = read_edges("y", o.y, shape[1])
  y_extent.reverse = (o.origin == "upper") == (y[1] < y[2])
  local low, high = colour_range(o, values)
  local map = colours.map(o.colours)
  if o.colour_bar or not self.colour_bar then self.colour_map = map end
  if o.colour_bar then
    self.colour_bar = { label = o.label, unit = o.unit, range = { low, high } }
  end
  return self:add {
    x = x_extent,
    y = y_extent,
    touches = function() return true end,
    draw = function(canvas, view) canvas:cells(view, values, x, y, map, low, high, o.opacity) end,
  }
end
