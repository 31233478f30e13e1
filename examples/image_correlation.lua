-- Digital image correlation on virtual photographs: a soft band in a strip under tension.
-- Usage: lamina examples/image_correlation.lua [OUT_DIR]
local lamina = require "lamina"
local array, dic, plot = lamina.array, lamina.dic, lamina.plot
local out = arg[1] or "out/dic-example"

-- A strain of 0.5%, which rises to 2% in a band at y = 200.
local function band(y) return ((y - 200) / 25):tanh() end
local function true_v(y) return 0.005 * y + 0.015 * 25 * band(y) end
local function true_strain(y) return 0.005 + 0.015 * (1 - band(y) ^ 2) end

local paint = dic.speckle { width = 300, height = 400, size = 5 }
local reference = lamina.stats.add_noise(paint, 2)
local deformed = dic.warp(paint, { v = true_v(array.range(0, 399)):reshape { 400, 1 }, noise = 2 })

local profile = plot.figure { x = { label = "y", unit = "px" }, y = "Strain eyy" }
local y = array.range(0, 399)
profile:line { x = y, y = true_strain(y), label = "True", colour = "black", dash = true }

-- Quadratic subsets keep more of the peak than affine ones of the same size.
local peaks = {}
for _, shape in ipairs { "affine", "quadratic" } do
  local settings = { radius = 20, step = 4, strain_radius = 2, shape = shape }
  local field = dic.correlate(reference, deformed, settings)
  local inside = { 7, -7 } -- nodes whose subsets are whole
  local strain = field.eyy:slice(inside, inside):mean(2)
  profile:line { x = field.y:slice(inside, 1), y = strain, label = shape }
  peaks[shape] = strain:max()
  print(("%s subsets: peak strain %.4f, of a true 0.02"):format(shape, peaks[shape]))
end

local page = lamina.report.new { title = "A soft band", subtitle = "On virtual photographs" }
lamina.output.open(out):write { result = { peaks = peaks }, report = page:figure { profile } }
