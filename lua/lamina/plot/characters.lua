-- A figure as text. Cairo draws the marks as for a file, and the axes are set in characters.
local axis = require "lamina.plot.axis"
local cairo = require "lamina.optional" "canvas"
local glyphs = require "lamina.plot.glyphs"
local layout = require "lamina.plot.layout"
local terminal = require "lamina.terminal"
local text = require "lamina.plot.text"
local ticks = require "lamina.plot.ticks"

local MARGIN = 8 -- characters left of the frame

---The labels of an axis, by the character from 1 that each belongs to.
---@param a lamina.axis
---@param step number points to the character
---@param spacing integer characters from one label to the next, at least
---@return table<integer, string> labels
---@return string caption
local function labels_of(a, step, spacing)
  local length, labels = math.abs(a.to - a.from) // step, {}
  local chosen = axis.ticks(a, length / spacing)
  for _, tick in ipairs(chosen) do
    local place = math.min(math.max(axis.place(a, tick.value) // step + 1, 1), length)
    labels[place] = labels[place] or tick.label
  end
  return labels, text.clean(ticks.caption(chosen, a.options.label, a.options.unit))
end

---@param plan lamina.layout
---@param columns integer
---@param rows integer
---@return integer columns
---@return integer rows
local function fit_frame(plan, columns, rows)
  if plan.figure.aspect == "equal" then
    local ratio = axis.span(plan.y) / axis.span(plan.x) * glyphs.WIDTH / glyphs.HEIGHT
    columns = math.max(math.floor(math.min(columns, rows / ratio) + 0.5), 2)
    rows = math.max(math.floor(math.min(rows, columns * ratio) + 0.5), 1)
  end
  axis.lay(plan.x, 0, columns * glyphs.WIDTH)
  axis.lay(plan.y, rows * glyphs.HEIGHT, 0)
  return columns, rows
end

---@param plan lamina.layout
---@param columns integer
---@param rows integer
---@param coloured boolean
---@return string[]
local function draw_marks(plan, columns, rows, coloured)
  local canvas <close> = cairo.new("png", columns * glyphs.WIDTH, rows * glyphs.HEIGHT)
  for _, mark in ipairs(plan.figure.marks) do
    mark.draw(canvas, { x = plan.x, y = plan.y })
  end
  return glyphs[plan.figure.colour_map and "blocks" or "dots"](canvas:pixels(), coloured)
end

---@param a lamina.axis
---@param columns integer
---@param lines string[] gains the axis, its labels and its caption
local function add_level_axis(a, columns, lines)
  local labels, caption = labels_of(a, glyphs.WIDTH, 9)
  local spine, row = {}, ""
  for column = 1, columns do
    local label = labels[column]
    local start = label and MARGIN + column - terminal.width(label) // 2
    if label and start > terminal.width(row) then row = terminal.pad(row, start) .. label end
    spine[column] = label and "┬" or "─"
  end
  table.insert(lines, (" "):rep(MARGIN) .. "└" .. table.concat(spine))
  table.insert(lines, row)
  table.insert(lines, (" "):rep(MARGIN + 1 + (columns - terminal.width(caption)) // 2) .. caption)
end

---@param plan lamina.layout
---@param coloured boolean
---@return string
local function colour_bar(plan, coloured)
  local map, blocks, length = plan.figure.colour_map, {}, 24
  for i = 1, length do
    local colour = map[1 + (i - 1) * (#map - 1) // (length - 1)]
    blocks[i] = glyphs.block(colour, colour, coloured)
  end
  local bar = assert(plan.bar)
  local caption = text.clean(ticks.caption({}, bar.options.label, bar.options.unit))
  return ("%.4g %s %.4g  %s"):format(bar.low, table.concat(blocks), bar.high, caption)
end

---@param figure lamina.figure
---@param coloured boolean
---@return string
local function key(figure, coloured)
  local entries = {}
  for _, mark in ipairs(figure.legend == "none" and {} or figure.marks) do
    local pen = mark.label and (mark.border or mark.line or mark.dot or mark.fill)
    if pen then
      table.insert(
        entries,
        glyphs.ink("━━", pen.colour, coloured) .. " " .. text.clean(mark.label)
      )
    end
  end
  return table.concat(entries, "  ")
end

---@param figure lamina.figure
---@param width integer of the screen, in characters
---@param height integer
---@param coloured boolean
---@return string
return function(figure, width, height, coloured)
  local plan, indent = layout.new(figure, 0, 0), (" "):rep(MARGIN + 1)
  local columns, rows = fit_frame(plan, math.max(width - MARGIN - 5, 8), math.max(height - 8, 4))
  local labels, caption = labels_of(plan.y, glyphs.HEIGHT, 3)
  local lines = { indent .. text.clean(figure.title), caption }
  for row, marks in ipairs(draw_marks(plan, columns, rows, coloured)) do
    local label = labels[row] or ""
    local edge = labels[row] and " ┤" or " │"
    table.insert(lines, (" "):rep(MARGIN - 1 - terminal.width(label)) .. label .. edge .. marks)
  end
  add_level_axis(plan.x, columns, lines)
  if plan.bar then table.insert(lines, indent .. colour_bar(plan, coloured)) end
  table.insert(lines, indent .. key(figure, coloured))
  local page = (table.concat(lines, "\n") .. "\n"):gsub(" +\n", "\n"):gsub("\n+", "\n")
  return page:match "^\n?(.*)\n"
end
