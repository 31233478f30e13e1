-- A heated plate, stepped through time.
local array = require "lamina.array"
local camera = require "lamina.heat.camera"
local core = require "lamina.core.heat"
local courses = require "lamina.heat.courses"
local defects = require "lamina.heat.defects"
local depths = require "lamina.heat.depths"
local materials = require "lamina.materials"
local options = require "lamina.options"
local sources = require "lamina.heat.sources"

local MOST_PIXELS, MOST_LAYERS = 8192, 800

---@class lamina.heated_plate
---@field z lamina.array depths of the nodes below the front, mm
---@field material lamina.material
---@field private solver lamina.heat_solver
---@field private course lamina.heat_course
---@field private stated table what the solver was made from
local Plate = {}
Plate.__index = Plate

---How far the plate has been simulated.
---@return number s since the start
function Plate:time() return self.solver:time() end

---Lets time pass, with the source following its course or held at `level` times its power.
---@param seconds number
---@param level? number
---@return lamina.heated_plate self
function Plate:advance(seconds, level)
  local rules = { seconds = { "nonnegative", required = true }, level = { "nonnegative" } }
  options.read({ seconds = seconds, level = level }, rules)
  local finish = self:time() + seconds
  while self:time() < finish do
    if level then
      self.solver:step(level, finish)
    else
      courses.follow(self.course, self.solver, finish)
    end
  end
  return self
end

---The temperature of a face at this moment.
---@param face? "front"|"rear" the front by default; from the rear, the floors of the holes are seen
---@return lamina.array kelvin [row, col]
function Plate:face(face)
  return self.solver:face(options.read({ face = face }, { face = camera.RULES.face }).face)
end

---The temperature of the whole volume at this moment.
---@return lamina.array kelvin [node, row, col] at the depths `plate.z`; NaN inside holes
function Plate:temperature() return self.solver:volume() end

---The heat in the plate.
---@return number joules stored above ambient
function Plate:energy() return self.solver:energy() end

---Which defect lies under each pixel's centre: 0 for none, and the holes, voids and inclusions
---counted in that order.
---@return lamina.array numbers i32 [row, col]
function Plate:defect_map() return core.defect_map(self.stated) end

---Releases the solver.
function Plate:close() self.solver:close() end
Plate.__close = Plate.close

function Plate:__tostring() return tostring(self.solver) end

---A camera that films one face as the plate's time goes on.
---@param given lamina.thermal_camera_options
---@return lamina.camera
function Plate:camera(given)
  return camera.new(self.solver, self.course, options.read(given, camera.RULES))
end

---@class lamina.heat_plate_options
---@field size [number, number] width and height, mm
---@field thickness number mm
---@field pixels [integer, integer] across the width and the height
---@field material string|table a name or values for `lamina.materials`
---@field source lamina.heat_source
---@field course? lamina.heat_course on for ever by default
---@field holes? lamina.hole[]
---@field voids? lamina.void[]
---@field inclusions? lamina.inclusion[]
---@field ambient? number K; 293.15 by default
---@field convection? number W/(m² K); 10 by default
---@field radiation? boolean to the surroundings; true by default
---@field radiosity? boolean between the floor and wall of each hole
---@field insulated_edges? boolean as if the plate went on
---@field layers? integer through the thickness, before the lit face is refined; 20 by default
---@field resolve? number how soon after a switch the lit face must be right, s

local RULES = {
  size = { "pair", required = true },
  thickness = { "positive", required = true },
  pixels = { "pair", required = true },
  material = { "string|table", required = true },
  source = { "table", required = true },
  course = { "table", courses.step() },
  holes = { "table", {} },
  voids = { "table", {} },
  inclusions = { "table", {} },
  ambient = { "number", 293.15 },
  convection = { "nonnegative", 10 },
  radiation = { "boolean", true },
  radiosity = { "boolean", false },
  insulated_edges = { "boolean", false },
  layers = { "count", 20 },
  resolve = { "positive" },
}

---@param o table
local function check(o)
  for _, count in ipairs(o.pixels) do
    if not math.tointeger(count) or count < 1 or count > MOST_PIXELS then
      error(("pixels must be whole numbers from 1 to %d, got %g"):format(MOST_PIXELS, count), 3)
    end
  end
  if o.layers > MOST_LAYERS then error(("layers must be at most %d"):format(MOST_LAYERS), 3) end
  if not sources.is(o.source) then error("a source comes from heat.lamp, points or flux", 3) end
  if not courses.is(o.course) then
    error("a course comes from heat.step, pulse, ramps or curve", 3)
  end
  local flux = o.source.flux
  if
    flux
    and flux:size() ~= 1
    and (flux:rank() ~= 2 or #flux ~= o.pixels[2] or flux:size(2) ~= o.pixels[1])
  then
    local message = "the flux map must have %d rows of %d pixels, got %s"
    error(message:format(o.pixels[2], o.pixels[1], table.concat(flux:shape(), " x ")), 3)
  end
end

---A plate at ambient temperature, at time 0.
---@param given lamina.heat_plate_options
---@return lamina.heated_plate
return function(given)
  local o = options.read(given, RULES)
  check(o)
  local material = materials.get(o.material)
  local columns, rows = math.tointeger(o.pixels[1]), math.tointeger(o.pixels[2])
  local diffusivity = materials.diffusivity(material)
  local crossing = o.thickness ^ 2 / diffusivity
  o.resolve = o.resolve or math.min(o.course:duration(), crossing / 100)
  local stated = {
    width = o.size[1],
    height = o.size[2],
    rows = rows,
    columns = columns,
    z = depths(o, diffusivity, o.source.face),
    conductivity = material.conductivity,
    capacity = materials.capacity(material),
    emissivity = material.emissivity,
    defects = defects.prisms(o, material),
    lit = o.source.face,
    points = o.source.points,
    flux = o.source.flux and array.zeros { rows, columns } + o.source.flux,
    ambient = o.ambient,
    convection = o.convection,
    radiation = o.radiation,
    radiosity = o.radiosity,
    insulated_edges = o.insulated_edges,
  }
  local plate = { z = stated.z, material = material, course = o.course, stated = stated }
  plate.solver = core.new(stated)
  return setmetatable(plate, Plate)
end
