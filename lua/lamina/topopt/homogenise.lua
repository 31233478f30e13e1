-- What is left of a print's layers and of their scatter in a square much larger than a layer. Small
-- squares of the print are pulled along and across their layers, since no formula holds at the
-- scatter that prints have.
local array = require "lamina.array"
local fem = require "lamina.fem"
local laminate = require "lamina.modulus.laminate"
local plate = require "lamina.modulus.plate"
local refinement = require "lamina.modulus.refinement"

local SQUARES, STRAIN = 256, 1e-3
local PAIRS = { 6, 24 } -- in a square: as many as in an element, within these limits

---The correlation length of a field's means over squares. Their variance falls as its square rises.
---@param length number
---@param side number
---@return number
local function averaged_length(length, side) return math.sqrt(length ^ 2 + side ^ 2 / 3) end

---@param phase [number, number] mean and standard deviation of a lognormal modulus
---@return number
local function mean_logarithm(phase)
  return math.log(phase[1]) - math.log(1 + (phase[2] / phase[1]) ^ 2) / 2
end

---@param model lamina.plate
---@param moduli lamina.array
---@return lamina.array moduli [square], along the layers
local function pull_along(model, moduli)
  local solver <close> = fem.elastic {
    mesh = model.mesh,
    poisson = plate.POISSON,
    fix = { left = "x", bottom_left = "y" },
    move = { right = { x = STRAIN * model.width } },
  }
  local solution <close> = solver:solve(moduli)
  return solution:reaction("right", "x") / (model.height * STRAIN)
end

---@param m lamina.print
---@param side number of an element, mm
---@return lamina.laminate median moduli
---@return number log_std of an element's stiffness
---@return number length its correlation length, mm
return function(m, side)
  local pitch = m.layers[1] + m.layers[2]
  local pairs_count = math.max(PAIRS[1], math.min(math.floor(side / pitch + 0.5), PAIRS[2]))
  local square = pairs_count * pitch
  local o = refinement.plate(
    m.layers,
    square,
    pairs_count,
    math.max(math.min(m.length / 3, pitch / 2), square / 100)
  )
  o.clamped = false
  local model <close> = plate.new(o)
  local batch = model:solve { bulk = m.bulk, fusion = m.fusion, length = m.length, count = SQUARES }
  local logs = array.stack({ pull_along(model, batch.moduli), batch.stress / plate.STRAIN }):log()
  -- The squares' own mean logarithm is known to miss the true one, and the miss is taken out.
  local drawn, share = batch.moduli:log():mean(), o.refine[2] / (o.refine[1] + o.refine[2])
  local expected = (1 - share) * mean_logarithm(m.bulk) + share * mean_logarithm(m.fusion)
  local along, across = table.unpack((logs:mean(2) + (expected - drawn)):exp():totable())
  local even = laminate.moduli(m.bulk[1], m.fusion[1], m.layers[2] / pitch, plate.POISSON)
  local length = averaged_length(m.length, side)
  return {
    along = along,
    across = across,
    shear = even.shear * across / even.across,
    poisson = even.poisson,
  },
    math.sqrt(logs:var(2):mean()) * averaged_length(m.length, square) / length,
    length
end
