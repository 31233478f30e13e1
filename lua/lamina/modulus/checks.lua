-- Ways in which a measurement can fail to come from the model. Each check returns the reason, in
-- words for the user, or nothing.
local estimator = require "lamina.modulus.estimator"
local parameters = require "lamina.modulus.parameters"
local number = require("lamina.report").number

local LEAST_PAIRS = 8
local LEAST_SIGNIFICANCE = 8 -- in pure noise the search for layers finds about 3.5, and rarely 6
local MOST_NEGATIVE = 0.02
local MOST_STRAIN = 0.03
local MODULUS_RANGE = { 5, 30000 } -- MPa, from soft elastomers to fibre-filled plastics
-- A simulated statistic may miss by this many of its standard deviations, plus this share of
-- itself.
local DEVIATIONS, SHARE = 4, 0.1

---@class lamina.evidence
---@field strain lamina.array [point]
---@field stress number
---@field stated [number, number] layer thicknesses
---@field layers lamina.layers
---@field estimator? lamina.estimator
---@field estimate? lamina.array absent where none could be made
---@field validation? lamina.validation

---@param e lamina.evidence
---@return boolean
local function has_layers(e)
  return e.layers.pairs >= LEAST_PAIRS and e.layers.significance >= LEAST_SIGNIFICANCE
end

---@param e lamina.evidence
---@return string?
local function layering(e)
  local pitch = number(e.stated[1] + e.stated[2])
  if e.layers.pairs < LEAST_PAIRS then
    return ("Only %d pairs of layers, %s mm apart, have points in both bulk and fusion, \z
      and %d are needed. Check the unit of length, or measure a longer stretch on a finer \z
      grid."):format(e.layers.pairs, pitch, LEAST_PAIRS)
  end
  if has_layers(e) then return end
  return ("No layers were found: the strain does not alternate along the load at a pitch \z
    near %s mm (the best pattern stands %.1f standard errors above chance, and %d are \z
    needed). The specimen is not a print loaded across its layers, or its layers have \z
    other thicknesses, or the measurement does not resolve them."):format(
    pitch,
    e.layers.significance,
    LEAST_SIGNIFICANCE
  )
end

---@param e lamina.evidence
---@return string?
local function sign(e)
  local against = e.strain:lt(0):mean()
  if against <= MOST_NEGATIVE then return end
  return ("%.0f%% of the strains are negative, which the model does not give under \z
    tension. Noise of this size would be read as scatter of the modulus; a higher load or \z
    a finer speckle lowers it."):format(100 * against)
end

---@param e lamina.evidence
---@return string?
local function magnitude(e)
  local mean = e.strain:mean()
  if mean <= 0 then
    return ("The mean strain is %s, so the specimen is not stretched along y."):format(
      number(mean, 3)
    )
  elseif mean > MOST_STRAIN then
    return ("The mean strain is %s%%, too large for linear elasticity. If the file is in \z
      percent or microstrain, state the unit."):format(number(100 * mean, 3))
  elseif e.stress / mean < MODULUS_RANGE[1] or e.stress / mean > MODULUS_RANGE[2] then
    return ("Stress over mean strain is %s GPa, while printed polymers lie between %s and \z
      %s GPa. The material is something else, or the stress or the unit of strain is \z
      wrong."):format(
      number(e.stress / mean / 1000, 3),
      number(MODULUS_RANGE[1] / 1000),
      number(MODULUS_RANGE[2] // 1000)
    )
  end
end

---Image correlation smears a thin fusion layer into the bulk beside it. That would pass for a
---stiffer fusion layer, and agree with its re-simulation.
---@param e lamina.evidence
---@return string?
local function blur(e)
  if not (e.validation and has_layers(e)) then return end
  local from_fusion, edge = e.layers.from_fusion, e.layers.share / 2
  local halfway = (edge + 0.5) / 2
  local rim, core =
    (from_fusion:gt(edge) * from_fusion:lt(halfway)):find(), from_fusion:ge(halfway):find()
  if #rim == 0 or #core == 0 then return end
  local v = e.validation --[[@as lamina.validation]]
  local rise = e.strain:take(rim):mean() - e.strain:take(core):mean()
  local simulated = v.simulated:take(rim, 2):mean(2) - v.simulated:take(core, 2):mean(2)
  local step = v.observed[3] - v.observed[1]
  if rise - simulated:mean() <= DEVIATIONS * simulated:std() + SHARE * step then return end
  return ("The layers are blurred: bulk next to a fusion layer stretches more than bulk \z
    away from one, by %.0f%% of the step between the phases. The model has exact strains, \z
    so it would overstate the fusion modulus. Correlate with smaller subsets and strain \z
    windows, or magnify more."):format(100 * rise / step)
end

---@param e lamina.evidence
---@return string?
local function extrapolation(e)
  if not e.estimator then return end
  local p = e.estimate and e.estimate:totable()
  local variation = p and math.max(p[2] / p[1], p[4] / p[3])
  if p and p[3] / p[1] >= estimator.RATIO[1] and variation <= estimator.VARIATION[2] then return end
  return ("The estimate lies outside what the network was trained on: fusion means above \z
    %s of the bulk mean, and standard deviations up to %s of their mean."):format(
    number(estimator.RATIO[1]),
    number(estimator.VARIATION[2])
  )
end

---@param e lamina.evidence
---@return string?
local function resimulation(e)
  local v = e.validation
  if not v then return end
  local misses = {}
  for i, label in ipairs(parameters.LABELS) do
    -- A share of the phase's mean, also for its spread: a small spread is never known closely.
    local allowed = DEVIATIONS * v.scatter[i] + SHARE * v.expected[i - (i + 1) % 2]
    if math.abs(v.observed[i] - v.expected[i]) > allowed then
      local miss = "%s is %s%% measured and %s%% simulated"
      misses[#misses + 1] =
        miss:format(label:lower(), number(100 * v.observed[i], 2), number(100 * v.expected[i], 2))
    end
  end
  if #misses == 0 then return end
  return ("Specimens simulated with the estimate do not reproduce the strain: its %s."):format(
    table.concat(misses, "; its ")
  )
end

local checks = {}

---Why the measurement does not fit the model, the likeliest cause first. Empty if it fits.
---@param evidence lamina.evidence
---@return string[]
function checks.reasons(evidence)
  local reasons = {}
  for _, check in ipairs { layering, magnitude, sign, blur, resimulation, extrapolation } do
    reasons[#reasons + 1] = check(evidence)
  end
  return reasons
end

return checks
