-- What `modulus plan` tells its user.
local array = require "lamina.array"
local gauge = require "lamina.dic.gauge"
local instrument = require "lamina.modulus.estimator.instrument"
local parameters = require "lamina.modulus.parameters"
local plot = require "lamina.plot"
local report = require "lamina.report"
local wording = require "lamina.wording"

local plan_report = {}

---@param share number
---@return string
local function percent(share) return report.number(100 * share, 2) end

---@param result table
---@return string
function plan_report.summary(result)
  if not result.feasible then return wording.summary("This test would fail.", result.reasons) end
  local lines = {
    "Correlate with " .. instrument.describe(result.dic) .. ".",
    "From one specimen, expect a median error (and a 90% interval) of:",
  }
  for _, target in ipairs(parameters.TARGETS) do
    local a = result.accuracy[target.key]
    lines[#lines + 1] = ("  %-18s %4s%%  (±%s%%)"):format(
      target.label,
      percent(a.median_error),
      percent(a.interval)
    )
  end
  return table.concat(lines, "\n")
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  if not result.feasible then
    page:answer { status = "bad", headline = "This test would fail", reasons = result.reasons }
    return
  end
  local shown = {}
  for i, target in ipairs(parameters.TARGETS) do
    local a = result.accuracy[target.key]
    shown[i] = {
      label = target.label,
      value = percent(a.median_error),
      unit = "%",
      note = ("90%%: ±%s%%"):format(percent(a.interval)),
    }
  end
  local worse =
    math.max(result.accuracy.bulk_mean.median_error, result.accuracy.fusion_mean.median_error)
  page:answer {
    status = "good",
    headline = ("One specimen gives the mean moduli to about %.0f%%"):format(
      math.max(100 * worse, 1)
    ),
    text = "These are the median errors on simulated specimens of the expected material. Four \z
      times the area, in one view or in several specimens, nearly halves them.",
    figures = shown,
  }
end

---@param result table
---@param pixel number
---@return lamina.figure
local function resolution(result, pixel)
  local periods = array.linspace(math.log(0.3), math.log(12), 200):exp() * result.pitch_pixels
  local kept = gauge.transfer(result.dic, array.zeros(1), 2 * math.pi / periods):flatten()
  local figure = plot.figure {
    title = "What the correlation keeps of a strain wave",
    x = { label = "Period", unit = "mm", log = true },
    y = { label = "Amplitude kept", unit = "%" },
  }
  figure:line { x = periods * pixel, y = 100 * kept }
  return figure:rule { x = result.pitch_pixels * pixel, label = "The layers", colour = "orange" }
end

---@param result table
---@param o lamina.plan_options
---@return lamina.report
function plan_report.page(result, o)
  local page = report.new {
    title = "Plan of a tensile test",
    subtitle = ("%d × %d pixels of %g mm"):format(o.image[1], o.image[2], o.pixel),
  }
  answer(page, result)
  page:section "The test"
  page:facts {
    { "Layers", ("%g + %g mm, or %.0f px"):format(o.layers[1], o.layers[2], result.pitch_pixels) },
    {
      "Expected moduli",
      ("%g ± %g and %g ± %g MPa"):format(o.bulk[1], o.bulk[2], o.fusion[1], o.fusion[2]),
    },
    { "Correlation length", o.length .. " mm" },
    { "Stress", wording.number(o.stress) .. " MPa" },
    { "Mean strain", percent(result.mean_strain) .. "%" },
    { "Speckle and noise", ("%g px, %g grey levels"):format(o.speckle, o.noise) },
  }
  if not result.noise then return page end
  page:section "Image correlation"
  page:facts {
    { "Settings", instrument.describe(result.dic) },
    { "View", ("%.1f × %.1f mm"):format(table.unpack(result.view)) },
    { "Layers' wave kept", percent(result.gain) .. "%" },
    { "Strain noise", percent(result.noise) .. "%" },
  }
  page:figure {
    resolution(result, o.pixel),
    caption = "The inference chooses these settings by itself for such photographs.",
  }
  return page
end

return plan_report
