-- What `modulus infer` tells its user. Moduli are shown only for a measurement that fits the model.
local array = require "lamina.array"
local estimator = require "lamina.modulus.estimator"
local figures = require "lamina.modulus.figures"
local lamina_io = require "lamina.io"
local layers = require "lamina.modulus.layers"
local parameters = require "lamina.modulus.parameters"
local plot = require "lamina.plot"
local report = require "lamina.report"
local stats = require "lamina.stats"
local validation = require "lamina.modulus.validation"

local number = report.number

local MOST_CELLS = 600 -- along each axis of a map of scattered points
local POINTS_IN_CELL = 4

local infer_report = {}

---@param value number
---@return string
local function modulus_text(value) return number(value, 3) end

---@param result table
---@return string
function infer_report.summary(result)
  if not result.fits_model then
    return "The measurement does not fit the model, so no moduli are given.\n- "
      .. table.concat(result.reasons, "\n- ")
  end
  local lines = { "The measurement fits the model. Moduli in MPa, with 90% intervals:" }
  for i, key in ipairs(parameters.KEYS) do
    local e = result.estimate[key]
    lines[i + 1] = ("  %-12s %6s  (%s to %s)"):format(
      parameters.LABELS[i],
      modulus_text(e.value),
      modulus_text(e.low),
      modulus_text(e.high)
    )
  end
  return table.concat(lines, "\n")
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  if not result.fits_model then
    page:answer {
      status = "bad",
      headline = "This measurement does not fit the model of a layered print",
      text = "No moduli are given, because they would not describe this specimen.",
      reasons = result.reasons,
    }
    return
  end
  local shown = {}
  for i, key in ipairs(parameters.KEYS) do
    local e = result.estimate[key]
    local note = ("90%%: %s to %s"):format(modulus_text(e.low), modulus_text(e.high))
    shown[i] =
      { label = parameters.LABELS[i], value = modulus_text(e.value), unit = "MPa", note = note }
  end
  local ratio = result.estimate.fusion_mean.value / result.estimate.bulk_mean.value
  page:answer {
    status = "good",
    headline = ("The fusion layers are %.0f%% as stiff as the bulk"):format(100 * ratio),
    text = "The strain shows layers, and specimens simulated with these moduli reproduce \z
      it. The intervals assume exact strains: noise and blur of the measurement are \z
      checked for, but not simulated.",
    figures = shown,
  }
end

---Scattered points as a grid: the mean strain in cells that hold a few of them each.
---@param field lamina.strain_field
---@param pitch number of the layers, which the rows should resolve
---@return lamina.strain_grid
local function averaged(field, pitch)
  local function cells(position, wanted)
    local count = math.max(2, math.min(math.floor(wanted), MOST_CELLS))
    local first = position:min()
    local size = math.max(position:max() - first, pitch) / count
    local cell = ((position - first) / size):floor():minimum(count - 1)
    return cell, first + (array.range(1, count) - 0.5) * size
  end
  local row, y = cells(field.y, 4 * (field.y:max() - field.y:min()) / pitch)
  local column, x = cells(field.x, #field.x / #y / POINTS_IN_CELL)
  local means = layers.mean_by_index(row * #x + column, field.eyy, #x * #y)
  return { x = x, y = y, values = means:reshape { #y, #x } }
end

---@param field lamina.strain_field
---@param pitch number
---@return lamina.figure
local function strain_map(field, pitch)
  local figure = plot.figure {
    title = "Axial strain",
    x = { label = "x", unit = "mm" },
    y = { label = "y", unit = "mm" },
    aspect = "equal",
    height = 380,
  }
  local grid = lamina_io.grid(field)
  if not grid or #grid.x < 2 or #grid.y < 2 then grid = averaged(field, pitch) end
  local function edges(centres)
    local between = (centres:slice { 1, -2 } + centres:slice { 2, -1 }) / 2
    return array.concat {
      { 2 * centres[1] - between[1] },
      between,
      { 2 * centres[#centres] - between[#between] },
    }
  end
  local range = (stats.quantile(field.eyy, { 0.01, 0.99 }) * 100):totable()
  return figure:heatmap {
    values = grid.values * 100,
    x = edges(grid.x),
    y = edges(grid.y),
    origin = "upper",
    range = range[1] < range[2] and range or nil,
    label = "Strain",
    unit = "%",
  }
end

---@param found lamina.inference
---@return lamina.figure
local function folded_strain(found)
  local distance = found.layers.from_fusion:abs() * found.layers.pitch
  local fusion = found.layers.share * found.layers.pitch / 2
  local range = (stats.quantile(found.strain, { 0.005, 0.995 }) * 100):totable()
  local figure = plot.figure {
    title = "All layers laid on top of each other",
    x = {
      label = "Distance from the middle of a fusion layer",
      unit = "mm",
      range = { -0.02 * found.layers.pitch, 0.52 * found.layers.pitch },
    },
    y = { label = "Axial strain", unit = "%", range = range[1] < range[2] and range or nil },
    height = 380,
    legend = "above",
  }
  figure:rectangle { x = { 0, fusion }, colour = "orange", fill = 0.15, label = "Fusion" }
  return figure:scatter {
    x = distance,
    y = found.strain * 100,
    size = 2.5,
    opacity = 0.25,
    colour = "blue",
    label = "Points",
  }
end

---@param page lamina.report
---@param found lamina.inference
---@param o lamina.infer_options
local function method(page, found, o)
  page:section "Method"
  page:text(
    ("%d specimens were simulated and read at the points of this measurement. Their \z
      fusion mean is %s to %s of the bulk mean, their standard deviations are %s to %s of \z
      the means, and their correlation length is 0.5 to 3 mm. A network learned the \z
      ratios from the strain histogram, and the stress sets their scale. The intervals \z
      hold 90%% of its errors on specimens kept out of training."):format(
      o.count,
      number(estimator.RATIO[1]),
      number(estimator.RATIO[2]),
      number(estimator.VARIATION[1]),
      number(estimator.VARIATION[2])
    )
  )
  local errors = { "Median error (%)" }
  for i = 1, 5 do
    errors[i + 1] = ("%.1f"):format(100 * found.estimator.errors[i])
  end
  local columns = { "", table.unpack(parameters.LABELS) }
  columns[6] = "Length"
  page:table {
    caption = "Accuracy on simulated specimens. A histogram says little about the \z
      correlation length.",
    columns = columns,
    rows = { errors },
  }
end

---@param found lamina.inference
---@param result table
---@param o lamina.infer_options
---@return lamina.report
function infer_report.page(found, result, o)
  local page = report.new { title = "Modulus statistics", subtitle = o.file:match "[^/]*$" }
  answer(page, result)
  page:section "The measurement"
  page:facts {
    { "Format", found.field.format },
    { "Valid points", result.points },
    { "Stress", number(o.stress) .. " MPa" },
    { "Mean strain", number(100 * result.mean_strain, 3) .. "%" },
    { "Stated layers", ("%s + %s mm"):format(number(o.layers[1]), number(o.layers[2])) },
    { "Best-fitting pitch", number(found.layers.pitch, 3) .. " mm" },
  }
  page:figure {
    strain_map(found.field, found.layers.pitch),
    folded_strain(found),
    columns = 2,
    caption = "The measured field, and its strain against the position within a pair of \z
      layers. In a print the strain steps up inside the fusion layer.",
  }
  if found.validation then
    page:section "Validation by re-simulation"
    local caption = "The measured strain beside that of %d specimens simulated with the network's \z
        estimate, under the measured stress."
    figures.validation(page, found.validation, "Measured", caption:format(validation.COUNT))
  end
  if found.estimator then method(page, found, o) end
  return page
end

return infer_report
