-- From a problem and a measured material to a part that can be printed.
local array = require "lamina.array"
local design_report = require "lamina.design.report"
local material = require "lamina.design.material"
local options = require "lamina.options"
local output = require "lamina.output"
local problem_of = require "lamina.design.problem"
local robust = require "lamina.design.robust"
local topopt = require "lamina.topopt"

local SAMPLES, SAMPLE_BUDGET = { 200, 2000 }, 2e7 -- by default, as many as have so many elements
local FOR_A_MATERIAL = { "print_direction", "k", "robust", "samples" }

---@class lamina.design_options: lamina.topopt_options
---@field problem string|table "mbb", "cantilever", a Lua file, or the options of `topopt.problem`
---@field size? [integer, integer] in place of the problem's, like the next four
---@field element? number
---@field thickness? number
---@field volume? number
---@field radius? number
---@field force? number on a built-in problem, N
---@field material? string|table the result of `modulus infer`, or its file
---@field print_direction? number of the beads, in degrees from x
---@field k? number standard deviations of the compliance in the objective; 1 by default
---@field robust? "perturbation"|"sampling" the first by default
---@field samples? integer of the Monte Carlo run
---@field seed? integer
---@field out? string the folder for the result, the report and the part

local RULES = {
  problem = { "string|table", required = true },
  size = { "counts" },
  element = { "positive" },
  thickness = { "positive" },
  volume = { "fraction" },
  radius = { "positive" },
  force = { "positive" },
  filter = { { "density", "sensitivity" }, "density" },
  method = { { "oc", "mma" }, "oc" },
  projection = { "nonnegative" },
  iterations = { "count" },
  material = { "string|table" },
  print_direction = { "number", 0 },
  k = { "nonnegative", 1 },
  robust = { { "perturbation", "sampling" }, "perturbation" },
  samples = { "count" },
  seed = { "integer", 1 },
  out = { "string" },
  quiet = { "boolean", false },
}

---@param given lamina.design_options
---@return string note on the options that were given in vain, or ""
local function unused(given)
  local names = {}
  for _, key in ipairs(given.material and {} or FOR_A_MATERIAL) do
    names[#names + 1] = given[key] and key:gsub("_", " ") or nil
  end
  return names[1]
      and ("\nWithout a material these had no effect: %s."):format(table.concat(names, ", "))
    or ""
end

---@param figures lamina.monte_carlo
---@param compliance number at the mean moduli
---@param design lamina.optimum
---@return table
local function describe(figures, compliance, design)
  local named = options.join(
    figures --[[@as table]],
    { compliance = compliance, iterations = design.number, stopped = design.stopped }
  )
  named.compliances = nil
  return named
end

---What the report shows of a run.
---@class lamina.design_run
---@field problem lamina.problem
---@field plain lamina.optimum the design for the mean moduli
---@field refined? lamina.optimum
---@field chosen lamina.optimum
---@field print? lamina.print
---@field scatter? lamina.print_scatter
---@field figures? lamina.monte_carlo[] of the first and of the chosen
---@field outline lamina.outline

---@param run lamina.design_run
---@param loop table
---@param o lamina.design_options|lamina.robust_options
---@param result table
local function make_robust(run, loop, o, result)
  local scatter = run.scatter --[[@as lamina.print_scatter]]
  local refined, better =
    robust(run.problem, scatter, run.plain, loop, o --[[@as lamina.robust_options]])
  run.refined, run.chosen = refined, better and refined or run.plain
  local count = o.samples
    or math.max(SAMPLES[1], math.min(math.floor(SAMPLE_BUDGET / #refined.x), SAMPLES[2]))
  local how = { count = count, k = o.k, quiet = o.quiet }
  run.figures =
    topopt.monte_carlo(scatter, { run.plain.stiffness, better and refined.stiffness or nil }, how)
  run.figures[2] = run.figures[2] or run.figures[1]
  result.compliance = better and loop.objective(refined.stiffness) or run.plain.value
  result.designs = {
    deterministic = describe(run.figures[1], run.plain.value, run.plain),
    robust = describe(run.figures[2], result.compliance, refined),
  }
  local last = run.figures[2]
  result.monte_carlo = {
    mean = last.mean,
    std = last.std,
    mean_error = last.mean_error,
    std_error = last.std_error,
    samples = count,
  }
  result.k, result.improved, result.robust_method = o.k, better, o.robust
end

---From a problem and a measured material to a printable part.
---@class lamina.design
local design = {}

---Optimises a part. With a material it minimises the mean of the compliance plus k standard
---deviations, and reports that design beside the one for the mean moduli.
---
---    local result, summary = lamina.design.run { problem = "mbb", volume = 0.4, out = "out/beam" }
---@param given lamina.design_options
---@return table result as in result.json
---@return string summary
function design.run(given)
  local o = options.read(given, RULES)
  if o.samples == 1 then
    error("option 'samples' must be at least 2, for a standard deviation", 0)
  end
  local problem, printed = problem_of(o), o.material and material(o.material)
  local inputs = { type(o.problem) == "string" and o.problem or nil }
  inputs[#inputs + 1] = type(o.material) == "string" and o.material or nil
  local folder = o.out and output.open(o.out, { inputs = inputs })
  local scatter <close> = printed
    and topopt.scatter(
      problem,
      options.join(printed, { direction = o.print_direction, seed = o.seed })
    )
  local loop = {
    filter = o.filter,
    method = o.method,
    projection = o.projection,
    iterations = o.iterations,
    quiet = o.quiet,
    objective = topopt.compliance(problem, scatter),
  }
  local plain = topopt.optimise(problem, loop)
  local run =
    { problem = problem, plain = plain, chosen = plain, print = printed, scatter = scatter }
  local result =
    { compliance = plain.value, iterations = plain.number, stopped = plain.stopped, seed = o.seed }
  result.monte_carlo = { mean = plain.value, std = 0 }
  if scatter then make_robust(run, loop, o, result) end
  run.outline = topopt.outline(problem, run.chosen.density)
  result.size, result.volume = problem.size, run.chosen.density:mean()
  result.part =
    { area = run.outline.area, pieces = run.outline.pieces, carries_loads = run.outline.carries }
  if folder then
    folder:write {
      result = result,
      report = design_report.page(run, result, o),
      arrays = {
        density = problem:picture(run.chosen.density),
        history = array.from(plain.history.value),
      },
      files = { ["part.svg"] = run.outline:svg(), ["part.stl"] = run.outline:stl() },
    }
  end
  return result, design_report.summary(result) .. unused(given)
end

return design
