-- From photographs to maps of strain in which the print's layers show.
local array = require "lamina.array"
local dic = require "lamina.dic"
local gauge = require "lamina.dic.gauge"
local image = require "lamina.image"
local instrument = require "lamina.modulus.estimator.instrument"
local lamina_io = require "lamina.io"
local options = require "lamina.options"
local progress = require "lamina.progress"

-- Radii of a round subset, in pitches, at which the layers' contrast stands highest above the
-- noise. The peak is flat, and hardly moves with the speckle or the load. Quadratic subsets gain
-- a tenth but take three times as long, so they serve only where affine ones blur too much.
local SHAPES = { { name = "affine", radius = 0.3 }, { name = "quadratic", radius = 0.5 } }
local STRAIN_RADII = { 3, 2, 1.5 }
local LEAST_GAIN = 1 / 3
-- Points begin to fail in smaller subsets. Coarser speckle raises the radius by factors of √2.
local LEAST_RADIUS, USUAL_SPECKLE, LARGEST_RADIUS = 9, 7.5, 250
local LEAST_PITCHES = 3 -- along a picture's longer side

local photographs = {}

local SIZES = { pitch = { "positive", required = true }, speckle = { "positive", required = true } }

---@param settings lamina.dic_settings
---@param pitch number px
---@return number share that they keep of the layers' wave
function photographs.gain(settings, pitch)
  return gauge.transfer(settings, array.zeros(1), array.from { 2 * math.pi / pitch }):sum()
end

---The quietest settings that keep a third of the layers' wave, or else the sharpest that match.
---All speckles of up to 7.5 px get the same.
---@param given { pitch: number, speckle: number } px; the speckle as `dic.assess` measures it
---@return lamina.dic_settings
function photographs.settings(given)
  local o = options.read(given, SIZES)
  local coarseness = math.max(0, math.ceil(2 * math.log(o.speckle / USUAL_SPECKLE, 2)))
  local least = LEAST_RADIUS * 2 ^ (coarseness / 2)
  local step = math.max(2, math.min(math.ceil(o.pitch / 10.5), math.floor(o.pitch / 8)))
  local chosen
  for _, shape in ipairs(SHAPES) do
    local radius = math.min(math.max(shape.radius * o.pitch, least), LARGEST_RADIUS)
    for _, strain_radius in ipairs(STRAIN_RADII) do
      chosen = { radius = math.floor(radius + 0.5), step = step, strain_radius = strain_radius }
      chosen.shape, chosen.subset = shape.name, "circle"
      if photographs.gain(chosen, o.pitch) >= LEAST_GAIN then return chosen end
    end
  end
  return chosen
end

---The points within `radius` of a marked one.
---@param marked lamina.array [row, col]
---@param radius number points
---@param beyond 0|1 whether all beyond the grid counts as marked
---@return lamina.array mask
local function near(marked, radius, beyond)
  local rows, columns = marked:size(1), marked:size(2)
  radius = math.min(radius, rows + columns) -- which reaches every point
  local reach = math.floor(radius)
  local padded = array.full({ rows + 2 * reach, columns + 2 * reach + 1 }, beyond)
  padded:slice({ reach + 1, reach + rows }, { reach + 2, reach + 1 + columns }):assign(marked)
  local sums, count = padded:cumsum(2), 0
  for row = -reach, reach do
    local half = math.floor(math.sqrt(radius ^ 2 - row ^ 2))
    local band = sums:slice { reach + row + 1, reach + row + rows }
    local function from(first) return band:slice({}, { first, first + columns - 1 }) end
    count = count + from(reach + half + 2) - from(reach - half + 1)
  end
  return (count --[[@as lamina.array]]):gt(0)
end

---The points whose subset and strain window no edge cuts. The others have another filter. A stray
---failure in a window changes that too little to cost its neighbours.
---@param field { x: lamina.array, y: lamina.array, u: lamina.array, v: lamina.array } px
---@param settings lamina.dic_settings
---@param size { width: integer, height: integer } of the pictures
---@return lamina.array mask
function photographs.whole_points(field, settings, size)
  local radius, step = settings.radius, settings.step
  local failed = field.u:isnan()
  local cut, in_rectangle = array.zeros(failed:shape(), "u8"), false
  local function check_axis(place, motion, length)
    for _, seen in ipairs { place, place + motion } do
      cut = cut:maximum(seen:lt(radius)):maximum(seen:gt(length - 1 - radius))
    end
    in_rectangle = in_rectangle or place:max() - place:min() < length - 2 * (radius + 2 * step)
  end
  check_axis(field.x, field.u, size.width)
  check_axis(field.y, field.v, size.height)
  -- Failures over more than a subset's area are background, a hole or a crack, which cut subsets.
  local reach = radius / step * (settings.subset == "square" and math.sqrt(2) or 1)
  local off = image.label(failed, { least = math.ceil((2 * radius / step) ^ 2) }):gt(0)
  cut = cut:maximum(near(off, reach, in_rectangle and 1 or 0))
  return near(cut, settings.strain_radius, 1):eq(0)
end

---@param path string
---@param reference? lamina.array
---@return lamina.array
local function read_picture(path, reference)
  local picture = lamina_io.image(path)
  local function size(a) return ("%d x %d"):format(a:size(2), a:size(1)) end
  if reference and size(picture) ~= size(reference) then
    local message = "'%s' has %s pixels, but the reference has %s"
    error(message:format(path, size(picture), size(reference)), 0)
  elseif picture:min() == picture:max() then
    error(("'%s' is blank or saturated: all its pixels are alike"):format(path), 0)
  end
  return picture
end

---@param reference lamina.array
---@param o lamina.measurement_options
---@return lamina.dic_settings
local function choose_settings(reference, o)
  local pitch, side = o.pitch / o.pixel, math.max(table.unpack(reference:shape()))
  if side < LEAST_PITCHES * pitch then
    local message = "the photographs span only %.3g mm, and layers are %g mm apart: check 'pixel'"
    error(message:format(side * o.pixel, o.pitch), 0)
  end
  if o.dic then
    local stated = instrument.check_settings(o.dic)
    stated.subset = stated.subset or "square"
    return stated
  end
  local speckle = dic.assess(reference, { roi = o.roi }).size
  return photographs.settings { pitch = pitch, speckle = speckle }
end

---Correlates each photograph with the reference.
---@param reference_path string
---@param paths string[]
---@param o lamina.measurement_options
---@return lamina.strain_map[] maps one for each of `paths`
function photographs.correlate(reference_path, paths, o)
  if not o.pixel then error("photographs need the option 'pixel': its size in mm", 0) end
  local reference = read_picture(reference_path)
  local settings = choose_settings(reference, o)
  local size = { width = reference:size(2), height = reference:size(1) }
  local tracking = instrument.check_settings(settings) --[[@as table]]
  tracking.roi, tracking.update = o.roi, false -- a new reference would change the noise
  local series <close> = dic.series(reference, tracking)
  local bar <close> = progress.start("photographs correlated", #paths, o.quiet)
  local maps = {}
  for i, path in ipairs(paths) do
    local picture <close> = read_picture(path, reference)
    local field = series:next(picture)
    if field.valid == 0 then
      local message = "no point of '%s' matches the reference '%s'; `lamina dic` shows why"
      error(message:format(path, reference_path), 0)
    end
    local whole = photographs.whole_points(field, settings, size)
    maps[i] = {
      file = path,
      format = "photographs",
      series = reference_path,
      dic = settings,
      x = field.x[1] * o.pixel,
      y = field.y:slice({}, 1) * o.pixel,
      values = array.where(whole, o.axis == "x" and field.exx or field.eyy, 0 / 0):astype "f64",
    }
    bar:update(i)
  end
  return maps
end

return photographs
