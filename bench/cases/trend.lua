-- Removing the degree-6 trend from the thermography study's 360 frames of 220 x 220.
local lamina = require "lamina"
local measure = require "bench.measure"

return function()
  local sequence = lamina.stats.add_noise(lamina.array.full({ 360, 220, 220 }, 300, "f32"), 1)
  lamina.runtime.threads(1)
  local seconds = measure.best(5, function() lamina.image.detrend(sequence):close() end)
  return { { "Trend removal, one thread", value = 1e3 * seconds, unit = "ms", limit = 100 } }
end
