-- Draws the README's picture from simulations: lamina tools/overview.lua docs/overview.png
local lamina = require "lamina"
local virtual = require "bench.virtual"

local function panel(title)
  local axis = { unit = "mm" }
  return lamina.plot.figure {
    title = title,
    x = axis,
    y = axis,
    aspect = "equal",
    width = 300,
    height = 250,
  }
end

local specimen <close> = virtual.specimen { index = 3, view = { 10, 9 } }
local shot, pixel = specimen:photograph()
local field = lamina.dic.correlate(
  shot.reference,
  shot.deformed,
  { radius = 12, step = 4, strain_radius = 3, subset = "circle" }
)
local strain = panel("Layers, from two photographs"):heatmap {
  values = 100 * field.eyy,
  x = { field.x:min() * pixel, field.x:max() * pixel },
  y = { field.y:min() * pixel, field.y:max() * pixel },
  label = "Strain",
  unit = "%",
}

local folder = os.tmpname() .. ".d"
lamina.thermo.simulate { noise = 0.03, out = folder, quiet = true }
local recording = folder .. "/sequence.npy"
local found = lamina.thermo.inspect { file = recording, pixel = 105 / 220, quiet = true }
local heat = panel("Holes, from a thermal video"):heatmap {
  values = lamina.array.load(recording)[40],
  x = { 0, 105 },
  y = { 0, 105 },
  colours = "thermal",
  label = "Temperature",
  unit = "K",
}
os.execute("rm -r " .. folder .. " " .. folder:sub(1, -3))
for _, defect in ipairs(found.defects) do
  table.insert(defect.outline, defect.outline[1])
  local corners = (lamina.array.from(defect.outline) + 0.5) * (105 / 220)
  heat:line { x = corners:slice({}, 1), y = corners:slice({}, 2), colour = "white", width = 0.8 }
end

local arm =
  lamina.topopt.cantilever { size = { 120, 90 }, element = 0.5, volume = 0.35, radius = 2.5 }
local design = panel("A part to print"):heatmap {
  values = arm:picture(lamina.topopt.optimise(arm, { projection = 8, quiet = true }).density),
  x = { 0, 60 },
  y = { 45, 0 },
  colours = { "#ffffff", "#33383f" },
  colour_bar = false,
}

lamina.plot.grid({ strain, heat, design, columns = 3 }):save(arg[1])
