-- Folds strain maps into one value for each layer and column. Measured and simulated maps both pass
-- through here, so the mistakes made in telling fusion from bulk are part of the training.
local array = require "lamina.array"
local core = require "lamina.core.image"

local PHASES = 32
local MOST_SEARCHED_COLUMNS = 24
-- A blurred map fits as well with the phases exchanged. This much favour goes to the reading in
-- which fusion stretches more.
local FAVOUR = 0.15

local folding = {}

---Strain in the layers of some specimens, each [specimen, pair, column]. A pair is a fusion layer
---and the bulk layer after it.
---@class lamina.folded
---@field slots lamina.array [specimen, 4, pair, column]: the fusion, then the thirds
---@field fusion lamina.array
---@field bulk lamina.array
---@field thirds lamina.array[] of the bulk layer
---@field strips lamina.array [specimen, row, column], before folding
---@field start lamina.array [specimen]: where the first pair begins, in pitches

---Sparse rows leave a run of equally good phases, and smoothing picks its middle.
---@param sums lamina.array [specimen, phase, 3]
---@return lamina.array shifts [specimen], in pitches
local function best_shifts(sums)
  local count = sums:slice({}, {}, 1):maximum(1)
  local mean, square = sums:slice({}, {}, 2) / count, sums:slice({}, {}, 3) / count
  local scores = square + FAVOUR * square:sqrt() * mean
  local phase = array.range(0, PHASES - 1)
  local apart = (phase - phase:reshape { -1, 1 } + PHASES // 2) % PHASES - PHASES // 2
  return (scores:matmul((-apart ^ 2 / 2):exp()):argmax(2) - 1) / PHASES
end

---@param slots lamina.array [specimen, 4, pair, column]
---@param strips lamina.array
---@param start lamina.array
---@return lamina.folded
local function named(slots, strips, start)
  local thirds = { slots:slice({}, 2), slots:slice({}, 3), slots:slice({}, 4) }
  local bulk = (thirds[1] + thirds[2] + thirds[3]) / 3
  return {
    slots = slots,
    fusion = slots:slice({}, 1),
    bulk = bulk,
    thirds = thirds,
    strips = strips,
    start = start,
  }
end

---How many pairs lie whole within the rows, wherever the first begins.
---@param span number from the first row to the last, in pitches
---@return integer
function folding.pairs(span) return math.floor(span + 1e-6) - 1 end

---Folds specimens whose layers are level.
---@param strips lamina.array [specimen, row, column]
---@param position lamina.array [row], in pitches
---@param share number of the pitch that is fusion
---@param pairs integer
---@return lamina.folded
function folding.level(strips, position, share, pairs)
  local start = array.full(#strips, position[1])
  local some = strips:slice({}, {}, { 1, -1, math.ceil(strips:size(3) / MOST_SEARCHED_COLUMNS) })
  start = start + best_shifts(core.stripe_steps(some, position, start, share, pairs, PHASES))
  return named(core.fold_stripes(strips, position, start, share, pairs), strips, start)
end

---Folds one specimen whose layers lie at another position in each column.
---@param strip lamina.array [row, column]
---@param position lamina.array [row], in pitches
---@param rise lamina.array [column]: how much further on the layers lie there, in pitches
---@param share number
---@param pairs integer
---@return lamina.folded
function folding.tilted(strip, position, rise, share, pairs)
  local columns = strip:transpose():reshape { #rise, -1, 1 }
  local sums = core.stripe_steps(columns, position, rise + position[1], share, pairs, PHASES)
  local start = best_shifts(sums:sum(1):reshape { 1, PHASES, 3 }) + position[1]
  local slots = core.fold_stripes(columns, position, rise + start, share, pairs)
  return named(slots:transpose { 4, 2, 3, 1 }, array.stack { strip }, start)
end

---@param list lamina.folded[] of one shape
---@return lamina.folded
function folding.join(list)
  local function join(key)
    local parts = {}
    for i, folded in ipairs(list) do
      parts[i] = folded[key]
    end
    return array.concat(parts)
  end
  return named(join "slots", join "strips", join "start")
end

return folding
