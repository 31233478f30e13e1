-- The paper's network, made fit for unknown specimens: it learns from parameters drawn
-- continuously, takes the stress, and gives intervals.
--
-- The problem is linear. Strain over its mean therefore depends only on ratios of moduli, and every
-- modulus is proportional to stress over mean strain. The network learns the first relation, and
-- the second is applied exactly, so no range of stiffness or load is built in.
local array = require "lamina.array"
local network = require "lamina.modulus.network"
local parameters = require "lamina.modulus.parameters"
local progress = require "lamina.progress"
local random = require "lamina.random"
local stats = require "lamina.stats"

local estimator = {
  RATIO = { 0.1, 1.0 }, -- of the fusion mean to the bulk mean
  VARIATION = { 0.03, 1.3 },
  COVERAGE = 0.9,
  LEAST_COUNT = 64, -- fewer simulations cannot set intervals of that coverage
  HISTOGRAM = { bins = 100, range = { 0, 4 }, fold = true }, -- of strain over its mean
}

local CALIBRATION_SHARE = 0.15

---The square root gives every bin about the same counting noise.
---@param strain lamina.array [specimen, point]
---@param stress lamina.array|number
---@return lamina.array features [specimen, bin]
---@return lamina.array modulus [specimen, 1]: stress over mean strain
local function describe(strain, stress)
  local mean = strain:mean(2) --[[@as lamina.array]]
  local relative = strain / mean:reshape({ -1, 1 }):astype(strain:dtype())
  local shares = stats.histograms(relative, estimator.HISTOGRAM) / strain:size(2)
  return (shares * 1e4):sqrt(), (stress / mean):reshape { -1, 1 }
end

---@class lamina.estimator
---@field regression lamina.regression
---@field margins lamina.array [2, target]: logarithms of the interval's ends over the estimate
---@field errors lamina.array [target]: median relative error on the calibration specimens
local Estimator = {}
Estimator.__index = Estimator

---@param strain lamina.array [specimen, point], at the points of the view it was trained for
---@param stress lamina.array|number MPa
---@return lamina.array estimates [specimen, 5]: the four parameters, then the correlation length
function Estimator:estimate(strain, stress)
  local features, modulus = describe(strain, stress)
  local estimates = self.regression:predict(features):exp()
  local moduli = estimates:slice({}, { 1, 4 })
  moduli:assign(moduli * modulus)
  return estimates
end

---@param count integer
---@param seed integer
---@return lamina.array parameters
local function draw_prior(count, seed)
  local stream = random.stream { seed = seed, purpose = "prior" }
  local function draw(range) return stream:uniform(count, range[1], range[2]) end
  local ratio = draw({ math.log(estimator.RATIO[1]), math.log(estimator.RATIO[2]) }):exp()
  local bulk = array.ones(count)
  return parameters.from_variations(
    bulk,
    draw(estimator.VARIATION),
    ratio,
    draw(estimator.VARIATION)
  )
end

---@class lamina.estimator_options
---@field view lamina.plate_view
---@field lengths number[] correlation lengths, each of which takes an equal share of the specimens
---@field count integer
---@field epochs integer
---@field seed integer
---@field quiet boolean

---@param model lamina.plate
---@param o lamina.estimator_options
---@return lamina.array features
---@return lamina.array targets logarithms of moduli over the apparent one, and of the length
local function simulate(model, o)
  local bar <close> = progress.start("specimens from the prior", o.count, o.quiet)
  local function observe(batch)
    return array.concat({ describe(o.view:read(batch), batch.stress) }, 2)
  end
  local truth, lengths, seen = draw_prior(o.count, o.seed), array.zeros { o.count, 1 }, {}
  for i, length in ipairs(o.lengths) do
    local rows = { (i - 1) * o.count // #o.lengths + 1, i * o.count // #o.lengths }
    local first = parameters.first_specimen "prior" + rows[1] - 1
    local run = { length = length, seed = o.seed, first = first, bar = bar }
    seen[i] = model:observe(parameters.specimens(truth:slice(rows), run), observe)
    lengths:slice(rows):fill(length)
  end
  local all = array.concat(seen)
  return all:slice({}, { 1, -2 }),
    array.concat({ truth / all:slice({}, { -1, -1 }), lengths }, 2):log()
end

---Simulates, trains, and sets the intervals on specimens that training did not see, by split
---conformal prediction.
---@param model lamina.plate
---@param o lamina.estimator_options
---@return lamina.estimator
function estimator.train(model, o)
  local features, targets = simulate(model, o)
  local spared = math.max(math.floor(o.count * CALIBRATION_SHARE), 20)
  local training, calibration = stats.split(
    o.count,
    { o.count - spared, spared },
    { seed = o.seed }
  )
  local regression = network.fit(features, targets, training, o)
  local misses = targets:take(calibration) - regression:predict(features:take(calibration))
  local rank = math.floor((spared + 1) * (1 - estimator.COVERAGE) / 2 + 1e-9)
  return setmetatable({
    regression = regression,
    margins = stats.sort(misses:transpose()):take({ rank, spared + 1 - rank }, 2):transpose(),
    errors = stats.median(((-misses):exp() - 1):abs(), 1),
  }, Estimator)
end

return estimator
