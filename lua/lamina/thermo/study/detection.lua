-- Scores a map of marked pixels against a plate's holes.
local image = require "lamina.image"
local stats = require "lamina.stats"

---@param labels lamina.array whole numbers from 0 to `count`
---@param mask lamina.array of the same shape
---@param count integer
---@return lamina.array pixels [label] under the mask, for the labels 1 to `count`
local function tally(labels, mask, count)
  local bins = { bins = count, range = { 0.5, count + 0.5 } }
  return stats.histograms((labels * mask):reshape { 1, -1 }, bins)[1]
end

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
  local covered = tally(holes, marked, count) / tally(holes, inside, count)
  local labels, regions = image.regions(marked)
  return {
    iou = scores.iou,
    tpr = scores.tpr,
    tnr = scores.tnr,
    holes = count,
    found = #covered:ge(0.5):find(),
    false_calls = #regions > 0 and #tally(labels, inside, #regions):eq(0):find() or 0,
  }
end
