-- Removing the degree-6 trend from the study's sequence, from odd ones, and from one with gaps.
local lamina = require "lamina"
local measure = require "bench.measure"

local array, image = lamina.array, lamina.image

local function sequence(shape) return lamina.stats.add_noise(array.full(shape, 300, "f32"), 1) end

local function task(name, shape, masked)
  local frames = sequence(shape)
  local given = { mask = masked and frames[1]:gt(299) or nil }
  return {
    ("%s_%s"):format(name, table.concat(shape, "x")),
    function() image.detrend(frames, given) end,
    bytes = 8 * frames:size(),
  }
end

return function()
  local rows = measure.beside_peer {
    script = "trend_peer.py",
    tasks = {
      task("trend", { 360, 220, 220 }),
      task("trend", { 23, 37, 53 }),
      task("trend", { 61, 509, 641 }),
      task("trend", { 1, 4001, 6007 }),
      task("masked_trend", { 1, 509, 641 }, true),
      task("masked_trend", { 61, 509, 641 }, true),
    },
  }
  local study =
    { "The study's, one thread", value = 1e3 * rows[1].seconds, unit = "ms", limit = 100 }
  return measure.joined(rows, { study })
end
