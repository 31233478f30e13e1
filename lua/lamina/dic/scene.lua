-- A finite-element solution in front of the camera. The mesh is in mm with y up; a picture is in
-- pixels with y down.
local array = require "lamina.array"
local core = require "lamina.core.camera"
local fail = require("lamina.errors").fail
local options = require "lamina.options"

local MARGIN = 10 -- pixels round a specimen that is photographed whole
local LARGEST_SIDE = 32000

---@class lamina.scene_options
---@field solution lamina.solution
---@field mesh lamina.mesh the solution's mesh
---@field pixel number mm a pixel
---@field sample? integer which of a batch; 1 by default
---@field origin? number[] the mesh's x and y at pixel (0, 0); by default the mesh is in the middle

---@class lamina.scene
---@field mesh lamina.mesh
---@field position lamina.array [node, 2] in pixels, before the load
---@field displacement lamina.array [node, 2] in pixels
---@field origin number[]
---@field width integer
---@field height integer
local Scene = {}
Scene.__index = Scene

---The displacement of the point that each pixel shows, or NaN where it shows none.
---@param state "before"|"after" the load
---@param reach number how many pixels the motion goes on past the boundary
---@return lamina.array u
---@return lamina.array v
function Scene:motion(state, reach)
  local u, v = core.project {
    mesh = self.mesh,
    position = state == "after" and self.position + self.displacement or self.position,
    displacement = self.displacement,
    reach = reach,
    width = self.width,
    height = self.height,
  }
  if not u:isfinite():any() then
    fail("the picture shows none of the mesh %s the load: check 'origin' and 'pixel'", state)
  end
  return u, v
end

---@param o lamina.scene_options
---@return lamina.array nodes
---@return lamina.array displacement
local function nodal_values(o)
  for _, key in ipairs { "solution", "mesh" } do
    if options.class_of(o[key]) ~= "lamina." .. key then
      fail("option '%s' must be a lamina.%s, got %s", key, key, type(o[key]))
    end
  end
  if not o.pixel then fail "option 'pixel' is required: the size of a pixel in mm" end
  local nodes, all = o.mesh:nodes(), o.solution:displacement()
  if all:rank() == 2 then all = all:reshape { 1, -1, 2 } end
  if all:size(2) ~= #nodes then
    fail("the solution has %d nodes, but the mesh has %d", all:size(2), #nodes)
  end
  local sample = o.sample or 1
  if sample > #all then fail("option 'sample' must be in 1..%d, got %d", #all, sample) end
  return nodes, all[sample]
end

---@param extent number pixels
---@return integer
local function side_for(extent)
  if extent > LARGEST_SIDE or extent ~= extent then
    fail("the picture would be %.3g pixels across: 'pixel' is the size of a pixel in mm", extent)
  end
  return math.max(math.ceil(extent), 0) + MARGIN
end

local scene = {}

---A side that is not given is long enough for the specimen, before and after the load.
---@param o lamina.scene_options
---@param width? integer
---@param height? integer
---@return lamina.scene
function scene.new(o, width, height)
  local nodes, moved = nodal_values(o)
  local scale = array.from { 1 / o.pixel, -1 / o.pixel }
  local position, displacement = nodes * scale, moved * scale
  local middle = (position:min(1) + position:max(1)) / 2
  local corner = o.origin and scale * o.origin
  local reach = (array.concat { position, position + displacement } - (corner or middle))
  local extent = corner and reach:max(1) or 2 * reach:abs():max(1) + MARGIN
  width, height = width or side_for(extent[1]), height or side_for(extent[2])
  corner = corner or middle - { (width - 1) / 2, (height - 1) / 2 }
  return setmetatable({
    mesh = o.mesh,
    position = position - corner,
    displacement = displacement,
    origin = (corner / scale):totable(),
    width = width,
    height = height,
  }, Scene)
end

return scene
