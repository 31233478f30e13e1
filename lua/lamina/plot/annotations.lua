-- Rules, rectangles, arrows and texts, placed in data coordinates.
local axis = require "lamina.plot.axis"
local cairo = require "lamina.optional" "canvas"
local colours = require "lamina.plot.colours"
local options = require "lamina.options"
local style = require "lamina.plot.style"

---@class lamina.figure
local Figure = require "lamina.plot.figure"

local COLOUR = { "count|string", "black" }
local RULE = {
  x = { "number" },
  y = { "number" },
  label = { "string" },
  colour = COLOUR,
  dash = { "boolean" },
  width = { "positive", 1 },
}
local RECTANGLE = {
  x = { "table" },
  y = { "table" },
  label = { "string" },
  colour = COLOUR,
  dash = { "boolean" },
  fill = { "boolean|fraction|string" },
}
local ARROW = {
  from = { "table", required = true },
  to = { "table", required = true },
  colour = COLOUR,
}
local TEXT = {
  x = { "number", required = true },
  y = { "number", required = true },
  text = { "string", required = true },
  colour = COLOUR,
  align = { { "left", "centre", "right" }, "centre" },
}
local ALIGNMENTS = { left = 0, centre = 0.5, right = 1 }

---@param a lamina.box
---@param b lamina.box
local function overlap(a, b)
  return a.left <= b.right and b.left <= a.right and a.top <= b.bottom and b.top <= a.bottom
end

---The page positions of two values in order, or else those of the scale's ends.
---@param scale lamina.scale
---@param pair? number[]
local function place_pair(scale, pair)
  local a = pair and axis.place(scale, pair[1]) or scale.from
  local b = pair and axis.place(scale, pair[2]) or scale.to
  return math.min(a, b), math.max(a, b)
end

---@param view lamina.view
---@return lamina.box
local function place_box(view, x, y)
  local left, right = place_pair(view.x, x)
  local top, bottom = place_pair(view.y, y)
  return { left = left, top = top, right = right, bottom = bottom }
end

---@class lamina.rule_options
---@field x? number
---@field y? number
---@field label? string
---@field colour? integer|string
---@field dash? boolean
---@field width? number

---Draws a line across the frame at one x or one y.
---@param given lamina.rule_options
---@return lamina.figure self
function Figure:rule(given)
  local o = options.read(given, RULE)
  if (o.x == nil) == (o.y == nil) then error("a rule needs either 'x' or 'y'", 2) end
  local x, y = o.x and { o.x, o.x }, o.y and { o.y, o.y }
  local line = { colour = colours.parse(o.colour), width = o.width, dash = o.dash }
  return self:add {
    label = o.label,
    line = line,
    x = x and axis.extent(x),
    y = y and axis.extent(y),
    touches = function(box, view) return overlap(box, place_box(view, x, y)) end,
    draw = function(canvas, view)
      local box = place_box(view, x, y)
      canvas:stroke(line, { box.left, box.bottom, box.right, box.top })
    end,
  }
end

---@class lamina.rectangle_options
---@field x? number[] two values; the whole axis by default
---@field y? number[]
---@field label? string
---@field colour? integer|string
---@field dash? boolean
---@field fill? boolean|number|string true for a tint, or an opacity, or a colour

---Outlines a rectangle, and fills it if asked.
---@param given lamina.rectangle_options
---@return lamina.figure self
function Figure:rectangle(given)
  local o = options.read(given, RECTANGLE)
  local x, y = o.x and axis.check_pair("x", o.x), o.y and axis.check_pair("y", o.y)
  local border = { colour = colours.parse(o.colour), dash = o.dash }
  local fill = type(o.fill) == "string" and { colour = colours.parse(o.fill) }
    or o.fill and { colour = border.colour, opacity = o.fill == true and 0.15 or o.fill }
  return self:add {
    label = o.label,
    border = border,
    fill = fill,
    x = x and axis.extent(x),
    y = y and axis.extent(y),
    touches = function(box, view) return overlap(box, place_box(view, x, y)) end,
    draw = function(canvas, view)
      local outline = style.outline(place_box(view, x, y))
      if fill then canvas:fill(fill, outline) end
      canvas:stroke(border, outline)
    end,
  }
end

---@param canvas lamina.canvas
---@param pen lamina.pen
local function draw_arrow(canvas, pen, tail_x, tail_y, x, y)
  local angle = math.atan(y - tail_y, x - tail_x)
  local along_x, along_y = 7 * math.cos(angle), 7 * math.sin(angle)
  local neck_x, neck_y, wing_x, wing_y = x - along_x, y - along_y, 0.4 * along_y, -0.4 * along_x
  canvas:stroke(pen, { tail_x, tail_y, neck_x, neck_y })
  canvas:fill(pen, { x, y, neck_x + wing_x, neck_y + wing_y, neck_x - wing_x, neck_y - wing_y })
end

---Draws an arrow between two points, each { x, y }.
---@param given { from: number[], to: number[], colour: integer|string? }
---@return lamina.figure self
function Figure:arrow(given)
  local o = options.read(given, ARROW)
  local from, to = axis.check_pair("from", o.from), axis.check_pair("to", o.to)
  local x, y = { from[1], to[1] }, { from[2], to[2] }
  local pen = { colour = colours.parse(o.colour), width = 1.2 }
  return self:add {
    x = axis.extent(x),
    y = axis.extent(y),
    touches = function(box, view) return cairo.touches(box, view, x, y, true) end,
    draw = function(canvas, view)
      local tail_x, tail_y = axis.place(view.x, x[1]), axis.place(view.y, y[1])
      draw_arrow(canvas, pen, tail_x, tail_y, axis.place(view.x, x[2]), axis.place(view.y, y[2]))
    end,
  }
end

---The box round a text, moved into the frame if it would stick out.
---@param view lamina.view
---@return lamina.box
local function text_box(view, o)
  local frame, width, height = place_box(view), style.width(style.key, o.text) + 6, 14
  local x, y = axis.place(view.x, o.x), axis.place(view.y, o.y)
  local left, top = x - ALIGNMENTS[o.align] * width, y - height / 2
  if overlap(frame, { left = x, top = y, right = x, bottom = y }) then
    left = math.max(math.min(left, frame.right - width), frame.left)
    top = math.max(math.min(top, frame.bottom - height), frame.top)
  end
  return { left = left, top = top, right = left + width, bottom = top + height }
end

---Writes a text at a point, on a backing that keeps it readable over data.
---@param given { x: number, y: number, text: string, colour: integer|string?, align: string? }
---@return lamina.figure self
function Figure:text(given)
  local o = options.read(given, TEXT)
  local pen = { colour = colours.parse(o.colour), size = style.key.size }
  local backing = colours.is_pale(pen.colour) and style.dark_backing or style.backing
  return self:add {
    x = axis.extent { o.x },
    y = axis.extent { o.y },
    touches = function(box, view) return overlap(box, text_box(view, o)) end,
    draw = function(canvas, view)
      local box = text_box(view, o)
      canvas:fill(backing, style.outline(box))
      style.write(canvas, pen, o.text, { x = box.left + 3, y = (box.top + box.bottom) / 2 })
    end,
  }
end
