-- Layers with next to no scatter. A network tells the moduli from how the strain varies, and has
-- seen few such specimens or none; but their mean strains give the moduli in closed form.
local features = require "lamina.modulus.estimator.features"
local laminate = require "lamina.modulus.laminate"
local plate = require "lamina.modulus.plate"
local setup = require "lamina.modulus.estimator.setup"
local simulations = require "lamina.modulus.estimator.simulations"

local MOST_VARIATION = 0.035
local SHARP = 0.1 -- the most sag of a map without blur; a sine wave has 0.75
local LEAST_SCALE = 0.005 -- of a mean's logarithm: a nearby grip moves it by about 1%
local SCALES_IN_INTERVAL = 2 * math.log(19) -- of a logistic distribution, at 90%

local even = {}

---Whether the phases vary too little to have a pattern.
---@param material number[] the four moduli
---@return boolean
function even.is(material)
  return math.max(material[2] / material[1], material[4] / material[3]) < MOST_VARIATION
end

---The share of the step between the phases that the instrument has kept. It is known from the
---settings, or from a strain that is flat through each bulk layer.
---@param folded lamina.folded
---@param o lamina.feature_options
---@return number? gain
function even.gain(folded, o)
  if o.gain then return o.gain end
  local sag = features.of(folded, { share = o.share, blurred = true }).values["profile.sag"]
  return math.abs(sag[1]) < SHARP and 1 or nil
end

---Puts the closed form in place of the network's means, and keeps its relative scatter.
---@param reading lamina.reading is changed
---@param folded lamina.folded
---@param o { stress: number, gain: number, zoom: number }
---@return boolean possible false if that gain leaves a phase unstretched
function even.correct(reading, folded, o)
  local s, centres, scales = reading.estimator.setup, reading.centres, reading.scales
  local bulk, fusion = features.mean(folded.bulk)[1], features.mean(folded.fusion)[1]
  local level, step = (1 - s.share) * bulk + s.share * fusion, (fusion - bulk) / o.gain
  local strains = { level - s.share * step, level + (1 - s.share) * step }
  if math.min(strains[1], strains[2]) <= 0 then return false end
  for phase, modulus in ipairs(laminate.from_strains(strains, o.stress, s.share, plate.POISSON)) do
    local mean, std = 2 * phase - 1, 2 * phase
    local shift = math.log(modulus) - centres[mean]
    centres[mean], centres[std] = centres[mean] + shift, centres[std] + shift
    scales[mean] = math.max(scales[mean], LEAST_SCALE)
  end
  local shortest, longest = table.unpack(setup.lengths(s)) -- so little varies that any length fits
  centres[simulations.LENGTH] = math.log(math.sqrt(shortest * longest) / o.zoom)
  scales[simulations.LENGTH] = math.log(longest / shortest) / SCALES_IN_INTERVAL
  return true
end

return even
