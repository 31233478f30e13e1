-- Ways in which an estimate can prove that the measurement does not come from the model. Each check
-- returns its reason, in words for the user, or nothing.
local agreement = require "lamina.modulus.infer.agreement"
local instrument = require "lamina.modulus.estimator.instrument"
local number = require("lamina.report").number
local random = require "lamina.random"
local setup = require "lamina.modulus.estimator.setup"
local simulations = require "lamina.modulus.estimator.simulations"

local MOST_NOISE = 1 -- over the mean strain
local LEAST_PATCHES = 4 -- areas of one correlation length's radius in the view
local MOST_RATIO = 1.15 * simulations.RATIO[2] -- of fusion to bulk, with room for the error
local CRITIC_SCALES = 4 -- with the allowance, about 1% of true settings lie beyond so many
local CRITIC_ALLOWANCE = { 0.06, 0.02 }

local checks = {}

---@param e lamina.evidence
---@return string?
local function noise(e)
  local level = math.max(e.noise, e.unloaded_noise or 0)
  if level <= MOST_NOISE then return end
  return ("The strains lie below the noise, which is %s times their mean. Raise the load, pool \z
    several load steps, or improve the speckle and the light."):format(number(level, 2))
end

---@param e lamina.evidence
---@return string?
local function settings(e)
  local read, s = e.critic, e.estimator.setup
  if not read then return end
  local stream, gains = random.stream { purpose = "stated" }, {}
  local allowed = CRITIC_SCALES * read.scales + CRITIC_ALLOWANCE
  for i = 1, 16 do
    local it = instrument.draw(s, stream, s.dic, e.zoom)
    if (read.centres - { math.log(it.gain), it.passed }):abs():le(allowed):all() then return end
    gains[i] = it.gain
  end
  local stated = s.dic == "exact" and "exact strains" or "the stated DIC settings"
  return ("The map is not blurred as %s would be: it keeps about %.0f%% of the step between bulk \z
    and fusion, and they keep %.0f%%. Check the settings, or leave them out and let them be \z
    inferred."):format(
    stated,
    100 * math.exp(read.centres[1]),
    100 * math.max(table.unpack(gains))
  )
end

---@param e lamina.evidence
---@return string?
local function contrast(e)
  if e.even ~= "unreadable" then return end
  return "The layers are blurred and have next to no scatter, so the blur cannot be told from a \z
    smaller step between bulk and fusion. State the DIC settings, or check those stated."
end

---@param e lamina.evidence
---@return string?
local function view(e)
  local length = e.material[5]
  local count = e.view[1] * e.view[2] / (math.pi * length ^ 2)
  if count >= LEAST_PATCHES then return end
  return ("The view is too small for the statistics: the modulus varies over %s mm, so it holds \z
    only %s independent patches. Measure at least %.0f mm²."):format(
    number(length, 2),
    number(count, 2),
    2 * LEAST_PATCHES * math.pi * length ^ 2
  )
end

---@param e lamina.evidence
---@return string?
local function order(e)
  local ratio = e.material[3] / e.material[1]
  if ratio <= MOST_RATIO then return end
  return ("The fusion layers come out %s times as stiff as the bulk, which was not simulated. \z
    Check the order of the thicknesses: bulk, then fusion."):format(number(ratio, 2))
end

---@param e lamina.evidence
---@return string?
local function range(e)
  local m, ratio, lengths = e.material, simulations.RATIO, setup.lengths(e.estimator.setup)
  local length = m[5] * e.zoom
  local within = m[3] / m[1] > 1.05 * ratio[1]
    and length > 1.04 * lengths[1]
    and length < lengths[2] / 1.02
  if within and math.max(m[2] / m[1], m[4] / m[3]) < simulations.VARIATION[2] / 1.05 then return end
  return ("The estimate lies at the edge of what was simulated: fusion means from %s of the bulk \z
    mean, standard deviations up to %s of their mean, and correlation lengths of %s to %s \z
    mm."):format(
    number(ratio[1]),
    number(simulations.VARIATION[2]),
    number(lengths[1]),
    number(lengths[2], 2)
  )
end

---Why the measurement does not fit the model, the likeliest cause first. Empty if it fits.
---@param e lamina.evidence
---@return string[]
function checks.reasons(e)
  local reasons = {}
  for _, check in ipairs { noise, settings, contrast, order, view } do
    reasons[#reasons + 1] = check(e)
  end
  if e.even then return reasons end -- there is no pattern to compare
  for _, a in ipairs(e.agreement) do
    local misses = a.deviations > agreement.DEVIATIONS
    reasons[#reasons + 1] = misses and agreement.FAMILY[a.family].cause or nil
  end
  reasons[#reasons + 1] = range(e)
  return reasons
end

return checks
