-- The whole thermography study, with its training and report, on two threads.
local lamina = require "lamina"
local measure = require "bench.measure"

return function()
  lamina.runtime.threads(2)
  collectgarbage()
  measure.peak_memory()
  local seconds = measure.best(
    1,
    function() lamina.thermo.study { out = "out/bench-thermo-study", quiet = true } end
  )
  return {
    { "thermo study, wall time", value = seconds, unit = "s", limit = 180 },
    { "thermo study, peak memory", value = measure.peak_memory(), unit = "MB", limit = 1000 },
  }
end
