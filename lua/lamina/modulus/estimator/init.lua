-- The networks of a set-up, trained on its simulations or taken from the cache. One estimates the
-- material. Where DIC settings are stated, a second has seen all kinds, and can contradict them.
local array = require "lamina.array"
local cache = require "lamina.cache"
local coupon = require "lamina.modulus.estimator.coupon"
local posterior = require "lamina.train.posterior"
local progress = require "lamina.progress"
local refinement = require "lamina.modulus.refinement"
local simulations = require "lamina.modulus.estimator.simulations"
local stats = require "lamina.stats"

local METHOD = 1 -- rises with any change to the simulations, the features or the training
local ELEMENT_BUDGET = 2e8 -- elements in all the specimens together, within the next line's limits
local COUNTS = { 9216, 12288 }
local MOST_ELEMENTS = 250000
local CALIBRATION_SHARE = 1 / 7

---@class lamina.estimator_options: lamina.run_options
---@field count? integer specimens to simulate; 9216 to 12288 by default, by their size
---@field epochs? integer 100 by default

local estimator = {
  RULES = {
    count = { "count", least = 2 * simulations.BATCH, most = 500000 },
    epochs = { "count", 100 },
  },
}

---@class lamina.estimator
---@field setup lamina.setup
---@field features lamina.feature_options
---@field posterior lamina.posterior
---@field critic? lamina.posterior of the instrument's log gain and the share that it passes
---@field about lamina.estimator_facts

---@class lamina.estimator_facts
---@field count integer specimens simulated
---@field element number size, mm
---@field mesh_error number
---@field median_errors number[] on the calibration specimens
---@field shared number[] the share of each error's variance that two specimens have in common

---@param s lamina.setup
---@param size number
---@return integer
local function affordable_count(s, size)
  local o = coupon.plate(s, size)
  local elements = o.columns * o.pairs * (o.refine[1] + o.refine[2])
  if elements > MOST_ELEMENTS then
    local problem = "layers %g mm apart need %d elements in this view, and the limit is %d: crop it"
    error(problem:format(s.pitch, elements, MOST_ELEMENTS), 0)
  end
  return math.max(COUNTS[1], math.min(math.floor(ELEMENT_BUDGET / elements), COUNTS[2]))
end

---@param s lamina.setup
---@param o lamina.estimator_options
---@param kept lamina.unfinished
---@param doubted? boolean
---@return { training: table, calibration: table, critic: table?, about: table }
local function simulate(s, o, kept, doubted)
  local size, mesh_error = refinement.choose(s.layers)
  local affordable = affordable_count(s, size)
  local batches = math.ceil((o.count or affordable) / simulations.BATCH)
  local spared = math.max(1, math.floor(batches * CALIBRATION_SHARE))
  local bar <close> = progress.start("specimens simulated", batches * simulations.BATCH, o.quiet)
  local function run(use, count, viewpoints)
    local how = { size = size, batches = count, use = use, seed = o.seed, bar = bar, kept = kept }
    return table.unpack(simulations.run(s, viewpoints, how))
  end
  local training, critic = run("prior", batches - spared, {
    { stated = s.dic },
    doubted and {} or nil,
  })
  return {
    training = training,
    critic = critic,
    calibration = run("calibration", spared, { { stated = s.dic } }),
    about = { count = batches * simulations.BATCH, element = size, mesh_error = mesh_error },
  }
end

---Twins have one material and one instrument, so what their errors share does not average away.
---@param misses lamina.array [specimen, target], in twos
---@return lamina.array shares [target]
local function shared_variance(misses)
  misses = misses:clip(-6, 6)
  local product = misses:slice { 1, -1, 2 } * misses:slice { 2, -1, 2 }
  return (product:mean(1) / (misses * misses):mean(1)):clip(0.05, 1)
end

---@param x lamina.array
---@param y lamina.array
---@param o lamina.estimator_options
---@return lamina.posterior
local function fit(x, y, o)
  return posterior.fit { x = x, y = y, epochs = o.epochs, seed = o.seed, quiet = o.quiet }
end

---@param rows table as `simulate` gives them
---@param o lamina.estimator_options
---@return lamina.posterior
---@return lamina.estimator_facts
local function train(rows, o)
  local fitted, test, about = fit(rows.training.x, rows.training.y, o), rows.calibration, rows.about
  about.shared = shared_variance(fitted:calibrate(test.x, test.y)):totable()
  about.median_errors =
    stats.median(((fitted:predict(test.x) - test.y):exp() - 1):abs(), 1):totable()
  return fitted, about
end

---@param rows table as `simulate` gives them
---@param o lamina.estimator_options
---@return lamina.posterior
local function train_critic(rows, o)
  return fit(rows.critic.x, rows.critic.y:slice({}, { simulations.GAIN, simulations.PASSED }), o)
end

---@param s lamina.setup
---@param o lamina.estimator_options
---@param doubted? boolean whether the stated DIC settings need a critic
---@return lamina.estimator
function estimator.for_setup(s, o, doubted)
  local key = { method = METHOD, setup = s, count = o.count, epochs = o.epochs, seed = o.seed }
  local rows
  local function cached(kind, learn)
    local net, extras = cache.network(kind, key, function(kept)
      rows = rows or simulate(s, o, kept, doubted)
      local fitted, about = learn(rows, o)
      return fitted.net, { metadata = about, arrays = fitted.arrays }
    end)
    return posterior.restore(net, extras.arrays), extras.metadata
  end
  local self = { setup = s, features = simulations.feature_options(s, s.dic) }
  self.posterior, self.about = cached("modulus", train)
  self.critic = doubted and cached("modulus-critic", train_critic) or nil
  return self
end

---An estimate of logarithms, each [target].
---@class lamina.reading
---@field centres lamina.array
---@field scales lamina.array for a view of the set-up's size
---@field weight number the valid area over that view's
---@field estimator lamina.estimator

---Pools the readings of separate areas of one material. They count by area and not by their scales,
---which would favour those that happen to show little scatter.
---@param readings lamina.reading[]
---@return { value: lamina.array, low: lamina.array, high: lamina.array }
function estimator.pool(readings)
  local total, centres, common, own, margins = 0, 0, 0, 0, 0
  for _, r in ipairs(readings) do
    total = total + r.weight
  end
  for _, r in ipairs(readings) do
    local share, shared = r.weight / total, array.from(r.estimator.about.shared)
    centres = centres + share * r.centres
    common = common + share * r.scales * shared:sqrt()
    own = own + (share * r.scales) ^ 2 * (1 - shared) / r.weight
    margins = margins + share * r.estimator.posterior.arrays.margins
  end
  local ends = (centres + (common ^ 2 + own) ^ 0.5 * margins) --[[@as lamina.array]]
  return {
    value = (centres --[[@as lamina.array]]):exp(),
    low = ends[1]:exp(),
    high = ends[2]:exp(),
  }
end

return estimator
