-- The key to a figure's labelled marks.
local colours = require "lamina.plot.colours"
local style = require "lamina.plot.style"

local legend = {}

---@class lamina.legend
---@field [integer] { mark: lamina.mark, label: string, x: number, y: number }
---@field width number
---@field height number

local SWATCH, GAP, ROW, PADDING, INSET = 18, 6, 15, 4, 5

-- Across and down the frame, in order of preference.
local PLACES = {
  { "top right", 1, 0 },
  { "top left", 0, 0 },
  { "bottom right", 1, 1 },
  { "bottom left", 0, 1 },
  { "right", 1, 0.5 },
  { "left", 0, 0.5 },
}

legend.CHOICES = { "auto", "above", "none" }
for _, place in ipairs(PLACES) do
  table.insert(legend.CHOICES, place[1])
end

---Sets the entries in one column, or with `flowing` in as few rows as fit.
---@param marks lamina.mark[]
---@param room number
---@param flowing? boolean
---@return lamina.legend
function legend.arrange(marks, room, flowing)
  local key, x = { width = 0, height = 0 }, 0
  for _, mark in ipairs(marks) do
    if mark.label and mark.label ~= "" then
      local label = style.shorten(style.key, mark.label, room - SWATCH - GAP)
      local width = SWATCH + GAP + style.width(style.key, label)
      if #key == 0 or not flowing or x + width > room then
        x, key.height = 0, key.height + ROW
      end
      key[#key + 1] = { mark = mark, label = label, x = x, y = key.height - ROW / 2 }
      key.width = math.max(key.width, x + width)
      x = x + width + 14
    end
  end
  return key
end

---@param marks lamina.mark[]
---@param box lamina.box
---@param view lamina.view
local function is_clear(marks, box, view)
  for _, mark in ipairs(marks) do
    if mark.touches(box, view) then return false end
  end
  return true
end

---The box of the chosen place in the frame, or for "auto" of the first that hides no data.
---@param key lamina.legend
---@param figure lamina.figure
---@param frame lamina.box
---@param view lamina.view
---@return lamina.box?
function legend.find_place(key, figure, frame, view)
  local width, height = key.width + 2 * PADDING, key.height + 2 * PADDING
  local spare_x = frame.right - frame.left - 2 * INSET - width
  local spare_y = frame.bottom - frame.top - 2 * INSET - height
  if spare_x < 0 or spare_y < 0 then return nil end
  for _, place in ipairs(PLACES) do
    local left, top =
      frame.left + INSET + place[2] * spare_x, frame.top + INSET + place[3] * spare_y
    local box = { left = left, top = top, right = left + width, bottom = top + height }
    if figure.legend == place[1] then return box end
    if figure.legend == "auto" and is_clear(figure.marks, box, view) then return box end
  end
end

---@param canvas lamina.canvas
---@param mark lamina.mark
---@param x number
---@param y number
local function draw_swatch(canvas, mark, x, y)
  local area =
    style.outline { left = x + 1, top = y - 4.5, right = x + SWATCH - 1, bottom = y + 4.5 }
  local pen = mark.border or mark.line or mark.dot or mark.fill --[[@as lamina.pen]]
  if colours.is_pale(pen.colour) then
    local box = { left = x - 2, top = y - 6.5, right = x + SWATCH + 2, bottom = y + 6.5 }
    canvas:fill(style.dark_backing, style.outline(box))
  end
  if mark.fill then canvas:fill(mark.fill, area) end
  if mark.border then canvas:stroke(mark.border, area) end
  if mark.line then canvas:stroke(mark.line, { x, y, x + SWATCH, y }) end
  if mark.dot then
    local width = math.min(math.max(mark.dot.width or 0, 5), 10)
    canvas:stroke(
      { colour = mark.dot.colour, width = width },
      { x + SWATCH / 2, y, x + SWATCH / 2, y }
    )
  end
end

---@param canvas lamina.canvas
---@param key lamina.legend
---@param left number
---@param top number
function legend.draw(canvas, key, left, top)
  for _, entry in ipairs(key) do
    local x, y = left + entry.x, top + entry.y
    draw_swatch(canvas, entry.mark, x, y)
    style.write(canvas, style.key, entry.label, { x = x + SWATCH + GAP, y = y })
  end
end

---@param canvas lamina.canvas
---@param key lamina.legend
---@param box lamina.box
function legend.draw_inside(canvas, key, box)
  canvas:fill(style.backing, style.outline(box))
  legend.draw(canvas, key, box.left + PADDING, box.top + PADDING)
end

return legend
