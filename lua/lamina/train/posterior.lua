-- A network that gives each estimate with its uncertainty. It learns a centre and a scale for every
-- target, and samples that it has not seen turn the scales into intervals.
local array = require "lamina.array"
local conformal = require "lamina.train.conformal"
local data = require "lamina.train.data"
local fit = require "lamina.train.fit"
local nn = require "lamina.nn"
local options = require "lamina.options"
local schedules = require "lamina.train.schedules"

local FARTHEST = 8 -- standard deviations; an input beyond them would only drive the network wild
local BATCH, RATE, DECAY = 128, 3e-3, 0.1

---@class lamina.posterior
---@field net lamina.network
---@field arrays table<string, lamina.array> what `nn.save` must store with the network
local Posterior = {}
Posterior.__index = Posterior

---@package
---@param x lamina.array
---@return lamina.array
function Posterior:standardise(x)
  return ((x - self.arrays.x_mean) / self.arrays.x_std):clip(-FARTHEST, FARTHEST):astype "f32"
end

---Each estimate, with its uncertainty.
---@param x lamina.array [sample, feature]
---@return lamina.array centres [sample, target]
---@return lamina.array scales of a logistic distribution, whose standard deviation is 1.81 of them
function Posterior:predict(x)
  local a, both = self.arrays, self.net:predict(self:standardise(x)):astype "f64"
  local count = #a.y_mean
  return both:slice({}, { 1, count }) * a.y_std + a.y_mean,
    both:slice({}, { count + 1, -1 }):exp() * a.y_std
end

---Sets the intervals from samples that training has not seen.
---@param x lamina.array
---@param y lamina.array
---@param coverage? number 0.9 by default
---@return lamina.array misses [sample, target]: truth less centre, in scales
function Posterior:calibrate(x, y, coverage)
  coverage = coverage or conformal.COVERAGE
  local centres, scales = self:predict(x)
  local misses = (y - centres) / scales
  local function bound(signed) return conformal.bound(signed:transpose(), (1 + coverage) / 2) end
  local below, above = bound(-misses), bound(misses)
  if not below then
    error(("%d samples are too few for a coverage of %g"):format(#x, coverage), 2)
  end
  self.arrays.margins = array.concat({ -below, above }, 2):transpose()
  return misses
end

---The calibrated interval round each prediction.
---@param centres lamina.array [target] or [sample, target]
---@param scales lamina.array
---@return lamina.array low
---@return lamina.array high
function Posterior:interval(centres, scales)
  local margins = self.arrays.margins or error("an interval needs a call of calibrate first", 2)
  return centres + scales * margins[1], centres + scales * margins[2]
end

---Networks that give each estimate with its uncertainty.
---@class lamina.posteriors
local posterior = {}

---Puts a posterior together again from its network and its arrays.
---@param net lamina.network
---@param arrays table<string, lamina.array>
---@return lamina.posterior
function posterior.restore(net, arrays)
  return setmetatable({ net = net, arrays = arrays }, Posterior)
end

local RULES = {
  x = { "array", required = true },
  y = { "array", required = true },
  units = { "count", 128 },
  epochs = { "count", 60 },
  seed = { "integer", 1 },
  quiet = { "boolean", false },
}

---@class lamina.posterior_options
---@field x lamina.array [sample, feature]
---@field y lamina.array [sample, target]
---@field units? integer in each of three hidden layers; 128 by default
---@field epochs? integer 60 by default
---@field seed? integer
---@field quiet? boolean

---Trains a network that gives a centre and a scale for each target.
---@param given lamina.posterior_options
---@return lamina.posterior
function posterior.fit(given)
  local o = options.read(given, RULES)
  local x, y, arrays = array.from(o.x, "f64"), array.from(o.y, "f64"), {}
  if x:rank() ~= 2 or y:rank() ~= 2 then error("x and y need one row for each sample", 2) end
  for name, values in pairs { x = x, y = y } do
    local std = values:std(1)
    arrays[name .. "_mean"], arrays[name .. "_std"] =
      values:mean(1), array.where(std:gt(1e-9), std, 1)
  end
  local net = nn.sequential({
    nn.linear(x:size(2), o.units),
    nn.silu(),
    nn.linear(o.units, o.units),
    nn.silu(),
    nn.linear(o.units, o.units),
    nn.silu(),
    nn.linear(o.units, 2 * y:size(2)),
  }, { seed = o.seed })
  local self = posterior.restore(net, arrays)
  fit {
    net = net,
    data = data(self:standardise(x), (y - arrays.y_mean) / arrays.y_std),
    loss = nn.likelihood(),
    optimiser = nn.adam(net, { rate = RATE, weight_decay = DECAY, clip = 1 }),
    schedule = schedules.cosine(),
    epochs = o.epochs,
    batch = BATCH,
    seed = o.seed,
    quiet = o.quiet,
  }
  return self
end

return posterior
