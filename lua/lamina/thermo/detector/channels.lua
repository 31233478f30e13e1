-- What the network sees of a plate. Each pixel's curve is divided by its own late rise, which
-- cancels the lamp's pattern and the emissivity's mottle, and is then set against the other
-- pixels'.
local array = require "lamina.array"
local image = require "lamina.image"
local scene = require "lamina.thermo.detector.scene"
local stats = require "lamina.stats"

local LATE = 0.3 -- the share of the time after which a bin counts as late
local MIDDLE = 8 -- the bin from which the sound curve is past its first moments
local FINE, COARSE = 2.5, 9 -- px over which the two backgrounds are taken
local LEAST_SCALE, PLAIN_SCALE = 6e-4, 0.03 -- contrasts at which their compression sets in
local CLUTTER = 4 -- times its own size, since it has taller peaks than noise
local UNLIT = 0.15 -- of the usual rise
local SAMPLED = 40 -- pixels along each side, for a quantile

local channels = {}

---Linear near 0 and logarithmic far from it, so that a faint defect shows beside a strong one.
---@param x lamina.array
---@return lamina.array
local function compressed(x)
  local size = x:abs()
  return (size + 1):log() * x / (size * 2 + 1e-12)
end

---The course in time without its size, where that is well above the noise: it tells the depth.
---@param x lamina.array [bin, row, col], in units of the noise
---@return lamina.array
local function course(x) return x * (1.5 / ((x * x):mean(1) + 4):sqrt()):astype "f32" end

---@param maps lamina.array [map, row, col]
---@param share number
---@return lamina.array quantiles [map, 1, 1]
local function quantile(maps, share)
  local function some(axis) return { 1, -1, math.ceil(maps:size(axis) / SAMPLED) } end
  local values = maps:slice({}, some(2), some(3)):reshape { #maps, -1 }
  return stats.quantile(values, share, 2):reshape({ -1, 1, 1 }):astype "f32"
end

---@param s lamina.inspection_scene
---@return lamina.array seconds [bin]
local function durations(s) return scene.ends(s) - array.from(s.edges):slice { 1, -2 } end

---The noise of each bin for a noise of 1 in a frame.
---@param s lamina.inspection_scene
---@return lamina.array f32 [bin, 1, 1]
function channels.noise_gains(s)
  return (s.interval / durations(s)):minimum(1):sqrt():reshape({ -1, 1, 1 }):astype "f32"
end

---Each pixel's late rise.
---@param s lamina.inspection_scene
---@param bins lamina.array [bin, row, col]
---@return lamina.array [1, row, col]
function channels.late(s, bins)
  local weights = durations(s) * scene.ends(s):gt(LATE * s.edges[#s.edges])
  local late = (weights / weights:sum()):astype("f32"):matmul(bins:reshape { #bins, -1 })
  return late:reshape { 1, bins:size(2), bins:size(3) }
end

---@class lamina.plate_facts
---@field diffusivity number as fitted
---@field noise number over the rise
---@field elsewhere? lamina.array [bin, 1, 1]: a larger plate's usual curve over that of this piece

---@param s lamina.inspection_scene
---@param bins lamina.array f32 [bin, row, col]: the rise
---@param known lamina.plate_facts
---@return lamina.array inputs f32 [row, col, channel]
function channels.of(s, bins, known)
  local late = channels.late(s, bins)
  local usual = math.max(quantile(late, 0.75):sum(), 1e-20)
  local gain, gains = late:maximum(UNLIT * usual), channels.noise_gains(s)
  local contrast = bins / gain
  local sound = quantile(contrast, 0.5) * (known.elsewhere or 1)
  -- The late rise depends on the losses far more than a defect's signal does.
  local unit = math.max(sound:slice({ MIDDLE, -1 }):max(), 1e-3)
  contrast = (contrast - sound) / unit
  local fine = image.remove_background(contrast, { sigma = FINE })
  local scale, fade = 1 / (LEAST_SCALE + s.noise * gains), array.ones({ #bins, 1, 1 }, "f32")
  if s.mode == "reflection" then
    -- The first moments show the paint and the weave, and such clutter counts as noise.
    local clutter = (4 * quantile(fine:abs(), 0.2) - 1.5 * known.noise * gains / unit):maximum(0)
    scale, fade = 1 / (1 / scale + CLUTTER * clutter), 1 / (1 + CLUTTER * clutter / PLAIN_SCALE) ^ 2
  end
  local every_other = { 1, -1, 2 }
  local coarse = image.remove_background(contrast, { sigma = COARSE }) * (scale / 2)
  fine = fine * scale
  local sizes = compressed(array.concat {
    fine:slice(every_other),
    coarse:slice { 2, -1, 2 },
    contrast:slice(every_other) * (fade:slice(every_other) / PLAIN_SCALE),
    image.remove_background(gain:log(), { sigma = FINE }) / 3e-3,
  })
  local varying = array.concat { course(fine), course(coarse), sizes }
  local inputs = array.zeros({ bins:size(2), bins:size(3), #varying + 3 }, "f32")
  inputs:slice({}, {}, { 1, #varying }):assign(varying:transpose { 2, 3, 1 })
  local noise = math.max(known.noise / s.noise, 0.2)
  inputs:slice({}, {}, { -3, -1 }):assign {
    3 * math.log(known.diffusivity / s.diffusivity),
    math.log(noise) / 2,
    2 * math.log(unit) - 1,
  }
  return inputs
end

---Leaves out what hardly warms, such as the background beside a plate, and a rim round it.
---@param s lamina.inspection_scene
---@param bins lamina.array
---@return lamina.array mask [row, col]
function channels.lit(s, bins)
  local late = channels.late(s, bins)
  local cold = late[1]:lt(UNLIT * quantile(late, 0.75):sum())
  return image.gaussian(cold, { sigma = FINE * s.merged }):lt(0.02)
end

return channels
