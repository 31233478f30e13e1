-- Outlines the hill of contrast on which a spot lies, at half of its height above the ground.
local image = require "lamina.image"
local stats = require "lamina.stats"

local hill = {}

---@class lamina.hill: lamina.rectangle
---@field values lamina.array of that window: 0 on the ground and 1 at the top
---@field inside lamina.array u8
---@field region lamina.region within the window
---@field prominence number its height over the roughness of the ground

local FIRST_REACH = 7 -- samples of the spot's level, to each side
local FILLING = 0.25 -- of a window: a larger hill leaves too little ground to judge by
local NORMAL_MAD = 0.6745

---The part above half height that holds a pixel.
---@param values lamina.array
---@param top number
---@param row integer
---@param col integer
---@return lamina.array? inside
---@return lamina.region? region
local function upper_half(values, top, row, col)
  if top <= 0 or values:get(row, col) <= top / 2 then return nil end
  local labels, regions = image.regions(values:gt(top / 2), { connectivity = 4 })
  local label = labels:get(row, col)
  return labels:eq(label), regions[label]
end

---Less the plane through the ground: the half of the free pixels that lies nearest to it.
---@param values lamina.array
---@param free lamina.array u8
---@return lamina.array
local function levelled(values, free)
  values = values - stats.median(values:select(free))
  for _ = 1, 2 do
    local heights = values:abs()
    local ground = heights:le(stats.quantile(heights:select(free), 0.6)):minimum(free)
    local fits, flat = pcall(image.detrend, values, { degree = 1, mask = ground })
    if fits then values = flat end -- ground that is all in one line has no plane
  end
  return values
end

---@param maps lamina.array
---@param spot lamina.outlier
---@param reach integer
---@param taken lamina.array
---@return lamina.hill?
local function within(maps, spot, reach, taken)
  local rows = { math.max(spot.row - reach, 1), math.min(spot.row + reach, maps:size(2)) }
  local columns = { math.max(spot.col - reach, 1), math.min(spot.col + reach, maps:size(3)) }
  local crop, free = maps:slice({}, rows, columns), taken:slice(rows, columns):eq(0)
  local values = spot.filter:matmul(crop:reshape { #crop, -1 }):reshape(free:shape())
  values = levelled(image.gaussian(values, { sigma = math.max(1, spot.scale / 2) }), free)
  local row, col = spot.row - rows[1] + 1, spot.col - columns[1] + 1
  local slope = upper_half(values, values:get(row, col), row, col)
  if not slope then return nil end
  local top = stats.quantile(values:select(slope), 0.95)
  local inside, region = upper_half(values, top, row, col)
  if not inside or inside:gt(free):any() or not free:gt(inside):any() then return nil end
  return {
    rows = rows,
    columns = columns,
    values = values / top,
    inside = inside,
    region = region,
    prominence = top * NORMAL_MAD / stats.median(values:select(free:gt(inside)):abs()),
  }
end

---Whether the window shows the ground on every side of the hill that is in view.
---@param found lamina.hill
---@param shape integer[] of the view
---@return boolean
local function is_closed(found, shape)
  for axis, key in ipairs { "rows", "columns" } do
    local window, span = found[key], found.region[key]
    if span[1] == 1 and window[1] > 1 then return false end
    if span[2] == found.inside:size(axis) and window[2] < shape[axis] then return false end
  end
  local size = found.inside:size()
  return found.region.area <= FILLING * size or size == shape[1] * shape[2]
end

---Widens a window until it holds the whole hill. There is none if the spot lies in a hollow, or on
---the slope of a hill that is already taken.
---@param maps lamina.array [stage, row, col]
---@param spot lamina.outlier
---@param taken lamina.array u8 [row, col]
---@param reach? integer pixels to each side in the first window
---@return lamina.hill?
function hill.at(maps, spot, taken, reach)
  reach = reach or FIRST_REACH * spot.scale
  while true do
    local found = within(maps, spot, reach, taken)
    if not found or is_closed(found, taken:shape()) then return found end
    reach = reach * 3 // 2
  end
end

---How like the plate's cooler rim a hill lies: its length along the nearest border over its reach
---from that border. Infinite in a corner of the view.
---@param found lamina.hill
---@param shape integer[] of the view
---@return number
function hill.rim_likeness(found, shape)
  local lengths, reaches = {}, {}
  for axis, key in ipairs { "rows", "columns" } do
    local first, last = table.unpack(found.region[key])
    local before = found[key][1] - 1
    lengths[axis] = last - first + 1
    reaches[axis] = math.min(before + last, shape[axis] - before - first + 1)
  end
  if reaches[1] == lengths[1] and reaches[2] == lengths[2] then return math.huge end
  return math.max(lengths[1] / reaches[2], lengths[2] / reaches[1])
end

---Whether a hill bends round another, as the heat that a defect sheds sideways does.
---@param found lamina.hill
---@param taken lamina.array
---@return boolean
function hill.is_halo(found, taken)
  local region = found.region
  local box = taken:slice(found.rows, found.columns):slice(region.rows, region.columns)
  return region.area < box:size() * (box:any() and 0.5 or 0.2)
end

return hill
