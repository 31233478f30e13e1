-- Ways in which an estimate can prove that the measurement does not come from the model. Each check
-- returns its reason, in words for the user, or nothing.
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

-- A statistic may miss its re-simulation by this many standard deviations. The allowance counts as
-- scatter too: it stands for what meshes, grips and real DIC differ by.
local DEVIATIONS = 4.5
local FAMILIES = {
  { name = "extremes", allowance = 0.04, "^extreme%.", above = true },
  { name = "moments", allowance = 0.03, "%.mean$", "%.share$", "%.spread$" },
  { name = "histograms", allowance = 0.03, "%.skew$", "%.bulge$" },
  { name = "independence", allowance = 0.04, "^phases%." },
  { name = "autocorrelation", allowance = 0.08, "%.along%d$", "%.across%d$" },
  { name = "profile", allowance = 0.05, "^profile%.sag$" },
  { name = "spectra", allowance = 0.2, "^spectrum%.2_" },
}

local CAUSES = {
  extremes = "One place strains far more, or far less, than any in the re-simulated specimens, as \z
    at a crack, a void or a failed match. Inspect the map, and crop or mask the place.",
  moments = "Specimens simulated with the estimate have another mean or scatter of strain.",
  histograms = "The strains are not distributed as those of lognormal moduli are. A crack, a \z
    notch or yielding can do that.",
  independence = "Bulk and fusion vary together more than independent layers do. The strain may \z
    be more blurred than stated, or a crack or a notch shapes it.",
  autocorrelation = "The strain's pattern has another grain than the re-simulated one: it is not \z
    alike along and across the layers, or has more than one scale, or the stated DIC settings are \z
    wrong.",
  profile = "The strain runs through a layer otherwise than simulated. Check the thicknesses, \z
    their order (bulk, then fusion) and the DIC settings.",
  spectra = "The map is smoother or rougher from row to row than the instrument makes it. Check \z
    the DIC settings, and whether the export was smoothed afterwards.",
}

local checks = { DEVIATIONS = DEVIATIONS }

---@class lamina.agreement
---@field family string
---@field statistic string the one of the family that misses most
---@field deviations number by how much

---@param family table
---@param c lamina.comparison
---@return number
local function miss_of(family, c)
  for _, pattern in ipairs(family) do
    if c.name:find(pattern) then
      local miss = (c.measured - c.simulated) / math.sqrt(c.scatter ^ 2 + family.allowance ^ 2)
      return family.above and math.max(miss, 0) or math.abs(miss)
    end
  end
  return -1
end

---The worst miss in each family of statistics.
---@param comparisons lamina.comparison[]
---@return lamina.agreement[]
function checks.agreement(comparisons)
  local list = {}
  for _, family in ipairs(FAMILIES) do
    local worst
    for _, c in ipairs(comparisons) do
      local miss = miss_of(family, c)
      if miss >= (worst and worst.deviations or 0) then
        worst = { family = family.name, statistic = c.name, deviations = miss }
      end
    end
    list[#list + 1] = worst
  end
  return list
end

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
    if a.deviations > DEVIATIONS then reasons[#reasons + 1] = CAUSES[a.family] end
  end
  reasons[#reasons + 1] = range(e)
  return reasons
end

return checks
