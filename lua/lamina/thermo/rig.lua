-- What the user states of an inspection.
local materials = require "lamina.materials"
local script = require "lamina.script"

local rig = {}

---@class lamina.thermal_rig
---@field rate? number frames a second
---@field pixel? number mm
---@field thickness? number mm
---@field material? lamina.material
---@field heating? number s
---@field mode? "transmission"|"reflection" the camera sees the far face, or the heated one

---A rig of which enough is stated to simulate it.
---@class lamina.whole_rig: lamina.thermal_rig
---@field thickness number
---@field material lamina.material
---@field heating number a flash is a short heating
---@field mode "transmission"|"reflection"

local KEYS = { "rate", "pixel", "thickness", "material", "heating", "mode" }

rig.RULES = {
  rate = { "positive" },
  pixel = { "positive" },
  thickness = { "positive" },
  material = { "string|table" },
  heating = { "positive" },
  mode = { { "transmission", "reflection" } },
}

---@param o table checked options; a material is a name, a table, or a Lua file that returns one
---@return lamina.thermal_rig
function rig.of(o)
  local stated, material = {}, o.material
  for _, key in ipairs(KEYS) do
    stated[key] = o[key]
  end
  if type(material) == "string" and material:lower():find "%.lua$" then
    material = script.load(material, "{ conductivity = 0.2, density = 1250, heat_capacity = 1400 }")
  end
  stated.material = material and materials.get(material)
  return stated
end

---@param stated lamina.thermal_rig
---@return string[] keys that a simulation needs, and that are not stated
function rig.missing(stated)
  local missing = {}
  for _, key in ipairs(KEYS) do
    missing[#missing + 1] = not stated[key] and key or nil
  end
  return missing
end

return rig
