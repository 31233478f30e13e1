-- A figure: two axes and the marks on them. Other modules add the methods that make marks.
local Drawing = require "lamina.plot.drawing"
local axis = require "lamina.plot.axis"
local colours = require "lamina.plot.colours"
local layout = require "lamina.plot.layout"
local legend = require "lamina.plot.legend"

---Something drawn in the frame. Its pens make its swatch in the legend.
---@class lamina.mark
---@field label? string
---@field x? lamina.extent
---@field y? lamina.extent
---@field draw fun(canvas: lamina.canvas, view: lamina.view)
---@field touches fun(box: lamina.box, view: lamina.view): boolean
---@field line? lamina.pen
---@field dot? lamina.pen
---@field fill? lamina.pen
---@field border? lamina.pen

---@class lamina.figure_options
---@field title? string
---@field x? string|lamina.axis_options
---@field y? string|lamina.axis_options
---@field width? number in points
---@field height? number
---@field aspect? "auto"|"equal"
---@field legend? string|false "auto", "above", "none" or a place such as "top left"

---@class lamina.figure: lamina.drawing
---@field title string
---@field x lamina.axis_options
---@field y lamina.axis_options
---@field width number
---@field height? number
---@field aspect string
---@field legend string
---@field marks lamina.mark[] what is drawn
---@field colours_taken integer
---@field colour_map integer[]
---@field colour_bar? lamina.axis_options
local Figure = { __name = "lamina.figure", render = Drawing.render, save = Drawing.save }
Figure.__index = Figure

Figure.RULES = {
  title = { "string", "" },
  x = { "string|table" },
  y = { "string|table" },
  width = { "positive", 480 },
  height = { "positive" },
  aspect = { { "auto", "equal" }, "auto" },
  legend = { { "false", table.unpack(legend.CHOICES) }, "auto" },
}

---The options of each method that has a shortcut.
---@type table<string, table<string, lamina.option_rule>>
Figure.MARK_RULES = {}

local LEAST_SIDE, GREATEST_SIDE = 100, 4000

---@param o table options read by Figure.RULES
---@return lamina.figure
function Figure.new(o)
  for _, key in ipairs { "width", "height" } do
    if o[key] and (o[key] < LEAST_SIDE or o[key] > GREATEST_SIDE) then
      local rule = "option '%s' must be from %d to %d points, got %g"
      error(rule:format(key, LEAST_SIDE, GREATEST_SIDE, o[key]), 3)
    end
  end
  if o.legend == "false" then o.legend = "none" end
  o.x, o.y = axis.read(o.x), axis.read(o.y)
  o.marks, o.colours_taken = {}, 0
  return setmetatable(o, Figure)
end

---@nodoc
---@param mark lamina.mark
---@return lamina.figure self
function Figure:add(mark)
  table.insert(self.marks, mark)
  return self
end

---The given colour, or else the palette's next.
---@nodoc
---@param given? integer|string
---@return integer
function Figure:pick_colour(given)
  if not given then self.colours_taken = self.colours_taken + 1 end
  return colours.parse(given or self.colours_taken)
end

---@nodoc
---@return lamina.layout[] panels, number width, number height
function Figure:arrange()
  local plan = layout.new(self, 0, 0)
  return { plan }, self.width, plan.height
end

---Says in words what the figure shows, for those who cannot see it.
---@return string
function Figure:describe()
  local parts = {}
  local function say(part) parts[#parts + 1] = part ~= "" and part or nil end
  say(self.title)
  say(self.colour_bar and self.colour_bar.label)
  local x, y = self.x.label, self.y.label
  say(x and y and y .. " against " .. x or x or y)
  for _, mark in ipairs(self.marks) do
    say(mark.label)
  end
  return #parts > 0 and table.concat(parts, "; ") or "Plot"
end

function Figure:__tostring() return ("lamina.figure (%s)"):format(self:describe()) end

return Figure
