-- Digital image correlation: from speckle photographs to displacement and strain.
local advice = require "lamina.dic.advice"
local camera = require "lamina.dic.camera"
local core = require "lamina.core.dic"
local series = require "lamina.dic.series"

---Digital image correlation: from speckle photographs to displacement and strain.
---@class lamina.dic
local dic = {
  series = series,
  run = require "lamina.dic.run",
  strain = core.strain,
  speckle = camera.speckle,
  warp = camera.warp,
  camera = camera.photograph,
  assess = advice.assess,
  suggest = advice.suggest,
  resolution = advice.resolution,
}

---The settings of the stiffness paper: `dic.correlate(reference, deformed, dic.PAPER)`.
dic.PAPER = { radius = 20, step = 4, strain_radius = 5, subset = "circle" }

---Why a point has no displacement, by the number in a field's `reason`.
dic.REASONS = {
  { name = "outside", text = "outside the region" },
  { name = "blank", text = "no speckle at the point" },
  { name = "too_small", text = "too little of the subset lies in the region" },
  { name = "no_start", text = "no neighbour matched, and the search found nothing" },
  { name = "diverged", text = "the iteration did not settle" },
  { name = "unlike", text = "the correlation is too low" },
  { name = "uncertain", text = "the pattern does not fix the displacement" },
  { name = "out_of_view", text = "the point has left the picture" },
  { name = "lost", text = "it had failed when the reference was updated" },
  { name = "cracked", text = "the subset spans a crack" },
}

---Displacement and strain from one picture to another.
---@param reference lamina.array [row, col] grey levels
---@param deformed lamina.array
---@param options? lamina.dic_options
---@return lamina.dic_field
function dic.correlate(reference, deformed, options)
  local pair <close> = series(reference, options)
  return (pair:next(deformed))
end

---@alias lamina.noise { bias: number, std: number }

---@class lamina.noise_floor
---@field u lamina.noise pixels
---@field v lamina.noise
---@field exx lamina.noise
---@field eyy lamina.noise
---@field exy lamina.noise
---@field points integer how many points have a strain

---What the correlation reads from two pictures of a specimen at rest, where the truth is 0.
---@param first lamina.array
---@param second lamina.array
---@param options? lamina.dic_options
---@return lamina.noise_floor
function dic.noise_floor(first, second, options)
  local field = dic.correlate(first, second, options)
  ---@type table<string, any>
  local floor = { points = #field.eyy:isfinite():find() }
  if floor.points < 2 then error("the two pictures do not correlate: too few points match", 2) end
  for _, name in ipairs { "u", "v", "exx", "eyy", "exy" } do
    local values = field[name]:select(field[name]:isfinite())
    floor[name] = { bias = values:mean(), std = values:std() }
  end
  return floor
end

return dic
