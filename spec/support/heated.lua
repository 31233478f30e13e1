-- Films of simulated plates, with the flaws of a real surface and camera.
local array = require "lamina.array"
local heat = require "lamina.heat"
local image = require "lamina.image"
local random = require "lamina.random"
local stats = require "lamina.stats"

local heated = {}

local AMBIENT, PIXELS, NOISE = 293.15, 64, 0.03

local function spoil(frames, seed)
  local stream, shape = random.stream { seed = seed, purpose = "surface" }, frames[1]:shape()
  local mottle = image.gaussian(stream:normal(shape), { sigma = 2 })
  local diagonal = array.range(1, shape[1]):reshape { -1, 1 } + array.range(1, shape[2])
  local raster = (1.7 * diagonal):sin()
  local emissivity = (1 + 0.003 * mottle / mottle:std() + 0.003 * raster):astype "f32"
  local stripes = stream:normal(shape[2], 0, 0.03)
    + stream:normal({ #frames, 1, shape[2] }, 0, 0.01)
  local seen = (frames - AMBIENT) * emissivity + (AMBIENT + stripes):astype "f32"
  return stats.add_noise(seen, NOISE, { seed = seed })
end

function heated.film_of(frames, rate)
  local times = array.range(0, #frames - 1) / rate
  return { frames = frames, times = times, timed = true, kelvin = true }
end

heated.SETUPS = {
  ["transmission step"] = { face = "rear", heating = 20, power = 300, rate = 1 },
  ["transmission flash"] = { face = "rear", heating = 0.02, power = 1e4, rate = 1 },
  ["reflection step"] = { face = "front", heating = 15, power = 300, rate = 1 },
  ["reflection flash"] = { face = "front", heating = 0.02, power = 1e4, rate = 2 },
}

-- A plate of 32 x 32 x 3 mm. The lamp is off centre, and comes on after the third frame.
function heated.film(name, defects)
  local setup = heated.SETUPS[name]
  local plate <close> = heat.plate {
    size = { PIXELS / 2, PIXELS / 2 },
    pixels = { PIXELS, PIXELS },
    thickness = 3,
    material = "PETG",
    layers = 6,
    holes = defects.holes,
    voids = defects.voids,
    source = heat.lamp { power = setup.power, face = setup.face, x = 15, y = -10 },
    course = heat.step(setup.heating),
    resolve = 1 / setup.rate,
  }
  local rest = array.full({ 3, PIXELS, PIXELS }, AMBIENT, "f32")
  local frames = array.concat { rest, plate:camera({ rate = setup.rate }):record(60) }
  return heated.film_of(spoil(frames, 1), setup.rate), plate:defect_map()
end

-- As a false-colour video holds it: 256 levels, stretched over each frame's own range.
function heated.in_grey(film)
  local levels = (255 * image.normalise(film.frames, { method = "range" })):round()
  return { frames = levels, times = film.times, timed = true, kelvin = false }
end

return heated
