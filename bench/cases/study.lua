-- The whole stiffness study, with its training and report, on two threads.
local lamina = require "lamina"
local measure = require "bench.measure"

return function()
  lamina.runtime.threads(2)
  os.execute "rm -rf out/bench-study" -- or the study would resume from the last run's specimens
  collectgarbage()
  measure.peak_memory()
  local seconds = measure.best(
    1,
    function() lamina.modulus.study { out = "out/bench-study", quiet = true } end
  )
  return {
    { "study, wall time", value = seconds, unit = "s", limit = 60 },
    { "study, peak memory", value = measure.peak_memory(), unit = "MB", limit = 1000 },
  }
end
