-- Sorting, quantiles, histograms and noise beside NumPy.
local lamina = require "lamina"
local measure = require "bench.measure"

local stats, stream = lamina.stats, lamina.random.stream()
local BINS = { bins = 100, range = { -3, 3 } }

local function on_vectors(count, dtype)
  local a, suffix = stream:normal(count):astype(dtype), ("_%d_%s"):format(count, dtype)
  return {
    { "sort" .. suffix, function() return stats.sort(a) end },
    { "median" .. suffix, function() return stats.median(a) end },
    { "quantiles" .. suffix, function() return stats.quantile(a, { 0.05, 0.25, 0.75, 0.95 }) end },
    { "histogram" .. suffix, function() return lamina.histogram(BINS):add(a) end },
  }
end

local function on_others()
  local frames = stream:normal({ 50, 251, 321 }):astype "f32"
  local counts, levels = (frames * 900 + 9000):astype "u16", stream:integers(1000003, 1, 9)
  local rising = lamina.array.range(1, 1000003)
  return {
    { "sort_rows", function() return stats.sort(frames) end },
    { "sort_few_levels", function() return stats.sort(levels) end },
    { "sort_sorted", function() return stats.sort(rising) end },
    { "median_frame", function() return stats.median(frames, 1) end },
    { "median_u16", function() return stats.median(counts) end },
    { "add_noise", function() return stats.add_noise(frames, 0.1) end },
  }
end

local function sort_and_rank(scale)
  local code =
    "local a = lamina.random.stream():normal(%d); lamina.stats.sort(a); lamina.stats.median(a)"
  return measure.command("-e", code:format(3000001 * scale))
end

return function()
  local tasks = measure.joined(
    on_vectors(31, "f64"),
    on_vectors(1003, "f64"),
    on_vectors(1000003, "f64"),
    on_vectors(1000003, "f32"),
    on_others()
  )
  return measure.joined(
    measure.beside_peer { script = "order_peer.py", tasks = tasks },
    measure.growth { "sort and median", run = sort_and_rank, time = 11.5 }
  )
end
