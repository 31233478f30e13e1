-- Steady and transient conduction on a plane mesh. Lengths are in mm, and all else is SI.
local array = require "lamina.array"
local core = require "lamina.core.conduction"
local materials = require "lamina.materials"
local options = require "lamina.options"

local STEFAN_BOLTZMANN = materials.STEFAN_BOLTZMANN
local MOST_ITERATIONS, SETTLED = 200, 1e-9

-- Alexander, "Diagonally implicit Runge-Kutta methods for stiff O.D.E.'s": two stages with one
-- matrix, of second order, and without ringing after a sudden change.
local GAMMA = 1 - math.sqrt(0.5)

---A number, or a function of the arrays x and y and the time in s.
---@alias lamina.thermal_value number|fun(x: lamina.array, y: lamina.array, time: number): any

---A number, [element] or [sample, element].
---@alias lamina.element_values number|table|lamina.array

---@class lamina.thermal_options
---@field mesh lamina.mesh
---@field conductivity lamina.element_values W/(m K)
---@field density? lamina.element_values kg/m³; with `specific_heat`, needed for steps in time
---@field specific_heat? lamina.element_values J/(kg K)
---@field initial? number|table|lamina.array K: one, [node] or [sample, node]; 293.15 by default
---@field temperature? table<lamina.edge, lamina.thermal_value> K
---@field flux? table<lamina.edge, lamina.thermal_value> W/m², inwards
---@field source? lamina.thermal_value|table<string, lamina.thermal_value> W/m³, or that by region
---@field convection? table<lamina.edge, { film: number, ambient: lamina.thermal_value }> W/(m² K)
---@field radiation? table<lamina.edge, { emissivity: number, ambient: lamina.thermal_value }>

---A body with a temperature at each node. Its results have a sample axis if any property has one.
---@class lamina.thermal
---@field time number s
---@field private problem lamina.conduction
---@field private state lamina.array [sample, node]
---@field private conditions fun(time: number): table
---@field private stores boolean
---@field private radiates boolean
local Thermal = { __name = "lamina.thermal" }
Thermal.__index = Thermal

local VALUE = { "number|function", required = true }
local RULES = {
  mesh = { "lamina.mesh", required = true },
  conductivity = { "positive|array", required = true },
  density = { "positive|array" },
  specific_heat = { "positive|array" },
  initial = { "number|array", 293.15 },
  temperature = { "table", {} },
  flux = { "table", {} },
  source = { "number|function|table" },
  convection = { "table", {} },
  radiation = { "table", {} },
}

---Brings the properties and the initial temperature to [sample, element or node].
---@param o table
---@return boolean batched
local function broadcast(o)
  local elements, nodes = o.mesh:size()
  local counts = { conductivity = elements, density = elements, specific_heat = elements }
  counts.initial = nodes
  local samples
  for key in pairs(counts) do
    if type(o[key]) == "table" then o[key] = array.from(o[key]) end
    if array.is(o[key]) and o[key]:rank() == 2 then samples = math.max(samples or 1, #o[key]) end
  end
  for key, count in pairs(counts) do
    local shape = array.is(o[key]) and o[key]:shape() or { count }
    if #shape > 2 or shape[#shape] ~= count or (#shape == 2 and shape[1] ~= samples) then
      local rule = "'%s' must be a number or have the shape %d or %s x %d, got %s"
      error(rule:format(key, count, samples or "samples", count, table.concat(shape, " x ")), 3)
    end
    o[key] = o[key] and array.zeros { samples or 1, count } + o[key]
  end
  return samples ~= nil
end

---The value at one time, converted, as the core takes a density.
---@param value lamina.thermal_value
---@param time number
---@param convert? fun(value: any): any
---@return any
local function at_time(value, time, convert)
  convert = convert or function(same) return same end
  if type(value) ~= "function" then return convert(value) end
  return function(x, y) return convert(value(x, y, time)) end
end

---The core takes only a surface's losses, so what its surroundings give back is a flux.
---@param o table
---@return fun(time: number): table
local function conditions_of(o)
  local nodes = o.mesh:nodes()
  local held = options.map(
    o.temperature,
    function(_, name) return nodes:take(o.mesh:edge(name)) end
  )
  return function(time)
    local function now(value) return at_time(value, time) end
    return {
      temperature = options.map(o.temperature, function(value, name)
        if type(value) ~= "function" then return value end
        return value(held[name]:slice({}, 1):copy(), held[name]:slice({}, 2):copy(), time)
          or error(("the function for the temperature of '%s' returned nothing"):format(name), 0)
      end),
      flux = options.map(o.flux, now),
      source = type(o.source) == "table" and options.map(o.source, now) or now(o.source),
      convection = options.map(o.convection, function(surface)
        return at_time(surface.ambient, time, function(t) return surface.film * t end)
      end),
      radiation = options.map(o.radiation, function(surface)
        local emission = STEFAN_BOLTZMANN * surface.emissivity
        return at_time(surface.ambient, time, function(t) return emission * t ^ 4 end)
      end),
    }
  end
end

local thermal = {}

---A body at its initial temperature. An edge without a condition is insulated.
---@param given lamina.thermal_options
---@return lamina.thermal
function thermal.new(given)
  local o = options.read(given, RULES)
  if (o.density == nil) ~= (o.specific_heat == nil) then
    error("give both 'density' and 'specific_heat', or neither", 2)
  end
  local batched = broadcast(o)
  if not o.initial:isfinite():all() then error("the initial temperature must be finite", 2) end
  o.convection = options.map(o.convection, function(surface)
    surface = options.read(surface, { film = { "nonnegative", required = true }, ambient = VALUE })
    return surface.film > 0 and surface or nil
  end)
  o.radiation = options.map(o.radiation, function(surface)
    surface =
      options.read(surface, { emissivity = { "fraction", required = true }, ambient = VALUE })
    if type(surface.ambient) == "number" and surface.ambient < 0 then
      error("radiation needs temperatures in K, got an ambient of " .. surface.ambient, 0)
    end
    return surface.emissivity > 0 and surface or nil
  end)
  local problem = core.new {
    mesh = o.mesh,
    conductivity = o.conductivity,
    capacity = o.density and o.density * o.specific_heat,
    batched = batched,
    held = o.temperature,
    film = options.map(o.convection, function(surface) return surface.film end),
    emission = options.map(o.radiation, function(s) return STEFAN_BOLTZMANN * s.emissivity end),
  }
  local self = { problem = problem, state = o.initial, time = 0, conditions = conditions_of(o) }
  self.stores, self.radiates = o.density ~= nil, next(o.radiation) ~= nil
  problem:apply(self.conditions(0))
  return setmetatable(self, Thermal)
end

---Solves for one instant, by Newton's method where there is radiation.
---@private
---@param time number
---@param rate number
---@param history lamina.array
---@return lamina.array
function Thermal:balance(time, rate, history)
  self.problem:apply(self.conditions(time))
  local guess = history
  for _ = 1, MOST_ITERATIONS do
    local found = self.problem:solve(rate, history, guess)
    if not self.radiates or (found - guess):abs():max() <= SETTLED * found:max() then
      return found
    end
    guess = found:minimum(2 * guess:maximum(300)) -- from a cold start, a step overshoots by far
  end
  error("the radiating surfaces find no balance above 0 K: check the fluxes and sources", 0)
end

---Goes to the steady state under the conditions of the present time.
---@return lamina.thermal self
function Thermal:solve()
  self.state = self:balance(self.time, 0, self.state)
  return self
end

---Advances by a time, in equal steps. The error falls as the square of their length.
---@param seconds number
---@param steps? integer 1 by default
---@return lamina.thermal self
function Thermal:step(seconds, steps)
  local o = options.read(
    { seconds = seconds, steps = steps },
    { seconds = { "positive", required = true }, steps = { "count", 1 } }
  )
  if not self.stores then error("a step in time needs 'density' and 'specific_heat'", 2) end
  local start, length = self.time, o.seconds / o.steps
  local rate = 1 / (GAMMA * length)
  for step = 1, o.steps do
    local stage = self:balance(self.time + GAMMA * length, rate, self.state)
    local time = start + o.seconds * step / o.steps
    self.state = self:balance(time, rate, self.state + (stage - self.state) * (1 / GAMMA - 1))
    self.time = time
  end
  return self
end

---The temperature in K, by default at the nodes.
---@param where? lamina.places
---@return any values
function Thermal:temperature(where) return self.problem:read(self.state, where or "nodes") end

---The heat flux along an axis in W/m², by default at the centres.
---@param axis "x"|"y"
---@param where? lamina.places
---@return any values
function Thermal:flux(axis, where)
  return self.problem:read(self.state, where or "centres", tostring(axis))
end

---Releases the solver's memory.
function Thermal:close() self.problem:close() end

Thermal.__close = Thermal.close

---@return string
function Thermal:__tostring()
  return ("lamina.thermal (%d x %d nodes, at %g s)"):format(
    #self.state,
    self.state:size(2),
    self.time
  )
end

return thermal
