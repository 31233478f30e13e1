-- What `thermo plan` tells its user.
local array = require "lamina.array"
local plot = require "lamina.plot"
local report = require "lamina.report"
local wording = require "lamina.wording"

local number = wording.number

local plan_report = {}

---@param c lamina.heating_candidate
---@return string
local function heating(c) return ("%g s in %s"):format(c.heating, c.mode) end

---@param result table
---@return string[]
local function warnings(result)
  local planned, best, list = result.planned, result.best, {}
  if planned.overheats then
    list[1] = ("The heated face reaches %.0f K, past the glass transition of %.0f K. The part \z
      would soften: heat it less."):format(planned.peak, result.rig.material.glass_transition)
  elseif not planned.safe and not result.rig.material.glass_transition then
    list[1] = ("The material states no glass transition. Check that it bears %.0f K."):format(
      planned.peak
    )
  end
  if best.safe and (planned.overheats or best.clarity > 1.3 * planned.clarity) then
    list[#list + 1] = ("Heating for %s peaks at %.0f K, and shows a small hole %s times as \z
      clearly."):format(
      heating(best),
      best.peak,
      report.number(best.clarity / planned.clarity, 2)
    )
  end
  return list
end

---@param result table
---@return string
function plan_report.summary(result)
  local planned = result.planned
  local headline = "Heat for %s, and record %.0f s. The heated face peaks at %.0f K."
  headline = headline:format(heating(planned), planned.duration, planned.peak)
  local lines = { "Round holes that are found 90% of the time, with 95% confidence (a90/95):" }
  for _, d in ipairs(result.detection) do
    local size = d.a90_95 and number(d.a90_95) .. " mm and more" or "none of the sizes tried"
    lines[#lines + 1] = ("  %5s mm deep: %s"):format(number(d.depth), size)
  end
  return wording.summary(headline, warnings(result), lines)
end

---@param trials { depth: number, sizes: number[] }[]
---@param curves table[] as `stats.pod` gives them
---@return lamina.figure
local function detection(trials, curves)
  local figure = plot.figure {
    title = "Probability of detection",
    x = { label = "Diameter", unit = "mm", log = true },
    y = { label = "Found", unit = "%", range = { 0, 102 } },
    width = 640,
  }
  for i, trial in ipairs(trials) do
    local tried = array.from(trial.sizes):log()
    local sizes = array.linspace(tried:min(), tried:max(), 40):exp()
    local probability, lower = curves[i].curve(sizes)
    figure:band { x = sizes, low = 100 * lower, high = 100 * probability, colour = i }
    figure:line {
      x = sizes,
      y = 100 * probability,
      colour = i,
      label = number(trial.depth) .. " mm deep",
    }
  end
  return figure:rule { y = 90, colour = "grey" }
end

---@param result table
---@param key "clarity"|"peak"
---@param title string
---@param axis table
---@return lamina.figure
local function by_heating(result, key, title, axis)
  local figure =
    plot.figure { title = title, x = { label = "Heating", unit = "s", log = true }, y = axis }
  for _, mode in ipairs { "reflection", "transmission" } do
    local x, y = {}, {}
    for _, c in ipairs(result.candidates) do
      if c.mode == mode then
        x[#x + 1], y[#y + 1] = c.heating, c[key]
      end
    end
    figure:line { x = x, y = y, markers = true, label = "In " .. mode }
  end
  local planned = result.planned
  return figure:scatter {
    x = { planned.heating },
    y = { planned[key] },
    colour = "black",
    size = 7,
    label = "Planned",
  }
end

---@param result table
---@param trials table[]
---@param curves table[]
---@return lamina.report
function plan_report.page(result, trials, curves)
  local rig, planned, shown, rows = result.rig, result.planned, {}, {}
  local subtitle = ("%s, %g mm thick"):format(rig.material.name or "Your material", rig.thickness)
  local page = report.new { title = "Plan of an inspection", subtitle = subtitle }
  for i, d in ipairs(result.detection) do
    shown[i] = {
      label = ("a90/95 at %s mm deep"):format(number(d.depth)),
      value = number(d.a90_95),
      unit = "mm",
    }
    rows[i] = { number(d.depth), d.holes, number(d.a50), number(d.a90), number(d.a90_95) }
  end
  page:answer {
    status = planned.overheats and "bad" or "good",
    headline = planned.overheats and "This heating takes the part past its glass transition"
      or "Heat for " .. heating(planned),
    text = ("With %s, the heated face peaks at %.0f K. Record for %.0f s."):format(
      heating(planned),
      planned.peak,
      planned.duration
    ),
    reasons = warnings(result),
    figures = shown,
  }
  page:section "Detection"
  page:figure {
    detection(trials, curves),
    caption = "Flat-bottomed holes, by the depth of their floor below the observed face. Each \z
      band reaches down to the 95% confidence bound.",
  }
  page:table {
    caption = ("Diameters in mm, by the hit/miss model of MIL-HDBK-1823A with its \z
      likelihood-ratio bound. The network made %s false calls to the square metre. The plates are \z
      simulated, with random lamps and surfaces; confirm the figures on a reference block."):format(
      number(result.false_calls_per_m2)
    ),
    columns = { "Depth (mm)", "Holes tried", "a50", "a90", "a90/95" },
    rows = rows,
  }
  page:section "Heating"
  local peak = by_heating(result, "peak", "The heated face", { label = "Peak", unit = "K" })
  local glass = rig.material.glass_transition
  if glass then peak:rule { y = glass, colour = "red", label = "Glass transition" } end
  page:figure {
    by_heating(
      result,
      "clarity",
      "A small, deep hole",
      { label = "Signal over noise", log = true }
    ),
    peak,
    caption = "The best heating is the shortest that is nearly the clearest and stays 10 K under \z
      the glass transition.",
  }
  return page
end

return plan_report
