-- Trends, backgrounds, curves and regions of `[row, col]` images and `[frame, row, col]` sequences.
local array = require "lamina.array"
local core = require "lamina.core.image"
local fail = require("lamina.errors").fail
local options = require "lamina.options"

---Trends, backgrounds, curves and regions of images and sequences.
---@class lamina.image
local image = { correlation = core.correlation }

---Both ends are included; an axis that is left out is taken whole.
---@class lamina.rectangle
---@field rows? integer[]
---@field columns? integer[]

---@class lamina.region: lamina.rectangle
---@field area integer in pixels
---@field row number of the centroid
---@field col number of the centroid

local TREND = { degree = { "integer", 6 }, mask = { "array" } }
local LABEL = { connectivity = { "integer", 8 }, least = { "count", 1 } }
local FILTER_SIZES = { gaussian = "sigma", median = "radius" }

---@param values any
---@param what string
---@return lamina.array
local function to_array(values, what)
  if array.is(values) then return values end
  if type(values) ~= "table" then fail("%s must be an array, got %s", what, type(values)) end
  return array.from(values)
end

---@param given any
---@return lamina.array mask u8
local function to_mask(given)
  local mask = to_array(given, "the mask")
  if mask:dtype() == "u8" then return mask end
  if mask:isnan():any() then fail "the mask holds NaN" end
  return mask:ne(0)
end

---Each frame less its least-squares polynomial of a total degree.
---@param frames lamina.array|table
---@param given? { degree: integer?, mask: (lamina.array|table)? } the mask picks the pixels to fit
---@return lamina.array
function image.detrend(frames, given)
  local o = options.read(given, TREND)
  return core.trend(frames, o.degree, o.mask and to_mask(o.mask), true)
end

---The surface that `detrend` removes.
---@param frames lamina.array|table
---@param given? { degree: integer?, mask: (lamina.array|table)? }
---@return lamina.array
function image.trend(frames, given)
  local o = options.read(given, TREND)
  return core.trend(frames, o.degree, o.mask and to_mask(o.mask), false)
end

---Rescales by the spread of each frame, of each pixel's curve or of all values.
---@param frames lamina.array|table
---@param given? { by: string?, method: string?, floor: number? }
---@return lamina.array
function image.normalise(frames, given)
  local o = options.read(given, {
    by = { { "frame", "pixel", "all" }, "frame" },
    method = { { "std", "standard", "range" }, "std" },
    floor = { "nonnegative", 0 },
  })
  return core.normalise(frames, o.by, o.method, o.floor)
end

---Smooths each frame with a Gaussian.
---@param frames lamina.array|table
---@param given { sigma: number } in pixels
---@return lamina.array
function image.gaussian(frames, given)
  local o = options.read(given, { sigma = { "positive", required = true } })
  return core.gaussian(frames, o.sigma)
end

---The median of the square of side 2 radius + 1 round each pixel.
---@param frames lamina.array|table
---@param given { radius: integer }
---@return lamina.array
function image.median(frames, given)
  local o = options.read(given, { radius = { "count", required = true } })
  return core.median(frames, o.radius)
end

---Each frame less its smoothed self. A radius without a method means the median.
---@param frames lamina.array|table
---@param given { method: string?, sigma: number?, radius: integer? }
---@return lamina.array
function image.remove_background(frames, given)
  local o = options.read(given, {
    method = { { "gaussian", "median" } },
    sigma = { "positive" },
    radius = { "count" },
  })
  local method = o.method or o.radius and "median" or "gaussian"
  local size = FILTER_SIZES[method]
  if not o[size] or o.sigma and o.radius then
    fail("the %s background takes option '%s' and no other size", method, size)
  end
  frames = to_array(frames, "the image")
  if frames:dtype() ~= "f32" then frames = frames:astype "f32" end
  local background <close> = core[method](frames, o[size])
  return frames - background
end

---@param given any
---@return lamina.array
local function to_sequence(given)
  local sequence = to_array(given, "the sequence")
  if sequence:rank() ~= 3 or sequence:size() == 0 then
    local shape = table.concat(sequence:shape(), " x ")
    fail("expected a sequence [frame, row, col], got the shape %s", shape)
  end
  return sequence
end

---The curves of some pixels, or of all.
---@param sequence lamina.array|table
---@param pixels? lamina.array|integer[] numbered from 1, row by row
---@return lamina.array curves f32 [pixel, frame]
function image.curves(sequence, pixels)
  sequence = to_sequence(sequence)
  local flat = sequence:reshape { #sequence, -1 }
  if pixels ~= nil then
    pixels = to_array(pixels, "the pixels")
    local wrong = pixels:select(pixels:ne(pixels:clip(1, flat:size(2)):round()))
    if #wrong > 0 then
      fail("pixel numbers must be integers in 1..%d, got %.10g", flat:size(2), wrong[1])
    end
    flat = flat:take(pixels, 2)
  end
  return array.from(flat:transpose(), "f32")
end

---@param span any
---@param size integer
---@param name string
---@return integer[]
local function checked_span(span, size, name)
  local first, last = table.unpack(options.read({ [name] = span }, {
    [name] = { "pair", { 1, size } },
  })[name])
  if first % 1 ~= 0 or last % 1 ~= 0 or first < 1 or first > last or last > size then
    fail("%s must be two integers in order within 1..%d, got %s and %s", name, size, first, last)
  end
  return { first, last }
end

---@param area any a mask or a rectangle, which may be a region with its further fields
---@param rows integer
---@param columns integer
---@return lamina.array
local function area_mask(area, rows, columns)
  if type(area) ~= "table" or area[1] then return to_mask(area) end
  if not area.area then options.read(area, { rows = { "any" }, columns = { "any" } }) end
  local mask = array.zeros({ rows, columns }, "u8")
  local down = checked_span(area.rows, rows, "rows")
  mask:slice(down, checked_span(area.columns, columns, "columns")):fill(1)
  return mask
end

---The mean of an area in each frame.
---@param sequence lamina.array|table
---@param area lamina.array|lamina.rectangle|table a mask or a rectangle
---@return lamina.array
function image.area_curve(sequence, area)
  sequence = to_sequence(sequence)
  return core.area_curve(sequence, area_mask(area, sequence:size(2), sequence:size(3)))
end

---@class lamina.label_options
---@field connectivity? 4|8 whether pixels that meet only at a corner are apart; 8 by default
---@field least? integer the smallest area kept

---@param mask lamina.array|table
---@param o { connectivity: integer, least: integer }
---@return lamina.array mask
---@return boolean corners
---@return integer least
local function labelling(mask, o)
  if o.connectivity ~= 4 and o.connectivity ~= 8 then
    fail("option 'connectivity' must be 4 or 8, got %d", o.connectivity)
  end
  return to_mask(mask), o.connectivity == 8, o.least
end

---Numbers the connected regions of a mask in the order of their first pixels.
---@param mask lamina.array|table
---@param given? lamina.label_options
---@return lamina.array labels i32, 0 outside the regions
---@return integer count
function image.label(mask, given) return core.label(labelling(mask, options.read(given, LABEL))) end

---The same labels, with the size and place of each region.
---@param mask lamina.array|table
---@param given? lamina.label_options
---@return lamina.array labels
---@return lamina.region[] regions
function image.regions(mask, given)
  local o = options.read(given, LABEL)
  return core.regions(labelling(mask, o))
end

---@class lamina.contour
---@field points lamina.array [corner, 2]: column and row; the last corner joins the first
---@field area number in pixels, negative for a hole

---The outlines and holes of the part of an image above a level, to a fraction of a pixel.
---@param values lamina.array|table [row, col]
---@param level number
---@return lamina.contour[]
function image.contours(values, level)
  values = to_array(values, "the image")
  if values:rank() ~= 2 then
    fail("expected an image [row, col], got the shape %s", table.concat(values:shape(), " x "))
  end
  options.read({ level = level }, { level = { "number", required = true } })
  return core.contours(values, level)
end

return image
