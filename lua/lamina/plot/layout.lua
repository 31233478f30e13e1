-- Where the parts of a figure go.
local axis = require "lamina.plot.axis"
local legend = require "lamina.plot.legend"
local style = require "lamina.plot.style"

---@class lamina.layout
---@field figure lamina.figure
---@field left number
---@field top number
---@field height number
---@field frame lamina.box round the data
---@field x lamina.axis
---@field y lamina.axis
---@field bar? lamina.axis of the colour bar
---@field title string[]
---@field key lamina.legend
---@field key_box? lamina.box where the key lies inside the frame
---@field key_height number of a key above the frame
---@field indent number the least room left of the frame

local layout = {
  EDGE = 10, -- of blank page on every side
  LINE = 16, -- from one line of text to the next
  CAPTION = 14, -- likewise in an axis caption
  TICK = 3.5,
  LABEL = 6.5, -- from an axis to its tick labels
  BAR_GAP = 12,
  BAR_WIDTH = 10,
}

local DEFAULT_HEIGHT, LEAST_SIDE = 320, 24

---@param figure lamina.figure
---@param name "x"|"y"
---@return lamina.axis
local function new_axis(figure, name)
  local extents = {}
  for _, mark in ipairs(figure.marks) do
    extents[#extents + 1] = mark[name]
  end
  return axis.new(figure[name], extents)
end

---@param a lamina.axis
local function caption_room(a) return #a.caption > 0 and #a.caption * layout.CAPTION + 4 or 0 end

---The room that an upright axis takes beside its line.
---@param a lamina.axis
---@return number
function layout.breadth(a) return layout.LABEL + a.label_width + caption_room(a) end

---@param self lamina.layout
---@return lamina.box margins
local function measure_margins(self)
  local heading = #self.title * layout.LINE + self.key_height
  local bar = self.bar and layout.BAR_GAP + layout.BAR_WIDTH + layout.breadth(self.bar) or 0
  return {
    left = math.ceil(math.max(layout.EDGE + layout.breadth(self.y), self.indent)),
    top = layout.EDGE + heading + (heading > 0 and 8 or 3),
    right = math.ceil(layout.EDGE + math.max(bar, self.x.label_width / 2 - 4)),
    bottom = math.ceil(layout.EDGE + layout.LABEL + 9 + caption_room(self.x)),
  }
end

---@param self lamina.layout
---@param frame lamina.box
local function lay_axes(self, frame)
  self.frame = frame
  axis.lay(self.x, frame.left, frame.right)
  axis.lay(self.y, frame.bottom, frame.top)
  if self.bar then axis.lay(self.bar, frame.bottom, frame.top) end
end

---@param self lamina.layout
local function fit_frame(self)
  local figure, margins = self.figure, measure_margins(self)
  local is_equal = figure.aspect == "equal"
  local page_height = figure.height or (is_equal and 0.9 * figure.width or DEFAULT_HEIGHT)
  local room = math.max(figure.width - margins.left - margins.right, LEAST_SIDE)
  local width, height = room, math.max(page_height - margins.top - margins.bottom, LEAST_SIDE)
  if is_equal then
    local ratio = axis.span(self.y) / axis.span(self.x)
    width = math.max(math.min(width, height / ratio), 1)
    height = math.max(math.min(height, width * ratio), 1)
  end
  local left, top = self.left + margins.left + (room - width) // 2, self.top + margins.top
  lay_axes(self, { left = left, top = top, right = left + width, bottom = top + height })
  self.height = figure.height or math.ceil(margins.top + height + margins.bottom)
end

---The margins depend on the tick labels, which depend on the frame, so a few rounds settle them.
---@param self lamina.layout
local function settle(self)
  for _ = 1, 3 do
    fit_frame(self)
  end
end

---@param self lamina.layout
local function place_key(self)
  local figure, frame = self.figure, self.frame
  self.key = legend.arrange(figure.legend == "none" and {} or figure.marks, figure.width)
  if #self.key == 0 then return end
  self.key_box = legend.find_place(self.key, figure, frame, self --[[@as lamina.view]])
  if self.key_box then return end
  self.key = legend.arrange(figure.marks, self.left + figure.width - layout.EDGE - frame.left, true)
  self.key_height = self.key.height + (#self.title > 0 and 3 or 0)
  settle(self)
end

---@param figure lamina.figure
---@param left number
---@param top number
---@param indent? number the least room left of the frame, which lines up panels
---@return lamina.layout
function layout.new(figure, left, top, indent)
  local self = {
    figure = figure,
    left = left,
    top = top,
    indent = indent or 0,
    x = new_axis(figure, "x"),
    y = new_axis(figure, "y"),
    bar = figure.colour_bar and axis.new(figure.colour_bar, {}),
    title = style.wrap(style.title, figure.title, figure.width - 2 * layout.EDGE),
    key_height = 0,
  }
  lay_axes(self, { left = 0, top = 0, right = figure.width, bottom = DEFAULT_HEIGHT })
  settle(self)
  place_key(self)
  return self
end

return layout
