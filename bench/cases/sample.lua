-- A complete sample of the stiffness study: two lognormal fields, the solve and the histogram.
local measure = require "bench.measure"
local plates = require "lamina.modulus.plate"
local runtime = require "lamina.runtime"

local BATCH = { bulk = { 1200, 1000 }, fusion = { 400, 430 }, count = 64, seed = 1, first = 1 }

local function sample_seconds()
  local plate <close> = plates.new()
  return measure.best(8, function() plate:histograms(BATCH) end) / BATCH.count
end

-- In turns, so that a slow spell of the machine falls on both.
local function two_threads_against_one()
  local best = { math.huge, math.huge }
  for turn = 1, 6 do
    local threads = turn % 2 + 1
    runtime.threads(threads)
    best[threads] = math.min(best[threads], sample_seconds())
  end
  return { "sample, two threads against one", seconds = best[2], against = best[1], speedup = 1.8 }
end

return function()
  local scaling = runtime.threads() > 1 and two_threads_against_one() or nil
  local rows = measure.beside_peer {
    label = "sample against CHOLMOD",
    time = sample_seconds,
    script = "modulus_peer.py",
    figure = "modulus_sample",
    speedup = 6,
  }
  rows[#rows + 1] = scaling
  return rows
end
