-- Plots and tables that more than one stiffness report shows. Strain is shown in percent.
local array = require "lamina.array"
local number = require("lamina.report").number
local parameters = require "lamina.modulus.parameters"
local plate = require "lamina.modulus.plate"
local plot = require "lamina.plot"
local stats = require "lamina.stats"

local figures = { STRAIN_AXIS = { label = "Axial strain", unit = "%" } }

---A map of one value for each element.
---@param model lamina.plate
---@param values lamina.array [element]
---@param o { title: string, label: string, unit: string, colours?: string }
---@return lamina.figure
local function plate_map(model, values, o)
  local figure = plot.figure {
    title = o.title,
    x = { label = "x", unit = "mm" },
    y = { label = "y", unit = "mm", range = { -0.06 * model.height, 1.18 * model.height } },
    aspect = "equal",
    width = 560,
  }
  return figure:heatmap {
    values = model.mesh:grid(values),
    x = { 0, model.width },
    y = model:row_edges(),
    origin = "lower",
    range = { 0, stats.quantile(values, 0.995) },
    colours = o.colours,
    label = o.label,
    unit = o.unit,
  }
end

---The paper's Figure 3: one specimen's moduli with its supports, its strain, and its histogram.
---@param model lamina.plate
---@param specimen lamina.plate_batch of one specimen
---@return lamina.figure moduli
---@return lamina.figure strain
---@return lamina.figure histogram
function figures.specimen(model, specimen)
  local moduli = plate_map(
    model,
    specimen.moduli[1],
    { title = "Modulus and supports", label = "Modulus", unit = "MPa" }
  )
  moduli:rectangle {
    x = { 0, model.width },
    y = { -0.06 * model.height, 0 },
    colour = "grey",
    fill = 0.7,
  }
  for i = 1, 11 do
    local x = model.width * (i - 0.5) / 11
    moduli:arrow { from = { x, model.height }, to = { x, 1.14 * model.height }, colour = "black" }
  end
  local strain = plate_map(
    model,
    specimen.strain[1] * 100,
    { title = "Strain and window", label = "Strain", unit = "%" }
  )
  local rows, columns, y = plate.WINDOW.rows, plate.WINDOW.columns, model:row_edges()
  strain:rectangle {
    x = { (columns[1] - 1) * model.layers[1], columns[2] * model.layers[1] },
    y = { y[rows[1]], y[rows[2] + 1] },
    colour = "white",
    dash = true,
  }
  local histogram = plot.figure {
    title = "Histogram of the window",
    x = figures.STRAIN_AXIS,
    y = "Elements",
    width = 560,
    height = 240,
  }
  histogram:histogram { edges = figures.bin_edges(), counts = model:histogram(specimen.strain)[1] }
  return moduli, strain, histogram
end

---@return lamina.array edges of the paper's histogram
function figures.bin_edges()
  return array.linspace(0, 100 * plate.HISTOGRAM.range[2], plate.HISTOGRAM.bins + 1)
end

---Adds the paper's Table 2, and the histograms behind it.
---@param page lamina.report
---@param v lamina.validation
---@param source string what the compared strain is, such as "Measured"
---@param caption string
function figures.validation(page, v, source, caption)
  local rows = {}
  for i, label in ipairs(parameters.LABELS) do
    local miss = math.abs(v.expected[i] / v.observed[i] - 1)
    local function percent(strain) return ("%.4f"):format(100 * strain) end
    rows[i] = {
      label,
      percent(v.observed[i]),
      percent(v.expected[i]),
      percent(v.scatter[i]),
      miss < math.huge and ("%.1f"):format(100 * miss) or number(0 / 0),
    }
  end
  page:table {
    caption = caption,
    columns = {
      "Strain",
      source .. " (%)",
      "Re-simulated (%)",
      "Scatter of one specimen (%)",
      "Error (%)",
    },
    rows = rows,
  }
  local panels =
    { columns = 2, caption = "Strain in each phase, beside that of the re-simulated specimens." }
  for i, phase in ipairs { "bulk", "fusion" } do
    local measured, simulated =
      v.measured[phase]:flatten() * 100, v.simulated[phase]:flatten() * 100
    local range = {
      math.min(0, stats.quantile(measured, 0.005)),
      math.max(stats.quantile(measured, 0.995), stats.quantile(simulated, 0.99)),
    }
    panels[i] = plot
      .figure({
        title = i == 1 and "Bulk" or "Fusion",
        x = figures.STRAIN_AXIS,
        y = { label = "Density", unit = "1/%" },
      })
      :histogram({ values = measured, bins = 50, range = range, density = true, label = source })
      :histogram {
        values = simulated,
        bins = 50,
        range = range,
        density = true,
        label = "Re-simulated",
        style = "step",
      }
  end
  page:figure(panels)
end

return figures
