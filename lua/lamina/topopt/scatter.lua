-- The random stiffness of a printed part, element by element, from the statistics of its layers.
local analysis = require "lamina.topopt.analysis"
local array = require "lamina.array"
local check = require "lamina.topopt.check"
local field = require "lamina.field"
local homogenise = require "lamina.topopt.homogenise"
local laminate = require "lamina.modulus.laminate"
local options = require "lamina.options"
local parameters = require "lamina.modulus.parameters"
local plate = require "lamina.modulus.plate"

---@class lamina.print
---@field bulk [number, number] mean and standard deviation, MPa
---@field fusion [number, number]
---@field length number correlation length, mm
---@field layers? [number, number] thickness of a bulk and of a fusion layer, mm
---@field direction? number of the beads, in degrees from x; 0 by default
---@field seed? integer

local RULES = {
  bulk = { "pair", required = true },
  fusion = { "pair", required = true },
  length = { "positive", required = true },
  layers = { "pair", plate.LAYERS },
  direction = { "number", 0 },
  seed = { "integer", 1 },
}

---@class lamina.print_scatter
---@field homogenised boolean whether the layers are thinner than an element
---@field mean_law lamina.law of a material with the mean moduli, and no scatter
---@field mean_moduli lamina.array|number that scale it
---@field law lamina.law of the real material
---@field median_moduli lamina.array|number
---@field length number of the elements' stiffness, mm
---@field log_stds (lamina.array|number)[] of each independent field, in each element
---@field problem lamina.problem
---@field private solver lamina.elastic
---@field private field lamina.field
---@field private seed integer
local Scatter = { __name = "lamina.print_scatter" }
Scatter.__index = Scatter

---Draws the moduli of printed specimens.
---@param count integer
---@param first integer the number of the first specimen
---@return lamina.array moduli [specimen, element]
function Scatter:sample(count, first)
  local logarithm
  for i, std in ipairs(self.log_stds) do
    local normal =
      self.field:gaussian { count = count, seed = self.seed, first = first + ((i - 1) << 30) }
    local own = normal:astype "f64" * std
    logarithm = logarithm and logarithm + own or own
  end
  return logarithm:exp() * self.median_moduli
end

---@param solutions lamina.solution[] of the load cases, which it closes
---@param reading "energy"|"compliance"
---@return lamina.array
local function sum_over(solutions, reading)
  local total
  for _, solution in ipairs(solutions) do
    local values = solution[reading](solution)
    total = total and total + values or values
    solution:close()
  end
  return total
end

---The compliance, summed over the load cases, to about five digits.
---@param moduli lamina.array [specimen, element]
---@return lamina.array compliances [specimen]
function Scatter:compliances(moduli) return sum_over(self.solver:solve(moduli), "compliance") end

---Each element's part of the compliance, to all the digits that a gradient needs.
---@param moduli lamina.array [specimen, element]
---@return lamina.array energies [specimen, element]
function Scatter:energies(moduli)
  return sum_over(self.solver:solve(moduli, { precision = "f64" }), "energy")
end

---The covariance of the moduli's logarithms, times one value for each element.
---@param values lamina.array
---@return lamina.array
function Scatter:covariance(values)
  local size, total = self.problem.size, 0
  local function correlation(count)
    local place = array.range(1, count) * (self.problem.element / self.length)
    return (-(place - place:reshape { -1, 1 }) ^ 2):maximum(-60):exp()
  end
  for _, std in ipairs(self.log_stds) do
    local grid = (values * std):reshape { size[2], size[1] }
    total = total + correlation(size[2]):matmul(grid):matmul(correlation(size[1])):flatten() * std
  end
  return total --[[@as lamina.array]]
end

---Releases the solver and the random field.
function Scatter:close()
  self.solver:close()
  self.field:close()
end
Scatter.__close = Scatter.close

---@param m lamina.print
---@param element number
---@return table
local function homogenised(m, element)
  local median, log_std, length = homogenise(m, element)
  local mean = laminate.moduli(
    m.bulk[1],
    m.fusion[1],
    m.layers[2] / (m.layers[1] + m.layers[2]),
    plate.POISSON
  )
  mean.angle, median.angle = m.direction, m.direction
  return {
    homogenised = true,
    mean_law = { material = mean },
    mean_moduli = 1,
    law = { material = median },
    median_moduli = 1,
    log_stds = { log_std },
    length = length,
  }
end

---Elements no thicker than a layer each belong to one.
---@param m lamina.print
---@param centres lamina.array
---@return table
local function resolved(m, centres)
  local angle, pitch = math.rad(m.direction), m.layers[1] + m.layers[2]
  local fusion = (centres:matmul { -math.sin(angle), math.cos(angle) } % pitch):ge(m.layers[1])
  local mean = array.where(fusion, m.fusion[1], m.bulk[1])
  local variance = (1 + (array.where(fusion, m.fusion[2], m.bulk[2]) / mean) ^ 2):log()
  local law = { poisson = plate.POISSON }
  return {
    homogenised = false,
    mean_law = law,
    mean_moduli = mean,
    law = law,
    median_moduli = mean * (-variance / 2):exp(),
    log_stds = { variance:sqrt() * fusion:eq(0), variance:sqrt() * fusion },
    length = m.length,
  }
end

---The random stiffness of a printed part, from the statistics of its layers.
---@param problem lamina.problem
---@param given lamina.print
---@return lamina.print_scatter
return function(problem, given)
  check.problem(problem)
  local m = options.read(given, RULES)
  parameters.check_layers(m.layers)
  for _, phase in ipairs { "bulk", "fusion" } do
    if m[phase][1] <= 0 or m[phase][2] < 0 then
      local rule = "the %s modulus needs a positive mean, and a standard deviation of zero or more"
      error(rule:format(phase), 0)
    end
  end
  local grid <close> = analysis.mesh(problem)
  local thin = math.min(table.unpack(m.layers)) < problem.element * (1 - 1e-6)
  local self = thin and homogenised(m, problem.element) or resolved(m, grid:centres())
  self.problem, self.seed, self.solver = problem, m.seed, analysis.solver(problem, self.law)
  self.field = field.kl { mesh = grid, length = self.length }
  return setmetatable(self, Scatter)
end
