-- From two speckle photographs of a tensile test to a bracket that can be printed.
-- Usage: lamina examples/photographs_to_part.lua [OUT_DIR [HUNDREDS_OF_SIMULATIONS]]
local lamina = require "lamina"
local out, count = arg[1] or "out/bracket", arg[2] and 100 * tonumber(arg[2])
local folder = lamina.output.open(out)

-- A virtual specimen stands in for yours, 10 mm wide and under 6 MPa.
local mesh = lamina.mesh.layered { width = 10, pairs = 36, bulk = 0.39, fusion = 0.13, refine = 3 }
local function moduli(phase, mean, std)
  return lamina.field
    .kl({ mesh = mesh, region = phase, length = 0.8 })
    :lognormal { mean = mean, std = std }
end
local solver = lamina.fem.elastic {
  mesh = mesh,
  poisson = 0.35,
  fix = { bottom = "xy" },
  load = { top = { y = 60 } },
}
local solution = solver:solve(
  mesh:assign { bulk = moduli("bulk", 2400, 1000), fusion = moduli("fusion", 800, 400) }
)
local shot = lamina.dic.camera {
  mesh = mesh,
  solution = solution,
  pixel = 0.0125,
  width = 720,
  height = 720,
  noise = 2,
}
local files = { folder:path "unloaded.png", folder:path "loaded.png" }
lamina.io.save_image(files[1], shot.reference)
lamina.io.save_image(files[2], shot.deformed)

local material, measured = lamina.modulus.infer {
  files = files,
  pixel = 0.0125,
  stress = 6,
  width = 10,
  layers = { 0.39, 0.13 },
  count = count,
  out = out .. "/material",
}
print(measured)

local bracket = {
  name = "Bracket",
  size = { 50, 30 },
  thickness = 4,
  volume = 0.4,
  radius = 2,
  fix = { { at = "left" } },
  solid = { { x = 43, y = 10, radius = 5 } },
  void = { { x = 43, y = 10, radius = 3 } },
  loads = { { at = { x = { 42, 44 }, y = 7 }, force = { 0, -100 } } },
}
local _, designed =
  lamina.design.run { problem = bracket, material = material, samples = count, out = out }
print(designed)
print("Print " .. folder:path "part.stl")
