-- lamina.plot: figures as PNG, SVG and PDF files.
local Figure = require "lamina.plot.figure"
local Grid = require "lamina.plot.grid"
local options = require "lamina.options"
local split = require "lamina.plot.split"

require "lamina.plot.annotations"
require "lamina.plot.heatmap"
require "lamina.plot.histogram"
require "lamina.plot.series"

---Figures as PNG, SVG and PDF files.
---@class lamina.plot
local plot = {}

---Makes an empty figure.
---@param given? lamina.figure_options
---@return lamina.figure
function plot.figure(given)
  local figure = Figure.new(options.read(given, Figure.RULES))
  return figure
end

---Sets figures in rows as the panels of one file.
---@param given { [integer]: lamina.figure, columns: integer? }
---@return lamina.grid
function plot.grid(given)
  local figures, named = split(given)
  local o = options.read(named, { columns = { "count", math.ceil(math.sqrt(#figures)) } })
  for _, figure in ipairs(figures) do
    if getmetatable(figure) == Grid then error("a grid cannot hold another grid", 2) end
  end
  return setmetatable({ figures = figures, columns = o.columns }, Grid)
end

-- The figure's options among a shortcut's. `x`, `y` and a line's `width` belong to the mark.
local FIGURE_KEYS = {
  title = "title",
  x_axis = "x",
  y_axis = "y",
  figure_width = "width",
  figure_height = "height",
  aspect = "aspect",
  legend = "legend",
}

---@param method string
---@param given table
---@return lamina.figure
local function shortcut(method, given)
  local rules = options.join(Figure.MARK_RULES[method])
  for key, name in pairs(FIGURE_KEYS) do
    rules[key] = Figure.RULES[name]
  end
  local for_figure, for_mark = {}, {}
  for key, value in pairs(options.read(given, rules)) do
    if FIGURE_KEYS[key] then
      for_figure[FIGURE_KEYS[key]] = value
    else
      for_mark[key] = value
    end
  end
  local add = Figure[method] --[[@as function]]
  return add(plot.figure(for_figure), for_mark)
end

---@class lamina.shortcut_options
---@field title? string
---@field x_axis? string|lamina.axis_options
---@field y_axis? string|lamina.axis_options
---@field figure_width? number
---@field figure_height? number
---@field aspect? "auto"|"equal"
---@field legend? string|false

---Makes a figure of one line.
---@param given lamina.line_options|lamina.shortcut_options
---@return lamina.figure
function plot.line(given) return shortcut("line", given) end

---Makes a figure of one set of points.
---@param given lamina.scatter_options|lamina.shortcut_options
---@return lamina.figure
function plot.scatter(given) return shortcut("scatter", given) end

---Makes a figure of one histogram.
---@param given lamina.histogram_plot_options|lamina.shortcut_options
---@return lamina.figure
function plot.histogram(given) return shortcut("histogram", given) end

---Makes a figure of one heat map.
---@param given lamina.heatmap_options|lamina.shortcut_options
---@return lamina.figure
function plot.heatmap(given) return shortcut("heatmap", given) end

return plot
