-- The paper's network, made fit for unknown specimens: it learns from parameters drawn
-- continuously, and takes the stress. The study sets it beside the paper's own.
--
-- The problem is linear. Strain over its mean therefore depends only on ratios of moduli, and every
-- modulus is proportional to stress over mean strain. The network learns the first relation, and
-- the second is applied exactly, so no range of stiffness or load is built in.
local array = require "lamina.array"
local network = require "lamina.modulus.study.network"
local parameters = require "lamina.modulus.parameters"
local random = require "lamina.random"
local samples = require "lamina.modulus.samples"
local stats = require "lamina.stats"

local RATIO = { 0.1, 1.0 } -- of the fusion mean to the bulk mean
local VARIATION = { 0.03, 1.3 }
local HISTOGRAM = { bins = 100, range = { 0, 4 }, fold = true } -- of strain over its mean

---The square root gives every bin about the same counting noise.
---@param strain lamina.array [specimen, ...]
---@param stress lamina.array|number
---@return lamina.array features [specimen, bin]
---@return lamina.array modulus [specimen, 1]: stress over mean strain
local function describe(strain, stress)
  strain = strain:reshape { #strain, -1 }
  local mean = strain:mean(2) --[[@as lamina.array]]
  local relative = strain / mean:reshape({ -1, 1 }):astype(strain:dtype())
  local shares = stats.histograms(relative, HISTOGRAM) / strain:size(2)
  return (shares * 1e4):sqrt(), (stress / mean):reshape { -1, 1 }
end

---@class lamina.continuous
---@field regression lamina.regression
local Continuous = {}
Continuous.__index = Continuous

---@param strain lamina.array [specimen, ...], in the window
---@param stress lamina.array|number MPa
---@return lamina.array estimates [specimen, 4]
function Continuous:estimate(strain, stress)
  local features, modulus = describe(strain, stress)
  return self.regression:predict(features):exp() * modulus
end

---@param count integer
---@param seed integer
---@return lamina.array parameters
local function draw_prior(count, seed)
  local stream = random.stream { seed = seed, purpose = "prior" }
  local function draw(range) return stream:uniform(count, range[1], range[2]) end
  local ratio = draw({ math.log(RATIO[1]), math.log(RATIO[2]) }):exp()
  return parameters.from_variations(array.ones(count), draw(VARIATION), ratio, draw(VARIATION))
end

local continuous = {}

---Simulates specimens from the prior.
---@param model lamina.plate
---@param count integer
---@param o lamina.study_options
---@return lamina.array? seen [specimen, bin and modulus]; nil in a shard or a later rank
function continuous.simulate(model, count, o)
  return samples(model, {
    name = "prior-specimens",
    specimens = parameters.specimens(draw_prior(count, o.seed), "prior", o.seed),
    settings = { ratio = RATIO, variation = VARIATION, histogram = HISTOGRAM },
    observe = function(batch)
      return array.concat({ describe(model:window(batch.strain), batch.stress) }, 2)
    end,
  }, o)
end

---@param seen lamina.array from `simulate`
---@param o lamina.regression_options
---@return lamina.continuous
function continuous.train(seen, o)
  local truth = draw_prior(#seen, o.seed)
  local targets = (truth / seen:slice({}, { -1, -1 })):log()
  local regression = network.fit(seen:slice({}, { 1, -2 }), targets, array.range(1, #seen), o)
  return setmetatable({ regression = regression }, Continuous)
end

return continuous
