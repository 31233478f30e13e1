-- Split conformal prediction: a network's misses on samples that it has not seen bound its next.
local stats = require "lamina.stats"

local conformal = { COVERAGE = 0.9 } -- of every interval that a command reports

---The least of the misses that a new one stays within, with at least this probability.
---@param misses lamina.array [..., sample]
---@param probability number
---@return lamina.array? bounds [..., 1]; nil if the samples are too few to tell
function conformal.bound(misses, probability)
  local axis = misses:rank()
  local rank = math.ceil((misses:size(axis) + 1) * probability - 1e-9)
  return rank <= misses:size(axis) and stats.sort(misses):take({ rank }, axis) or nil
end

return conformal
