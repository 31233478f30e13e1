-- Refines a design against the scatter of its material, and checks that this has helped.
local options = require "lamina.options"
local topopt = require "lamina.topopt"

local SAMPLED_STEPS, MEMORY = 80, 0.7
local MOVES = { 0.1, 0.004 } -- the first and the last; they shrink so that the samples' noise dies
local SAMPLES = { 8, 32 } -- in a step, by the size of the problem
local TRIAL_SAMPLES, FIRST_TRIAL = 16, 1 << 27 -- times those of a step
local SIGNIFICANT = 1.5 -- standard errors

---@class lamina.robust_options: lamina.topopt_options
---@field k number standard deviations in the objective
---@field robust "sampling"|"perturbation"

---@param problem lamina.problem
---@param scatter lamina.print_scatter
---@param start lamina.optimum the design for the mean moduli
---@param loop table the options of `topopt.optimise` that gave it
---@param o lamina.robust_options
---@return lamina.optimum refined
---@return boolean better whether it beat the start on specimens of a trial
return function(problem, scatter, start, loop, o)
  local count = math.max(SAMPLES[1], math.min(1000000 // #start.x // 8 * 8, SAMPLES[2]))
  loop = options.join(loop, { start = start.x, label = "robust iterations" })
  if o.robust == "sampling" then
    local steps = math.min(SAMPLED_STEPS, loop.iterations or SAMPLED_STEPS)
    loop.objective = topopt.sample_average(scatter, { k = o.k, count = count, memory = MEMORY })
    loop.iterations, loop.tolerance, loop.method = steps, 0, "oc"
    function loop.move(step) return MOVES[1] * (MOVES[2] / MOVES[1]) ^ (step / steps) end
  else
    loop.objective = topopt.perturbation(scatter, { k = o.k })
  end
  local refined = topopt.optimise(problem, loop)
  local trial = { count = TRIAL_SAMPLES * count, k = o.k, first = FIRST_TRIAL, quiet = true }
  local tried = topopt.monte_carlo(scatter, { start.stiffness, refined.stiffness }, trial)[2]
  return refined, tried.change < -SIGNIFICANT * tried.change_error
end
