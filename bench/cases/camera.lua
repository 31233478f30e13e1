-- 200 and 2,000 frames of 640 x 512 through trend removal, the classic images and the front of an
-- inspection. The longer film is 2.6 GB, and so is its file; the case needs 6 GB of memory.
local lamina = require "lamina"
local measure = require "bench.measure"

local array, heat, thermo = lamina.array, lamina.heat, lamina.thermo
local SECONDS, AT_ONCE = 200, 20

local INSPECT = [[
local reading = { unit = "K", time_axis = "first" }
local film = require("lamina.thermo.film").open(%q, { rate = %s, reading = reading, quiet = true })
local material = require("lamina.materials").get "PLA"
local rig = { thickness = 4, material = material, heating = 20, mode = "transmission" }
assert(require("lamina.thermo.calibration").fit(film, rig).fits)
]]

-- The plate is simulated at a quarter of the resolution. Two pixels are dead.
local function record(count)
  local plate <close> = heat.plate {
    size = { 160, 128 },
    pixels = { 160, 128 },
    thickness = 4,
    material = "PLA",
    holes = { { x = -30, diameter = 6, depth = 2.5 }, { x = 25, diameter = 12, depth = 2 } },
    source = heat.lamp { power = 900, distance = 150 },
    course = heat.step(20),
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

-- Each cost is a label, seconds, and the MB beyond the film in memory or of a whole process.
local function costs(count)
  local scratch <close> = measure.scratch()
  local frames, rate = record(count), count / SECONDS
  local times, path = array.range(1, count) / rate, scratch / "film.npy"
  frames:save(path)
  local list = { { "Reading and calibrating", measure.command("-e", INSPECT:format(path, rate)) } }
  local function add(label, repeats, work)
    local seconds
    local megabytes = measure.memory(function() seconds = measure.best(repeats, work) end)
    list[#list + 1] = { label, seconds, math.max(megabytes, 0) }
  end
  add("TSR", 3, function() thermo.tsr(frames, { times = times, baseline = 293 }) end)
  add("Pulsed phase", 3, function() thermo.phase(frames, { times = times }) end)
  add("Principal components", 1, function() thermo.components(frames) end)
  add("Trend removal", 1, function() lamina.image.detrend(frames) end)
  return list
end

return function()
  local short, rows = costs(200), {}
  for i, cost in ipairs(costs(2000)) do
    local label, seconds, megabytes = table.unpack(cost)
    rows = measure.joined(rows, {
      { label, seconds = seconds },
      { label .. ", time at 10x", value = seconds / short[i][2], unit = "x", limit = 15 },
      { label .. ", memory", value = megabytes, unit = "MB" },
    })
  end
  return rows
end
