-- An inference and an inspection that find their network in the cache, with their reports. What
-- they cost does not depend on how well it was trained, so the trainings are short.
local findings = require "lamina.thermo.findings"
local lamina = require "lamina"
local measure = require "bench.measure"
local virtual = require "bench.virtual"

local array, thermo = lamina.array, lamina.thermo

local function second_run(label, command, o)
  local result = command(o)
  assert(result.estimate or result.training, label .. " used no network")
  return { label, value = measure.best(3, function() command(o) end), unit = "s", limit = 2 }
end

local function inference(scratch)
  local truth =
    { bulk_mean = 2400, bulk_std = 900, fusion_mean = 700, fusion_std = 350, length = 0.7 }
  local specimen <close> = virtual.specimen { index = 1, truth = truth }
  specimen:write_exact(scratch / "strain.csv")
  return second_run("modulus infer, cached", lamina.modulus.infer, {
    files = { scratch / "strain.csv" },
    stress = specimen.stress,
    width = 22,
    dic = "exact",
    count = 768,
    out = scratch / "infer",
    quiet = true,
  })
end

local function inspection(scratch)
  local setup = thermo.plates.paper()
  setup.camera.noise = 0.03
  thermo.plates.record(setup):save(scratch / "plate.npy")
  return second_run("thermo inspect, cached", thermo.inspect, {
    file = scratch / "plate.npy",
    material = "PETG",
    thickness = 7,
    pixel = 105 / 220,
    rate = 1,
    heating = 60,
    mode = "transmission",
    count = 16,
    steps = 300,
    out = scratch / "inspect",
    quiet = true,
  })
end

---Outlines a lattice of round spots, 200 of them at a scale of 1.
local function outlining(scale)
  local function wave(pixels) return (array.range(0.5, pixels) * (math.pi / 31)):sin() ^ 2 end
  local probability = wave(310 * scale):reshape { -1, 1 } * wave(620)
  local function work() findings.of(probability) end
  return measure.best(3, work), measure.memory(work)
end

return function()
  local scratch <close> = measure.scratch()
  local before = lamina.cache.folder(scratch / "cache")
  local rows = { inference(scratch), inspection(scratch) }
  lamina.cache.folder(before or false)
  return measure.joined(rows, { (measure.growth { "outlines", run = outlining })[1] })
end
