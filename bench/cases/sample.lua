-- Specimens of the stiffness study, each with two lognormal fields, its solve and its strains.
local measure = require "bench.measure"
local plates = require "lamina.modulus.plate"
local runtime = require "lamina.runtime"

local FACTOR_FLOPS = 283e6
local SMALL, LARGE = { columns = 37, pairs = 11 }, { columns = 541, pairs = 157 }

local function specimens(count)
  return { bulk = { 1200, 1000 }, fusion = { 400, 430 }, count = count }
end

-- The paper's plate, down to its histograms.
local function sample_seconds()
  local plate <close> = plates.new()
  local batch = specimens(16 * runtime.threads())
  return measure.best(25, function() plate:histograms(batch) end) / batch.count
end

local function solve_seconds(size, count, repeats)
  local plate <close> = plates.new(size)
  return measure.best(repeats, function() plate:solve(specimens(count)) end) / count
end

-- Without a count there is no axis of samples, and the system is solved alone.
local function pull_one(plate)
  local by_phase = {}
  for _, phase in ipairs { "bulk", "fusion" } do
    local mean, std = table.unpack(specimens()[phase])
    by_phase[phase] = plate:field(phase, 1):lognormal { mean = mean, std = std }
  end
  plate:pull(by_phase)
end

local function alone_seconds()
  local plate <close> = plates.new()
  return measure.best(25, function() pull_one(plate) end)
end

local function from_nothing()
  local plate <close> = plates.new()
  pull_one(plate)
end

local function sized(scale)
  collectgarbage()
  local before = runtime.memory()
  local plate <close> = plates.new(scale == 10 and LARGE or nil)
  local seconds = measure.best(2, function() plate:solve(specimens(16)) end)
  return seconds, (runtime.memory() - before) / 1e6
end

return function()
  local tasks = {
    { "sample", time = sample_seconds, speedup = 7, flops = FACTOR_FLOPS },
    {
      "small",
      label = "37 x 22 elements",
      time = function() return solve_seconds(SMALL, 64, 25) end,
    },
    {
      "large",
      label = "541 x 314 elements",
      time = function() return solve_seconds(LARGE, 16, 2) end,
    },
    { "sample", label = "one realisation", time = alone_seconds },
    { "sample", label = "a batch of one", time = function() return solve_seconds({}, 1, 25) end },
    { "first", from_nothing, label = "one realisation, with its set-up" },
  }
  local rows = measure.joined(
    measure.beside_peer { script = "modulus_peer.py", tasks = tasks },
    measure.second_thread { "sample", time = sample_seconds, speedup = 1.8 }
  )
  runtime.threads(1)
  -- Nested dissection takes n^1.5 operations, and n log n of memory.
  return measure.joined(rows, measure.growth { "plate", run = sized, time = 10 ^ 1.5, memory = 13 })
end
