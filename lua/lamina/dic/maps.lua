-- Fields drawn over the reference photograph.
local plot = require "lamina.plot"
local stats = require "lamina.stats"

local PAGE_WIDTH, TALLEST = 900, 600 -- points
local MARGIN_ACROSS, MARGIN_DOWN = 135, 80 -- what axes, title and colour bar take, about
local BACKDROP_PIXELS, GREYS = 150000, 16 -- speckle hardly compresses, and every map holds it
local OPACITY = 0.85
local CLIPPED = 0.005 -- of the points at each end of a colour bar, so that outliers do not set it
local FAILURE_COLOURS = { "#8B4513", "sky", "orange", "purple", "yellow", "red", "green", "blue" }

local maps = {}

---A small copy of a photograph, with the place and the layout of the maps over it.
---@class lamina.dic_backdrop
---@field greys lamina.array
---@field x number[] the first and the last edge
---@field y number[]
---@field unit string
---@field columns integer of maps across the page
---@field width number of a map
---@field height number
local Backdrop = {}
Backdrop.__index = Backdrop

---The pixels to show along one axis: the region and a little of its surroundings.
---@param size integer
---@param start? integer
---@param length? integer
---@return integer first from 0
---@return integer count
local function shown_span(size, start, length)
  if not (start and length) then return 0, size end
  local first = math.max(math.floor(start - length / 10), 0)
  return first, math.min(math.ceil(start + 1.1 * length), size) - first
end

---@param photograph lamina.array
---@param roi? integer[]
---@param pixel? number mm
---@return lamina.dic_backdrop
function maps.backdrop(photograph, roi, pixel)
  local left, width = shown_span(photograph:size(2), roi and roi[1], roi and roi[3])
  local top, height = shown_span(photograph:size(1), roi and roi[2], roi and roi[4])
  local block = math.min(math.ceil(math.sqrt(width * height / BACKDROP_PIXELS)), width, height)
  width, height = width - width % block, height - height % block
  local part = photograph:slice({ top + 1, top + height }, { left + 1, left + width })
  local means = part:reshape({ height // block, block, width // block, block }):mean(2):mean(3)
  local darkest, lightest = means:min(), means:max()
  local function edges(first, count)
    return { (first - 0.5) * (pixel or 1), (first + count - 0.5) * (pixel or 1) }
  end
  local columns = height > 1.8 * width and 3 or height > 0.4 * width and 2 or 1
  local map_width = PAGE_WIDTH // columns
  return setmetatable({
    greys = ((means - darkest) * (GREYS / (lightest - darkest))):round(),
    x = edges(left, width),
    y = edges(top, height),
    unit = pixel and "mm" or "px",
    columns = columns,
    width = map_width,
    height = math.min(
      math.max((map_width - MARGIN_ACROSS) * height // width, 60) + MARGIN_DOWN,
      TALLEST
    ),
  }, Backdrop)
end

---@private
---@param title string
---@param extra_height? number
---@return lamina.figure
function Backdrop:figure(title, extra_height)
  local figure = plot.figure {
    title = title,
    x = { label = "x", unit = self.unit, range = self.x },
    y = { label = "y", unit = self.unit, range = self.y },
    aspect = "equal",
    width = self.width,
    height = self.height + (extra_height or 0),
    legend = "above",
  }
  return figure:heatmap {
    values = self.greys,
    x = self.x,
    y = self.y,
    colours = "grey",
    colour_bar = false,
  }
end

---@param positions lamina.array of the nodes along one axis
---@param step number
local function cell_edges(positions, step)
  return { positions:min() - step / 2, positions:max() + step / 2 }
end

---A map of one value for each node. With `signed`, colours are centred on zero if both signs count.
---@param field lamina.dic_field
---@param step number between nodes
---@param o { title: string, values: lamina.array, unit: string?, label: string, signed: boolean? }
---@return lamina.figure
function Backdrop:map(field, step, o)
  local figure, finite = self:figure(o.title), o.values:select(o.values:isfinite())
  if #finite == 0 then return figure end
  local low, high = table.unpack(stats.quantile(finite, { CLIPPED, 1 - CLIPPED }):totable())
  local centred = o.signed and math.min(-low, high) > (high - low) / 10
  if centred then
    high = math.max(-low, high)
    low = -high
  end
  return figure:heatmap {
    values = o.values,
    x = cell_edges(field.x, step),
    y = cell_edges(field.y, step),
    range = low < high and { low, high } or nil,
    colours = centred and "diverging" or "sequential",
    label = o.label,
    unit = o.unit,
    opacity = OPACITY,
  }
end

---A dot for each failed node, coloured by its reason.
---@param field lamina.dic_field
---@param step number between nodes
---@param failures { code: integer, name: string }[]
---@return lamina.figure
function Backdrop:failures(field, step, failures)
  local figure = self:figure("Why points fail", 30)
  local spacing = (self.height - MARGIN_DOWN) * step / (self.y[2] - self.y[1])
  for _, failure in ipairs(failures) do
    local failed = field.reason:eq(failure.code)
    figure:scatter {
      x = field.x:select(failed),
      y = field.y:select(failed),
      label = failure.name,
      colour = FAILURE_COLOURS[(failure.code - 1) % #FAILURE_COLOURS + 1],
      size = math.min(math.max(1.2 * spacing, 2), 8),
      opacity = 1,
    }
  end
  return figure
end

return maps
