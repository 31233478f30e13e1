-- Training: data in batches, schedules for the learning rate, and the loop.
local schedules = require "lamina.train.schedules"

---Batches, schedules for the learning rate, and the training loop.
---@class lamina.train
---@field posterior lamina.posteriors
local train = {
  data = require "lamina.train.data",
  fit = require "lamina.train.fit",
  muon = require "lamina.train.muon",
  posterior = require "lamina.train.posterior",
  cosine = schedules.cosine,
  step = schedules.step,
  warmup = schedules.warmup,
}

return train
