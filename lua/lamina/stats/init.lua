-- Order statistics, scores, and the preparation of data for learning.
local classification = require "lamina.stats.classification"
local core = require "lamina.core.stats"
local detection = require "lamina.stats.detection"
local regression = require "lamina.stats.regression"
local sampling = require "lamina.stats.sampling"
local scalers = require "lamina.stats.scalers"

---Order statistics, scores, and the preparation of data for learning.
---@class lamina.stats
local stats = {
  sort = core.sort,
  quantile = core.quantile,
  histograms = core.histograms,
  r2 = regression.r2,
  correlation = regression.correlation,
  confusion = classification.confusion,
  binary_scores = classification.binary_scores,
  roc = classification.roc,
  pod = detection.pod,
  wilson = detection.wilson,
  robust_scaler = scalers.robust_scaler,
  standard_scaler = scalers.standard_scaler,
  variance_filter = scalers.variance_filter,
  restore = scalers.restore,
  split = sampling.split,
  stratified_split = sampling.stratified_split,
  balance = sampling.balance,
  add_noise = sampling.add_noise,
}

---The middle value, of all or along an axis.
---@param values lamina.array|table
---@param axis? integer
---@return any median a number, or an array if there are other axes
function stats.median(values, axis) return core.quantile(values, 0.5, axis) end

return stats
