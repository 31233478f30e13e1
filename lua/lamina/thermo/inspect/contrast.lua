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
local WINDOWS = 16
local FAINT = 0.2 -- the quantile of the defects' pixels that must show
local EYE = 1.5 -- pixels over which a reader averages noise

---@param labels lamina.array
---@return lamina.array
local function sound_pixels(labels)
  local sound = labels:eq(0)
  return sound:mean() >= LEAST_SOUND and sound or array.ones(sound:shape(), "u8")
end

---@param map lamina.array
---@param sound lamina.array
---@return lamina.array
local function surface(map, sound)
  local degree = math.min(DEGREE, (math.min(#map, map:size(2)) - 1) // 4)
  return image.trend(map, { degree = degree, mask = sound })
end

---A weighted mean, which copies no frame.
---@param frames lamina.array f32 [frame, row, col]
---@param weights lamina.array [frame]
---@return lamina.array f32 [row, col]
function contrast.mean_frame(frames, weights)
  local shares = (weights / weights:sum()):astype "f32"
  return shares:matmul(frames:reshape { #frames, -1 }):reshape(frames[1]:shape())
end

---@class lamina.sound_reference
---@field curve lamina.array [frame]
---@field gain lamina.array [row, col]
---@field offset lamina.array [row, col]

---@param frames lamina.array
---@param labels lamina.array 0 outside the defects
---@return lamina.sound_reference
function contrast.reference(frames, labels)
  local sound = sound_pixels(labels)
  local curve = image.area_curve(frames, sound):astype "f64"
  local swing = curve:max() - curve:min()
  -- In transmission, defects warm up while the sound material still rests.
  local warmth = sound:all() and curve or curve:maximum(image.area_curve(frames, labels))
  local offset = contrast.mean_frame(frames, warmth:le(warmth:min() + AT_REST * swing))
  curve = curve - offset:select(sound):mean()
  local rise = surface(frames:mean(1) - offset, sound)
  local gain = swing > 0 and rise / curve:mean() or array.ones(sound:shape())
  return { curve = curve, gain = gain, offset = offset }
end

---@class lamina.contrast_view
---@field values lamina.array [row, col]
---@field first integer frame
---@field last integer
---@field merit number
---@field ceiling number a colour scale that reaches further would hide the faint defects

---How well the defects show in a map of contrast.
---@param values lamina.array
---@param labels lamina.array
---@return number merit, number ceiling
local function visibility(values, labels)
  local function seen(mask) return image.gaussian(values * mask, { sigma = EYE }):select(mask) end
  local sound = sound_pixels(labels)
  local signal = stats.quantile(seen(labels:ne(0)):abs(), FAINT)
  local merit = signal / (seen(sound):std() + 1e-30)
  return merit, 4 * math.max(signal, values:select(sound):std())
end

---The run of frames in which the defects stand out most, or without defects the warmest run, less
---a smooth surface through its sound pixels. The offset stays in where that is clearer, as in a
---recording that never shows the plate at rest.
---@param frames lamina.array
---@param labels lamina.array
---@param reference lamina.sound_reference
---@return lamina.contrast_view
function contrast.clearest(frames, labels, reference)
  local sound, defective = sound_pixels(labels), labels:any()
  local length, best = math.ceil(#frames / WINDOWS), nil
  for first = 1, #frames, length do
    local last = math.min(first + length - 1, #frames)
    local mean = frames:slice({ first, last }):mean(1)
    for _, map in ipairs { mean - reference.offset, defective and mean or nil } do
      local values = map - surface(map, sound)
      local merit, ceiling = reference.curve:slice({ first, last }):mean(), math.huge
      if defective then
        merit, ceiling = visibility(values, labels)
      end
      if not best or merit > best.merit then
        best = { values = values, first = first, last = last, merit = merit, ceiling = ceiling }
      end
    end
  end
  return assert(best)
end

return contrast
