-- From a map of probabilities to a list of defects, each with its position, size and outline.
local array = require "lamina.array"
local image = require "lamina.image"
local options = require "lamina.options"

local findings = {}

---Positions are in pixels from 0.
---@class lamina.finding
---@field row number of the centroid
---@field col number
---@field area number inside the outline and outside its holes, in pixels
---@field diameter number of the circle of that area; in mm if the pixel's size is known
---@field score number the mean probability of its pixels
---@field outline number[][] corners { col, row }
---@field depth? number mm, from a network
---@field scale? number of the logistic distribution of that depth, mm

---A rectangle of the map round one defect.
---@class lamina.finding_patch
---@field values lamina.array probabilities, 0 on other defects
---@field top integer rows of the map above it
---@field left integer columns of the map before it

local LEVEL = 0.5
local NECK = 0.65 -- the widest neck that is cut, over the diameter of the lobe that it holds
local ROUNDNESS = 0.8 -- the least 4 pi area / perimeter^2 of a lobe; a square has 0.79
local LEAST_LOBE = 9 -- pixels; anything smaller has no shape to judge
local MOST_CORNERS = 160 -- that are tried as the ends of a neck

---@param values lamina.array
---@return lamina.array corners [corner, 2] of the largest outline
---@return number area of all outlines, less their holes
local function outline_of(values)
  local largest, area = nil, 0
  for _, contour in ipairs(image.contours(values, LEVEL)) do
    area = area + contour.area
    if not largest or contour.area > largest.area then largest = contour end
  end
  return largest.points, area
end

---@param from lamina.array [side, 2]
---@param to lamina.array
---@return lamina.array lengths [side]
---@return lamina.array areas that the sides add to a polygon
local function sides(from, to)
  local x, y, next_x, next_y =
    from:slice({}, 1), from:slice({}, 2), to:slice({}, 1), to:slice({}, 2)
  return ((next_x - x) ^ 2 + (next_y - y) ^ 2):sqrt(), (x * next_y - y * next_x) / 2
end

---The narrowest chord that cuts a round lobe off the outline, and leaves at least as much.
---@param corners lamina.array
---@return lamina.array? lobe its corners, from one end of the chord to the other
local function find_lobe(corners)
  local count, stride = #corners, math.ceil(#corners / MOST_CORNERS)
  local twice = array.concat { corners, corners }
  local lengths, areas = sides(twice:slice { 1, -2 }, twice:slice { 2, -1 })
  lengths, areas = array.concat { { 0 }, lengths:cumsum() }, array.concat { { 0 }, areas:cumsum() }
  -- Every chord, from the last corner of a lobe back to its first.
  local starts, spans =
    array.range(1, count, stride):reshape { -1, 1 }, array.range(stride, count - 1, stride)
  local first, last = (starts + 0 * spans):flatten(), (starts + spans):flatten()
  local chord, closing = sides(twice:take(last), twice:take(first))
  local area = areas:take(last) - areas:take(first) + closing
  local roundness = 4 * math.pi * area / (lengths:take(last) - lengths:take(first) + chord) ^ 2
  local is_lobe = area:ge(LEAST_LOBE) * area:le(0.55 * areas[count + 1]) * roundness:ge(ROUNDNESS)
  local neck = array.where(is_lobe, chord / (4 * area / math.pi):sqrt(), NECK)
  local best = neck:argmin()
  return neck[best] < NECK and twice:take(array.range(first[best], last[best])) or nil
end

---@param values lamina.array
---@return lamina.array col, lamina.array row of each pixel, shaped to broadcast
local function coordinates(values)
  return array.range(1, values:size(2)), array.range(1, #values):reshape { -1, 1 }
end

---The pixels on the lobe's side of its chord, and no further from its middle than its corners are.
---@param values lamina.array
---@param lobe lamina.array
---@return lamina.array mask
local function lobe_mask(values, lobe)
  local col, row = coordinates(values)
  local a, b, middle = lobe[#lobe], lobe[1], lobe:mean(1)
  local reach = ((lobe - middle) ^ 2):sum(2):max()
  local near = ((col - middle[1]) ^ 2 + (row - middle[2]) ^ 2):le(reach)
  return near:minimum(((b[1] - a[1]) * (row - a[2]) - (b[2] - a[2]) * (col - a[1])):gt(0))
end

---One patch for each region, with a margin in which its outline lies.
---@param whole lamina.finding_patch
---@param least integer
---@return lamina.finding_patch[]
local function separate(whole, least)
  local above = whole.values:gt(LEVEL)
  local labels, regions = image.regions(above, { connectivity = 4, least = least })
  local patches = {}
  for label, region in ipairs(regions) do
    local function widened(span, axis)
      return { math.max(span[1] - 1, 1), math.min(span[2] + 1, labels:size(axis)) }
    end
    local rows, columns = widened(region.rows, 1), widened(region.columns, 2)
    local foreign = labels:slice(rows, columns):ne(label):minimum(above:slice(rows, columns))
    patches[label] = {
      values = array.where(foreign, 0, whole.values:slice(rows, columns)),
      top = whole.top + rows[1] - 1,
      left = whole.left + columns[1] - 1,
    }
  end
  return patches
end

---Two patches if this one is two defects that touch.
---@param patch lamina.finding_patch
---@param corners lamina.array of its outline
---@param least integer
---@return lamina.finding_patch[]?
local function split(patch, corners, least)
  local lobe = find_lobe(corners)
  if not lobe then return nil end
  local mask, above, parts = lobe_mask(patch.values, lobe), patch.values:gt(LEVEL), {}
  for i, other in ipairs { mask:eq(0), mask } do
    local values = array.where(other:minimum(above), 0, patch.values)
    local pieces = separate({ values = values, top = patch.top, left = patch.left }, least)
    if #pieces ~= 1 then return nil end
    parts[i] = pieces[1]
  end
  return parts
end

---@param patch lamina.finding_patch
---@param corners lamina.array of its outline
---@param area number
---@param pixel number
---@return lamina.finding
local function describe(patch, corners, area, pixel)
  local inside = patch.values:gt(LEVEL)
  local col, row = coordinates(inside)
  return {
    row = patch.top - 1 + (row * inside):sum() / inside:sum(),
    col = patch.left - 1 + (col * inside):sum() / inside:sum(),
    area = area,
    diameter = pixel * math.sqrt(4 * area / math.pi),
    score = patch.values:select(inside):mean(),
    outline = (corners + { patch.left - 1, patch.top - 1 }):totable(),
  }
end

---The regions in which the probability is above a half. Round ones that touch are told apart.
---@param probability lamina.array [row, col]
---@param given? { pixel: number?, least: integer?, peak: number? } mm; what makes a defect: the
---fewest pixels, and the probability that one of them reaches
---@return lamina.array labels i32: i on defects[i], and 0 elsewhere
---@return lamina.finding[] defects
function findings.of(probability, given)
  local o = options.read(
    given,
    { pixel = { "positive", 1 }, least = { "count", 3 }, peak = { "fraction", LEVEL } }
  )
  local values = array.from(probability, "f32"):clip(0, 1)
  local labels, defects = array.zeros(values:shape(), "i32"), {}
  local function add(patch)
    local corners, area = outline_of(patch.values)
    local parts = area >= LEAST_LOBE and split(patch, corners, o.least)
    if parts then
      add(parts[1])
      return add(parts[2])
    end
    defects[#defects + 1] = describe(patch, corners, area, o.pixel)
    local rows = { patch.top + 1, patch.top + #patch.values }
    local window = labels:slice(rows, { patch.left + 1, patch.left + patch.values:size(2) })
    window:assign(array.where(patch.values:gt(LEVEL), #defects, window))
  end
  for _, patch in ipairs(separate({ values = values, top = 0, left = 0 }, o.least)) do
    if patch.values:max() >= o.peak then add(patch) end
  end
  return labels, defects
end

return findings
