-- The paper's validation: simulate specimens with the estimated moduli, and compare their strains
-- with the measured ones, phase by phase.
local array = require "lamina.array"
local parameters = require "lamina.modulus.parameters"

local validation = { COUNT = 64 }

---@class lamina.validation
---@field view lamina.plate_view
---@field measured lamina.array [point]
---@field simulated lamina.array [specimen, point], under the measured load
---@field observed lamina.array [4]: the measurement's moments, as View:moments gives them
---@field expected lamina.array [4]: their mean over the simulated specimens
---@field scatter lamina.array [4]: and their standard deviation

---@class lamina.validation_options
---@field view lamina.plate_view
---@field strain lamina.array [point], as measured
---@field estimate lamina.array the four parameters, then the correlation length if it is not 1 mm
---@field stress? number the measured stress; without it, the plate's own displacement is applied
---@field seed integer

---@param model lamina.plate
---@param o lamina.validation_options
---@return lamina.validation
function validation.run(model, o)
  -- In units of the bulk mean, so that no estimate is out of the fields' range.
  local unit, e = o.estimate[1], (o.estimate / o.estimate[1]):totable()
  local simulated = model:observe(
    {
      bulk = { e[1], e[2] },
      fusion = { e[3], e[4] },
      length = o.estimate:totable()[5],
      count = validation.COUNT,
      seed = o.seed,
      first = parameters.first_specimen "validation",
    },
    function(batch)
      return o.view:read(batch)
        * (o.stress and (o.stress / unit / batch.stress):reshape { -1, 1 } or 1)
    end
  )
  local moments = o.view:moments(simulated)
  return {
    view = o.view,
    measured = o.strain,
    simulated = simulated,
    observed = o.view:moments(array.stack { o.strain })[1],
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
