-- lamina.show: a look at a value without leaving the terminal.
local characters = require "lamina.plot.characters"
local guess = require "lamina.plot.guess"
local terminal = require "lamina.terminal"

local MOST_COLUMNS, MOST_ROWS = 120, 48

---Draws in the terminal: a vector as a curve, a matrix as a map, a histogram, a mesh, a field, a
---frame of a recording, or a figure.
---@param subject any
---@param given? lamina.show_options
return function(subject, given)
  local drawing, columns, rows = guess(subject, given), terminal.size()
  columns, rows = math.min(columns, MOST_COLUMNS), math.min(rows, MOST_ROWS)
  for _, figure in ipairs(drawing.figures or { drawing }) do
    print(characters(figure, columns, rows, terminal.has_colour()))
  end
end
