-- A complete sample of the stiffness study: two lognormal fields, the solve and the histogram.
local measure = require "bench.measure"
local plates = require "lamina.modulus.plate"
local runtime = require "lamina.runtime"

local BATCH = { bulk = { 1200, 1000 }, fusion = { 400, 430 }, count = 64, seed = 1, first = 1 }

local function sample_seconds()
  local plate = plates.new()
  return measure.best(8, function() plate:histograms(BATCH) end) / BATCH.count
end

local function two_threads_against_one()
  local row = { "sample, two threads against one", speedup = 1.8 }
  runtime.threads(2)
  row.seconds = sample_seconds()
  runtime.threads(1)
  row.against = sample_seconds()
  return row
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
