-- The plots of the thermography study.
local array = require "lamina.array"
local plates = require "lamina.thermo.plates"
local plot = require "lamina.plot"
local specimens = require "lamina.thermo.study.specimens"

local PAPER = plates.paper()
local SIDE, PIXELS = PAPER.size[1], PAPER.pixels[1]
local EDGES = { -SIDE / 2, SIDE / 2 }

local figures = {
  TEMPERATURE = { label = "Temperature", unit = "K", colours = "thermal" },
  RESIDUAL = { label = "Less the trend", unit = "K", colours = "diverging" },
  CORRELATION = { label = "Correlation" },
  PROBABILITY = { label = "Probability of a defect", range = { 0, 1 } },
}

---@param pixel number|lamina.array counted from 1, with its centre on the whole number
---@return any mm from the plate's centre
local function position(pixel) return (pixel - 0.5) * SIDE / PIXELS - SIDE / 2 end

---@param title string
---@param values lamina.array [row, col]
---@param scale table the heat map's options
---@param range? number[] in place of the scale's own
---@return lamina.figure
function figures.map(title, values, scale, range)
  local figure = plot.figure {
    title = title,
    x = { label = "x", unit = "mm" },
    y = { label = "y", unit = "mm" },
    aspect = "equal",
  }
  return figure:heatmap {
    values = values,
    x = EDGES,
    y = EDGES,
    range = range or scale.range,
    colours = scale.colours,
    label = scale.label,
    unit = scale.unit,
    colour_bar = scale.label ~= nil,
  }
end

---@param figure lamina.figure a map
---@return lamina.figure figure with the outlines of A1 and A2
function figures.with_areas(figure)
  for i, name in ipairs { "defect", "sound" } do
    local function span(pixels) return { position(pixels[1] - 0.5), position(pixels[2] + 0.5) } end
    local x, y = span(specimens.AREAS[name].columns), span(specimens.AREAS[name].rows)
    figure:rectangle { x = x, y = y, colour = "white" }
    figure:text { x = x[1] - 6, y = (y[1] + y[2]) / 2, text = "A" .. i, colour = "white" }
  end
  return figure
end

local SOUND, MARKED, MISSED, FOUND = "#f0f0f0", "#e69f00", "#0072b2", "#303030"

---@param title string
---@param map lamina.thermo_map
---@return lamina.figure
function figures.marks(title, map)
  return figures.map(title, map.marked, { colours = { SOUND, MARKED } }, { 0, 1 })
end

---@param title string
---@param map lamina.thermo_map
---@return lamina.figure
function figures.marks_and_holes(title, map)
  local colours = { SOUND, MARKED, MISSED, FOUND }
  return figures.map(title, map.marked + 2 * map.holes:gt(0), { colours = colours }, { 0, 3 })
end

---@param model lamina.thermo_view
---@param recording lamina.thermo_view
---@param name string of the recording
---@param scale table TEMPERATURE or RESIDUAL
---@return lamina.figure
function figures.area_curves(model, recording, name, scale)
  local figure = plot.figure {
    x = { label = "Time", unit = "s" },
    y = { label = scale.label, unit = scale.unit },
    width = 640,
    height = 300,
  }
  for _, area in ipairs { { "defect", "A1", "red" }, { "sound", "A2", "green" } } do
    local key, label, colour = table.unpack(area)
    figure:line { y = model[key], colour = colour, label = label .. ", model" }
    figure:line { y = recording[key], colour = colour, dash = true, label = label .. ", " .. name }
  end
  return figure
end

---A frame and its trend along the row through A1.
---@param frame lamina.array
---@param trend lamina.array
---@return lamina.figure
function figures.profile(frame, trend)
  local rows, x = specimens.AREAS.defect.rows, position(array.range(1, PIXELS))
  local row = (rows[1] + rows[2]) // 2
  local figure = plot.figure {
    title = ("Surface and thermogram at y = %.0f mm"):format(position(row)),
    x = { label = "x", unit = "mm" },
    y = { label = "Temperature", unit = "K" },
    height = 400,
  }
  figure:line { x = x, y = frame[row], label = "Thermogram" }
  return figure:line { x = x, y = trend[row], label = "Fitted surface", dash = true }
end

---@param history lamina.history
---@return lamina.figure
function figures.losses(history)
  local figure = plot.figure { title = "Training", x = "Epoch", y = "Cross-entropy" }
  local markers = #history.loss == 1
  figure:line { y = history.loss, label = "Training", markers = markers }
  figure:line { y = history.validation_loss, label = "Validation", markers = markers }
  return figure:rule { x = history.best_epoch, colour = "grey", dash = true }
end

---@param roc { fpr: lamina.array, tpr: lamina.array, auc: number }
---@param scores lamina.binary_scores at the chosen threshold
---@return lamina.figure
function figures.roc(roc, scores)
  local figure = plot.figure {
    title = ("ROC on the test set, area %.3f"):format(roc.auc),
    x = { label = "False positive rate", unit = "%" },
    y = { label = "True positive rate", unit = "%" },
  }
  figure:line { x = 100 * roc.fpr, y = 100 * roc.tpr }
  return figure:scatter {
    x = { 100 * (1 - scores.tnr) },
    y = { 100 * scores.tpr },
    colour = "red",
    size = 6,
    label = "Chosen threshold",
  }
end

return figures
