-- What heats a plate. All of it arrives as light, of which the plate absorbs its emissivity's
-- share.
local array = require "lamina.array"
local options = require "lamina.options"

local sources = {}

local FACE = { { "front", "rear" }, "rear" }
local RING_RADII, RING_POINTS = { 10, 20, 30, 40 }, 8
local OUTERMOST_WEIGHT = 0.2

---@class lamina.heat_source
---@field face "front"|"rear"
---@field points? lamina.array [point, 4]: x, y, distance and power
---@field flux? lamina.array [row, col], or one value
local Source = {}
Source.__index = Source

---The same source with `factor` times the power.
---@param factor number
---@return lamina.heat_source
function Source:scaled(factor)
  local points = self.points and self.points * { 1, 1, 1, factor }
  return setmetatable(
    { face = self.face, points = points, flux = self.flux and self.flux * factor },
    Source
  )
end

---@param value any
---@return boolean
function sources.is(value) return getmetatable(value) == Source end

---@class lamina.point_source
---@field x? number mm from the plate's centre
---@field y? number
---@field distance number mm from the face
---@field power number W, sent equally in all directions

---Any set of point sources.
---@param list lamina.point_source[]
---@param given? { face?: "front"|"rear" } the rear by default
---@return lamina.heat_source
function sources.points(list, given)
  local face, rows = options.read(given, { face = FACE }).face, {}
  if type(list) ~= "table" or #list == 0 then
    error("expected a list of points, such as { { x = 0, y = 0, distance = 100, power = 500 } }", 2)
  end
  for i, point in ipairs(list) do
    local p = options.read(point, {
      x = { "number", 0 },
      y = { "number", 0 },
      distance = { "positive", required = true },
      power = { "nonnegative", required = true },
    })
    rows[i] = { p.x, p.y, p.distance, p.power }
  end
  return setmetatable({ face = face, points = array.from(rows) }, Source)
end

---A halogen lamp as 33 points: its centre, and four rings of eight out to 40 mm, whose power falls
---to a fifth of the centre's.
---@param given { power: number, distance?: number, x?: number, y?: number, face?: "front"|"rear" }
---@return lamina.heat_source
function sources.lamp(given)
  local o = options.read(given, {
    power = { "nonnegative", required = true },
    distance = { "positive", 100 },
    x = { "number", 0 },
    y = { "number", 0 },
    face = FACE,
  })
  local points, total = { { x = o.x, y = o.y, distance = o.distance, power = 1 } }, 1
  for ring, radius in ipairs(RING_RADII) do
    local weight = 1 - (1 - OUTERMOST_WEIGHT) * ring / #RING_RADII
    for i = 1, RING_POINTS do
      local angle = 2 * math.pi * i / RING_POINTS
      local x, y = o.x + radius * math.cos(angle), o.y + radius * math.sin(angle)
      points[#points + 1] = { x = x, y = y, distance = o.distance, power = weight }
      total = total + weight
    end
  end
  return sources.points(points, { face = o.face }):scaled(o.power / total)
end

---Parallel light, square to the face.
---@param flux number|lamina.array|number[][] W/m²: one value, or a map with one for each pixel
---@param given? { face?: "front"|"rear" } the rear by default
---@return lamina.heat_source
function sources.flux(flux, given)
  local face = options.read(given, { face = FACE }).face
  local map = array.from(type(flux) == "number" and { flux } or flux --[[@as lamina.array]], "f64")
  return setmetatable({ face = face, flux = map }, Source)
end

return sources
