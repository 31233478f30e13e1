-- Holes, voids and inclusions, as the prisms that the solver takes.
local array = require "lamina.array"
local errors = require "lamina.errors"
local materials = require "lamina.materials"
local options = require "lamina.options"

local defects = {}

local AIR_CONDUCTIVITY = 0.026 -- W/(m K)
local AIR_CAPACITY = 0.01 -- of the plate's

---A circle, or a polygon; in mm from the plate's centre.
---@class lamina.defect_shape
---@field x? number
---@field y? number
---@field diameter? number
---@field outline? [number, number][]|lamina.array corners, which x and y shift

---@class lamina.hole: lamina.defect_shape
---@field depth number mm from the rear face to the floor

---@class lamina.void: lamina.defect_shape
---@field depth number mm from the front face to its nearest side
---@field height number mm through the plate; a delamination is a very low void

---@class lamina.inclusion: lamina.void
---@field material string|table

---Outlines often end on their first corner, exactly or but for rounding.
---@param label string
---@param corners lamina.array
---@return lamina.array
local function without_repeats(label, corners)
  if not corners:isfinite():all() then error(label .. ": the corners must be finite", 0) end
  local following = array.concat { corners:slice { 2, -1 }, corners:slice { 1, 1 } }
  local sides = (following - corners):abs():sum(2)
  return corners:take(sides:ge(1e-9 * sides:max()):find())
end

---@param label string
---@param given table
---@param more table<string, lamina.option_rule>
---@return table
local function read(label, given, more)
  more.x, more.y = { "number", 0 }, { "number", 0 }
  more.diameter, more.outline = { "positive" }, { "array" }
  more.depth = more.depth or { "positive", required = true }
  local o = errors.labelled(label, options.read, given, more)
  if (o.diameter == nil) == (o.outline == nil) then
    error(label .. " needs either a diameter or an outline", 0)
  end
  local corners = o.outline and array.from(o.outline, "f64")
  if corners and not (corners:rank() == 2 and corners:size(2) == 2 and #corners >= 3) then
    error(label .. ": an outline is a list of three or more { x, y } corners", 0)
  end
  o.label, o.outline = label, corners and without_repeats(label, corners) + { o.x, o.y }
  return o
end

---Still air, and the radiation between the void's two sides. Real air follows temperature a hundred
---times faster than plastic, which would only shorten the steps; so it is given more heat capacity.
---@param height number
---@param host lamina.material
---@param o { ambient: number, radiation: boolean }
---@return number[] conductivity
---@return number capacity
local function air(height, host, o)
  local black = 4 * materials.STEFAN_BOLTZMANN * o.ambient ^ 3
  local radiated = black / (2 / host.emissivity - 1) * height * 1e-3
  local across = AIR_CONDUCTIVITY + (o.radiation and radiated or 0)
  return { AIR_CONDUCTIVITY, AIR_CONDUCTIVITY, across }, AIR_CAPACITY * materials.capacity(host)
end

---@param o table a plate's checked options
---@param host lamina.material
---@return table[] prisms the holes, then the voids, then the inclusions
function defects.prisms(o, host)
  local prisms, height = {}, { "positive", required = true }
  for _, key in ipairs { "holes", "voids", "inclusions" } do
    if #o[key] == 0 and next(o[key]) then
      error(("option '%s' must be a list of tables"):format(key), 0)
    end
  end
  for i, given in ipairs(o.holes) do
    local hole = read("hole " .. i, given, {})
    hole.near, hole.far = o.thickness - hole.depth, o.thickness
    prisms[#prisms + 1] = hole
  end
  for i, given in ipairs(o.voids) do
    local void = read("void " .. i, given, { height = height })
    void.near, void.far = void.depth, void.depth + void.height
    void.conductivity, void.capacity = air(void.height, host, o)
    prisms[#prisms + 1] = void
  end
  for i, given in ipairs(o.inclusions) do
    local inclusion = read("inclusion " .. i, given, {
      depth = { "nonnegative", required = true },
      height = height,
      material = { "string|table", required = true },
    })
    local fill = materials.get(inclusion.material)
    inclusion.near, inclusion.far = inclusion.depth, inclusion.depth + inclusion.height
    inclusion.conductivity, inclusion.capacity = fill.conductivity, materials.capacity(fill)
    prisms[#prisms + 1] = inclusion
  end
  return prisms
end

return defects
