-- Spots whose course in time is unlike that of their surroundings, at every scale.
--
-- At each level of a pyramid, a pixel's detail is a vector with one item for each stage of time.
-- Noise, mottle, texture and the lamp's pattern all go into the robust covariance of those vectors,
-- and a spot's strength is its Mahalanobis distance, as in "Adaptive multiple-band CFAR detection
-- of an optical pattern with unknown spectral distribution". A pattern that only grows and fades
-- with the whole plate takes one direction of that covariance, and so hides nothing in the others.
local array = require "lamina.array"
local image = require "lamina.image"
local stats = require "lamina.stats"
local temporal = require "lamina.core.temporal"

local outliers = {}

---@class lamina.outlier
---@field row integer
---@field col integer
---@field scale integer pixels between the samples of its level
---@field strength? number in deviations of the clutter
---@field filter lamina.array [stage] the weights that show it best, as a positive contrast

local RADIUS = 6 -- of the median that a level's detail is taken against
local SMALLEST_LEVEL = 12 -- samples on a side
local CORE = 0.6 -- the share of the samples, nearest to 0, that is taken for clutter
local ROUNDS = 4
local MOST_SAMPLES = 6000
local SAMPLES_IN_A_GRAIN = 12 -- 4 pi sigma^2: so many count as one independent sample
local MARGIN = 5 -- deviations beyond the clutter's usual distance

---Less the median of each column and row: the camera's stripes, and the plate's cooler edges.
---@param maps lamina.array [stage, row, col]
---@return lamina.array
local function polish(maps)
  maps = maps - stats.median(maps, 2):astype("f32"):reshape { #maps, 1, -1 }
  return maps - stats.median(maps, 3):astype("f32"):reshape { #maps, -1, 1 }
end

---@param vectors lamina.array [item, sample]
---@return lamina.array [sample]
local function lengths(vectors) return (vectors * vectors):sum(1):sqrt() end

---The matrix that turns the clutter among these vectors into unit noise.
---@param vectors lamina.array [stage, sample]
---@param floors lamina.array [stage] the least deviations
---@return lamina.array
local function whitening(vectors, floors)
  local count, samples = #vectors, vectors:size(2)
  local sample = vectors:slice({}, { 1, -1, samples // MOST_SAMPLES | 1 }):astype "f64"
  local diagonal = array.range(1, count):eq(array.range(1, count):reshape { -1, 1 })
  -- Few samples make the weak directions look weaker than they are.
  local doubt = (count * SAMPLES_IN_A_GRAIN / samples) ^ 2 / count
  local distances, matrix = lengths(sample), nil
  for _ = 1, ROUNDS do
    local core = sample:take(distances:le(stats.quantile(distances, CORE)):find(), 2)
    local covariance = core:matmul(core:transpose()) / core:size(2)
    local variances, axes =
      temporal.eigen(covariance + diagonal * (doubt * covariance + floors ^ 2))
    matrix = axes / variances:maximum(1e-12 * variances[count]):sqrt():reshape { -1, 1 }
    distances = lengths(matrix:matmul(sample))
  end
  return matrix / math.max(1, stats.median(distances) / math.sqrt(count))
end

---@param values lamina.array [row, col]
---@param least number
---@return lamina.array places of the pixels above `least` that no neighbour exceeds
local function peaks(values, least)
  local highest = values:maximum(least)
  for _ = 1, 2 do
    local before, after, old = highest:slice { 1, -2 }, highest:slice { 2, -1 }, highest:copy()
    before:assign(before:maximum(old:slice { 2, -1 }))
    after:assign(after:maximum(old:slice { 1, -2 }))
    highest = highest:transpose()
  end
  return values:ge(highest):find()
end

---@param smooth lamina.array [stage, row, col], one level of the pyramid
---@param scale integer
---@param floors lamina.array
---@param found lamina.outlier[] to add to
local function search_level(smooth, scale, floors, found)
  local columns = smooth:size(3)
  local detail = polish(image.remove_background(smooth, { radius = RADIUS }))
  local vectors = detail:reshape { #detail, -1 }
  local matrix = whitening(vectors, floors):astype "f32"
  local white = matrix:matmul(vectors)
  local filters, distance = matrix:transpose():matmul(white), lengths(white)
  -- What a buried defect does lasts, so it must stand out without the stage that shows it best.
  local shares = filters / lengths(matrix):reshape { -1, 1 }
  local strength = (distance * distance - (shares * shares):max(1)):maximum(0):sqrt()
  local places = peaks(strength:reshape { -1, columns }, math.sqrt(#detail) + MARGIN)
  for _, place in ipairs(places:totable()) do
    found[#found + 1] = {
      row = (place - 1) // columns * scale + 1,
      col = (place - 1) % columns * scale + 1,
      scale = scale,
      strength = strength[place],
      filter = filters:slice({}, place) / distance[place],
    }
  end
end

---@param maps lamina.array [stage, row, col]
---@param floors lamina.array [stage] the contrast that counts as noise even where there is none
---@param finest integer the least scale that is searched
---@return lamina.outlier[] the strongest first
function outliers.find(maps, floors, finest)
  local found, scale = {}, 1
  while math.min(maps:size(2), maps:size(3)) >= SMALLEST_LEVEL do
    local smooth = image.gaussian(maps, { sigma = 1 })
    if scale >= finest then search_level(smooth, scale, floors, found) end
    maps, scale = smooth:slice({}, { 1, -1, 2 }, { 1, -1, 2 }), 2 * scale
  end
  table.sort(found, function(a, b) return a.strength > b.strength end)
  return found
end

return outliers
