-- Places in a design's domain, as users write them, turned into nodes and elements.
local array = require "lamina.array"
local errors = require "lamina.errors"
local options = require "lamina.options"

local places = {}

---A side by its name; a box, whose x and y are each a number, a range or absent; or a disc. In mm
---from the bottom left.
---@alias lamina.place "left"|"right"|"bottom"|"top"|{ x: any, y: any, radius: number? }

local SIDES =
  { left = { x = 0 }, right = { x = math.huge }, bottom = { y = 0 }, top = { y = math.huge } }
local NAME = { place = { { "left", "right", "bottom", "top" } } }
local BOX = { x = { "number|range" }, y = { "number|range" }, radius = { "positive" } }

---@param line lamina.array positions, mm
---@param wanted? number|number[]
---@param element number mm
---@return lamina.array mask
local function along(line, wanted, element)
  if type(wanted) == "table" then
    return line:ge(wanted[1] - 1e-6 * element) * line:le(wanted[2] + 1e-6 * element)
  end
  if not wanted then return array.ones(#line) end
  local distance = (line - (wanted == math.huge and line[#line] or wanted)):abs()
  return array.range(1, #line):eq(distance:argmin()) * distance:le(0.500001 * element)
end

---@param place lamina.place
---@param x lamina.array
---@param y lamina.array
---@param element number
---@return lamina.array mask [y, x]
local function mask_of(place, x, y, element)
  local box = type(place) == "string" and SIDES[options.read({ place = place }, NAME).place]
    or options.read(place --[[@as table]], BOX)
  if not box.radius then
    return (along(y, box.y, element):reshape { -1, 1 } * along(x, box.x, element)):gt(0)
  end
  if type(box.x) ~= "number" or type(box.y) ~= "number" then
    error("a disc needs x and y as numbers", 0)
  end
  return ((x - box.x) ^ 2 + ((y - box.y) ^ 2):reshape { -1, 1 }):le(
    (box.radius + 1e-6 * element) ^ 2
  )
end

---@param what string for the message
---@param place lamina.place
---@param domain lamina.problem
---@param kind "node"|"element"
---@return lamina.array mask [row, col], the bottom row first
function places.find(what, place, domain, kind)
  local size, element, first = domain.size, domain.element, kind == "node" and 0 or 0.5
  local x, y = array.range(first, size[1]) * element, array.range(first, size[2]) * element
  local mask = errors.labelled(what, mask_of, place, x, y, element)
  if mask:any() then return mask end
  local message = "%s holds no %s of the %g x %g mm domain"
  error(message:format(what, kind, domain.width, domain.height), 0)
end

---@param values lamina.array [row, col]
---@param fill number
---@return lamina.array [row + 2, col + 2]
function places.with_margin(values, fill)
  local padded = array.full({ #values + 2, values:size(2) + 2 }, fill)
  padded:slice({ 2, -2 }, { 2, -2 }):assign(values)
  return padded
end

---The share of a force that each node takes, when it is spread evenly over their line or area.
---@param mask lamina.array [row, col]
---@return lamina.array
function places.shares(mask)
  local padded = places.with_margin(mask, 0)
  local across = padded:slice({ 2, -2 }, { 1, -3 }) + padded:slice({ 2, -2 }, { 3, -1 })
  local up = padded:slice({ 1, -3 }, { 2, -2 }) + padded:slice({ 3, -1 }, { 2, -2 })
  local weights = mask * across:maximum(1) * up:maximum(1)
  return weights / weights:sum()
end

return places
