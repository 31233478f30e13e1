-- Several figures as the panels of one.
local Drawing = require "lamina.plot.drawing"
local layout = require "lamina.plot.layout"

---@class lamina.grid: lamina.drawing
---@field figures lamina.figure[]
---@field columns integer
local Grid = { __name = "lamina.grid", render = Drawing.render, save = Drawing.save }
Grid.__index = Grid

---Each column's width, and the indent that lines up the frames that fill their panels.
---@param self lamina.grid
---@return number[] widths, number[] indents
local function measure_columns(self)
  local widths, indents = {}, {}
  for i, figure in ipairs(self.figures) do
    local column = (i - 1) % self.columns + 1
    local indent = layout.EDGE + layout.breadth(layout.new(figure, 0, 0).y)
    widths[column] = math.max(widths[column] or 0, math.ceil(figure.width))
    indents[column] = math.max(indents[column] or 0, indent)
  end
  return widths, indents
end

---@nodoc
---@return lamina.layout[] panels, number width, number height
function Grid:arrange()
  local widths, indents = measure_columns(self)
  local panels, left, top, right, bottom = {}, 0, 0, 0, 0
  for i, figure in ipairs(self.figures) do
    local column = (i - 1) % self.columns + 1
    if column == 1 then
      left, top = 0, bottom
    end
    panels[i] = layout.new(figure, left, top, indents[column])
    left = left + widths[column]
    right, bottom = math.max(right, left), math.max(bottom, math.ceil(top + panels[i].height))
  end
  return panels, right, bottom
end

---Says in words what the panels show.
---@return string
function Grid:describe()
  local parts = {}
  for i, figure in ipairs(self.figures) do
    parts[i] = figure:describe()
  end
  return table.concat(parts, ". ")
end

function Grid:__tostring() return ("lamina.grid (%d panels)"):format(#self.figures) end

return Grid
