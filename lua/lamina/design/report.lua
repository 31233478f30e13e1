-- What `lamina design` tells its user.
local array = require "lamina.array"
local plot = require "lamina.plot"
local report = require "lamina.report"
local stats = require "lamina.stats"

local number = report.number

local STOPS = {
  settled = "it settled after %d iterations",
  iterations = "it was stopped at the cap of %d iterations, before it had settled",
}

local design_report = {}

---@param result table
---@return string
local function stop(result) return STOPS[result.stopped]:format(result.iterations) end

---What the Monte Carlo run has shown, the larger matter first.
---@param result table
---@return string[]
local function findings(result)
  local plain, robust = result.designs.deterministic, result.designs.robust
  local excess, gain = plain.mean / plain.compliance - 1, -robust.change / plain.objective
  local correction = ("Printed parts are %.0f%% more compliant on average than the mean moduli \z
    predict."):format(100 * excess)
  if not result.improved then
    return {
      correction
        .. " That correction is the gain here: no design was found that is clearly more robust.",
    }
  end
  local redesign = ("The robust design lowers mean + %g std by %.2f ± %.2f%%, and changes the std \z
    by %+.1f%%."):format(
    result.k,
    100 * gain,
    100 * robust.change_error / plain.objective,
    100 * (robust.std / plain.std - 1)
  )
  local stiffer = 1 - robust.compliance / plain.compliance
  if stiffer > gain / 2 then
    redesign = redesign
      .. (" Most of that comes from its further iterations, and not from robustness: at the mean \z
        moduli too it is %.2f%% less compliant."):format(100 * stiffer)
  end
  if excess <= gain then return { redesign, correction } end
  return { correction .. " That correction is the main gain.", redesign }
end

---@param result table
---@return string?
local function warning(result)
  local part = result.part
  if part.carries_loads and part.pieces == 1 then return nil end
  local fault = part.carries_loads and ("is in %d pieces"):format(part.pieces)
    or "does not reach every load"
  local remedy = part.carries_loads and "" or ", or make the loaded places solid"
  return ("The outline %s, because too much of the design is grey. Run longer, or with a finer \z
    grid, a smaller radius or a projection%s."):format(fault, remedy)
end

---@param result table
---@return string
function design_report.summary(result)
  local lines = { ("Compliance %s N mm; %s."):format(number(result.compliance, 6), stop(result)) }
  if result.designs then
    local m = result.monte_carlo
    lines[2] = ("As printed: %s ± %s N mm, from %d simulated parts."):format(
      number(m.mean),
      number(m.std, 3),
      m.samples
    )
    table.move(findings(result), 1, 2, 3, lines)
  end
  lines[#lines + 1] = warning(result)
  return table.concat(lines, "\n")
end

---@param problem lamina.problem
---@param title string
---@param values lamina.array [element]
---@param look table options of the heat map
---@return lamina.figure
local function element_map(problem, title, values, look)
  local margin = 0.04 * math.max(problem.width, problem.height)
  local function axis(label, length)
    return { label = label, unit = "mm", range = { -margin, length + margin } }
  end
  local figure = plot.figure {
    title = title,
    x = axis("x", problem.width),
    y = axis("y", problem.height),
    aspect = "equal",
    width = 760,
    legend = "above",
  }
  look.values, look.origin = problem:picture(values):flip(1), "lower"
  look.x, look.y = { 0, problem.width }, { 0, problem.height }
  return figure:heatmap(look)
end

---@param run lamina.design_run
---@return lamina.figure
local function part_figure(run)
  local problem = run.problem
  local look = { colours = { "#ffffff", "#33383f" }, range = { 0, 1 }, label = "Density" }
  local figure = element_map(problem, "The design", run.chosen.density, look)
  for i, polygon in ipairs(run.outline.polygons) do
    local closed = array.concat { polygon, polygon:slice { 1, 1 } }
    figure:line {
      x = closed:slice({}, 1),
      y = closed:slice({}, 2),
      colour = "sky",
      width = 1,
      label = i == 1 and "Outline" or nil,
    }
  end
  for _, mark in ipairs {
    { "Supports", problem.held, "green" },
    { "Loads", problem.loaded, "red" },
  } do
    local node, across = mark[2]:find() - 1, problem.size[1] + 1
    local x, y = node % across * problem.element, (node / across):floor() * problem.element
    figure:scatter { x = x, y = y, label = mark[1], colour = mark[3], size = 6 }
  end
  return figure
end

---@param run lamina.design_run
---@return lamina.figure[]
local function histories(run)
  local value = plot.figure {
    title = "For the mean moduli",
    x = "Iteration",
    y = { label = "Compliance", unit = "N mm", log = true },
  }
  local change = plot.figure {
    title = "Largest change of a density",
    x = "Iteration",
    y = { label = "Change", log = true },
  }
  return {
    value:line { y = run.plain.history.value },
    change:line { y = run.plain.history.change },
    run.refined and plot
      .figure({
        title = "Robust refinement",
        x = "Iteration",
        y = { label = "Mean + k std, estimated", unit = "N mm" },
      })
      :line { y = run.refined.history.value } or nil,
    columns = 2,
    caption = "The course of the optimisation.",
  }
end

---@param page lamina.report
---@param run lamina.design_run
---@param result table
local function monte_carlo(page, run, result)
  local rows = {}
  local figure =
    plot.figure { x = { label = "Compliance", unit = "N mm" }, y = "Parts", width = 640 }
  local range = stats.quantile(run.figures[1].compliances, { 0, 0.998 }):totable()
  range =
    { math.min(range[1], 0.98 * result.compliance), math.max(range[2], 1.02 * result.compliance) }
  for i, name in ipairs { "Deterministic", "Robust" } do
    local d = result.designs[name:lower()]
    local function within(key)
      return ("%s ± %s"):format(number(d[key]), number(d[key .. "_error"], 2))
    end
    rows[i] = { name, number(d.compliance), within "mean", within "std", within "objective" }
    figure:histogram {
      values = run.figures[i].compliances,
      bins = 50,
      range = range,
      label = name,
      style = i == 2 and "step" or "bars",
    }
  end
  page:section "As printed"
  page:table {
    caption = ("Compliance in N mm of %d simulated parts that the optimiser has not seen, with \z
      sampling errors. Both designs are tried on the same parts, so their difference is known \z
      more closely."):format(result.monte_carlo.samples),
    columns = { "Design", "At the mean moduli", "Mean", "Std", ("Mean + %g std"):format(result.k) },
    rows = rows,
  }
  page:figure {
    figure:rule { x = run.plain.value, label = "At the mean moduli", colour = "black" },
    caption = "Compliance of the simulated parts.",
  }
  if not result.improved then return end
  local moved = element_map(
    run.problem,
    "Robust less deterministic",
    run.chosen.density - run.plain.density,
    { colours = "diverging", label = "Density" }
  )
  page:figure { moved, caption = "Where the robust design moves material." }
end

---@param run lamina.design_run
---@param o lamina.design_options
---@return table
local function facts(run, o)
  local p, m, scatter = run.problem, run.print, run.scatter
  local list = {
    { "Grid", ("%d × %d elements of %g mm"):format(p.size[1], p.size[2], p.element) },
    { "Thickness", p.thickness .. " mm" },
    { "Load cases", #p.forces },
    { "Filter", ("%s, radius %g"):format(o.filter, p.radius) },
    { "Projection", (o.projection or 0) > 0 and ("up to %g"):format(o.projection) or "none" },
    { "Update", o.method == "mma" and "moving asymptotes" or "optimality criteria" },
  }
  local function add(name, value) list[#list + 1] = { name, value } end
  local function spread(phase)
    return ("%s ± %s MPa"):format(number(phase[1], 3), number(phase[2], 3))
  end
  if m and scatter then
    local homogenised = "homogenised, with a scatter of %.0f%% in an element"
    add("Bulk", spread(m.bulk))
    add("Fusion", spread(m.fusion))
    add("Beads", ("%g° from x"):format(o.print_direction))
    add(
      "Layers",
      scatter.homogenised and homogenised:format(100 * scatter.log_stds[1]) or "resolved"
    )
  else
    add("Modulus", p.modulus .. " MPa")
  end
  return list
end

---@param run lamina.design_run
---@param result table
---@param o lamina.design_options
---@return lamina.report
function design_report.page(run, result, o)
  local page = report.new { title = run.problem.name, subtitle = "Topology optimisation" }
  local m, reasons = result.monte_carlo, result.designs and findings(result) or {}
  local doubtful = warning(result) or result.stopped ~= "settled"
  reasons[#reasons + 1] = warning(result)
  page:answer {
    status = doubtful and "warning" or "good",
    headline = result.designs and ("Printed, the part has a compliance of %s ± %s N mm"):format(
      number(m.mean, 3),
      number(m.std, 2)
    ) or ("The design has a compliance of %s N mm"):format(number(result.compliance, 5)),
    text = ("The part is in part.stl and part.svg; %s."):format(stop(result)),
    reasons = reasons,
    figures = {
      {
        label = result.designs and "At the mean moduli" or "Compliance",
        value = number(result.compliance),
        unit = "N mm",
      },
      { label = "Volume", value = number(100 * result.volume, 3), unit = "%" },
      { label = "Area of the part", value = number(result.part.area), unit = "mm²" },
    },
  }
  page:figure {
    part_figure(run),
    caption = "The outline holds the design's volume. The compliances are those of the densities, \z
      grey ones included.",
  }
  if result.designs then monte_carlo(page, run, result) end
  page:section "The optimisation"
  page:facts(facts(run, o))
  return page:figure(histories(run))
end

return design_report
