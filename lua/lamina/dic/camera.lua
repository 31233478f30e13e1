-- A virtual camera: photographs of a speckled specimen whose displacements are known exactly.
local array = require "lamina.array"
local core = require "lamina.core.camera"
local fail = require("lamina.errors").fail
local image = require "lamina.image"
local options = require "lamina.options"
local scene = require "lamina.dic.scene"
local stats = require "lamina.stats"

local camera = {}

---@class lamina.sensor_options
---@field noise? number its standard deviation in grey levels; 0 by default
---@field seed? integer

---@class lamina.speckle_options: lamina.sensor_options
---@field width? integer pixels; `dic.speckle` requires both sides
---@field height? integer
---@field size? number the mean diameter of a speckle in pixels; 5 by default
---@field coverage? number the dark share; 0.5 by default
---@field blur? number the standard deviation of the lens's blur in pixels; 1 by default

local SENSOR = { noise = { "nonnegative", 0 }, seed = { "integer", 1 } }
local PATTERN =
  { size = { "positive", 5 }, coverage = { "fraction", 0.5 }, blur = { "nonnegative", 1 } }
local SCENE = {
  solution = { "any" },
  mesh = { "any" },
  pixel = { "positive" },
  sample = { "count" },
  origin = { "pair" },
}

local SPECKLE = options.join(SENSOR, PATTERN, {
  width = { "count", required = true },
  height = { "count", required = true },
})
local WARP = options.join(SENSOR, SCENE, {
  u = { "number|array" },
  v = { "number|array" },
  background = { "number" },
})
local PHOTOGRAPH = options.join(SENSOR, PATTERN, SCENE, {
  width = { "count" },
  height = { "count" },
  background = { "nonnegative", 10 },
  bits = { "count", 8 },
})

-- Each exposure has noise of its own, even under one seed.
local BEFORE, AFTER = 1, 2

---@param picture lamina.array
---@param o lamina.sensor_options
---@param exposure integer
---@return lamina.array
local function with_noise(picture, o, exposure)
  if o.noise == 0 then return picture end
  return stats.add_noise(picture, o.noise, { seed = o.seed, sample = exposure })
end

---@param picture lamina.array
---@param blur number
---@return lamina.array
local function through_lens(picture, blur)
  return blur == 0 and picture or image.gaussian(picture, { sigma = blur })
end

---A photograph of black spray paint on white, as f32 [row, col] on a scale of 0 to 255.
---@param given lamina.speckle_options
---@return lamina.array
function camera.speckle(given)
  local o = options.read(given, SPECKLE)
  local paint = core.speckle(o.height, o.width, o.size, o.coverage, o.seed)
  return with_noise(through_lens(paint, o.blur), o, BEFORE)
end

---@param value any a number, an array or nested tables
---@param name string
---@return lamina.array
local function component(value, name)
  local values = array.is(value) and value or array.from(math.type(value) and { value } or value)
  if not values:isfinite():all() then fail("%s must be finite at every pixel", name) end
  return values
end

---The displacement of the point that each pixel shows afterwards.
---@param picture lamina.array
---@param o table
---@return lamina.array u
---@return lamina.array v
local function motion(picture, o)
  if o.u or o.v then
    for key in pairs(SCENE) do
      if o[key] then fail "give either 'u' and 'v', or a solution with its mesh and scale" end
    end
    local u, v = component(o.u or 0, "u"), component(o.v or 0, "v")
    if u:size() == 1 and v:size() == 1 then return u, v end -- a shift needs no inverting
    return core.invert(picture, u, v)
  end
  if not o.solution then fail "a warp needs the displacements 'u' and 'v', or a 'solution'" end
  return scene.new(o, picture:size(2), picture:size(1)):motion("after", 0)
end

---@class lamina.warp_options: lamina.sensor_options, lamina.scene_options
---@field u? number|lamina.array|table pixels to the right, of the point that starts at each pixel
---@field v? number|lamina.array|table pixels downwards
---@field background? number the level of what the picture did not show; else its mirror image
---@field solution? lamina.solution
---@field mesh? lamina.mesh
---@field pixel? number

---The photograph after its surface has moved, as f32 on the same scale.
---@param picture lamina.array|table [row, col]
---@param given lamina.warp_options
---@return lamina.array
function camera.warp(picture, given)
  local o = options.read(given, WARP)
  if type(picture) == "table" then picture = array.from(picture) end
  if not array.is(picture) or picture:rank() ~= 2 then fail "expected a picture [row, col]" end
  local u, v = motion(picture, o)
  return with_noise(core.warp(picture, u, v, o.background), o, AFTER)
end

---@class lamina.camera_options: lamina.speckle_options, lamina.scene_options
---@field background? number the level round the specimen, of 255; 10 by default
---@field bits? integer the sensor's depth, up to 16; 8 by default

---@class lamina.photographs
---@field reference lamina.array u8, or u16 for more than 8 bits
---@field deformed lamina.array
---@field mask lamina.array the pixels of the reference that show the specimen
---@field u lamina.array the true displacement of each pixel of the reference; NaN off the specimen
---@field v lamina.array
---@field origin number[] the mesh's x and y at pixel (0, 0)

---@param picture lamina.array on a scale of 0 to 255
---@param bits integer
---@return lamina.array
local function digitised(picture, bits)
  local top = 2 ^ bits - 1
  return (picture * (top / 255)):minimum(top):astype(bits > 8 and "u16" or "u8")
end

---Sprays a finite-element specimen, and photographs it before and under its load.
---@param given lamina.camera_options
---@return lamina.photographs
function camera.photograph(given)
  local o = options.read(given, PHOTOGRAPH)
  if o.bits > 16 then fail("option 'bits' must be at most 16, got %d", o.bits) end
  local view = scene.new(o, o.width, o.height)
  local u, v = view:motion("before", 0)
  local mask = u:isfinite()
  local paint = core.speckle(view.height, view.width, o.size, o.coverage, o.seed)
  local before = through_lens(array.where(mask, paint, o.background), o.blur)
  -- The outline is blurred into the background, and that fringe has to move with the specimen.
  local seen_u, seen_v = view:motion("after", 4 * o.blur + 1)
  local after = array.where(seen_u:isnan(), o.background, core.warp(before, seen_u, seen_v))
  return {
    reference = digitised(with_noise(before, o, BEFORE), o.bits),
    deformed = digitised(with_noise(after, o, AFTER), o.bits),
    mask = mask,
    u = u,
    v = v,
    origin = view.origin,
  }
end

return camera
