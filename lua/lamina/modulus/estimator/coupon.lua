-- The user's own specimen in the test machine, and the strain maps that an instrument takes of it.
-- Filters act on the cosine series of the strain, whose terms are exact sums over the elements.
local array = require "lamina.array"
local folding = require "lamina.modulus.estimator.folding"
local gauge = require "lamina.dic.gauge"
local instrument = require "lamina.modulus.estimator.instrument"
local plate = require "lamina.modulus.plate"
local refinement = require "lamina.modulus.refinement"
local white = require("lamina.stats.sampling").white

local GRIP_MARGIN = 5 -- mm from the view to each end
local FILTER_MARGIN = 2 -- pairs beyond the view that a filter may reach
local PLACES_IN_PITCH = 96 -- a row of a map is moved to the nearest
local BENDING = 0.04 -- the standard deviation of the strain's relative change across the width

---@class lamina.coupon
---@field model lamina.plate
---@field private setup lamina.setup
---@field private rows [integer, integer] of elements, round the view
---@field private period integer rows of elements in a pair of layers
---@field private edges lamina.array of those rows, mm
---@field private fusion lamina.array [row]: 1 in the fusion layers
---@field private kx lamina.array [term], radians a mm
---@field private ky lamina.array
---@field private series { x: lamina.array, y: lamina.array?, places: lamina.array? }
local Coupon = {}
Coupon.__index = Coupon

---Strain as the terms of its series along x, in each row of elements.
---@class lamina.pulled
---@field rows lamina.array [row, specimen, term]
---@field terms? lamina.array [term along y, specimen, term along x]; made when first needed
---@field stress lamina.array [specimen]

---@param matrix lamina.array [m, n]
---@param stack lamina.array [n, specimen, k]
---@return lamina.array [m, specimen, k]
local function from_left(matrix, stack)
  return matrix:matmul(stack:reshape { #stack, -1 }):reshape { #matrix, stack:size(2), -1 }
end

---@param stack lamina.array [n, specimen, k]
---@param matrix lamina.array [k, m]
---@return lamina.array [n, specimen, m]
local function from_right(stack, matrix)
  return stack:reshape({ -1, #matrix }):matmul(matrix):reshape { #stack, stack:size(2), -1 }
end

---@param specimens lamina.specimens
---@return lamina.pulled
function Coupon:pull(specimens)
  local batch = self.model:solve(specimens)
  local strain = self.model.mesh:grid(batch.strain):slice({}, self.rows):transpose { 2, 1, 3 }
  return { rows = from_right(strain, self.series.x), stress = batch.stress }
end

---@private
function Coupon:expand_y()
  local height, pitch = self.edges[#self.edges], self.setup.pitch
  self.ky = array.range(0, 2 * instrument.HARMONICS * height / pitch) * (math.pi / height)
  local k = self.ky:maximum(1e-9):reshape { -1, 1 }
  local integrals = (k * self.edges):sin() / k * array.where(k:gt(1e-9), 2, 1) / height
  self.series.y = (integrals:slice({}, { 2, -1 }) - integrals:slice({}, { 1, -2 })):astype "f32"
  -- Every place is a whole fraction of the height, so one period of the cosine serves all terms.
  local places = math.floor(height / pitch + 0.5) * PLACES_IN_PITCH
  local cosine = (array.range(0, 2 * places - 1) * (math.pi / places)):cos():astype "f32"
  local turns = array.range(0, places):reshape { -1, 1 } * array.range(0, #self.ky - 1)
  self.series.places = cosine:take((turns % (2 * places) + 1):flatten()):reshape(turns:shape())
end

---Takes the series along x to the means of each folded column's points.
---@private
---@param zoom number
---@return lamina.array weights [term, column]
---@return lamina.array x [column], from the middle, in widths
function Coupon:columns(zoom)
  local s, k = self.setup, self.kx:reshape { -1, 1 }
  local spacing = s.spacing[1] * zoom
  local x = (array.range(1, s.columns) - (s.columns + 1) / 2) * (spacing * s.binned)
  local within = (k * ((array.range(1, s.binned) - (s.binned + 1) / 2) * spacing)):cos():mean(2)
  return ((k * (x + s.width / 2)):cos() * within:reshape { -1, 1 }):astype "f32", x / s.width
end

---@private
---@param y lamina.array
---@return lamina.array rows of elements
function Coupon:rows_at(y) return y:reshape({ -1, 1 }):ge(self.edges):sum(2) end

---Exact strains. An export from a coarse mesh has one value through each bulk layer.
---@private
---@param rows lamina.array [row, specimen, column]
---@param y lamina.array
---@param flat boolean
---@return lamina.array
function Coupon:sample(rows, y, flat)
  if flat then
    local layer = 2 * self.fusion:cumsum() - self.fusion
    local same = layer:eq(layer:reshape { -1, 1 }):astype "f32"
    rows = from_left(same / same:sum(1):astype "f32", rows)
  end
  return rows:take(self:rows_at(y))
end

---A subset that cannot follow the layers' wave errs in proportion to it, so part of the noise
---follows the local step between the phases.
---@private
---@param rows lamina.array [row, specimen, column]
---@param y lamina.array
---@return lamina.array squares [row of the map, specimen, column], with a mean of 1
function Coupon:step_squares(rows, y)
  local s, pair = self.setup, array.range(1, #rows // self.period)
  local nearest = (y / s.pitch - 0.5 + s.share / 2):floor():clip(0, #pair - 1) + 1
  local step = rows:take(pair * self.period) - rows:take((pair - 1) * self.period + 1)
  local squares = step * step + 1e-12
  return (squares / squares:mean(3):mean(1):reshape({ -1, 1 }):astype "f32"):take(nearest)
end

---What a group of specimens is seen through.
---@class lamina.shot
---@field instrument lamina.instrument
---@field noise lamina.array [specimen]: over the mean strain
---@field following number the share of its variance that follows the layers' wave

---@param values lamina.array [specimen]
---@return lamina.array
local function each(values) return values:reshape({ -1, 1 }):astype "f32" end

---The maps that an instrument takes of some of the specimens.
---@param pulled lamina.pulled
---@param some [integer, integer]
---@param shot lamina.shot
---@param stream lamina.stream
---@return lamina.array strips [specimen, row, column]
function Coupon:look(pulled, some, shot, stream)
  local s, it = self.setup, shot.instrument
  local columns, x = self:columns(it.zoom)
  local y = it.y + FILTER_MARGIN * s.pitch
  local rows = from_right(pulled.rows:slice({}, some), columns)
  local strips, noise
  if it.dic then
    if not self.ky then self:expand_y() end
    pulled.terms = pulled.terms or from_left(self.series.y, pulled.rows)
    local terms = pulled.terms:slice({}, some)
    local kept = gauge.transfer(it.dic, self.kx * it.pixel, self.ky * it.pixel):astype "f32"
    local places = self.series.places:take((y / s.pitch * PLACES_IN_PITCH):round() + 1)
    local function filtered(series, by)
      return from_left(places, from_right(series * by:reshape { #by, 1, -1 }, columns))
    end
    strips = filtered(terms, kept)
    -- The displacements have white noise, and strain is their slope.
    noise = filtered(white(terms:shape(), stream), kept * each(self.ky))
    noise = noise * (self:step_squares(rows, y) * shot.following + (1 - shot.following)):sqrt()
  else
    strips = self:sample(rows, y, stream:uniform() < 0.3)
    noise = white(strips:shape(), stream)
  end
  local count, unit = strips:size(2), strips:mean(3):mean(1)
  local bending = 1 + each(stream:normal(count, 0, BENDING)) * x:astype "f32"
  local floor = stream:log_uniform(count, table.unpack(instrument.WHITE))
  local level = shot.noise * unit / (noise * noise):mean(3):mean(1):sqrt()
  strips = strips * bending
    + noise * each(level)
    + white(strips:shape(), stream) * each(floor * unit)
  return strips:transpose({ 2, 1, 3 }):copy()
end

---Folds a batch, each group of it as its own shot shows it.
---@param pulled lamina.pulled
---@param shots lamina.shot[]
---@param stream lamina.stream
---@return lamina.folded
function Coupon:fold(pulled, shots, stream)
  local s, list, before = self.setup, {}, 0
  for i, shot in ipairs(shots) do
    local strips = self:look(pulled, { before + 1, before + #shot.noise }, shot, stream)
    list[i] = folding.level(strips, shot.instrument.y / s.pitch, s.share, s.pairs)
    before = before + #shot.noise
  end
  return folding.join(list)
end

---Frees the solver's working memory.
function Coupon:close() self.model:close() end
Coupon.__close = Coupon.close

local coupon = { GROUP = 8 } -- specimens in one shot

---@param it lamina.instrument
---@param noise lamina.array [specimen]
---@param stream lamina.stream
---@return lamina.shot
function coupon.shot(it, noise, stream)
  return { instrument = it, noise = noise, following = it.dic and stream:uniform() or 0 }
end

---@param s lamina.setup
---@return integer pairs round the view
---@return integer pairs from those to each end
local function count_pairs(s)
  local span = (s.rows - 1) * s.spacing[2] * s.thinned * s.zoom / s.pitch
  return math.ceil(span) + 1 + 2 * FILTER_MARGIN,
    math.max(1, math.ceil(GRIP_MARGIN / s.pitch) - FILTER_MARGIN)
end

---@param s lamina.setup
---@param size number of an element, mm
---@return lamina.plate_options
function coupon.plate(s, size)
  local seen, beyond = count_pairs(s)
  return refinement.plate(s.layers, s.width, seen + 2 * beyond, size)
end

---@param s lamina.setup
---@param size number of an element, mm
---@param clamped boolean whether the view is next to a grip
---@return lamina.coupon
function coupon.new(s, size, clamped)
  local o, seen, beyond = coupon.plate(s, size), count_pairs(s)
  o.clamped = clamped
  local model, period = plate.new(o), o.refine[1] + o.refine[2]
  local term = array.range(0, o.columns - 1)
  local cosines = (term:reshape { -1, 1 } * (term + 0.5) * (math.pi / o.columns)):cos()
  local to_terms = refinement.sharpen(cosines):transpose()
    * array.where(term:gt(0), 2, 1)
    / o.columns
  return setmetatable({
    model = model,
    setup = s,
    period = period,
    rows = { beyond * period + 1, (beyond + seen) * period },
    edges = model:row_edges():slice { 1, seen * period + 1 },
    fusion = (array.range(0, seen * period - 1) % period):ge(o.refine[1]),
    kx = term * (math.pi / s.width),
    series = { x = to_terms:astype "f32" },
  }, Coupon)
end

return coupon
