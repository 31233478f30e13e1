-- What a design may minimise. Each objective takes the elements' relative stiffnesses, and returns
-- its value and minus its gradient in them.
local analysis = require "lamina.topopt.analysis"
local check = require "lamina.topopt.check"
local options = require "lamina.options"

local STEP = 1e-3 -- of the central difference, in the logarithm of a modulus

local objectives = {}

---The sum of the load cases' compliances, in N mm.
---@param problem lamina.problem
---@param scatter? lamina.print_scatter at whose mean moduli; the problem's own material by default
---@param tolerance? number of each solve, in the energy norm; 1e-5 by default
---@return lamina.objective
function objectives.compliance(problem, scatter, tolerance)
  check.problem(problem)
  if scatter then check.scatter(scatter) end
  local grid = analysis.grid(problem, scatter and scatter.mean_law)
  local moduli = scatter and scatter.mean_moduli or problem.modulus
  return function(stiffness)
    local energies, compliances =
      grid:solve(moduli == 1 and stiffness or stiffness * moduli, { tolerance = tolerance })
    local gain = #energies == 1 and energies[1] or energies:sum(1)
    return compliances:sum(), moduli == 1 and gain or gain * moduli
  end
end

local SAMPLED = { k = { "nonnegative", 1 }, count = { "count", 32 }, memory = { "fraction" } }

---Mean + k standard deviations of the compliance, over `count` specimens. They are always the same
---ones, unless `memory` is given: then each call draws new ones, which a design cannot learn by
---heart, and keeps that share of the gradient before.
---@param scatter lamina.print_scatter
---@param given? { k: number?, count: integer?, memory: number? }
---@return lamina.objective
function objectives.sample_average(scatter, given)
  check.scatter(scatter)
  local o, first, kept = options.read(given, SAMPLED), 1, nil
  if o.count < 2 then error("a standard deviation needs at least 2 samples", 2) end
  return function(stiffness)
    local energies = scatter:energies(scatter:sample(o.count, first) * stiffness)
    local compliances = energies:sum(2)
    local excess = compliances - compliances:mean()
    local std = math.sqrt(excess:matmul(excess) / (o.count - 1))
    local weights = 1 / o.count + excess * (o.k / ((o.count - 1) * math.max(std, 1e-300)))
    local gain = weights:matmul(energies) / stiffness
    if o.memory then
      gain = kept and o.memory * kept + (1 - o.memory) * gain or gain
      first, kept = first + o.count, gain
    end
    return compliances:mean() + o.k * std, gain
  end
end

---The same to first order round the median moduli. With W the elements' energies and C the
---covariance of the logarithms, the variance is W C W. Its gradient needs the compliance's second
---derivative along C W, which two more solves give.
---@param scatter lamina.print_scatter
---@param given? { k: number? }
---@return lamina.objective
function objectives.perturbation(scatter, given)
  check.scatter(scatter)
  local k = options.read(given, { k = SAMPLED.k }).k
  return function(stiffness)
    local moduli = (stiffness * scatter.median_moduli):reshape { 1, -1 }
    local energies = scatter:energies(moduli)[1]
    local direction = scatter:covariance(energies)
    local std, step =
      math.sqrt(energies:matmul(direction)), STEP / math.max(direction:max(), 1e-300)
    local beside = scatter:energies(moduli * (direction * { { step }, { -step } }):exp())
    local by_logarithm = energies
      - (beside[1] - beside[2]) * (k / (2 * step * math.max(std, 1e-300)))
    return energies:sum() + k * std, by_logarithm / stiffness
  end
end

return objectives
