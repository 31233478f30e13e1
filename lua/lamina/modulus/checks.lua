-- Ways in which a measurement can fail to come from the model. Each check returns the reason, in
-- words for the user, or nothing.
local estimator = require "lamina.modulus.estimator"
local parameters = require "lamina.modulus.parameters"
local number = require("lamina.report").number

local LEAST_PAIRS = 8
local LEAST_SIGNIFICANCE = 8 -- in pure noise the search for layers finds about 3.5, and rarely 6
local MOST_UNSTRETCHED = 0.005 -- more would be read as very stiff patches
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
    return ("Too few pairs of layers, %s mm apart, have points in both bulk and fusion: %d, \z
      where %d are needed. Check the unit of length, or measure a longer stretch on a finer \z
      grid."):format(pitch, e.layers.pairs, LEAST_PAIRS)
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
  local negative, zero = e.strain:lt(0):mean(), e.strain:eq(0):mean()
  if negative + zero <= MOST_UNSTRETCHED then return end
  if zero > negative then
    return ("%s%% of the strains are exactly zero, as some programs write for points that they \z
      did not measure. Remove those rows, or leave their strain empty."):format(
      number(100 * zero, 2)
    )
  end
  return ("%s%% of the strains are negative, which the model does not give under \z
    tension. Noise of this size would be read as scatter of the modulus; a higher load or \z
    a finer speckle lowers it."):format(number(100 * negative, 2))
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

---How much more one part of a phase stretches than the rest of it, beyond the chance that the
---re-simulation shows, as a share of the step between the phases.
---@param e lamina.evidence
---@param phase "bulk"|"fusion"
---@param mask lamina.array [point]: 1 in that part
---@return number
local function excess_of(e, phase, mask)
  local v = e.validation
  if not (v and has_layers(e)) then return 0 end
  local points = v.view[phase]
  local part, rest = points:select(mask:take(points)), points:select(mask:take(points):eq(0))
  if #part == 0 or #rest == 0 then return 0 end
  local simulated = v.simulated:take(part, 2):mean(2) - v.simulated:take(rest, 2):mean(2)
  local excess = e.strain:take(part):mean() - e.strain:take(rest):mean() - simulated:mean()
  return (excess - DEVIATIONS * simulated:std()) / (v.observed[3] - v.observed[1])
end

---Image correlation smears a thin fusion layer into the bulk beside it. That would pass for a
---stiffer fusion layer, and agree with its re-simulation.
---@param e lamina.evidence
---@return string?
local function blur(e)
  local excess = excess_of(e, "bulk", e.layers.from_fusion:abs():lt((e.layers.share + 1) / 4))
  if excess <= SHARE then return end
  return ("The layers are blurred, or the fusion layers are thicker than stated: bulk next to one \z
    stretches more than bulk away from it, by over %.0f%% of the step between the phases. Check \z
    the thicknesses, or correlate with smaller subsets and strain windows, or magnify \z
    more."):format(100 * excess)
end

---Bulk that is counted as fusion would pass for a stiffer and more scattered fusion layer.
---@param e lamina.evidence
---@return string?
local function thickness(e)
  local from_middle = e.layers.from_fusion
  local core = from_middle:abs():lt(e.layers.share / 4)
  local excess = 0
  for _, part in ipairs { core, from_middle:lt(0), from_middle:gt(0) } do
    excess = math.max(excess, excess_of(e, "fusion", part))
  end
  if excess <= 2 * SHARE then return end
  return ("The strain is not even across the stated %s mm of a fusion layer, so the layer is \z
    thinner than that, or blurred. Check the thicknesses and their order: bulk, then \z
    fusion."):format(number(e.stated[2]))
end

---@param e lamina.evidence
---@return string?
local function extrapolation(e)
  if not e.estimator then return end
  local p = e.estimate and e.estimate:totable()
  local variation = p and math.max(p[2] / p[1], p[4] / p[3])
  local ratio, trained = p and p[3] / p[1], estimator.RATIO
  if p and trained[1] <= ratio and ratio <= trained[2] and variation <= estimator.VARIATION[2] then
    return
  end
  return ("The estimate lies outside what the network was trained on: fusion means from %s to \z
    %s of the bulk mean, and standard deviations up to %s of their mean."):format(
    number(trained[1]),
    number(trained[2]),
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

local IN_ORDER = { layering, magnitude, sign, blur, thickness, resimulation, extrapolation }

local checks = {}

---Why the measurement does not fit the model, the likeliest cause first. Empty if it fits.
---@param evidence lamina.evidence
---@return string[]
function checks.reasons(evidence)
  local reasons = {}
  for _, check in ipairs(IN_ORDER) do
    reasons[#reasons + 1] = check(evidence)
  end
  return reasons
end

return checks
