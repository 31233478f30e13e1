-- The look that all figures share, and how their texts and rules are set.
local cairo = require "lamina.optional" "canvas"
local text = require "lamina.plot.text"

local style = {
  title = { colour = 0x1F2328, size = 12, bold = true },
  caption = { colour = 0x1F2328, size = 11 },
  key = { colour = 0x1F2328, size = 10 },
  tick = { colour = 0x4B535D, size = 10 },
  spine = { colour = 0x4B535D, width = 0.5 },
  grid = { colour = 0xE3E6EA, width = 0.5 },
  backing = { colour = 0xFFFFFF, opacity = 0.85 },
  dark_backing = { colour = 0x1F2328, opacity = 0.65 },
}

local LONGEST = 300 -- characters; more fit on no page

---@param pen lamina.pen
---@param label string
---@return number
function style.width(pen, label) return cairo.measure(pen, text.clean(label)) end

---The longest start of a clean label that fits in `room` with `ending` after it.
---@param pen lamina.pen
---@param label string
---@param ending string
---@param room number
---@return string
local function fitting_start(pen, label, ending, room)
  for kept = math.min(utf8.len(label) or 0, LONGEST), 1, -1 do
    local start = label:sub(1, utf8.offset(label, kept + 1) - 1)
    if cairo.measure(pen, start .. ending) <= room then return start end
  end
  return ""
end

---The label, cut short if it is wider than `room`. A unit in brackets at its end stays.
---@param pen lamina.pen
---@param label string
---@param room number
---@return string
function style.shorten(pen, label, room)
  label = text.clean(label)
  if cairo.measure(pen, label) <= room then return label end
  local unit = label:sub(-24):match " ?%b()$" or ""
  return fitting_start(pen, label:sub(1, #label - #unit), "…" .. unit, room) .. "…" .. unit
end

---Breaks a label at a space into at most two lines.
---@param pen lamina.pen
---@param label string
---@param room number
---@return string[]
function style.wrap(pen, label, room)
  if label == "" then return {} end
  label = text.clean(label)
  local fitting = fitting_start(pen, label, "", room)
  local first = fitting ~= label and fitting:match "^(.+) "
  if not first then return { style.shorten(pen, label, room) } end
  return { first, style.shorten(pen, label:sub(#first + 2), room) }
end

---Writes a label whose middle is level with the position.
---@param canvas lamina.canvas
---@param pen lamina.pen
---@param label string
---@param at { x: number, y: number, align: number?, upward: boolean? } align: 0 start, 1 end
function style.write(canvas, pen, label, at)
  local back, drop = (at.align or 0) * style.width(pen, label), 0.36 * pen.size
  if at.upward then
    canvas:text(pen, text.clean(label), at.x + drop, at.y + back, true)
  else
    canvas:text(pen, text.clean(label), at.x - back, at.y + drop)
  end
end

---@param box lamina.box
---@return number[] points round the box, back to the first
function style.outline(box)
  local left, top, right, bottom = box.left, box.top, box.right, box.bottom
  return { left, top, right, top, right, bottom, left, bottom, left, top }
end

---Strokes a thin line through the middles of a PNG's pixels, so that it stays sharp.
---@param canvas lamina.canvas
---@param pen lamina.pen
---@param points number[]
function style.hairline(canvas, pen, points)
  for i, position in ipairs(points) do
    points[i] = (position + 1e-6) // 0.5 * 0.5 + 0.25
  end
  canvas:stroke(pen, points)
end

return style
