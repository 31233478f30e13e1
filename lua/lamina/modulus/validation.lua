-- The paper's validation: simulate specimens with the estimated moduli, and compare their strains
-- with the measured ones, phase by phase.
local array = require "lamina.array"
local parameters = require "lamina.modulus.parameters"

local validation = { COUNT = 64 }

---@alias lamina.phases { bulk: lamina.array, fusion: lamina.array } strains, each [specimen, ...]

---@class lamina.validation
---@field measured lamina.phases of one specimen
---@field simulated lamina.phases under the measured load
---@field observed lamina.array [4]: the measurement's moments
---@field expected lamina.array [4]: their mean over the simulated specimens
---@field scatter lamina.array [4]: and their standard deviation

---The paper's Table 2: mean and standard deviation of the bulk strains, then of the fusion strains.
---@param strain lamina.phases
---@return lamina.array moments [specimen, 4]
function validation.moments(strain)
  local bulk, fusion =
    strain.bulk:reshape { #strain.bulk, -1 }, strain.fusion:reshape { #strain.bulk, -1 }
  return array.stack({ bulk:mean(2), bulk:std(2), fusion:mean(2), fusion:std(2) }):transpose()
end

---@param measured lamina.phases
---@param simulated lamina.phases
---@return lamina.validation
function validation.compare(measured, simulated)
  local moments = validation.moments(simulated)
  return {
    measured = measured,
    simulated = simulated,
    observed = validation.moments(measured)[1],
    expected = moments:mean(1),
    scatter = moments:std(1),
  }
end

---@param v lamina.validation
---@return table<string, { measured: number, simulated: number, scatter: number }>
function validation.by_key(v)
  local named = {}
  for i, key in ipairs(parameters.KEYS) do
    named[key] = { measured = v.observed[i], simulated = v.expected[i], scatter = v.scatter[i] }
  end
  return named
end

return validation
