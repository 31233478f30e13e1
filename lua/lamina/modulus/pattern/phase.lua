-- Fits the phase of a demodulated layer wave: a slope across the view, and a polynomial along it.
-- Lengths and frequencies are those of `pattern.lines`.
local array = require "lamina.array"

local TURN = 2 * math.pi
local MOST_DEGREE = 12
local STANDARD_ERRORS = 4.5 -- that a term must reach to be kept
local LEAST_SHIFT = 0.01 -- pitches by which a term must move some layer to be kept
local STEPS = 6

---@class lamina.phase_problem
---@field z lamina.complex [row, column]
---@field x lamina.array from the centre of weight
---@field weight lamina.array [row]
---@field basis lamina.array [degree + 1, row], orthonormal under the weight
---@field at_grid lamina.array the same polynomials at the map's own rows
---@field x_norm number the weighted root mean square of x

---@class lamina.phase_model
---@field terms lamina.array radians of each polynomial
---@field slope number radians per unit of x

---Polynomials that are orthonormal over the first `#weight` places, by Stieltjes's recurrence.
---@param y lamina.array
---@param weight lamina.array sums to 1
---@param degree integer
---@return lamina.array basis [degree + 1, place]
local function polynomials(y, weight, degree)
  local function mean(values) return weight:matmul(values:slice { 1, #weight }) end
  local basis, norm = { array.ones(#y) }, 0
  for k = 1, degree do
    local raised = (y - mean(y * basis[k] ^ 2)) * basis[k] - norm * (basis[k - 1] or 0)
    norm = math.sqrt(mean(raised ^ 2)) + 1e-30
    basis[k + 1] = raised / norm
  end
  return array.stack(basis)
end

---@param x lamina.array
---@param band lamina.layer_band
---@param order integer
---@param rows lamina.array y of the map's rows
---@return lamina.phase_problem
local function pose(x, band, order, rows)
  -- Within a pitch of the ends, the filter sees too little of the wave to tell its phase.
  local inside = ((0.5 - band.y:abs()) * band.frequency - 0.5):clip(0, 1):reshape { -1, 1 }
  local re, im = band[order].re * inside, band[order].im * inside
  local size = (re ^ 2 + im ^ 2):sqrt()
  local total = size:sum()
  local weight, by_column = size:sum(2) / total, size:sum(1) / total
  x = x - by_column:matmul(x)
  local degree = math.min(MOST_DEGREE, math.ceil(band.frequency / 2.5))
  local basis = polynomials(array.concat { band.y, rows }, weight, degree)
  return {
    z = { re = re / total, im = im / total },
    x = x,
    weight = weight,
    basis = basis:slice({}, { 1, #weight }),
    at_grid = basis:slice({}, { #weight + 1, -1 }),
    x_norm = math.sqrt(by_column:matmul(x ^ 2)) + 1e-30,
  }
end

---The wave less the model's phase. A perfect fit leaves it real, with a sum of 1.
---@param p lamina.phase_problem
---@param model lamina.phase_model
---@return lamina.array re
---@return lamina.array im
local function residual(p, model)
  local function turned(re, im, angle)
    local cos, sin = angle:cos(), angle:sin()
    return re * cos + im * sin, im * cos - re * sin
  end
  local re, im = turned(p.z.re, p.z.im, p.x * model.slope)
  return turned(re, im, model.terms:matmul(p.basis):reshape { -1, 1 })
end

---Climbs to the nearest maximum of coherence, by Gauss-Newton steps.
---@param p lamina.phase_problem
---@param model lamina.phase_model
---@param degree integer of the highest polynomial to use
---@return lamina.phase_model
---@return number coherence
local function climb(p, model, degree)
  local used = array.range(0, #model.terms - 1):le(degree)
  model = { terms = model.terms * used, slope = model.slope }
  local re, im = residual(p, model)
  model.terms[1] = model.terms[1] + math.atan(im:sum(), re:sum())
  for _ = 1, STEPS do
    re, im = residual(p, model)
    local curvature = math.max(re:sum(), 0.05) ^ 0.75
    model.terms = model.terms + p.basis:matmul(im:sum(2)) * used / curvature
    model.slope = model.slope + im:sum(1):matmul(p.x) / p.x_norm ^ 2 / curvature
  end
  return model, re:sum()
end

---Follows the phase from row to row, for drift of more than the climb can reach.
---@param p lamina.phase_problem
---@param model lamina.phase_model
---@param band lamina.layer_band
---@param pitches number over which the phase is averaged
---@return lamina.phase_model
local function track(p, model, band, pitches)
  local re, im = residual(p, model)
  local distance = (band.y - band.y:reshape { -1, 1 }) * (band.frequency / pitches)
  local smooth = (distance ^ 2 / -2):maximum(-50):exp()
  re, im = smooth:matmul(re:sum(2)), smooth:matmul(im:sum(2))
  local size = (re ^ 2 + im ^ 2):sqrt() + 1e-30
  re, im = re / size, im / size
  local sines = im:slice { 2, -1 } * re:slice { 1, -2 } - re:slice { 2, -1 } * im:slice { 1, -2 }
  local cosines = re:slice { 2, -1 } * re:slice { 1, -2 } + im:slice { 2, -1 } * im:slice { 1, -2 }
  local phase = array.concat { { 0 }, (2 * sines / (1 + cosines):maximum(1)):cumsum() }
  return { terms = model.terms + p.basis:matmul(phase * p.weight), slope = model.slope }
end

---The standard error of a term, from like terms that also vary across the view, as layers do not.
---@param p lamina.phase_problem
---@param model lamina.phase_model
---@return number radians
local function standard_error(p, model)
  local re, im = residual(p, model)
  local across = (array.range(1, #p.x) - 0.5):reshape { -1, 1 } / #p.x
  local terms = p.basis:matmul(im):matmul((across * array.range(1, 4) * math.pi):cos())
  return math.sqrt(2 * (terms ^ 2):mean()) / math.max(re:sum(), 0.05)
end

---@param p lamina.phase_problem
---@param start lamina.phase_model
---@param least_shift number radians
---@param least_degree integer
---@return lamina.phase_model model of the least degree that the data ask for
---@return number coherence
---@return integer degree
local function simplest(p, start, least_shift, least_degree)
  local full = climb(p, start, #start.terms - 1)
  local least = math.max(STANDARD_ERRORS * standard_error(p, full), least_shift / 2)
  local needed = full.terms:abs():gt(least) * array.range(0, #full.terms - 1)
  local degree = math.max(1, math.floor(needed:max()))
  -- A smooth drift goes on in terms that are each too small to prove.
  if degree > 1 then degree = degree + 2 end
  degree = math.max(degree, least_degree)
  local model, coherence = climb(p, full, degree)
  return model, coherence, degree
end

---A sharp interface that stays between the same two rows could lie anywhere between them.
---@param spectrum lamina.layer_spectrum
---@param frequency number
---@return number pitches 0 if the map is smooth from row to row
local function row_doubt(spectrum, frequency)
  local steps = spectrum.steps
  local smoothness = (steps:slice { 2, -1 } * steps:slice { 1, -2 }):sum() / (steps ^ 2):sum()
  return smoothness < 0.2 and spectrum.gaps:min() * frequency / 2 or 0
end

---@class lamina.layer_phase
---@field frequency number along y
---@field across number the frequency along x
---@field degree integer of the phase's polynomial
---@field coherence number of the wave with the fitted phase, up to 1
---@field drift lamina.array [row] pitches by which the layers lie higher than even ones would

---The layers' geometry, with no tilt, no drift and the expected frequency unless the data object.
---@param spectrum lamina.layer_spectrum
---@param band lamina.layer_band
---@param line lamina.layer_line
---@param prior { frequency: number, degree: integer } what is expected, and the least degree
---@return lamina.layer_phase
return function(spectrum, band, line, prior)
  local x, expected = spectrum.x, prior.frequency
  local p, turn = pose(x, band, line.order, spectrum.rows), line.order * TURN
  local y_norm = p.basis[2]:matmul(band.y * p.weight)
  local start = { terms = array.zeros(#p.basis), slope = turn * line.across }
  start.terms[2] = turn * (line.frequency - band.frequency) * y_norm
  local straight, straight_coherence = climb(p, start, 1)
  local tilted = math.abs(straight.slope / turn) * (x[#x] - x[1]) > 0.5
  local least_shift = math.max(LEAST_SHIFT, tilted and 0 or row_doubt(spectrum, band.frequency))
  local model, coherence, degree = simplest(p, straight, turn * least_shift, prior.degree)
  if degree == 1 then
    model, coherence = straight, straight_coherence
  end
  for _, pitches in ipairs { 1.5, 0.5 } do
    local from = { terms = start.terms * 0, slope = straight.slope }
    local tracked = track(p, track(p, from, band, pitches), band, 1)
    local other, other_coherence, other_degree =
      simplest(p, tracked, turn * least_shift, prior.degree)
    if other_coherence > 1.05 * coherence then
      model, coherence, degree = other, other_coherence, other_degree
    end
  end
  local doubt = STANDARD_ERRORS * standard_error(p, model) / turn
  local function shown(change, norm, extent, least)
    return math.abs(change) * norm > doubt and math.abs(change) * extent / 2 > least
  end
  local frequency, across = band.frequency + model.terms[2] / y_norm / turn, model.slope / turn
  return {
    coherence = coherence,
    degree = degree,
    frequency = shown(frequency - expected, y_norm, 1, least_shift) and frequency or expected,
    across = shown(across, p.x_norm, x[#x] - x[1], LEAST_SHIFT) and across or 0,
    drift = degree == 1 and array.zeros(#spectrum.rows)
      or model.terms:slice({ 3, -1 }):matmul(p.at_grid:slice { 3, -1 }) / -turn,
  }
end
