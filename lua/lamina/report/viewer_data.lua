-- A sequence made small enough for a page: fewer frames, binned pixels, and a byte for each value.
--
-- The bytes hold the difference from the reference, each frame on its own scale, so a faint
-- contrast keeps its detail on top of a large signal.
local array = require "lamina.array"
local base64 = require "lamina.core.base64"

local MOST_VALUES, MOST_PIXELS, MOST_FRAMES = 1500000, 65536, 150
local STEPS = 254 -- the bytes 1 to 255; 0 is NaN

---@param values lamina.array
---@return lamina.array
local function finite_or_zero(values) return array.where(values:isfinite(), values, 0) end

---Frames evenly spaced along the graph of the mean, so that a flash keeps its share of them.
---@param means lamina.array [frame]
---@param count integer
---@param opening integer a frame that is always kept
---@return integer[] frames
---@return integer opening its place among them
local function choose_frames(means, count, opening)
  local distance = array.linspace(0, 1, #means)
  if #means > count then
    local change = finite_or_zero(means:slice { 2, -1 } - means:slice { 1, -2 }):abs():cumsum()
    local travelled = array.concat { array.zeros(1), change:astype "f64" }
    if travelled:max() > 0 then distance = (distance + travelled / travelled:max()) / 2 end
  end
  local chosen, place, last_mark = {}, 1, -1
  for frame = 1, #means do
    local mark = #means > count and math.floor(distance[frame] * (count - 2)) or frame
    if mark > last_mark or frame == opening then chosen[#chosen + 1] = frame end
    if frame == opening then place = #chosen end
    last_mark = mark
  end
  return chosen, place
end

---The means of squares of pixels. The last row and column repeat to fill their squares.
---@param map lamina.array [row, col]
---@param side integer
---@return lamina.array
local function binned(map, side)
  if side == 1 then return map end
  for _ = 1, 2 do
    local count = math.ceil(#map / side)
    local padded = map:take(array.range(1, count * side):minimum(#map), 1)
    map = padded:reshape({ count, side, -1 }):mean(2):transpose()
  end
  return map
end

---@param map lamina.array
---@return string bytes, number low, number step
local function quantised(map)
  local finite = map:select(map:isfinite())
  local low, high = #finite > 0 and finite:min() or 0, #finite > 0 and finite:max() or 0
  local step = high > low and (high - low) / STEPS or 1
  local codes = array.where(map:isfinite(), (map - low) / step + 1, 0)
  return codes:astype("u8"):bytes(), low, step
end

---@param rows integer
---@param columns integer
---@return integer side, integer rows, integer columns
local function choose_bins(rows, columns)
  local side = 1
  while math.ceil(rows / side) * math.ceil(columns / side) > MOST_PIXELS do
    side = side + 1
  end
  return side, math.ceil(rows / side), math.ceil(columns / side)
end

---@param frames lamina.array [frame, row, col]
---@param times lamina.array
---@param reference? { curve: lamina.array, gain: lamina.array, offset: lamina.array }
---@param opening integer
---@return table layout numbers that say how to read the bytes
---@return string bytes in Base64: with a reference its gain and offset as f32, then the frames
return function(frames, times, reference, opening)
  local side, rows, columns = choose_bins(frames:size(2), frames:size(3))
  local means = reference and reference.curve or frames:mean(3):mean(2)
  local count = math.min(MOST_VALUES // (rows * columns), MOST_FRAMES)
  local chosen, place = choose_frames(means, count, opening)
  local layout = { bin = side, rows = rows, columns = columns, opening = place - 1, frames = {} }
  local parts = {}
  local gain = reference and binned(reference.gain, side):astype "f32"
  local offset = reference and binned(reference.offset, side):astype "f32"
  if gain and offset then parts = { gain:bytes(), offset:bytes() } end
  for i, frame in ipairs(chosen) do
    local map, level = binned(frames[frame], side), reference and reference.curve[frame]
    local bytes, low, step = quantised(level and map - offset - gain * level or map)
    parts[#parts + 1] = bytes
    layout.frames[i] = { time = times[frame], level = level, low = low, step = step }
  end
  return layout, base64.encode(table.concat(parts))
end
