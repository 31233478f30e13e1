-- Topology optimisation: where to put a given volume of material so that a part is stiffest.
local loop = require "lamina.topopt.loop"
local objectives = require "lamina.topopt.objectives"
local presets = require "lamina.topopt.presets"

---Topology optimisation: the stiffest use of a given volume.
---@class lamina.topopt
local topopt = {
  problem = require "lamina.topopt.problem",
  mbb = presets.mbb,
  cantilever = presets.cantilever,
  optimise = loop.optimise,
  iterations = loop.iterations,
  compliance = objectives.compliance,
  sample_average = objectives.sample_average,
  perturbation = objectives.perturbation,
  scatter = require "lamina.topopt.scatter",
  monte_carlo = require "lamina.topopt.monte_carlo",
  outline = require "lamina.topopt.outline",
}

return topopt
