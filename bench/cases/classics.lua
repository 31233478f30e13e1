-- The classic images of a flashed plate with defects of four depths, at three sizes.
local classics = require "lamina.thermo.classics"
local gallery = require "lamina.thermo.classics.gallery"
local lamina = require "lamina"
local measure = require "bench.measure"

local array = lamina.array
local AMBIENT = 293

local function film(count, rows, columns)
  local times, crossing = array.range(1, count), array.full({ rows, columns }, 200, "f32")
  for i = 1, 4 do
    local span = { 2 * i * (rows // 11), (2 * i + 1) * (rows // 11) }
    crossing:slice(span, span):fill(3 ^ i)
  end
  local t = times:astype("f32"):reshape { -1, 1, 1 }
  local frames = AMBIENT + 30 / t:sqrt() * (1 + 2 * (-crossing / t):exp())
  return {
    frames = lamina.stats.add_noise(frames, 0.02),
    times = times,
    timed = true,
    kelvin = true,
  }
end

local function tasks(recording, speedup)
  local frames, times, list = recording.frames, recording.times, {}
  for i, method in ipairs {
    { "contrast", {} },
    { "tsr", { times = times, baseline = AMBIENT, degree = 5 } },
    { "phase", { times = times, frequencies = array.range(1, 4) / #times } },
    { "components", { count = 4 } },
  } do
    local name, given = table.unpack(method)
    list[i] = {
      ("%s_%s"):format(name, table.concat(frames:shape(), "x")),
      function() classics[name](frames, given) end,
      speedup = name ~= "contrast" and speedup or 1,
      bytes = (name == "contrast" and 8 or 4) * frames:size(),
    }
  end
  return list
end

return function()
  local study = film(360, 220, 220)
  local seconds = measure.best(5, function() gallery(study) end)
  return measure.joined(
    measure.beside_peer {
      script = "classics_peer.py",
      tasks = measure.joined(tasks(study, 2), tasks(film(47, 37, 53)), tasks(film(101, 509, 641))),
    },
    { { "Gallery of classic images", value = 1e3 * seconds, unit = "ms", limit = 300 } }
  )
end
