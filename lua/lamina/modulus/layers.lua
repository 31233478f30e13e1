-- Finds a print's layers in its strain map. The layers lie across the load, and the fusion layers
-- stretch more. Their pitch may differ a little from the stated one.
local array = require "lamina.array"
local histogram = require "lamina.histogram"

local PHASES = 48 -- steps in which the offset is sought
local PITCH_TOLERANCE = 0.1
local MOST_PITCHES = 2000
local MOST_PROFILE_BINS = 20000

local layers = {}

---@param positions lamina.array
---@param weights lamina.array may be negative, unlike a histogram's
---@param bins integer
---@param range [number, number]
---@return lamina.array sums [bin]
local function sum_by_bin(positions, weights, bins, range)
  local h <close> = histogram { bins = bins, range = range }
  local positive = h:add(positions, weights:maximum(0)):counts { fold = true }
  h:reset()
  return positive - h:add(positions, (-weights):maximum(0)):counts { fold = true }
end

---@param index lamina.array [point]: whole numbers from 0
---@param strain lamina.array [point]
---@param count integer of the indices
---@return lamina.array means [count], NaN for an index that no point has
function layers.mean_by_index(index, strain, count)
  local range = { -0.5, count - 0.5 }
  return sum_by_bin(index, strain, count, range)
    / sum_by_bin(index, array.ones(#index), count, range)
end

---Condenses the points into thin strips across the load, so that the search does not grow with
---them.
---@param y lamina.array from 0
---@param strain lamina.array
---@param pitch number
---@return { y: lamina.array, count: lamina.array, excess: lamina.array }
local function profile(y, strain, pitch)
  local range = { 0, y:max() + pitch }
  local bins = math.min(math.ceil(range[2] / pitch * PHASES), MOST_PROFILE_BINS)
  local count = sum_by_bin(y, array.ones(#y), bins, range)
  local used = count:gt(0)
  return {
    y = (sum_by_bin(y, y, bins, range) / count):select(used),
    count = count:select(used),
    excess = sum_by_bin(y, strain - strain:mean(), bins, range):select(used),
  }
end

---For each offset, the strain's sum of squares that two levels explain; 0 if fusion is the lower.
---@param strips { y: lamina.array, count: lamina.array, excess: lamina.array }
---@param pitch number
---@param windows lamina.array [offset, phase]: 1 where that offset puts fusion
---@return lamina.array scores [offset]
local function score_offsets(strips, pitch, windows)
  local phase = (strips.y / pitch) % 1
  local inside = windows:matmul(sum_by_bin(phase, strips.count, PHASES, { 0, 1 }))
  local excess = windows:matmul(sum_by_bin(phase, strips.excess, PHASES, { 0, 1 }))
  return excess:maximum(0) ^ 2 / (inside * (strips.count:sum() - inside)):maximum(1)
end

---The middle of the run of best offsets: sparse rows leave several equally good.
---@param scores lamina.array
---@return number offset in phases, from 0
local function middle_of_best(scores)
  local angles = (scores:ge(scores:max() * (1 - 1e-9)):find() - 1) * (2 * math.pi / PHASES)
  return math.atan(angles:sin():sum(), angles:cos():sum()) / (2 * math.pi) * PHASES
end

---@param y lamina.array from 0
---@param strain lamina.array
---@param stated number pitch
---@param share number of the pitch that is fusion
---@return number pitch
---@return number start where the middle of a fusion layer lies, in pitches
local function search(y, strain, stated, share)
  local strips = profile(y, strain, stated)
  local steps = array.range(0, PHASES - 1)
  local width = math.max(1, math.floor(share * PHASES + 0.5))
  local windows = ((steps - steps:reshape { -1, 1 }) % PHASES):lt(width):astype "f64"
  -- From one pitch to the next, the farthest layer moves by one phase step.
  local reach = math.ceil(PITCH_TOLERANCE * y:max() / stated * PHASES)
  reach = math.max(1, math.min(reach, MOST_PITCHES // 2))
  local best = { score = -1 }
  for k = 0, 2 * reach do -- outwards from the stated pitch, which wins a tie
    local pitch = stated * (1 + PITCH_TOLERANCE * (k % 2 == 0 and k or -k - 1) / (2 * reach))
    local scores = score_offsets(strips, pitch, windows)
    if scores:max() > best.score * (1 + 1e-9) then
      best = { score = scores:max(), pitch = pitch, scores = scores }
    end
  end
  return best.pitch, (middle_of_best(best.scores) + width / 2) / PHASES
end

---How much more each fusion layer stretches than the bulk layer before it, where both were
---measured.
---@param layer lamina.array
---@param strain lamina.array
---@return lamina.array
local function steps_between(layer, strain)
  local means = layers.mean_by_index(layer, strain, 2 * (math.floor(layer:max()) // 2 + 1))
  local steps = means:slice { 2, -1, 2 } - means:slice { 1, -1, 2 }
  return steps:select(steps:isfinite())
end

---@class lamina.layers
---@field pitch number mm
---@field layer lamina.array [point]: counted from 0, even for bulk and odd for fusion
---@field from_fusion lamina.array [point]: pitches above the middle of the nearest fusion layer
---@field certain lamina.array [point]: 0 so near an interface that the phase may be the other one
---@field share number of the pitch that is fusion
---@field pairs integer pairs of layers with points in both
---@field significance number the mean step from bulk to fusion, in standard errors

---@param y lamina.array [point], mm along the load
---@param strain lamina.array [point]
---@param thickness [number, number] of a bulk and of a fusion layer, mm
---@return lamina.layers
function layers.find(y, strain, thickness)
  local stated = thickness[1] + thickness[2]
  local share = thickness[2] / stated
  y = y - y:min()
  local pitch, middle = search(y, strain, stated, share)
  local position = y / pitch - (middle + share / 2) -- whole numbers are where bulk layers begin
  position = position - math.floor(position:min())
  local layer = position:floor() * 2 + (position % 1):ge(1 - share)
  local steps = steps_between(layer, strain)
  local spread = #steps > 1 and steps:std() / math.sqrt(#steps - 1) or math.huge
  local from_fusion = (position + share / 2 + 0.5) % 1 - 0.5
  return {
    pitch = pitch,
    layer = layer,
    from_fusion = from_fusion,
    certain = (from_fusion:abs() - share / 2):abs():ge(math.min(1 / PHASES, share / 8)),
    share = share,
    pairs = #steps,
    significance = #steps > 1 and steps:mean() / math.max(spread, 1e-9 * strain:std(), 1e-300) or 0,
  }
end

return layers
