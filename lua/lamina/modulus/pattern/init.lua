-- Finds the pitch, tilt and drift of a print's layers in its map of the strain along the load.
local array = require "lamina.array"
local fit_phase = require "lamina.modulus.pattern.phase"
local lines = require "lamina.modulus.pattern.lines"
local options = require "lamina.options"

local USUAL_PITCH = 0.52
local TOLERANCE = 0.15 -- of a stated pitch
local LEAST_LAYERS = 8 -- in a view whose pitch is not stated
local SIGNIFICANT = 40 -- among the thousands of lines tried, noise reaches about 20
local PROMISING = 12 -- worth fitting a drift to
local FITTED_GAIN = 3
local REFITS = 2

local pattern = {}

---Whether a line could be the work of the rows' positions, or of rounding, and not of layers.
---@param spectrum lamina.layer_spectrum
---@param line lamina.layer_line
---@return boolean
local function is_artefact(spectrum, line)
  local unevenness = spectrum.gaps:std() / spectrum.gaps:mean()
  -- Only blur makes a true line faint, and a blurred map has even rows, many to a pitch.
  local faintest = 0.002 + 0.2 * unevenness + 0.03 * (line.frequency / spectrum.nyquist) ^ 2
  if line.amplitude < faintest * spectrum.spread then return true end
  if line.order == 1 then return false end
  -- At two rows a pitch the square of any data is coherent, and on uneven rows that of noise.
  return line.frequency > spectrum.nyquist - 2 or line.coherence < unevenness
end

---The lines of both orders in bands that cover a range of frequencies.
---@param spectrum lamina.layer_spectrum
---@param low number
---@param high number
---@return lamina.layer_line[]
local function scan(spectrum, low, high)
  local found = {}
  while low < high do
    local reach = lines.half_band(low) / 5
    local band = lines.demodulate(spectrum, math.min(low + reach, (low + high) / 2))
    for order = 1, 2 do
      local line = lines.strongest(spectrum, band, order, band.frequency - low + 0.34)
      if not is_artefact(spectrum, line) then found[#found + 1] = line end
    end
    low = low + 2 * reach
  end
  return found
end

---Halfway to the layers' frequency, their wave overlaps the slow variation of the same moduli and
---makes a lesser line of order 2, in a valley of the spectrum.
---@param spectrum lamina.layer_spectrum
---@param line lamina.layer_line
---@param others lamina.layer_line[]
---@return boolean
local function is_double_pitch(spectrum, line, others)
  for _, other in ipairs(others) do
    local doubled = math.abs(other.frequency / line.frequency - 2) < 0.2
    if doubled and line.order == 2 and other.significance > line.significance then
      return lines.demodulate(spectrum, line.frequency * 0.6).amplitude > line.band_amplitude
    end
  end
  return false
end

---Harmonics and their aliases can be as significant as the fundamental, but not as strong.
---@param spectrum lamina.layer_spectrum
---@param candidates lamina.layer_line[]
---@return lamina.layer_line? fundamental or, if no line is significant, the nearest to it
local function fundamental(spectrum, candidates)
  table.sort(candidates, function(a, b) return a.significance > b.significance end)
  local best, most, significant = candidates[1], 0, {}
  for _, line in ipairs(candidates) do
    if line.significance >= math.max(SIGNIFICANT, math.sqrt(best.significance)) then
      significant[#significant + 1] = line
    end
  end
  for _, line in ipairs(significant) do
    local strength = line.amplitude / math.sqrt(line.frequency)
    if strength > most and not is_double_pitch(spectrum, line, significant) then
      best, most = line, strength
    end
  end
  return best
end

---How much more neighbouring rows differ than rows two apart: the square of that in standard
---errors, and 0 unless it is plain. Only rows that alternate between two materials differ more.
---@param levels lamina.array
---@return number significance
local function alternation(levels)
  local first = levels:slice { 1, -3 }
  local near, far = (levels:slice { 2, -2 } - first):abs(), (levels:slice { 3, -1 } - first):abs()
  local valid = (near + far):isfinite()
  near, far = near:select(valid), far:select(valid)
  if #near < 2 or near:mean() < 1.1 * far:mean() then return 0 end
  return #near * (near - far):mean() ^ 2 / ((near - far):var() + 1e-12)
end

---@class lamina.layer_geometry
---@field pitch number mm
---@field tilt number dy/dx
---@field drift lamina.array [row], mm
---@field degree integer of the drift's polynomial; 1 if there is none

---Fits the geometry to the wave or to its square. Noise spoils the square's coherence about
---threefold in the logarithm, so one that does better than that shows that the wave changes sign.
---@param spectrum lamina.layer_spectrum
---@param frequency number roughly the layers'
---@param pitch number to keep unless the data object
---@param degree integer the least to use
---@return lamina.layer_geometry
local function geometry(spectrum, frequency, pitch, degree)
  local band, reach = lines.demodulate(spectrum, frequency), lines.half_band(frequency) / 3
  local prior = { frequency = spectrum.height / pitch, degree = degree }
  local phase = fit_phase(spectrum, band, lines.strongest(spectrum, band, 1, reach), prior)
  local squared = lines.strongest(spectrum, band, 2, reach)
  if squared.significance > PROMISING and not is_artefact(spectrum, squared) then
    local other = fit_phase(spectrum, band, squared, prior)
    -- To the wave itself, a change of sign looks like a drift of half a pitch.
    local simpler = other.degree < phase.degree and squared.significance > SIGNIFICANT
    if simpler or other.coherence > phase.coherence ^ 2 then phase = other end
  end
  pitch = phase.frequency == prior.frequency and pitch or spectrum.height / phase.frequency
  return {
    pitch = pitch,
    tilt = 0 - phase.across / phase.frequency,
    drift = phase.drift * pitch,
    degree = phase.degree,
  }
end

---The spectrum of the map with a drift taken out.
---@param grid lamina.strain_grid
---@param layers lamina.layer_geometry
---@return lamina.layer_spectrum? spectrum nil if the drift is absurd
local function straightened(grid, layers)
  local moved = { x = grid.x, y = grid.y - layers.drift, values = grid.values }
  local spectrum = lines.spectrum(moved, layers.pitch * (1 - TOLERANCE))
  if not spectrum or spectrum.height / layers.pitch < LEAST_LAYERS / 2 then return nil end
  return spectrum
end

---The fundamental line within a range of pitches, else the most promising one.
---@param spectrum lamina.layer_spectrum
---@param pitches [number, number]
---@return lamina.layer_line?
local function search(spectrum, pitches)
  local low = math.max(spectrum.height / pitches[2], LEAST_LAYERS / 2)
  local high = math.min(spectrum.height / pitches[1], spectrum.nyquist)
  return fundamental(spectrum, scan(spectrum, low, high))
end

---Drift smears the lines, so the search and the fit are repeated on the straightened map.
---@param grid lamina.strain_grid
---@param layers lamina.layer_geometry a first fit
---@param pitches [number, number]
---@param pitch number to keep unless the data object
---@return lamina.layer_geometry
---@return number significance
local function refit(grid, layers, pitches, pitch)
  local significance = 0
  for pass = 1, REFITS do
    local spectrum = straightened(grid, layers)
    if not spectrum then break end
    local longest = pass == 1 and pitches[2] or layers.pitch * 1.05
    local line = search(spectrum, { layers.pitch / 1.05, longest })
    if not line or line.significance < SIGNIFICANT then break end
    local drift = layers.drift
    layers = geometry(spectrum, line.frequency, pitch, layers.degree)
    layers.drift, significance = layers.drift + drift, line.significance
  end
  return layers, significance
end

---(y - drift - tilt * (x - middle of x)) / pitch counts the layers, from an unknown start.
---@class lamina.layer_pattern
---@field found boolean
---@field pitch number mm
---@field tilt number dy/dx
---@field drift lamina.array [row], mm
---@field significance number the power of the layers' spectral line over that of the noise

---Finds layers that run nearly along x. The pitch is exactly the stated one, or 0.52 mm, and tilt
---and drift are exactly 0, unless the data show otherwise.
---@param grid lamina.strain_grid in mm; its rows may be unevenly spaced
---@param given? { pitch: number? } mm; the search keeps within 15% of it
---@return lamina.layer_pattern
function pattern.find(grid, given)
  local stated = options.read(given, { pitch = { "positive" } }).pitch
  local pitch = stated or USUAL_PITCH
  local result =
    { found = false, pitch = pitch, tilt = 0, drift = array.zeros(#grid.y), significance = 0 }
  local spectrum = lines.spectrum(grid, stated and stated * (1 - TOLERANCE) / 1.2 or 0)
  if not spectrum then return result end
  local height, nyquist = spectrum.height, spectrum.nyquist
  local expected = height / pitch
  local two_rows = math.abs(expected - nyquist) < 0.1
  result.significance = two_rows and alternation(spectrum.levels) or 0
  result.found = result.significance >= SIGNIFICANT
  if result.found then return result end

  local pitches = stated and { stated * (1 - TOLERANCE), stated * (1 + TOLERANCE) }
    or { 0, height / (LEAST_LAYERS - 1) }
  local line = search(spectrum, pitches)
  if not line then return result end
  result.found, result.significance = line.significance >= SIGNIFICANT, line.significance
  -- Near two rows a pitch, a fitted drift can make a line out of anything.
  local promising = line.significance >= PROMISING and line.frequency < 0.6 * nyquist
  if not (result.found or promising) then return result end
  if line.frequency > nyquist - 1 then -- Two rows a pitch hold no phase, so no tilt or drift.
    result.pitch = two_rows and pitch or height / nyquist
    return result
  end
  local layers = geometry(spectrum, line.frequency, pitch, 1)
  if layers.degree > 1 then
    local significance
    layers, significance = refit(grid, layers, pitches, pitch)
    -- A drift fitted to noise sharpens its line too.
    result.significance = math.max(result.significance, significance / FITTED_GAIN)
    result.found = result.significance >= SIGNIFICANT
  end
  if result.found then
    result.pitch, result.tilt, result.drift = layers.pitch, layers.tilt, layers.drift
  end
  return result
end

return pattern
