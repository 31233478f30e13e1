-- Chooses the mesh of a simulated specimen by a convergence check: the same rough materials are
-- pulled on ever finer meshes, and the coarsest that agrees with a very fine one is taken.
local array = require "lamina.array"
local plate = require "lamina.modulus.plate"
local random = require "lamina.random"

local TOLERANCE = 0.025 -- on the mean and the coefficient of variation of each phase's strain
local LENGTH, LOG_STD, RATIO = 0.5, 0.7, 0.3 -- of the material: about the hardest that is expected
local SIZES = { 0.4, 0.33, 0.26, 0.2, 0.16, 0.13 } -- of an element, mm
local FINEST = 0.066
local SIDE, SPECIMENS = 6, 16 -- mm

local refinement = {}

---@param layers [number, number]
---@param size number
---@return [integer, integer] rows of elements in a bulk and in a fusion layer
local function rows_for(layers, size)
  return { math.max(2, math.ceil(layers[1] / size - 1e-6)), math.ceil(layers[2] / size - 1e-6) }
end

---The options of `plate.new` for elements of at most this size.
---@param layers [number, number]
---@param width number
---@param pairs integer
---@param size number
---@return lamina.plate_options
function refinement.plate(layers, width, pairs, size)
  local columns = math.ceil(width / size - 1e-6)
  return {
    layers = layers,
    width = width,
    pairs = pairs,
    columns = columns,
    refine = rows_for(layers, size),
  }
end

---The strain at the centres of linear elements of width h keeps about 1 - (kh)^2 / 6 of a wave
---along a thin layer. This restores it, which spares a mesh of twice as many columns.
---@param strain lamina.array [row, column]
---@return lamina.array
function refinement.sharpen(strain)
  local column = array.range(1, strain:size(2))
  local beside = strain:take((column - 1):maximum(1), 2)
    + strain:take((column + 1):minimum(#column), 2)
  return strain + (2 * strain - beside) / 6
end

---White noise on a fixed lattice, smoothed to the correlation length: one field for every mesh.
---@param points lamina.array [point, 2], row by row
---@param columns integer
---@param height number
---@param purpose string
---@return lamina.array values [specimen, point]
local function smooth_field(points, columns, height, purpose)
  local function kernel(places, extent)
    local knots = array.range(-1, extent + 1, LENGTH / 2):reshape { -1, 1 }
    local weights = (-2 * ((places - knots) / LENGTH) ^ 2):exp()
    return weights / (weights ^ 2):sum(1):sqrt()
  end
  local along = kernel(points:slice({ 1, columns }, 1), SIDE)
  local across = kernel(points:slice({ 1, -1, columns }, 2), height)
  local white = random.stream({ purpose = purpose }):normal { #across * SPECIMENS, #along }
  local field = across:transpose():matmul(white:matmul(along):reshape { #across, -1 })
  return field:reshape({ -1, SPECIMENS, columns }):transpose({ 2, 1, 3 }):reshape { SPECIMENS, -1 }
end

---@param layers [number, number]
---@param size number
---@return lamina.array moments of strain over stress: each phase's mean and variation
local function moments(layers, size)
  local o =
    refinement.plate(layers, SIDE, math.max(2, math.ceil(SIDE / (layers[1] + layers[2]))), size)
  o.clamped = false
  local model <close> = plate.new(o)
  local moduli, found = {}, {}
  for phase, mean in pairs { bulk = 1, fusion = RATIO } do
    local centres = model.mesh:centres():take(model.mesh:region(phase))
    moduli[phase] = mean * (LOG_STD * smooth_field(centres, o.columns, model.height, phase)):exp()
  end
  local batch = model:pull(moduli)
  for i, phase in ipairs { "bulk", "fusion" } do
    local strain = batch.strain:take(model.mesh:region(phase), 2) / batch.stress:reshape { -1, 1 }
    strain = refinement.sharpen(strain:reshape { -1, o.columns })
    found[2 * i - 1], found[2 * i] = strain:mean(), strain:std() / strain:mean()
  end
  return array.from(found)
end

---@param layers [number, number] thickness of a bulk and of a fusion layer, mm
---@return number size of an element, mm
---@return number error that remains, relative
function refinement.choose(layers)
  local converged, miss = moments(layers, FINEST), 0
  for _, size in ipairs(SIZES) do
    miss = (moments(layers, size) / converged - 1):abs():max()
    if miss <= TOLERANCE then return size, miss end
  end
  return SIZES[#SIZES], miss
end

return refinement
