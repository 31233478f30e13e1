-- The median iteration of the half MBB beam with the density filter, over the peer's iterations.
local measure = require "bench.measure"
local topopt = require "lamina.topopt"

local CASES = {
  { size = { 150, 50 }, repeats = 100, speedup = 2.5 },
  { size = { 300, 100 }, repeats = 40, speedup = 2.5 },
  { size = { 600, 200 }, repeats = 15, speedup = 4 },
}

local function median_seconds(size, repeats)
  local step = topopt.iterations(topopt.mbb { size = size }, { filter = "density" })
  step()
  step()
  local seconds = {}
  for i = 1, repeats do
    local start = os.clock()
    assert(step(), "the design settled before the timing ended")
    seconds[i] = os.clock() - start
  end
  table.sort(seconds)
  return seconds[repeats // 2 + 1]
end

return function()
  local rows = {}
  for _, case in ipairs(CASES) do
    local name = table.concat(case.size, "x")
    local measured = measure.beside_peer {
      label = "MBB iteration, " .. name,
      time = function() return median_seconds(case.size, case.repeats) end,
      script = "topopt_peer.py " .. name,
      figure = "topopt_" .. name,
      speedup = case.speedup,
    }
    table.move(measured, 1, #measured, #rows + 1, rows)
  end
  collectgarbage()
  measure.peak_memory()
  median_seconds({ 1734, 578 }, 1)
  rows[#rows + 1] =
    { "MBB, two million unknowns", value = measure.peak_memory(), unit = "MB", limit = 4000 }
  return rows
end
