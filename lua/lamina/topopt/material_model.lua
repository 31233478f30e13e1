-- From design variables to densities and stiffnesses, and gradients back the same way: a filter, a
-- projection, the passive regions, and the SIMP power law.
local array = require "lamina.array"
local core = require "lamina.core.topopt"

local VOID = 1e-9 -- the stiffness of an empty element

---@class lamina.material_model
---@field sharpness number of the projection; 0 for none
---@field private problem lamina.problem
---@field private kind "density"|"sensitivity"
---@field private penalty number
---@field private filter lamina.cone_filter
---@field private weights lamina.array what the filter makes of ones
---@field private free? lamina.array 0 in the passive regions; nil if there are none
local Model = {}
Model.__index = Model

---One design, with what its gradients need.
---@class lamina.design_state
---@field x lamina.array [element]
---@field density lamina.array
---@field stiffness lamina.array
---@field slope? lamina.array of the density in the filtered variable; nil for 1

---@param x lamina.array
---@return lamina.design_state
function Model:forward(x)
  local density, slope = x, self.free
  if self.kind == "density" then density = self.filter:apply(x) / self.weights end
  if self.sharpness > 0 then
    local step = (self.sharpness * (density - 0.5)):tanh()
    local full = 2 - 4 / (1 + math.exp(self.sharpness)) -- 2 tanh(sharpness / 2)
    density, slope = 0.5 + step / full, (1 - step * step) * (self.sharpness / full) * (slope or 1)
  end
  if self.free then density = density:clip(self.problem.low, self.problem.high) end
  return {
    x = x,
    density = density,
    slope = slope,
    stiffness = VOID + (1 - VOID) * self:power(density) * density,
  }
end

---@private
---@param density lamina.array
---@return lamina.array density^(penalty - 1)
function Model:power(density)
  return self.penalty == 3 and density * density or density:maximum(1e-12) ^ (self.penalty - 1)
end

---The gradient in the design variables, from that in the densities.
---@param state lamina.design_state
---@param by_density lamina.array|number
---@return lamina.array
function Model:back(state, by_density)
  local by_filtered = state.slope and state.slope * by_density or by_density
  if self.kind == "density" then return self.filter:apply(by_filtered / self.weights) end
  return array.zeros(#state.x) + by_filtered
end

---The same from the gradient in the stiffnesses. The sensitivity filter smooths it, so that it is
---then no longer the true one.
---@param state lamina.design_state
---@param by_stiffness lamina.array
---@return lamina.array
function Model:back_from_stiffness(state, by_stiffness)
  local gradient =
    self:back(state, by_stiffness * self:power(state.density) * (self.penalty * (1 - VOID)))
  if self.kind == "density" then return gradient end
  return self.filter:apply(state.x * gradient) / (self.weights * state.x:maximum(1e-3))
end

---@param problem lamina.problem
---@param kind "density"|"sensitivity"
---@param penalty number
---@return lamina.material_model
return function(problem, kind, penalty)
  local filter =
    core.filter { columns = problem.size[1], rows = problem.size[2], radius = problem.radius }
  local free = problem.high - problem.low
  return setmetatable({
    problem = problem,
    kind = kind,
    penalty = penalty,
    sharpness = 0,
    filter = filter,
    weights = filter:apply(array.ones(#free)),
    free = not free:all() and free or nil,
  }, Model)
end
