-- Finds the sound part of a plate with no model. A sound pixel's curve may have any level and
-- height, but its shape is that of most others, and changes only slowly across the plate.
local array = require "lamina.array"
local image = require "lamina.image"
local stats = require "lamina.stats"

local SPANS = 10
local BLUR = 1.5 -- pixels
local DIMMEST = 0.15 -- of the bright part's rise; dimmer pixels are the plate's surroundings
local KEPT = 0.5 -- of the plate: defects and their halos may take the rest
local DEGREES = { 0, 0, 2, 2 } -- flat at first, so that a large defect cannot bend the trend
local REACH = 0.05 -- of the plate's side
local MOST_SAMPLES = 4000

local sound = {}

---Masks, u8 [row, col], each within the one before.
---@class lamina.sound_part
---@field plate lamina.array the pixels that are heated
---@field plain lamina.array the half of them that departs least from the usual shape
---@field clear lamina.array the half of those that lies farthest from defects

---The frames' means over a few spans of time, which are shorter where the plate changes fast.
---@param frames lamina.array
---@return lamina.array [span, row, col]
local function spans_of(frames)
  local flat = frames:reshape { #frames, -1 }
  local means = flat:slice({}, { 1, -1, 1 + flat:size(2) // MOST_SAMPLES }):mean(2)
  local steps = (means:slice { 2, -1 } - means:slice { 1, -2 }):abs():sqrt()
  local progress = array.concat { { 0 }, (steps + steps:mean() / 4 + 1e-30):cumsum() }
  local span = (progress * (SPANS / progress:max())):floor():minimum(SPANS - 1)
  local members = array.range(0, SPANS - 1):reshape({ -1, 1 }):eq(span):astype "f32"
  members = members:take(members:sum(2):find())
  local weights = members / members:sum(2):reshape { -1, 1 }
  return weights:astype("f32"):matmul(flat):reshape { #members, frames:size(2), frames:size(3) }
end

---A quantile of the marked pixels of each map, from a sample of them.
---@param maps lamina.array [map, row, col]
---@param mask lamina.array
---@param share number
---@return lamina.array f32 [map, 1, 1]
local function quantiles(maps, mask, share)
  local pixels = mask:find()
  local sample = pixels:slice { 1, -1, 1 + #pixels // MOST_SAMPLES }
  local values = maps:reshape({ #maps, -1 }):take(sample, 2)
  return stats.quantile(values, share, 2):astype("f32"):reshape { -1, 1, 1 }
end

---Heat flows sideways, so a defect shifts the curves far beyond its visible halo.
---@param kept lamina.array
---@param score lamina.array [1, row, col], high at defects
---@param plate lamina.array
---@return lamina.array u8 the half of `kept` that has the fewest defects round it
local function far_from_defects(kept, score, plate)
  local sigma = REACH * math.sqrt(plate:sum())
  local crowding = image.gaussian(score:sqrt(), { sigma = sigma })
  return crowding[1]:le(quantiles(crowding, kept, 0.5):max()):minimum(kept)
end

---@param frames lamina.array f32 [frame, row, col]
---@return lamina.sound_part
function sound.find(frames)
  local rows, columns = frames:size(2), frames:size(3)
  local spans = spans_of(frames)
  local centred = image.gaussian(spans - spans:mean(1):astype "f32", { sigma = BLUR })
  local height = centred:std(1):astype "f32"
  local plate = height:ge(DIMMEST * stats.quantile(height, 0.95))
  local shapes, kept = centred / (height + 1e-20), plate
  local score
  for _, degree in ipairs(DEGREES) do
    local curved = degree > 0 and math.min(rows, columns) >= 16 and kept:sum() >= 100
    local departures = curved and image.detrend(shapes, { degree = degree, mask = kept })
      or shapes - quantiles(shapes, kept, 0.5)
    local usual = quantiles(departures:abs(), plate, 0.5)
    departures = departures / (usual + 0.2 * usual:min() + 1e-6)
    score = (departures * departures):sum(1):astype("f32"):reshape { 1, rows, columns }
    kept = score[1]:le(quantiles(score, plate, KEPT):max()):minimum(plate)
  end
  return { plate = plate, plain = kept, clear = far_from_defects(kept, score, plate) }
end

return sound
