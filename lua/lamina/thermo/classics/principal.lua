-- The leading principal curves of a sequence, by block Lanczos iteration. Cooling curves span few
-- directions, so two or three thin passes over the frames replace their whole Gram matrix.
local array = require "lamina.array"
local random = require "lamina.random"
local temporal = require "lamina.core.temporal"

local principal = {}

local BLOCK = 8 -- directions in a pass come in multiples of a vector's lanes
local TOLERANCE = 1e-3 -- of a residual, over its eigenvalue
local ROUNDING = 1e-7 -- of a residual, over the largest eigenvalue
local MOST_PASSES = 8 -- only components that are lost in the noise need more
local SAMPLED_ROWS = 12
local MANY_PIXELS = 1e4 -- a pass over fewer costs less than the algebra round it

---Orthonormal rows that span what is new in `block`, if anything is.
---@param block lamina.array
---@param basis? lamina.array orthonormal rows
---@return lamina.array?
local function new_directions(block, basis)
  for _ = 1, 2 do -- the first round leaves its rounding behind
    local negligible = 1e-20 * (block * block):sum()
    if basis then block = block - block:matmul(basis:transpose()):matmul(basis) end
    local squares, mixes = temporal.eigen(block:matmul(block:transpose()))
    local kept = squares:gt(math.max(negligible, 1e-14 * squares[#squares])):find()
    if #kept == 0 then return nil end
    block = mixes:take(kept):matmul(block) / squares:take(kept):sqrt():reshape { -1, 1 }
  end
  return block
end

---@param frames lamina.array
---@param block lamina.array [direction, frame] to start from
---@param count integer how many must converge
---@param passes integer at most
---@return lamina.array curves as many as `block` has, the strongest first
---@return lamina.array eigenvalues
local function iterate(frames, block, count, passes)
  local size, directions, product, curves, values = #block, nil, nil, nil, nil
  for _ = 1, passes do
    local new = new_directions(block, directions)
    if not new then break end
    block = temporal.scatter(frames, new):transpose()
    directions = directions and array.concat { directions, new } or new
    product = product and array.concat { product, block } or block
    local all, mixes = temporal.eigen(directions:matmul(product:transpose()))
    mixes, values = mixes:flip(1):slice { 1, size }, all:flip(1):slice { 1, size }
    curves = mixes:matmul(directions)
    local residuals = ((mixes:matmul(product) - curves * values:reshape { -1, 1 }) ^ 2)
      :sum(2)
      :sqrt()
    if residuals:le(TOLERANCE * values + ROUNDING * values[1]):slice({ 1, count }):all() then
      break
    end
  end
  return curves, values
end

---The eigenvectors of X X' for the standardised curves X `[frame, pixel]`.
---@param frames lamina.array f32
---@param count integer at most the number of frames
---@return lamina.array curves [count, frame], each with its largest item positive
---@return lamina.array eigenvalues
function principal.curves(frames, count)
  local size = math.min(#frames, BLOCK * math.ceil((count + 2) / BLOCK))
  local start = random.stream({ purpose = "principal curves" }):normal { size, #frames }
  local stride = frames:size(2) // SAMPLED_ROWS
  if stride > 1 and frames[1]:size() >= MANY_PIXELS then
    local sample <close> = frames:slice({}, { 1, -1, stride }):copy()
    -- A trace of the random start stays, for a component that the sampled rows lack altogether.
    start = iterate(sample, start, count, 3) + 1e-4 * start
  end
  local curves, values = iterate(frames, start, count, MOST_PASSES)
  curves = curves:slice { 1, count }
  local signs = array.where(curves:max(2):ge(-curves:min(2)), { 1 }, { -1 })
  return curves * signs:reshape { -1, 1 }, values:slice({ 1, count }):maximum(0)
end

return principal
