-- Cuts a measured strain map into patches of a size that can be simulated, and folds each along its
-- layers.
local array = require "lamina.array"
local folding = require "lamina.modulus.estimator.folding"
local setup = require "lamina.modulus.estimator.setup"
local stats = require "lamina.stats"

local EVEN = 0.1 -- the most by which a gap between even rows departs from their mean

local patches = {}

---@class lamina.patch
---@field folded lamina.folded
---@field position lamina.array [row] of its strip, in pitches
---@field weight number its valid cells over those of a simulated view

---@param lines lamina.array at least two
---@return number spacing
---@return boolean even
local function spacing_of(lines)
  local gaps = lines:slice { 2, -1 } - lines:slice { 1, -2 }
  return gaps:mean(), (gaps / gaps:mean() - 1):abs():max() <= EVEN
end

---The width and height of a grid, each point counted with its cell.
---@param grid lamina.strain_grid
---@return [number, number] mm
function patches.view(grid)
  local function side(at) return (at[#at] - at[1]) * #at / math.max(#at - 1, 1) end
  return { side(grid.x), side(grid.y) }
end

---@param view [number, number]
---@param pitch number
---@return [integer, integer] patches across and along the load
local function count_patches(view, pitch)
  local largest = setup.LARGEST_VIEW
  return { math.ceil(view[1] / largest[1]), math.ceil(view[2] / math.max(largest[2], 32 * pitch)) }
end

---The set-up of one patch of a grid.
---@param grid lamina.strain_grid
---@param known { pitch: number, layers: [number, number]?, width: number?, dic: any }
---@return lamina.setup
function patches.setup(grid, known)
  local view = patches.view(grid)
  local counts, dx, dy, even =
    count_patches(view, known.pitch), spacing_of(grid.x), spacing_of(grid.y)
  return setup.new {
    view = { view[1] / counts[1], view[2] / counts[2] },
    spacing = { dx, dy },
    even = even,
    pitch = known.pitch,
    layers = known.layers,
    width = known.width,
    dic = known.dic,
  }
end

---The means of each `binned` columns; NaN where half of their points or more have failed.
---@param values lamina.array [row, col]
---@param binned integer
---@return lamina.array
function patches.bin_columns(values, binned)
  local kept = values:size(2) // binned * binned
  local cells = values:slice({}, { 1, kept }):reshape { #values, -1, binned }
  local known = cells:isfinite()
  local count = known:sum(3)
  return array.where(count:gt(binned / 2), array.where(known, cells, 0):sum(3) / count, 0 / 0)
end

---@param count integer
---@param parts integer
---@param part integer
---@return [integer, integer]
local function part_of(count, parts, part)
  return { (part - 1) * count // parts + 1, part * count // parts }
end

---@param grid lamina.strain_grid
---@param layers lamina.layer_pattern
---@param s lamina.setup
---@return lamina.patch[] those that have a valid cell
function patches.cut(grid, layers, s)
  local read = { 1, -1, s.thinned }
  local strip = patches.bin_columns(grid.values:slice(read), s.binned)
  local x = patches.bin_columns(array.stack { grid.x }, s.binned)[1]
  local position = ((grid.y - layers.drift) / layers.pitch):slice(read)
  local counts, list = count_patches(patches.view(grid), layers.pitch), {}
  for along = 1, counts[2] do
    for across = 1, counts[1] do
      local rows, columns = part_of(#position, counts[2], along), part_of(#x, counts[1], across)
      local t, place = position:slice(rows), x:slice(columns)
      local rise = (place - place:mean()) * (layers.tilt / layers.pitch)
      local folded =
        folding.tilted(strip:slice(rows, columns), t, rise, s.share, folding.pairs(t[#t] - t[1]))
      local weight = (folded.bulk + folded.fusion):isfinite():sum() / (s.pairs * s.columns)
      list[#list + 1] = weight > 0 and { folded = folded, position = t, weight = weight } or nil
    end
  end
  return list
end

---The standard deviation of a strain map without load, in folded columns.
---@param grid lamina.strain_grid
---@param binned integer
---@return number 0 if it has too few points to tell
function patches.noise(grid, binned)
  if #grid.x < binned then return 0 end
  local strip = patches.bin_columns(grid.values, binned)
  local valid = strip:select(strip:isfinite())
  if #valid < 20 then return 0 end
  local quartiles = stats.quantile(valid, { 0.25, 0.75 })
  return (quartiles[2] - quartiles[1]) / 1.349
end

return patches
