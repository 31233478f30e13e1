-- The median iteration of the half MBB beam with the density filter, over the peer's iterations;
-- a printed part of the Monte Carlo run; and the whole command.
local json = require "lamina.json"
local measure = require "bench.measure"
local topopt = require "lamina.topopt"

local CASES = {
  { size = { 37, 13 }, repeats = 40 },
  { size = { 150, 50 }, repeats = 100, speedup = 2.5 },
  { size = { 211, 97 }, repeats = 40, speedup = 2.5 },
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

local PRINT = { bulk = { 1200, 1000 }, fusion = { 400, 430 }, length = 2 }

local function printed_part(size, count)
  local beam, name = topopt.mbb { size = size }, table.concat(size, "x")
  local function time()
    local scatter <close> = topopt.scatter(beam, PRINT)
    local design = topopt.optimise(beam, { iterations = 40, quiet = true })
    local how = { count = count, quiet = true }
    return measure.best(3, function() topopt.monte_carlo(scatter, { design.stiffness }, how) end)
      / count
  end
  return { "part_" .. name, label = "printed part, " .. name, time = time }
end

local function whole_command()
  local scratch <close> = measure.scratch()
  local estimate = {
    bulk_mean = { value = PRINT.bulk[1] },
    bulk_std = { value = PRINT.bulk[2] },
    fusion_mean = { value = PRINT.fusion[1] },
    fusion_std = { value = PRINT.fusion[2] },
    length = { value = PRINT.length },
  }
  local material = scratch / "material.json"
  assert(io.open(material, "w")):write(json.encode { estimate = estimate }):close()
  local seconds = measure.command(
    "design",
    "cantilever",
    "--material",
    material,
    "--out",
    scratch / "out",
    "--quiet"
  )
  return { { "design cantilever --material", seconds = seconds } }
end

return function()
  local tasks = {}
  for i, case in ipairs(CASES) do
    local name = table.concat(case.size, "x")
    tasks[i] = {
      "topopt_" .. name,
      label = "MBB iteration, " .. name,
      time = function() return median_seconds(case.size, case.repeats) end,
      speedup = case.speedup,
    }
  end
  tasks = measure.joined(tasks, { printed_part({ 61, 23 }, 203), printed_part({ 211, 97 }, 24) })
  local largest = measure.memory(function() median_seconds({ 1734, 578 }, 1) end)
  return measure.joined(
    measure.beside_peer { script = "topopt_peer.py", tasks = tasks },
    measure.growth {
      "design mbb, 20 iterations",
      run = function(scale)
        local scratch <close> = measure.scratch()
        local size = scale == 1 and "301x101" or "952x319"
        return measure.command(
          "design",
          "mbb",
          "--size",
          size,
          "--iterations",
          20,
          "--out",
          scratch.path,
          "--quiet"
        )
      end,
    },
    { { "MBB, two million unknowns", value = largest, unit = "MB", limit = 4000 } },
    whole_command()
  )
end
