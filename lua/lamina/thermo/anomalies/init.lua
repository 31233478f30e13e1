-- Finds defects without a model of the plate: places whose course in time is unlike that of their
-- surroundings. It needs neither temperatures nor one scale for all frames.
local array = require "lamina.array"
local course = require "lamina.thermo.film.course"
local hill = require "lamina.thermo.anomalies.hill"
local image = require "lamina.image"
local outliers = require "lamina.thermo.anomalies.outliers"
local plateaus = require "lamina.thermo.anomalies.plateaus"
local stats = require "lamina.stats"

local anomalies = {}

local STAGES = 8
local TREND_DEGREE = 2
local TREND_ROUNDS = 4
local LARGE, LARGEST = 0.02, 0.4 -- of the view
local MOST_PLATEAUS = 4
local UNHEATED = 0.1 -- of a hill's swing in time: ground that swings less is behind the part
local SOUND_SHARE = 0.7 -- of the view's inner part, nearest to the trend, that it is fitted to
local FAINTEST = 5e-4 -- of the signal: less counts as noise even in a noise-free simulation
local MOST_SPOTS = 400
local PROMINENCE, RIM_PROMINENCE = 5, 30 -- the least, and the least for a hill along the border
local LIKE_A_RIM, SURELY_A_RIM = 1.5, 3

---Whether a hill is the heated part itself, seen against its surroundings.
---@param found lamina.hill
---@param swing lamina.array [row, col] of each pixel in time
---@return boolean
local function is_the_part(found, swing)
  if found.region.area > LARGEST * swing:size() then return true end
  return stats.median(swing)
    < UNHEATED * stats.median(swing:slice(found.rows, found.columns):select(found.inside))
end

---@param found lamina.hill
---@param taken lamina.array
---@return boolean
local function is_defect(found, taken)
  local rim = hill.rim_likeness(found, taken:shape())
  if rim >= SURELY_A_RIM or hill.is_halo(found, taken) then return false end
  return found.prominence > (rim > LIKE_A_RIM and RIM_PROMINENCE or PROMINENCE)
end

---Less the camera's column stripes.
---@param maps lamina.array [stage, row, col]
---@return lamina.array
local function destriped(maps)
  local stripes = stats.median(image.remove_background(maps, { radius = 2 }), 2)
  return maps - stripes:astype("f32"):reshape { #maps, 1, -1 }
end

---Less the lamp's pattern, fitted away from the border, known defects and whatever stands out.
---@param means lamina.array [stage, row, col]
---@param taken lamina.array u8 [row, col]
---@return lamina.array
local function flattened(means, taken)
  local free = array.zeros(taken:shape(), "u8")
  local down, across = #free // 10 + 1, free:size(2) // 10 + 1
  free:slice({ down, -down }, { across, -across }):fill(1)
  free = free:gt(taken)
  local mask, maps = free, means
  for _ = 1, TREND_ROUNDS do
    local fits, flat = pcall(image.detrend, means, { degree = TREND_DEGREE, mask = mask })
    if not fits then break end -- defects leave too little of the view
    local spread = (flat * flat):sum(1)
    maps, mask = flat, spread:le(stats.quantile(spread:select(free), SOUND_SHARE)):minimum(free)
  end
  return maps
end

---Draws a hill with its own heights, so that the outline at a half falls between pixels.
---@param probability lamina.array
---@param found lamina.hill
local function draw(probability, found)
  local near = image.gaussian(found.inside, { sigma = 1 }):gt(0.05)
  local heights = found.values:clip(0, 1)
  local foot = heights * near:minimum(heights:le(0.5))
  local window = probability:slice(found.rows, found.columns)
  window:assign(window:maximum(array.where(found.inside, heights, foot)))
end

---Draws the defects on which spots lie.
---@param probability lamina.array
---@param maps lamina.array [stage, row, col]
---@param spots lamina.outlier[]
---@param accepts fun(found: lamina.hill, taken: lamina.array): boolean
local function outline(probability, maps, spots, accepts)
  local taken = probability:gt(0.5)
  for i = 1, math.min(#spots, MOST_SPOTS) do
    local spot = spots[i]
    local found = taken:get(spot.row, spot.col) == 0 and hill.at(maps, spot, taken)
    if found and accepts(found, taken) then
      draw(probability, found)
      taken = probability:gt(0.5)
    end
  end
end

---Draws the large defects, which a fitted trend would swallow.
---@param probability lamina.array
---@param maps lamina.array [stage, row, col]
---@param floors lamina.array [stage]
---@param swing lamina.array [row, col]
local function outline_large(probability, maps, floors, swing)
  local function accepts(found, taken)
    local large = found.region.area >= LARGE * taken:size()
    return large and is_defect(found, taken) and not is_the_part(found, swing)
  end
  for _ = 1, MOST_PLATEAUS do
    local found = plateaus.best(maps, probability:gt(0.5), accepts)
    if not found then break end
    draw(probability, found)
  end
  outline(probability, maps, outliers.find(maps, floors, 2), accepts)
end

---A map that is above a half where a defect shows more than half of its contrast.
---@param film lamina.film
---@param start? number of the heating, on the film's clock
---@param heating? number its duration
---@return lamina.array probability f32 [row, col]
function anomalies.find(film, start, heating)
  local timing = course.of(film, start, heating)
  local means = course.stages(film, timing, STAGES)
  local pixels = means:reshape { #means, -1 }
  local signal = (pixels:mean(2) - timing.mean:min()):maximum(pixels:std(2))
  local floors, probability = FAINTEST * signal, array.zeros(means[1]:shape(), "f32")
  local maps = destriped(means - pixels:mean(2):astype("f32"):reshape { -1, 1, 1 })
  outline_large(probability, maps, floors, means:max(1) - means:min(1))
  maps = flattened(maps, probability:gt(0.5))
  outline(probability, maps, outliers.find(maps, floors, 1), is_defect)
  return probability
end

return anomalies
