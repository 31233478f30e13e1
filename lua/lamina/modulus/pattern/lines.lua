-- The spectral lines that layers leave in a strain map. The layer wave is a carrier with a random
-- real amplitude. If the amplitude has a mean, the demodulated wave has a line (order 1); its
-- square has one whatever the amplitude's sign (order 2).
-- Lengths are in heights of the view, from its middle, and frequencies in cycles per height.
local array = require "lamina.array"
local image = require "lamina.image"
local stats = require "lamina.stats"

local MOST_ROWS = 2048
local LEAST_STEPS = 100 -- between measured neighbours
local PADDING = 1.25 -- keeps the top of the view from wrapping round to its bottom
local BAND = 0.55 -- half the width of a band, as a share of its frequency
local MOST_BAND = 100
local MOST_TILT = 0.125
local OVERSAMPLING = 2.5 -- of the search for a line
local EULER = 0.5772 -- the mean logarithm of a noise's power lies this far below its mean's

local lines = {}

---@class lamina.complex
---@field re lamina.array
---@field im lamina.array

---exp(2 pi i a b), as [#a, #b].
---@param a lamina.array
---@param b lamina.array
---@return lamina.complex
local function waves(a, b)
  local angle = ((a * (2 * math.pi)):reshape { -1, 1 } * b):astype "f32"
  return { re = angle:cos(), im = angle:sin() }
end

---@param a lamina.complex
---@param b lamina.complex
---@return lamina.complex
local function matmul(a, b)
  return {
    re = a.re:matmul(b.re) - a.im:matmul(b.im),
    im = a.re:matmul(b.im) + a.im:matmul(b.re),
  }
end

---@param z lamina.complex
---@return lamina.array
local function power(z) return z.re ^ 2 + z.im ^ 2 end

---Weights that fade out at both ends of the view, which keeps strong waves from leaking.
---@param y lamina.array
---@param length number of each fade
---@return lamina.array weights [row, 1]
local function taper(y, length)
  local rise = (((0.5 - y:abs()) / length):minimum(1) * (math.pi / 2)):sin()
  return (rise ^ 2):reshape({ -1, 1 }):astype "f32"
end

---Sums neighbours along the last axis of a matrix, to leave at most `most` of them.
---@param values lamina.array
---@param most integer
---@return lamina.array
local function block_sums(values, most)
  local rows, count = values:size(1), values:size(2)
  local size = math.ceil(count / most)
  return values:slice({}, { 1, count // size * size }):reshape({ rows, -1, size }):sum(3)
end

---@param places lamina.array
---@param most integer
---@return lamina.array
local function block_centres(places, most)
  return block_sums(places:reshape { 1, -1 }, most)[1] / math.ceil(#places / most)
end

---The strain in blocks, on a scale that is logarithmic away from 0, since moduli are lognormal.
---@param values lamina.array
---@param columns integer at most
---@return lamina.array? levels [row, column], NaN in holes
local function condense(values, columns)
  local function sums(a)
    return block_sums(block_sums(a, columns):transpose(), MOST_ROWS):transpose()
  end
  local valid = values:isfinite()
  local means = sums(array.where(valid, values, 0)) / sums(valid)
  local sizes = means:abs()
  sizes = sizes:select(sizes:isfinite() * sizes:gt(0))
  if #sizes == 0 then return nil end
  local scaled = (means / stats.median(sizes) * 2):clip(-1e3, 1e3)
  return array.where(means:isfinite(), (scaled + (scaled ^ 2 + 1):sqrt()):log(), 0 / 0)
end

---@class lamina.layer_spectrum: lamina.complex [frequency, column]
---@field frequency lamina.array
---@field levels lamina.array [row, column]
---@field steps lamina.array from each row of the levels to the next
---@field spread number of the levels
---@field x lamina.array of each column
---@field y lamina.array of each step between rows
---@field gaps lamina.array between rows
---@field nyquist number
---@field height number mm
---@field rows lamina.array y of the map's own rows

---Transforms the steps from row to row, which unlike the levels have no edges at holes.
---@param grid lamina.strain_grid
---@param shortest number the least pitch of interest, mm
---@return lamina.layer_spectrum? spectrum nil if the map is too small or blank
function lines.spectrum(grid, shortest)
  if #grid.y < 16 or #grid.x < 1 then return nil end
  -- A wide view needs more columns, or a tilted layer would cross too much of a pitch in each.
  local aspect = (grid.x[#grid.x] - grid.x[1]) / (grid.y[#grid.y] - grid.y[1])
  local columns = aspect > 1.5 and math.floor(32 * math.min(aspect, 4)) or 48
  local x, y = block_centres(grid.x, columns), block_centres(grid.y, MOST_ROWS)
  local height, middle = y[#y] - y[1], (y[1] + y[#y]) / 2
  x, y = (x - x:mean()) / height, (y - middle) / height
  local gaps = y:slice { 2, -1 } - y:slice { 1, -2 }
  local levels = x:isfinite():all() and gaps:gt(0):all() and condense(grid.values, columns)
  if not levels then return nil end
  local steps = levels:slice { 2, -1 } - levels:slice { 1, -2 }
  local known = steps:isfinite()
  steps = array.where(known, steps, 0)
  if known:sum() < LEAST_STEPS or steps:abs():max() < 1e-6 then return nil end
  y = y:slice { 1, -2 } + gaps / 2
  steps = steps:astype "f32" * taper(y, 0.01)
  local highest = math.min(#gaps / 2, height / shortest)
  local frequency = array.range(1, highest + lines.half_band(highest) + 2, 1 / PADDING)
  local basis = waves(-frequency, y)
  return {
    re = basis.re:matmul(steps),
    im = basis.im:matmul(steps),
    frequency = frequency,
    levels = levels,
    steps = steps,
    spread = levels:select(levels:isfinite()):std(),
    x = x,
    y = y,
    gaps = gaps,
    nyquist = #gaps / 2,
    height = height,
    rows = (grid.y - middle) / height,
  }
end

---@param frequency number
---@return number
function lines.half_band(frequency) return math.min(BAND * frequency, MOST_BAND) end

---@class lamina.layer_band
---@field [integer] lamina.complex [row, column] of each order, with magnitudes evened out
---@field frequency number
---@field y lamina.array of each row
---@field amplitude number root mean square of the band in the levels

---The local amplitude and phase of the wave of one frequency.
---@param spectrum lamina.layer_spectrum
---@param frequency number
---@return lamina.layer_band
function lines.demodulate(spectrum, frequency)
  local half = lines.half_band(frequency)
  local bins = (spectrum.frequency - frequency):abs():lt(half):find()
  local offset = spectrum.frequency:take(bins) - frequency
  local part = { re = spectrum.re:take(bins), im = spectrum.im:take(bins) }
  local window = (offset * (math.pi / 2 / half)):cos()
  -- Blur favours the lower side of the band, and unequal sides would turn amplitude into phase.
  local profile = power(part):mean(2) + 1e-30
  local centred = offset - offset:mean()
  local slope = centred:matmul(profile:log()) / centred:matmul(centred)
  local gain = window * (offset * (-slope / 2)):exp()
  local amplitude = math.sqrt((gain ^ 2):matmul(profile) / PADDING) / (2 * math.pi * frequency)
  gain = (gain / math.sqrt((gain ^ 2):matmul(profile))):reshape({ -1, 1 }):astype "f32"
  local y = array.linspace(-0.5, 0.5, math.ceil(3 * half) + 8)
  local c = matmul(waves(y, offset), { re = part.re * gain, im = part.im * gain })
  -- No patch of high contrast may outvote the rest, nor a hole count at all.
  local weight = (power(c) + 1) ^ -0.5
  local re, im = c.re * weight, c.im * weight
  return {
    { re = re, im = im },
    { re = re ^ 2 - im ^ 2, im = 2 * re * im },
    frequency = frequency,
    y = y,
    amplitude = amplitude,
  }
end

---@class lamina.layer_line
---@field order 1|2
---@field frequency number of the layers, along y
---@field across number their frequency along x
---@field significance number the line's power over that of the noise beside it
---@field coherence number from 0 to 1
---@field amplitude number in the levels
---@field band_amplitude number

---The strongest line of one order.
---@param spectrum lamina.layer_spectrum
---@param band lamina.layer_band
---@param order 1|2
---@param reach number how far from the band's frequency the layers' may be
---@return lamina.layer_line
function lines.strongest(spectrum, band, order, reach)
  local x, z = spectrum.x, band[order]
  local width = math.max(x[#x] - x[1], 1e-9)
  local count = math.min(order * MOST_TILT * band.frequency * width + 1, (#x - 1) / 2)
  count = math.ceil(count * OVERSAMPLING)
  local across = array.range(-count, count) / (OVERSAMPLING * width)
  count = math.ceil((0.4 + 0.3 * order) * lines.half_band(band.frequency) * OVERSAMPLING)
  local along = array.range(-count, count) / OVERSAMPLING
  local rows = matmul(z, waves(x, -across))
  local fade = taper(band.y, 0.2)
  local map = power(matmul(waves(-along, band.y), { re = rows.re * fade, im = rows.im * fade }))
  -- The mean logarithm is hardly raised by the line itself, even where drift has spread it.
  local noise = (map + 1e-20):log():mean(1):reshape { 1, -1 }
  noise = (image.gaussian(noise, { sigma = OVERSAMPLING }):maximum(noise) + EULER):exp()
  local peak = (map * along:abs():le(order * reach):reshape { -1, 1 }):argmax() - 1
  local row, column = peak // #across + 1, peak % #across + 1
  local coherence = math.sqrt(map:get(row, column)) / ((power(z):sqrt() * fade):sum() + 1e-30)
  return {
    order = order,
    frequency = band.frequency + along[row] / order,
    across = across[column] / order,
    significance = map:get(row, column) / noise:get(1, column),
    coherence = coherence,
    amplitude = band.amplitude * coherence ^ (1 / order),
    band_amplitude = band.amplitude,
  }
end

return lines
