-- The optimisation: analyse, find the gradient, move the design, and again.
local array = require "lamina.array"
local check = require "lamina.topopt.check"
local core = require "lamina.core.topopt"
local material_model = require "lamina.topopt.material_model"
local objectives = require "lamina.topopt.objectives"
local options = require "lamina.options"
local progress = require "lamina.progress"

local STEPS_AT_A_SHARPNESS, SHARPEST = 50, 512
local DAMPING = 0.7 -- of the move, each time that a projected design overshoots

local loop = {}

---What is minimised. Its gain is minus its gradient in each element's relative stiffness.
---@alias lamina.objective fun(stiffness: lamina.array): number, lamina.array

---@class lamina.topopt_options
---@field filter? "density"|"sensitivity" the first by default
---@field method? "oc"|"mma" optimality criteria, the default, or moving asymptotes
---@field projection? number the sharpness, doubled from 1 until it is this; none by default
---@field penalty? number 3 by default
---@field move? number|fun(iteration: integer): number the largest change in a step; 0.2
---@field tolerance? number the change at which the design has settled; 0.01
---@field iterations? integer at most; 2000
---@field objective? lamina.objective the compliance by default
---@field start? lamina.array design variables, for which the projection is at its last sharpness
---@field label? string of the progress bar
---@field quiet? boolean

local RULES = {
  filter = { { "density", "sensitivity" }, "density" },
  method = { { "oc", "mma" }, "oc" },
  projection = { "nonnegative", 0 },
  penalty = { "positive", 3 },
  move = { "positive|function", 0.2 },
  tolerance = { "nonnegative", 0.01 },
  iterations = { "count", 2000 },
  objective = { "function" },
  start = { "array" },
  label = { "string", "iterations" },
  quiet = { "boolean", false },
}

---One iteration: the design that was analysed, and how far the update then moved it.
---@class lamina.iteration: lamina.design_state
---@field number integer
---@field value number of the objective
---@field change number the largest of a design variable
---@field stopped? "settled"|"iterations" on the last one

---@param problem lamina.problem
---@param o lamina.topopt_options
---@return function update from an iteration, its gain, the volume's slope and a move to the next x
local function updater(problem, o)
  local count, low, high = #problem.low, problem.low, problem.high
  local mma = o.method == "mma" and core.mma { count = count, constraints = 1, move = 0.5 }
  return function(state, gain, slope, move)
    local x, spare = state.x, problem.volume * count - state.density:sum()
    if not mma then
      return core.optimality(
        x,
        gain,
        slope,
        { volume = slope:matmul(x) + spare, move = move, low = low, high = high }
      )
    end
    local new =
      mma:step(x, gain * -1, { -spare / count }, (slope / count):reshape { 1, -1 }, low, high)
    return new:clip(x - move, x + move)
  end
end

---@param problem lamina.problem
---@param o lamina.topopt_options
---@return lamina.array
local function first_design(problem, o)
  local free = problem.high - problem.low
  if not o.start then
    return problem.low + free * ((problem.volume - problem.low:mean()) / free:mean())
  end
  local start = array.from(o.start, "f64")
  if start:rank() ~= 1 or #start ~= #free or not start:isfinite():all() then
    error(("option 'start' must be %d finite numbers, one for each element"):format(#free), 0)
  end
  return start:clip(problem.low, problem.high)
end

---@param problem lamina.problem
---@param o lamina.topopt_options checked
---@return fun(): lamina.iteration?
local function iterate(problem, o)
  check.problem(problem)
  if o.projection > 0 and o.filter ~= "density" then
    error("a projection needs the density filter", 0)
  elseif o.projection > SHARPEST then
    error(("option 'projection' must be at most %d, got %g"):format(SHARPEST, o.projection), 0)
  elseif o.penalty < 1 then
    error("option 'penalty' must be at least 1, got " .. o.penalty, 0)
  end
  local model, objective =
    material_model(problem, o.filter, o.penalty), o.objective or objectives.compliance(problem)
  local update, x, number, since, slope = updater(problem, o), first_design(problem, o), 0, 0, nil
  local over, damping, before = false, 1, math.huge
  model.sharpness = math.min(o.projection or 0, o.start and math.huge or 1)
  return function()
    if over then return nil end
    local state = model:forward(x) --[[@as lamina.iteration]]
    local value, by_stiffness = objective(state.stiffness)
    number, since = number + 1, since + 1
    state.number, state.value = number, value
    slope = o.projection == 0 and slope or model:back(state, 1):maximum(1e-9)
    if o.projection > 0 and value > before and since > 2 then damping = damping * DAMPING end
    before = value
    local move = type(o.move) == "function" and o.move(number) or o.move * damping
    x = update(
      state,
      model:back_from_stiffness(state, by_stiffness),
      slope,
      move / math.max(1, math.sqrt(model.sharpness) / 2)
    )
    state.change = (x - state.x):abs():max()
    local settled = state.change <= o.tolerance
    if model.sharpness < o.projection and (settled or since >= STEPS_AT_A_SHARPNESS) then
      model.sharpness = math.min(2 * model.sharpness, o.projection)
      since, damping, settled = 0, 1, false
    end
    state.stopped = settled and "settled" or number == o.iterations and "iterations" or nil
    over = state.stopped ~= nil
    return state
  end
end

---For a loop of your own: `for step in topopt.iterations(problem) do ... end`.
---@param problem lamina.problem
---@param given? lamina.topopt_options
---@return fun(): lamina.iteration?
function loop.iterations(problem, given) return iterate(problem, options.read(given, RULES)) end

---@class lamina.optimum: lamina.iteration
---@field history { value: number[], change: number[] }

---Runs to the end, and returns the last iteration.
---@param problem lamina.problem
---@param given? lamina.topopt_options
---@return lamina.optimum
function loop.optimise(problem, given)
  local o, history, last = options.read(given, RULES), { value = {}, change = {} }, {}
  local steps = iterate(problem, o)
  local bar <close> = progress.start(o.label, o.iterations, o.quiet)
  for step in steps do
    last, history.value[step.number], history.change[step.number] = step, step.value, step.change
    bar:update(step.number, ("objective %.5g, change %.3f"):format(step.value, step.change))
  end
  return options.join(last, { history = history })
end

return loop
