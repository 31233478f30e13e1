-- Large defects that show plainly in one stage of time. The heat that they shed spreads over the
-- whole view, so they are no outliers. A flat top and a steep side tell them from a lamp's beam.
local array = require "lamina.array"
local hill = require "lamina.thermo.anomalies.hill"
local image = require "lamina.image"
local stats = require "lamina.stats"

local plateaus = {}

local FLATNESS = 0.45 -- a Gaussian beam has 0.21, and a parabolic dome 0.33
local PROMINENCE = 10
local SEED_SAMPLES = 32 -- along the view's shorter side, among which a top is sought

---The area above three quarters of a hill's height, over the area above one quarter.
---@param found lamina.hill
---@return number
local function flatness(found)
  local top = found.values:gt(0.75):minimum(found.inside)
  local labels = image.label(found.values:gt(0.25))
  return top:sum() / labels:eq(labels:select(found.inside)[1]):sum()
end

---The highest and the lowest free place of each stage.
---@param maps lamina.array
---@param taken lamina.array
---@return lamina.outlier[]
local function extremes(maps, taken)
  local every = { 1, -1, math.max(1, math.min(table.unpack(taken:shape())) // SEED_SAMPLES) }
  local coarse, free = maps:slice({}, every, every), taken:slice(every, every):eq(0)
  local spots, columns = {}, free:size(2)
  for stage = 1, #maps do
    local smooth =
      image.gaussian((coarse[stage] - stats.median(coarse[stage])) * free, { sigma = 2 })
    for sign = -1, 1, 2 do
      local place = (sign * smooth):argmax() - 1
      spots[#spots + 1] = {
        row = place // columns * every[3] + 1,
        col = place % columns * every[3] + 1,
        scale = 1,
        filter = array.range(1, #maps):eq(stage):astype "f32" * sign,
      }
    end
  end
  return spots
end

---The flattest of the prominent plateaus that `accepts` passes.
---@param maps lamina.array [stage, row, col]
---@param taken lamina.array u8 [row, col]
---@param accepts fun(found: lamina.hill, taken: lamina.array): boolean
---@return lamina.hill?
function plateaus.best(maps, taken, accepts)
  local best, flattest = nil, FLATNESS
  for _, spot in ipairs(extremes(maps, taken)) do
    local found = hill.at(maps, spot, taken, math.max(table.unpack(taken:shape())))
    local flat = found and found.prominence > PROMINENCE and flatness(found) or 0
    if found and flat > flattest and accepts(found, taken) then
      best, flattest = found, flat
    end
  end
  return best
end

return plateaus
