-- Draws a figure that has been laid out.
local array = require "lamina.array"
local axis = require "lamina.plot.axis"
local layout = require "lamina.plot.layout"
local legend = require "lamina.plot.legend"
local style = require "lamina.plot.style"

---@param tick { label: string? }
local function tick_length(tick) return tick.label and layout.TICK or layout.TICK / 2 end

---@param canvas lamina.canvas
---@param plan lamina.layout
local function draw_grid(canvas, plan)
  local frame = plan.frame
  for _, tick in ipairs(plan.x.ticks) do
    local x = axis.place(plan.x, tick.value)
    if tick.label then style.hairline(canvas, style.grid, { x, frame.top, x, frame.bottom }) end
  end
  for _, tick in ipairs(plan.y.ticks) do
    local y = axis.place(plan.y, tick.value)
    if tick.label then style.hairline(canvas, style.grid, { frame.left, y, frame.right, y }) end
  end
end

---The middle of a caption: that of its axis, as nearly as the page allows.
---@param a lamina.axis
---@param first number
---@param last number
local function caption_middle(a, first, last)
  local half = 0
  for _, line in ipairs(a.caption) do
    half = math.max(half, style.width(style.caption, line) / 2 + 2)
  end
  return math.min(math.max((a.from + a.to) / 2, first + half), last - half)
end

---@param canvas lamina.canvas
---@param plan lamina.layout
local function draw_level_axis(canvas, plan)
  local a, y = plan.x, plan.frame.bottom
  style.hairline(canvas, style.spine, { a.from, y, a.to, y })
  for _, tick in ipairs(a.ticks) do
    local x = axis.place(a, tick.value)
    style.hairline(canvas, style.spine, { x, y, x, y + tick_length(tick) })
    style.write(
      canvas,
      style.tick,
      tick.label or "",
      { x = x, y = y + layout.LABEL + 5, align = 0.5 }
    )
  end
  local x = caption_middle(a, plan.left, plan.left + plan.figure.width)
  for i, line in ipairs(a.caption) do
    local at = { x = x, y = y + layout.LABEL + 8 + i * layout.CAPTION, align = 0.5 }
    style.write(canvas, style.caption, line, at)
  end
end

---@param canvas lamina.canvas
---@param plan lamina.layout
---@param a lamina.axis
---@param x number
---@param side -1|1 where the labels go: left or right
local function draw_upright_axis(canvas, plan, a, x, side)
  style.hairline(canvas, style.spine, { x, a.from, x, a.to })
  for _, tick in ipairs(a.ticks) do
    local at =
      { x = x + side * layout.LABEL, y = axis.place(a, tick.value), align = (1 - side) / 2 }
    style.hairline(canvas, style.spine, { x, at.y, x + side * tick_length(tick), at.y })
    style.write(canvas, style.tick, tick.label or "", at)
  end
  local y = caption_middle(a, plan.frame.top - layout.EDGE, plan.top + plan.height)
  local outermost = x + side * (layout.breadth(a) - 5)
  for i, line in ipairs(a.caption) do
    local shift = (i - (side < 0 and 1 or #a.caption)) * layout.CAPTION
    local at = { x = outermost + shift, y = y, align = 0.5, upward = true }
    style.write(canvas, style.caption, line, at)
  end
end

---@param canvas lamina.canvas
---@param plan lamina.layout
local function draw_colour_bar(canvas, plan)
  local frame, colours = plan.frame, plan.figure.colour_map
  local left = frame.right + layout.BAR_GAP
  local box =
    { left = left, top = frame.top, right = left + layout.BAR_WIDTH, bottom = frame.bottom }
  local view = {
    x = { low = 0, high = 1, from = box.left, to = box.right },
    y = { low = 0, high = #colours, from = box.bottom, to = box.top },
  }
  local levels, edges = array.range(0.5, #colours):reshape { -1, 1 }, array.range(0, #colours)
  canvas:cells(view, levels, { 0, 1 }, edges, colours, 0, #colours)
  style.hairline(canvas, style.spine, style.outline(box))
  draw_upright_axis(canvas, plan, plan.bar, box.right, 1)
end

---The title and a key above the frame start over its left edge, or as near as they fit.
---@param canvas lamina.canvas
---@param plan lamina.layout
local function draw_heading(canvas, plan)
  local width = plan.key_box and 0 or plan.key.width
  for _, line in ipairs(plan.title) do
    width = math.max(width, style.width(style.title, line))
  end
  local left = math.min(plan.frame.left, plan.left + plan.figure.width - layout.EDGE - width)
  for i, line in ipairs(plan.title) do
    local y = plan.top + layout.EDGE + (i - 0.5) * layout.LINE
    style.write(canvas, style.title, line, { x = left, y = y })
  end
  if plan.key_box then return legend.draw_inside(canvas, plan.key, plan.key_box) end
  legend.draw(canvas, plan.key, left, plan.frame.top - plan.key.height - 6)
end

---@param canvas lamina.canvas
---@param plan lamina.layout
return function(canvas, plan)
  local figure, frame = plan.figure, plan.frame
  if not figure.colour_map then draw_grid(canvas, plan) end
  canvas:clip(frame)
  for _, mark in ipairs(figure.marks) do
    mark.draw(canvas, { x = plan.x, y = plan.y })
  end
  canvas:clip()
  if figure.colour_map then style.hairline(canvas, style.spine, style.outline(frame)) end
  draw_level_axis(canvas, plan)
  draw_upright_axis(canvas, plan, plan.y, frame.left, -1)
  if plan.bar then draw_colour_bar(canvas, plan) end
  draw_heading(canvas, plan)
end
