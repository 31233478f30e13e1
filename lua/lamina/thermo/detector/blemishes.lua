-- What a real surface and a real camera add to a simulated plate.
local array = require "lamina.array"
local channels = require "lamina.thermo.detector.channels"
local image = require "lamina.image"
local scene = require "lamina.thermo.detector.scene"
local white = require("lamina.stats.sampling").white

local MOTTLE, RASTER = { 5e-4, 0.02 }, { 1e-3, 0.02 } -- of the emissivity
local BLURRED_SHARE = 0.15
local SPREADING = 0.2 -- the standard deviation of its logarithm at the end
local EDGE_HEAT = 0.06 -- the standard deviation of its share of the rise
local FITTED_DIFFUSIVITY = 0.03 -- the doubt in it

local blemishes = {}

---A random pattern with a standard deviation of 1.
---@param shape integer[]
---@param stream lamina.stream
---@param grain number px
---@return lamina.array
local function mottle(shape, stream, grain)
  local pattern = image.gaussian(white(shape, stream), { sigma = grain })
  return pattern / pattern:std()
end

---The roads of a print, as a wave in any direction.
---@param shape integer[]
---@param stream lamina.stream
---@return lamina.array
local function raster(shape, stream)
  local angle, wave =
    stream:uniform(nil, 0, math.pi), 2 * math.pi / stream:log_uniform(nil, 2.2, 12)
  local across = array.range(1, shape[2]) * (wave * math.cos(angle))
  local down = array.range(1, shape[1]):reshape { -1, 1 } * (wave * math.sin(angle))
  return (across:cos() * down:cos() - across:sin() * down:sin()):astype "f32"
end

---@param shape integer[]
---@param stream lamina.stream
---@return lamina.array
local function surface(shape, stream)
  local pattern = mottle(shape, stream, stream:log_uniform(nil, 0.4, 5))
  pattern = pattern * stream:log_uniform(nil, table.unpack(MOTTLE))
  if stream:uniform() > 0.3 then return pattern end
  return pattern + raster(shape, stream) * stream:log_uniform(nil, table.unpack(RASTER))
end

---Mottle, roads, specks, or a web of ridges like a weave's.
---@param shape integer[]
---@param stream lamina.stream
---@param kind number from 0 to 1
---@param grain number px
---@return lamina.array
local function texture(shape, stream, kind, grain)
  if kind < 0.15 then return raster(shape, stream) end
  local pattern = mottle(shape, stream, grain)
  if kind < 0.35 then return pattern end
  local function ridges(of) return (of:abs() * -(1 + 0.7 * grain)):exp() end
  pattern = kind < 0.5 and (0.6 * pattern):exp()
    or ridges(pattern) + ridges(mottle(shape, stream, grain))
  return (pattern - pattern:mean()) / (stream:uniform() < 0.7 and pattern:std() or -pattern:std())
end

---Paint that absorbs unevenly leaves patterns that fade, unlike that of the emissivity.
---@param s lamina.inspection_scene
---@param shape integer[]
---@param stream lamina.stream
---@return lamina.array [bin, row, col]
local function fading(s, shape, stream)
  local kind, grain, sum = stream:uniform(), stream:log_uniform(nil, 0.5, 5), 0
  local strength = stream:log_uniform(nil, 1e-3, s.mode == "reflection" and 0.12 or 0.005)
  for _ = 1, 2 do
    local time = scene.ends(s) / (s.edges[2] * stream:log_uniform(nil, 0.5, 6))
    local course = ((1 + time[1]) / (1 + time)) ^ stream:uniform(nil, 1, 5)
    sum = sum
      + (course * strength):reshape({ -1, 1, 1 }):astype "f32"
        * texture(shape, stream, kind, grain)
  end
  return sum --[[@as lamina.array]]
end

---Light that falls on a plate's edge, or a holder that touches it, spreads in from that side.
---@param s lamina.inspection_scene
---@param shape integer[]
---@param stream lamina.stream
---@return lamina.array [bin, row, col]
local function edge_heat(s, shape, stream)
  local axis = stream:integers(nil, 1, 2)
  local time = scene.ends(s):reshape { -1, 1 }
  local reach = (1 + 4e6 * s.conductivity[3 - axis] / s.capacity / s.pixel ^ 2 * time):sqrt()
  local course = (time / time:max()) ^ stream:uniform(nil, -0.4, 0.5)
  local band = (-array.range(0.5, shape[axis]) * stream:uniform(nil, 1, 4) / reach):exp()
    * course
    / course:max()
  band = (band + band:flip(2) * stream:uniform()) * stream:normal(nil, 0, EDGE_HEAT)
  return band:reshape(axis == 1 and { #band, -1, 1 } or { #band, 1, -1 }):astype "f32"
end

---What is wrong with the sensor besides its noise: stripes, offsets that the first frames did not
---remove, and bad pixels.
---@param shape integer[] of the bins
---@param stream lamina.stream
---@param noise lamina.array [bin, 1, 1]
---@return lamina.array
local function sensor(shape, stream, noise)
  local function sometimes(share, most)
    return stream:uniform() < share and stream:uniform(nil, 0, most) or 0
  end
  local frame, level = { shape[2], shape[3] }, noise:max()
  local bad = white(frame, stream)
  local offsets = white(frame, stream) * (level * sometimes(0.6, 1.2))
    + white({ shape[3] }, stream) * (level * sometimes(0.25, 3))
    + bad * bad:abs():gt(3.3) * (level * sometimes(0.2, 10))
    + stream:normal(nil, 0, 0.004)
  return white({ shape[1], 1, shape[3] }, stream) * (noise * sometimes(0.25, 1)) + offsets
end

---Heat spreads from the bright parts of a large plate to the dim ones and out of its edges, so the
---curve of one piece drifts against that of the whole.
---@param s lamina.inspection_scene
---@param stream lamina.stream
---@return lamina.array factors [bin, 1, 1], which leave the late rise as it is
local function spreading(s, stream)
  local time = (scene.ends(s) / s.edges[#s.edges]) ^ stream:uniform(nil, 0.5, 1.2)
  local factors = (time * stream:normal(nil, 0, SPREADING)):exp():reshape({ -1, 1, 1 }):astype "f32"
  return factors / channels.late(s, factors)
end

---The network's inputs for a plate with a new surface under a new camera.
---@param s lamina.inspection_scene
---@param plate lamina.training_plate
---@param stream lamina.stream
---@param level? number of the noise, over the rise; drawn by default
---@return lamina.array inputs [row, col, channel]
function blemishes.film(s, plate, stream, level)
  local bins, shape = plate.bins, plate.bins:shape()
  local frame = { shape[2], shape[3] }
  level = level or s.noise * scene.SPREAD.noise ^ stream:uniform(nil, -1, 1)
  local noise = channels.noise_gains(s) * level
  bins = bins * (1 + surface(frame, stream))
  if stream:uniform() < (s.mode == "reflection" and 0.7 or 0.15) then
    bins = bins * (1 + fading(s, frame, stream))
  end
  if stream:uniform() < 0.25 then bins = bins * (1 + edge_heat(s, frame, stream)) end
  if stream:uniform() < BLURRED_SHARE then
    bins = image.gaussian(bins, { sigma = stream:uniform(nil, 0.3, 1) })
  end
  bins = bins + white(shape, stream) * noise + sensor(shape, stream, noise)
  return channels.of(s, bins, {
    diffusivity = plate.diffusivity[1] * math.exp(stream:normal(nil, 0, FITTED_DIFFUSIVITY)),
    noise = level * math.exp(stream:normal(nil, 0, 0.15)),
    elsewhere = spreading(s, stream),
  })
end

return blemishes
