-- The classic images of 360 frames of 220 x 220: a flashed plate with defects of four depths.
local classics = require "lamina.thermo.classics"
local lamina = require "lamina"
local measure = require "bench.measure"

local array = lamina.array
local AMBIENT, TIMES = 293, array.range(1, 360)

local function sequence()
  local crossing, t = array.full({ 220, 220 }, 200, "f32"), TIMES:astype("f32"):reshape { -1, 1, 1 }
  for i = 1, 4 do
    crossing:slice({ 40 * i, 40 * i + 20 }, { 40 * i, 40 * i + 20 }):fill(3 ^ i)
  end
  return lamina.stats.add_noise(AMBIENT + 30 / t:sqrt() * (1 + 2 * (-crossing / t):exp()), 0.02)
end

local METHODS = {
  { "tsr", { times = TIMES, baseline = AMBIENT, degree = 5 } },
  { "phase", { times = TIMES, frequencies = array.range(1, 4) / 360 } },
  { "components", { count = 4 } },
}

return function()
  local frames = sequence()
  local film = { frames = frames, times = TIMES, timed = true, kelvin = true }
  local seconds = measure.best(5, function() require "lamina.thermo.classics.gallery"(film) end)
  local rows = { { "Gallery of classic images", value = 1e3 * seconds, unit = "ms", limit = 300 } }
  for _, method in ipairs(METHODS) do
    local name, given = table.unpack(method)
    local new = measure.beside_peer {
      label = name .. " against NumPy",
      time = function()
        return measure.best(7, function() classics[name](frames, given) end)
      end,
      script = "classics_peer.py",
      figure = name,
      speedup = 2,
    }
    table.move(new, 1, #new, #rows + 1, rows)
  end
  return rows
end
