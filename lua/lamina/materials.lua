-- Thermal properties of printing materials, and the checks on a user's own.
local options = require "lamina.options"
local runtime = require "lamina.runtime"

---Thermal properties of printing materials.
---@class lamina.materials
---@field STEFAN_BOLTZMANN number W/(m² K⁴)
local materials = { STEFAN_BOLTZMANN = 5.670374419e-8 }

---@class lamina.material
---@field name string
---@field conductivity number[] along x, along y and through the thickness, in W/(m K)
---@field density number kg/m3
---@field heat_capacity number J/(kg K)
---@field emissivity number
---@field glass_transition? number K
---@field source string

local ASSUMED_EMISSIVITY = 0.95
local HANDBOOK = "Plastics Engineering, Table 1.8, p. 31"

-- Name, conductivity, density, heat capacity, glass transition, source; `emissivity` where known.
local BUILT_IN = {
  { "PETG", 0.29, 1300, 1200, 354, "makeitfrom.com, PETG page" },
  { "PLA", 0.13, 1300, 1800, 333, "makeitfrom.com, PLA page" },
  { "ABS", 0.25, 1040, 1300, 388, HANDBOOK },
  { "PA12", 0.215, 1020, 1260, 316, "matmatch.com, PA12 page; glass transition from NETZSCH" },
  { "PMMA", 0.2, 1180, 1500, 378, HANDBOOK },
  { "PVC", 0.16, 1400, 900, 353, HANDBOOK },
  { "CFRP", { 8.66, 1.34, 0.53 }, 1575, 753, nil, "PyThermoNDT, example simulation" },
}

-- Wide enough for foams and metals, and narrow enough to catch the usual wrong units.
local LIMITS = {
  conductivity = { 0.005, 2500, "W/(m K)" },
  density = { 25, 25000, "kg/m3 (1 g/cm3 is 1000 kg/m3)" },
  heat_capacity = { 100, 15000, "J/(kg K) (1 J/(g K) is 1000 J/(kg K))" },
  glass_transition = { 140, 2000, "K (0 degrees C is 273.15 K)" },
}

---The names of the built-in materials.
---@return string[]
function materials.names()
  local names = {}
  for i, row in ipairs(BUILT_IN) do
    names[i] = row[1]
  end
  return names
end

---@param name string
---@return table
local function built_in(name)
  local known = {}
  for i, row in ipairs(BUILT_IN) do
    known[i] = row[1]:upper()
  end
  local row = BUILT_IN[runtime.check_name("material", name:upper(), known)]
  return {
    name = row[1],
    conductivity = row[2],
    density = row[3],
    heat_capacity = row[4],
    glass_transition = row[5],
    emissivity = row.emissivity,
    source = row[6] .. (row.emissivity and "" or "; emissivity assumed"),
  }
end

---@param property string
---@param value any
---@return number
local function plausible(property, value)
  local low, high, unit = table.unpack(LIMITS[property])
  if value == nil then error(("a material needs '%s', or a 'base'"):format(property), 0) end
  if type(value) ~= "number" or not (value >= low and value <= high) then
    error(("%s must be from %g to %g %s, got %s"):format(property, low, high, unit, value), 0)
  end
  return value
end

---@param given any
---@return number[]
local function conductivities(given)
  local k = type(given) == "table" and given or { given, given, given }
  if k == given and #k ~= 3 then
    error(("conductivity must be one number or three, got %d"):format(#k), 0)
  end
  local checked = {}
  for axis = 1, 3 do
    checked[axis] = plausible("conductivity", k[axis])
  end
  return checked
end

---A checked copy of a built-in material or of a table of properties, in SI units.
---@param given string|table a name in any letter case, or properties, which may amend a `base`
---@return lamina.material
function materials.get(given)
  if type(given) == "string" then given = built_in(given) end
  if type(given) ~= "table" then
    error("a material is a name or a table of properties, got " .. type(given), 2)
  end
  local base = type(given.base) == "string" and built_in(given.base) or {}
  local origin = base.name and ("the user's values over %s (%s)"):format(base.name, base.source)
  local o = options.read(given, {
    base = { "string" },
    name = { "string", base.name and "modified " .. base.name or "custom" },
    conductivity = { "number|table", base.conductivity },
    density = { "number", base.density },
    heat_capacity = { "number", base.heat_capacity },
    emissivity = { "fraction", base.emissivity or ASSUMED_EMISSIVITY },
    glass_transition = { "number", base.glass_transition },
    source = { "string", origin or "the user's values" },
  })
  return {
    name = o.name,
    conductivity = conductivities(o.conductivity),
    density = plausible("density", o.density),
    heat_capacity = plausible("heat_capacity", o.heat_capacity),
    emissivity = o.emissivity,
    glass_transition = o.glass_transition and plausible("glass_transition", o.glass_transition),
    source = o.source,
  }
end

---The heat that warms a unit of volume by one kelvin.
---@param material string|table as for `get`
---@return number capacity J/(m³ K)
function materials.capacity(material)
  local checked = materials.get(material)
  return checked.density * checked.heat_capacity
end

---The thermal diffusivity through the thickness.
---@param material string|table as for `get`
---@return number diffusivity mm²/s
function materials.diffusivity(material)
  return 1e6 * materials.get(material).conductivity[3] / materials.capacity(material)
end

return materials
