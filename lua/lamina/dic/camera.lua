-- A virtual camera: photographs of a speckled specimen whose displacements are known exactly.
local core = require "lamina.core.camera"
local image = require "lamina.image"
local options = require "lamina.options"
local stats = require "lamina.stats"

local camera = {}

---@class lamina.speckle_options
---@field width integer pixels
---@field height integer
---@field size? number the mean diameter of a speckle in pixels; 5 by default
---@field coverage? number the dark share; 0.5 by default
---@field blur? number the standard deviation of the lens's blur in pixels; 1 by default
---@field noise? number the standard deviation of the sensor's noise in grey levels; 0 by default
---@field seed? integer

local SPECKLE = {
  width = { "count", required = true },
  height = { "count", required = true },
  size = { "positive", 5 },
  coverage = { "fraction", 0.5 },
  blur = { "nonnegative", 1 },
  noise = { "nonnegative", 0 },
  seed = { "integer", 1 },
}

-- Each exposure has noise of its own, even under one seed.
local BEFORE = 1

---@param picture lamina.array
---@param o { noise: number, seed: integer }
---@param exposure integer
---@return lamina.array
local function with_noise(picture, o, exposure)
  if o.noise == 0 then return picture end
  local clean <close> = picture
  return stats.add_noise(clean, o.noise, { seed = o.seed, sample = exposure })
end

---@param o table
---@return lamina.array
local function pattern(o)
  if o.blur == 0 then return core.speckle(o.height, o.width, o.size, o.coverage, o.seed) end
  local sharp <close> = core.speckle(o.height, o.width, o.size, o.coverage, o.seed)
  return image.gaussian(sharp, { sigma = o.blur })
end

---A photograph of black spray paint on white, as f32 [row, col] on a scale of 0 to 255.
---@param given lamina.speckle_options
---@return lamina.array
function camera.speckle(given)
  local o = options.read(given, SPECKLE)
  return with_noise(pattern(o), o, BEFORE)
end

return camera
