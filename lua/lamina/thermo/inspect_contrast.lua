-- What each pixel of a recording would show if it were sound, for the eye to compare it with.
--
-- It is offset + gain * curve: the plate at rest, the smooth pattern of the heating, and the mean
-- rise of the pixels outside the defects. No model enters, so it holds where the calibration fails.
local array = require "lamina.array"
local image = require "lamina.image"
local stats = require "lamina.stats"

local contrast = {}

local AT_REST = 0.005 -- of the whole rise, above the coolest frame
local DEGREE = 4 -- of the gain: enough for a lamp's spot, too little for a defect
local LEAST_SOUND = 0.25 -- of the view; less cannot hold the gain's polynomial
local WINDOWS = 24
local FAINT = 0.2 -- the quantile of the defects' pixels that must show, so that no strong one decides

---@class lamina.sound_reference
---@field curve lamina.array [frame]
---@field gain lamina.array [row, col]
---@field offset lamina.array [row, col]

---@param frames lamina.array
---@param labels lamina.array 0 outside the defects
---@return lamina.sound_reference
function contrast.reference(frames, labels)
  local sound = labels:eq(0)
  if sound:mean() < LEAST_SOUND then sound:fill(1) end
  local curve = image.area_curve(frames, sound):astype "f64"
  local swing = curve:max() - curve:min()
  -- In transmission, defects warm up while the sound material still rests.
  local warmth = sound:all() and curve or curve:maximum(image.area_curve(frames, labels))
  local resting = warmth:le(warmth:min() + AT_REST * swing):find()
  local offset = frames:take(resting, 1):mean(1)
  curve = curve - offset:select(sound):mean()
  local degree = math.min(DEGREE, (math.min(table.unpack(sound:shape())) - 1) // 4)
  local rise = image.trend(frames:mean(1) - offset, { degree = degree, mask = sound })
  local gain = swing > 0 and rise / curve:mean() or array.ones(sound:shape())
  return { curve = curve, gain = gain, offset = offset }
end

---@class lamina.contrast_view
---@field values lamina.array [row, col]
---@field first integer frame
---@field last integer
---@field ceiling number a colour scale that reaches further would hide the faint defects

---The mean contrast of the run of frames in which the defects stand out most from the rest, or,
---without defects, of the warmest run.
---@param frames lamina.array
---@param labels lamina.array
---@param reference lamina.sound_reference
---@return lamina.contrast_view
function contrast.clearest(frames, labels, reference)
  local sound, defective = labels:eq(0), labels:ne(0)
  local length, best, best_merit = math.ceil(#frames / WINDOWS), nil, nil
  for first = 1, #frames, length do
    local span = { first, math.min(first + length - 1, #frames) }
    local merit = reference.curve:slice(span):mean()
    local values = frames:slice(span):mean(1) - reference.offset - reference.gain * merit
    local ceiling = math.huge
    if defective:any() and sound:any() then
      local signal = stats.quantile(values:select(defective):abs(), FAINT)
      local clutter = values:select(sound):std() + 1e-30
      merit, ceiling = signal / clutter, 4 * math.max(signal, clutter)
    end
    if not best or merit > best_merit then
      best, best_merit =
        { values = values, first = span[1], last = span[2], ceiling = ceiling }, merit
    end
  end
  return assert(best)
end

return contrast
