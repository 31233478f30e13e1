-- Finds defects without a model of the plate: places whose course in time is unlike that of their
-- surroundings. It needs neither temperatures nor one scale for all frames.
local array = require "lamina.array"
local course = require "lamina.thermo.course"
local hill = require "lamina.thermo.hill"
local image = require "lamina.image"
local outliers = require "lamina.thermo.outliers"
local stats = require "lamina.stats"

local anomalies = {}

local STAGES = 8
local TREND_DEGREE = 3
local SOUND_SHARE = 0.7 -- of the view's inner part, nearest to the trend, that it is fitted to
local FAINTEST = 5e-4 -- of the signal: less counts as noise even in a noise-free simulation
local MOST_SPOTS = 400
local PROMINENCE, RIM_PROMINENCE = 5, 30 -- the least, and the least for a hill along the border
local LIKE_A_RIM, SURELY_A_RIM = 1.5, 3

---@param found lamina.hill
---@param taken lamina.array
---@return boolean
local function is_defect(found, taken)
  local rim = hill.rim_likeness(found, taken:shape())
  if rim >= SURELY_A_RIM or hill.is_halo(found, taken) then return false end
  return found.prominence > (rim > LIKE_A_RIM and RIM_PROMINENCE or PROMINENCE)
end

---Less the lamp's pattern and the camera's stripes. The trend is fitted away from the border and
---from what stands out, so that it does not swallow a large defect.
---@param means lamina.array [stage, row, col]
---@return lamina.array
local function flatten(means)
  local inner = array.zeros(means[1]:shape(), "u8")
  local down, across = #inner // 10 + 1, inner:size(2) // 10 + 1
  inner:slice({ down, -down }, { across, -across }):fill(1)
  local maps = image.detrend(means, { degree = TREND_DEGREE, mask = inner })
  for _ = 1, 3 do
    local spread = (maps * maps):sum(1)
    local mask = spread:le(stats.quantile(spread:select(inner), SOUND_SHARE)):minimum(inner)
    maps = image.detrend(means, { degree = TREND_DEGREE, mask = mask })
  end
  local stripes = stats.median(image.remove_background(maps, { radius = 2 }), 2)
  return maps - stripes:astype("f32"):reshape { #maps, 1, -1 }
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
  local maps = flatten(means)
  local probability = array.zeros(maps[1]:shape(), "f32")
  local spots, taken = outliers.find(maps, FAINTEST * signal), probability:gt(0.5)
  for i = 1, math.min(#spots, MOST_SPOTS) do
    local spot = spots[i]
    local found = taken:get(spot.row, spot.col) == 0 and hill.at(maps, spot, taken)
    if found and is_defect(found, taken) then
      draw(probability, found)
      taken = probability:gt(0.5)
    end
  end
  return probability
end

return anomalies
