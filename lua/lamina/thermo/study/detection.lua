-- Scores a map of marked pixels against a plate's holes.
local groups = require "lamina.stats.groups"
local image = require "lamina.image"
local stats = require "lamina.stats"

---@class lamina.thermo_detection
---@field iou number
---@field tpr number
---@field tnr number
---@field holes integer
---@field found integer holes with at least half their pixels marked
---@field false_calls integer marked regions, of any size, that touch no hole

---@param marked lamina.array [row, col]
---@param holes lamina.array [row, col]: the hole's number, or 0
---@return lamina.thermo_detection
return function(marked, holes)
  local inside, count = holes:gt(0), math.floor(holes:max())
  local scores = stats.binary_scores(inside, marked)
  local covered = groups.sizes(holes * marked, count) / groups.sizes(holes, count)
  local labels, regions = image.regions(marked)
  return {
    iou = scores.iou,
    tpr = scores.tpr,
    tnr = scores.tnr,
    holes = count,
    found = #covered:ge(0.5):find(),
    false_calls = #groups.sizes(labels * inside, #regions):eq(0):find(),
  }
end
