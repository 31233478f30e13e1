-- Order statistics, scores, and the preparation of data for learning.
local core = require "lamina.core.stats"

---@class lamina.stats
local stats = { sort = core.sort, quantile = core.quantile, histograms = core.histograms }
return stats
