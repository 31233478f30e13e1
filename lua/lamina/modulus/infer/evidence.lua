-- All that is found out about one specimen, step by step: its layers, the networks' readings of it,
-- and its re-simulation.
local agreement = require "lamina.modulus.infer.agreement"
local array = require "lamina.array"
local estimator = require "lamina.modulus.estimator"
local even = require "lamina.modulus.infer.even"
local features = require "lamina.modulus.estimator.features"
local patches = require "lamina.modulus.infer.patches"
local pattern = require "lamina.modulus.pattern"
local resimulation = require "lamina.modulus.estimator.resimulation"
local simulations = require "lamina.modulus.estimator.simulations"
local validation = require "lamina.modulus.validation"

local LOGISTIC_STD = math.pi / math.sqrt(3)

---@class lamina.evidence
---@field o lamina.infer_options
---@field specimen lamina.measured_specimen
---@field dic? "exact"|lamina.dic_settings the instrument, if it is known
---@field view [number, number] mm
---@field mean_strain number
---@field layers lamina.layer_pattern
---@field estimator lamina.estimator from here on, after `read`
---@field zoom number the set-up's pitch over the specimen's
---@field patches lamina.patch[]
---@field readings lamina.reading[]
---@field material number[] the four moduli and the length, from this specimen alone
---@field noise number over the mean strain
---@field unloaded_noise? number
---@field even? "sharp"|"blurred"|"unreadable" if the layers have next to no scatter
---@field critic? { centres: lamina.array, scales: lamina.array }
---@field again lamina.resimulated from here on, after `resimulate`
---@field validation lamina.validation
---@field agreement lamina.agreement[]
local Evidence = {}
Evidence.__index = Evidence

---@private
---@param patch lamina.patch
---@param o lamina.feature_options
---@return lamina.array inputs
---@return number modulus stress over mean strain
function Evidence:inputs(patch, o)
  local seen = features.of(patch.folded, o)
  local inputs =
    simulations.inputs(seen, array.from { self.zoom }, array.from { self.unloaded_noise or 0 })
  return array.where(inputs:isfinite(), inputs, 0),
    self.specimen.stress / math.abs(seen.mean_strain[1])
end

---@private
function Evidence:pool()
  local pooled = estimator.pool(self.readings).value
  self.material, self.noise =
    pooled:slice({ 1, simulations.LENGTH }):totable(), pooled[simulations.NOISE]
end

---@private
function Evidence:read_even_layers()
  local gain = even.gain(self.patches[1].folded, self.estimator.features)
  self.even = "unreadable"
  if not gain then return end
  local known = { stress = self.specimen.stress, gain = gain, zoom = self.zoom }
  for i, reading in ipairs(self.readings) do
    if not even.correct(reading, self.patches[i].folded, known) then return end
  end
  self.even = self.estimator.features.gain and "blurred" or "sharp"
  self:pool()
end

---Trains for the specimen's set-up, or finds that done, and applies the networks.
function Evidence:read()
  local o, specimen = self.o, self.specimen
  local known = { pitch = self.layers.pitch, layers = o.layers, width = o.width, dic = self.dic }
  local s = patches.setup(specimen.grid, known)
  local e = estimator.for_setup(s, o, s.dic ~= nil and not specimen.dic)
  self.estimator, self.zoom, self.readings = e, s.pitch / self.layers.pitch, {}
  self.patches = patches.cut(specimen.grid, self.layers, s)
  self.unloaded_noise = specimen.unloaded
    and patches.noise(specimen.unloaded, s.binned) / self.mean_strain
  table.sort(self.patches, function(a, b) return a.weight > b.weight end)
  for i, patch in ipairs(self.patches) do
    local inputs, modulus = self:inputs(patch, e.features)
    local centres, scales = e.posterior:predict(inputs)
    local units = array.from { modulus, modulus, modulus, modulus, 1 / self.zoom, 1, 1, 1 }
    self.readings[i] = {
      centres = centres[1] + units:log(),
      scales = scales[1],
      weight = patch.weight,
      estimator = e,
    }
  end
  self:pool()
  if even.is(self.material) then self:read_even_layers() end
  if e.critic and self.even ~= "sharp" then
    local centres, scales =
      e.critic:predict((self:inputs(self.patches[1], simulations.feature_options(s))))
    self.critic = { centres = centres[1], scales = scales[1] }
  end
end

---@param folded lamina.folded
---@return lamina.phases
local function valid_strains(folded)
  local function valid(map) return map:select(map:isfinite()):reshape { 1, -1 } end
  return { bulk = valid(folded.bulk), fusion = valid(folded.fusion) }
end

---Simulates the specimen again with its estimate, and compares.
function Evidence:resimulate()
  local e, reading, m = self.estimator, self.readings[1], self.material
  local instrument = { simulations.GAIN, simulations.PASSED }
  self.again = resimulation.run(e, {
    material = { m[1], m[2], m[3], m[4], m[5] * self.zoom },
    stress = self.specimen.stress,
    zoom = self.zoom,
    noise = {
      math.log(self.noise * (e.setup.dic == "exact" and 0.3 or 1)),
      LOGISTIC_STD * reading.scales[simulations.NOISE],
    },
    instrument = {
      centres = reading.centres:slice(instrument),
      scales = reading.scales:slice(instrument),
    },
    count = resimulation.COUNT,
    seed = self.o.seed,
  })
  local folded, load = self.again.folded, self.again.load:reshape { -1, 1, 1 }
  self.validation = validation.compare(
    valid_strains(self.patches[1].folded),
    { bulk = folded.bulk * load, fusion = folded.fusion * load }
  )
  self.agreement = agreement.of(self.patches, folded, e.features)
end

local evidence = {}

---@param specimen lamina.measured_specimen
---@param o lamina.infer_options
---@return lamina.evidence
function evidence.new(specimen, o)
  local grid = specimen.grid
  -- Interpolation between scattered points blurs even exact strains, by an amount to be inferred.
  local blurred = specimen.resampled and o.dic == "exact"
  return setmetatable({
    o = o,
    specimen = specimen,
    dic = not blurred and (specimen.dic or o.dic) or nil,
    view = patches.view(grid),
    mean_strain = grid.values:select(grid.values:isfinite()):mean(),
    layers = pattern.find(grid, { pitch = o.layers and o.layers[1] + o.layers[2] }),
  }, Evidence)
end

return evidence
