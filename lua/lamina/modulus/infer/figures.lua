-- The plots of a measurement, alone and beside its re-simulation.
local array = require "lamina.array"
local data = require "lamina.plot.data"
local features = require "lamina.modulus.estimator.features"
local figures = require "lamina.modulus.figures"
local plot = require "lamina.plot"
local stats = require "lamina.stats"

local MOST_LAGS = 14
local WAVES = array.linspace(0.1, 3.5, 103) -- to a pitch
local SHOWN_PAIRS = 12

local infer_figures = {}

---@param grid lamina.strain_grid
---@return lamina.figure
function infer_figures.strain(grid)
  local percent = grid.values * 100
  local range = stats.quantile(percent:select(percent:isfinite()), { 0.01, 0.99 }):totable()
  local figure = plot.figure {
    title = "Axial strain",
    x = { label = "Across the load", unit = "mm" },
    y = { label = "Along the load", unit = "mm" },
    aspect = "equal",
    height = 380,
  }
  range = range[1] < range[2] and range or nil
  return figure:heatmap {
    values = percent,
    x = data.edges_round(grid.x),
    y = data.edges_round(grid.y),
    range = range,
    label = "Strain",
    unit = "%",
  }
end

---The middle column of a patch, with the layers that were taken for fusion.
---@param e lamina.evidence
---@return lamina.figure
function infer_figures.layers(e)
  local patch, pitch, share = e.patches[1], e.layers.pitch, e.estimator.setup.share
  local strip, start = patch.folded.strips[1], patch.folded.start[1]
  local pairs_shown = math.min(SHOWN_PAIRS, patch.folded.bulk:size(2))
  local figure = plot.figure {
    title = "The layers, as found",
    x = {
      label = "Along the load",
      unit = "mm",
      range = { start * pitch, (start + pairs_shown) * pitch },
    },
    y = figures.STRAIN_AXIS,
    height = 380,
    legend = "above",
  }
  for pair = 0, pairs_shown - 1 do
    local x = { (start + pair) * pitch, (start + pair + share) * pitch }
    figure:rectangle { x = x, colour = "orange", fill = 0.2, label = pair == 0 and "Fusion" or nil }
  end
  local shown = patch.position:le(start + pairs_shown + 0.5):find()
  local strain = strip:slice({}, (strip:size(2) + 1) // 2):take(shown)
  return figure:line {
    x = patch.position:take(shown) * pitch,
    y = strain * 100,
    colour = "blue",
    label = "Middle of the view",
  }
end

---@param figure lamina.figure
---@param x lamina.array
---@param measured lamina.array [1, point]
---@param simulated lamina.array [specimen, point]
---@param label string
---@param colour string
local function beside_band(figure, x, measured, simulated, label, colour)
  local band = stats.quantile(simulated, { 0.05, 0.95 }, 1)
  figure:band { x = x, low = band[1], high = band[2], colour = colour }
  figure:line { x = x, y = measured[1], colour = colour, label = label }
end

---@param map lamina.array [specimen, pair, column]
---@param axis 2|3
---@param lags integer
---@return lamina.array correlations [specimen, lag], from lag 0
local function autocorrelation(map, axis, lags)
  local variance, rows = features.mean(features.centred(map) ^ 2) + 1e-30, { array.ones(#map) }
  for lag = 1, lags do
    rows[lag + 1] = 1 - features.mean(features.differences(map, axis, lag) ^ 2) / (2 * variance)
  end
  return array.stack(rows):transpose()
end

---@param e lamina.evidence
---@param axis 2|3
---@return lamina.figure
function infer_figures.autocorrelation(e, axis)
  local s, measured, simulated = e.estimator.setup, e.patches[1].folded, e.again.folded
  local lags = math.min(MOST_LAGS, measured.bulk:size(axis) // 2, simulated.bulk:size(axis) // 2)
  local distance = array.range(0, lags) * (axis == 2 and e.layers.pitch or s.binned * s.spacing[1])
  local figure = plot.figure {
    title = axis == 2 and "Across the layers" or "Along the layers",
    x = { label = "Distance", unit = "mm" },
    y = "Autocorrelation of strain",
  }
  for _, phase in ipairs { { "bulk", "Bulk", "blue" }, { "fusion", "Fusion", "orange" } } do
    local function of(folded) return autocorrelation(folded[phase[1]], axis, lags) end
    beside_band(figure, distance, of(measured), of(simulated), phase[2], phase[3])
  end
  return figure
end

---@param strips lamina.array [specimen, row, column]
---@param position lamina.array [row], in pitches
---@param waves lamina.array
---@return lamina.array amplitudes [specimen, wave], over the mean strain
local function spectrum(strips, position, waves)
  local whole = strips:mean(2):mean(1):isfinite() -- a gap in a column would pass for noise
  if whole:any() then strips = strips:take(whole:find(), 3) end
  local relative = strips / features.mean(strips):reshape { -1, 1, 1 } - 1
  local rows =
    array.where(relative:isfinite(), relative, 0):transpose({ 2, 1, 3 }):reshape { #position, -1 }
  local taper = ((position - position[1]) * (math.pi / (position[#position] - position[1]))):sin()
    ^ 2
  local phase, power = waves:reshape { -1, 1 } * position * (2 * math.pi), 0
  for _, wave in ipairs { phase:cos(), phase:sin() } do
    power = power + (wave * taper * (2 / taper:sum())):matmul(rows) ^ 2
  end
  return (power --[[@as lamina.array]]):reshape({ #waves, #strips, -1 }):mean(3):sqrt():transpose()
end

---@param e lamina.evidence
---@return lamina.figure
function infer_figures.spectrum(e)
  local patch, again = e.patches[1], e.again
  local waves = WAVES:select(WAVES:le(0.501 / (again.position[2] - again.position[1])))
  local figure = plot.figure {
    title = "Spectrum along the load",
    x = "Waves to a pitch",
    y = { label = "Amplitude over mean strain", log = true },
    legend = "none",
  }
  local some = again.folded.strips:slice { 1, -1, 2 }
  beside_band(
    figure,
    waves,
    spectrum(patch.folded.strips, patch.position, waves),
    spectrum(some, again.position, waves),
    "Measured",
    "blue"
  )
  return figure
end

return infer_figures
