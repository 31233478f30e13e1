-- What `modulus infer` tells its user. Moduli are shown only for a measurement that fits the model.
local agreement = require "lamina.modulus.infer.agreement"
local figures = require "lamina.modulus.figures"
local infer_figures = require "lamina.modulus.infer.figures"
local instrument = require "lamina.modulus.estimator.instrument"
local parameters = require "lamina.modulus.parameters"
local report = require "lamina.report"
local resimulation = require "lamina.modulus.estimator.resimulation"
local setup = require "lamina.modulus.estimator.setup"
local simulations = require "lamina.modulus.estimator.simulations"
local wording = require "lamina.wording"

local number = wording.number

local infer_report = {}

---@param result table
---@return { label: string, value: string, unit: string, range: string }[]
local function estimates(result)
  local list = {}
  for i, target in ipairs(parameters.TARGETS) do
    local e = result.estimate[target.key]
    list[i] = {
      label = target.label,
      value = number(e.value),
      unit = target.unit,
      range = number(e.low) .. " to " .. number(e.high),
    }
  end
  return list
end

---@param result table
---@return string
function infer_report.summary(result)
  if not result.fits_model then
    local headline = "The measurement does not fit the model, so no moduli are given."
    return wording.summary(headline, result.reasons)
  end
  local lines = {}
  for i, e in ipairs(estimates(result)) do
    lines[i] = ("  %-18s %6s %-3s  (%s)"):format(e.label, e.value, e.unit, e.range)
  end
  return wording.summary("The measurement fits the model. With 90% intervals:", {}, lines)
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
  for i, e in ipairs(estimates(result)) do
    shown[i] = { label = e.label, value = e.value, unit = e.unit, note = "90%: " .. e.range }
  end
  local ratio = result.estimate.fusion_mean.value / result.estimate.bulk_mean.value
  page:answer {
    status = "good",
    headline = ("The fusion layers are %.0f%% as stiff as the bulk"):format(100 * ratio),
    text = "Specimens simulated with these moduli reproduce the measured strain. The intervals \z
      cover the chance of this view, the noise, and what is not known of the instrument and the \z
      grips.",
    figures = shown,
  }
end

---@param page lamina.report
---@param result table
local function moduli(page, result)
  local e, naive, whole = result.estimate, result.naive, result.laminate
  page:section "Moduli"
  local function row(label, estimate, plain)
    local miss = ("%+.0f"):format(100 * (plain / estimate - 1))
    return { label, number(estimate), number(plain), miss }
  end
  page:table {
    caption = "Stress over strain is not the mean modulus: the layers restrain each other, soft \z
      places dominate the strain, and image correlation smears the thin layers.",
    columns = { "Mean modulus", "Estimate (MPa)", "Stress over strain (MPa)", "Its error (%)" },
    rows = {
      row("Bulk", e.bulk_mean.value, naive.bulk_mean),
      row("Fusion", e.fusion_mean.value, naive.fusion_mean),
    },
  }
  page:table {
    caption = ("The print as one laminate, with a Poisson's ratio of %g. Scatter softens it, so a \z
      design for the mean moduli is too optimistic."):format(result.poisson),
    columns = { "Effective modulus", "MPa" },
    rows = {
      { "Across the layers, as measured with its scatter", number(naive.modulus) },
      { "Across the layers, from the mean moduli", number(whole.across) },
      { "Along the layers, from the mean moduli", number(whole.along) },
      { "In shear, from the mean moduli", number(whole.shear) },
    },
  }
end

---@param page lamina.report
---@param e lamina.evidence
---@param result table
local function measured(page, e, result)
  local specimen, layers = e.specimen, result.layers
  local steps = specimen.steps > 1 and (", in %d steps"):format(specimen.steps) or ""
  local facts = {
    { "Format", specimen.format },
    { "View", ("%s × %s mm"):format(number(e.view[1]), number(e.view[2])) },
    { "Valid points", specimen.points },
    { "Stress", number(specimen.stress) .. " MPa" .. steps },
    { "Mean strain", number(100 * e.mean_strain) .. "%" },
    { "Image correlation", instrument.describe(result.dic) },
  }
  if layers.found then
    local text = "%s + %s mm, tilted by %.1f°, drifting by %.2f mm"
    facts[#facts + 1] = {
      "Layers",
      text:format(number(layers.bulk), number(layers.fusion), layers.tilt, layers.drift),
    }
  end
  if result.noise and result.dic ~= "exact" then
    facts[#facts + 1] = { "Strain noise", report.number(100 * result.noise, 2) .. "%" }
  end
  page:section "The measurement"
  page:facts(facts)
  page:figure {
    infer_figures.strain(specimen.grid),
    e.patches and infer_figures.layers(e),
    caption = "Strain in " .. specimen.name .. ".",
  }
  if layers.found and not e.o.layers then
    page:note "The fusion layers are taken to be a quarter of the pitch. Their modulus is roughly \z
      proportional to that thickness, so measure it under a microscope and state it."
  end
end

---@param page lamina.report
---@param all lamina.evidence[]
local function specimens(page, all)
  local rows, columns = {}, { "Specimen" }
  for i, target in ipairs(parameters.TARGETS) do
    columns[i + 1] = ("%s (%s)"):format(target.label, target.unit)
  end
  for i, e in ipairs(all) do
    rows[i] = { e.specimen.name }
    for k, value in ipairs(e.material) do
      rows[i][k + 1] = number(value)
    end
  end
  page:table {
    caption = "Each specimen by itself. The rest of this report shows the first.",
    columns = columns,
    rows = rows,
  }
end

---@param page lamina.report
---@param e lamina.evidence
local function resimulated(page, e)
  page:section "Check by re-simulation"
  local rows = {}
  for i, a in ipairs(e.agreement) do
    rows[i] = {
      agreement.FAMILY[a.family].label,
      ("%.1f"):format(a.deviations),
      e.even and "too even to judge"
        or a.deviations > agreement.DEVIATIONS and "misses"
        or "agrees",
    }
  end
  page:table {
    caption = ("The measurement against %d specimens simulated with the estimate and seen through \z
      the same instrument. A miss of over %g standard deviations fails."):format(
      resimulation.COUNT,
      agreement.DEVIATIONS
    ),
    columns = { "Statistics", "Worst miss (standard deviations)", "Verdict" },
    rows = rows,
  }
  figures.validation(
    page,
    e.validation,
    "Measured",
    "Strain in each phase, as the instrument shows it."
  )
  page:figure {
    infer_figures.autocorrelation(e, 3),
    infer_figures.autocorrelation(e, 2),
    infer_figures.spectrum(e),
    columns = 2,
    caption = "The lines are measured. The bands hold 90% of the re-simulated specimens.",
  }
end

---@param page lamina.report
---@param e lamina.estimator
local function method(page, e)
  local lengths, errors, columns = setup.lengths(e.setup), { "Median error (%)" }, { "" }
  page:section "Method"
  page:text(
    ("%d specimens %s mm wide were simulated, on elements of %g mm that are within %.1f%% of a \z
      far finer mesh. Their fusion mean is %g to %g of the bulk mean, their standard deviations \z
      are %g to %g of the means, and their correlation length is %g to %.2g mm. A network learned \z
      the ratios from statistics of the strain in each layer, and the stress sets their scale. \z
      The intervals hold 90%% of its errors on specimens kept out of training."):format(
      e.about.count,
      number(e.setup.width),
      e.about.element,
      100 * e.about.mesh_error,
      simulations.RATIO[1],
      simulations.RATIO[2],
      simulations.VARIATION[1],
      simulations.VARIATION[2],
      lengths[1],
      lengths[2]
    )
  )
  for i, target in ipairs(parameters.TARGETS) do
    columns[i + 1], errors[i + 1] = target.label, ("%.1f"):format(100 * e.about.median_errors[i])
  end
  page:table {
    caption = "Accuracy from one view, over all of those materials and every level of noise.",
    columns = columns,
    rows = { errors },
  }
end

---@param all lamina.evidence[]
---@param result table
---@return lamina.report
function infer_report.page(all, result)
  local first = all[1]
  local subtitle = #all > 1 and #all .. " specimens" or first.specimen.name
  local page = report.new { title = "Modulus statistics", subtitle = subtitle }
  answer(page, result)
  if result.fits_model then moduli(page, result) end
  if result.estimate and #all > 1 then specimens(page, all) end
  measured(page, first, result)
  if result.estimate then
    resimulated(page, first)
    method(page, first.estimator)
  end
  return page
end

return infer_report
