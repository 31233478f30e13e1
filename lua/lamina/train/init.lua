-- Training: data in batches, schedules for the learning rate, and the loop.
local schedules = require "lamina.train.schedules"

---@class lamina.train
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
