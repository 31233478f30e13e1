-- 200 and 2,000 frames of 640 x 512 through trend removal, the classic images and the front of an
-- inspection. The longer film is 2.6 GB, and so is its file; the case needs 6 GB of memory.
local calibration = require "lamina.thermo.calibration"
local film = require "lamina.thermo.film"
local lamina = require "lamina"
local measure = require "bench.measure"

local array, heat, thermo = lamina.array, lamina.heat, lamina.thermo
local RIG =
  { thickness = 4, material = lamina.materials.get "PLA", heating = 20, mode = "transmission" }
local SECONDS, AT_ONCE = 200, 20

-- The plate is simulated at a quarter of the resolution. Two pixels are dead.
local function record(count)
  local plate <close> = heat.plate {
    size = { 160, 128 },
    pixels = { 160, 128 },
    thickness = RIG.thickness,
    material = RIG.material,
    holes = { { x = -30, diameter = 6, depth = 2.5 }, { x = 25, y = 20, diameter = 12, depth = 2 } },
    source = heat.lamp { power = 900, distance = 150 },
    course = heat.step(RIG.heating),
  }
  local camera = plate:camera { rate = count / SECONDS }
  local noise = (0.03 * lamina.random.stream():normal { AT_ONCE, 128, 4, 160, 4 }):astype "f32"
  local frames = array.zeros({ count, 128, 4, 160, 4 }, "f32")
  for first = 1, count, AT_ONCE do
    local coarse = camera:record(AT_ONCE):reshape { -1, 128, 1, 160, 1 }
    frames:slice({ first, first + AT_ONCE - 1 }):assign(coarse + noise)
  end
  frames = frames:reshape { count, 512, 640 }
  frames:slice({}, 100, { 200, 201 }):fill(290)
  return frames
end

local function steps(frames, path)
  local rate = #frames / SECONDS
  local times = array.range(1, #frames) / rate
  local function inspect()
    local reading = { unit = "K", time_axis = "first" }
    assert(
      calibration.fit(film.open(path, { rate = rate, reading = reading, quiet = true }), RIG).fits
    )
  end
  return {
    { "TSR", function() thermo.tsr(frames, { times = times, baseline = 293 }) end },
    { "Pulsed phase", function() thermo.phase(frames, { times = times }) end },
    { "Principal components", function() thermo.components(frames) end },
    { "Reading and calibrating", inspect },
    { "Trend removal", function() lamina.image.detrend(frames) end },
  }
end

local function costs(count)
  local scratch <close> = measure.scratch()
  local frames = record(count)
  frames:save(scratch / "film.npy")
  local list = steps(frames, scratch / "film.npy")
  for _, step in ipairs(list) do
    step.megabytes = measure.memory(function() step.seconds = measure.best(1, step[2]) end)
    step[2] = nil
  end
  return list
end

return function()
  local short, rows = costs(200), {}
  for i, step in ipairs(costs(2000)) do
    local growth = step.seconds / short[i].seconds
    rows = measure.joined(rows, {
      { step[1], seconds = step.seconds },
      { step[1] .. ", time at 10x", value = growth, unit = "x", limit = 15 },
      { step[1] .. ", added memory", value = step.megabytes, unit = "MB" },
    })
  end
  return rows
end
