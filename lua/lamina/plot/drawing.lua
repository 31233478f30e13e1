-- Turns figures and grids of figures into files.
local cairo = require "lamina.optional" "canvas"
local file = require "lamina.core.file"
local paint = require "lamina.plot.paint"

---@class lamina.drawing
---@field arrange fun(self): lamina.layout[], number, number the panels, the width and the height
---@field describe fun(self): string
local Drawing = {}

---Cairo numbers an SVG's parts from a counter that the whole process shares.
---@param svg string
---@return string
local function renumber(svg)
  local numbers, count = {}, 0
  local function renamed(prefix, name, number)
    if name ~= "surface" and name ~= "image" then return nil end
    if not numbers[number] then
      count = count + 1
      numbers[number] = count
    end
    return prefix .. name .. numbers[number]
  end
  return (svg:gsub('(["#])(%l+)(%d+)', renamed))
end

---Returns the bytes of the file.
---@param format "png"|"svg"|"pdf"
---@return string
function Drawing:render(format)
  if type(format) ~= "string" then error('render needs a format: "png", "svg" or "pdf"', 2) end
  local panels, width, height = self:arrange()
  local canvas <close> = cairo.new(format, width, height)
  for _, panel in ipairs(panels) do
    paint(canvas, panel)
  end
  local bytes = canvas:finish()
  return format == "svg" and renumber(bytes) or bytes
end

local FORMATS = { png = "png", svg = "svg", pdf = "pdf" }

---Writes a file in the format that its name ends in.
---@generic T
---@param self T
---@param path string
---@return T self
function Drawing.save(self, path)
  local format = type(path) == "string" and FORMATS[path:lower():match "%.(%a+)$"]
  if not format then
    error(("a figure's file name must end in .png, .svg or .pdf, got '%s'"):format(path), 2)
  end
  file.write(path, Drawing.render(self, format))
  return self
end

return Drawing
