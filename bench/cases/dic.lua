-- Correlating a megapixel of virtual photographs with the paper's settings, from start to strain.
local lamina = require "lamina"
local measure = require "bench.measure"

local SIDE = 1024

return function()
  local dic, runtime = lamina.dic, lamina.runtime
  local paint, x = dic.speckle { width = SIDE, height = SIDE }, lamina.array.range(0, SIDE - 1)
  local motion = { u = 3.3 - 0.003 * x, v = (0.01 * x):reshape { SIDE, 1 }, noise = 2 }
  local reference, deformed = lamina.stats.add_noise(paint, 2), dic.warp(paint, motion)
  local cores, points = runtime.threads(), 0
  local function seconds(threads)
    runtime.threads(threads)
    return measure.best(
      3,
      function() points = dic.correlate(reference, deformed, dic.PAPER).valid end
    )
  end
  local one = seconds(1)
  local rate = ("DIC, %.0f points a second"):format(points / one)
  local rows = { { rate, value = 1e6 * one / points, unit = "us", limit = 23 } }
  if cores == 1 then return rows end
  rows[2] = { "DIC, two threads against one", seconds = seconds(2), against = one, speedup = 1.8 }
  return rows
end
