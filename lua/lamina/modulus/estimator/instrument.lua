-- Image correlation as a linear filter with noise, which is thousands of times faster than
-- correlating virtual photographs. What is not known of it is drawn at random.
local array = require "lamina.array"
local core = require "lamina.core.image"
local gauge = require "lamina.dic.gauge"
local options = require "lamina.options"

-- The settings that an export may have been made with, in steps of its grid.
local RADIUS, STRAIN_RADIUS = { 0.75, 10 }, { 1, 10 }
local PIXELS_IN_STEP = 4 -- fine enough to stand for any
local EXACT_SHARE, QUADRATIC_SHARE = 0.15, 0.3
local LEAST_GAIN, TRIES = 0.03, 50 -- layers that are fainter are never found
local SAMPLES_IN_PITCH = 48

local instrument = {
  HARMONICS = 6, -- of the layers' wave that are followed through a filter
  NOISE = { 0.01, 1.5 }, -- over the mean strain, in a folded column
  WHITE = { 1e-3, 0.02 }, -- the same, of what every map has from rounding and meshes
}

---@class lamina.instrument
---@field dic? lamina.dic_settings nil for exact strains
---@field pixel number mm
---@field zoom number the grid's spacing over the set-up's
---@field y lamina.array [row], mm from the start of a bulk layer
---@field gain number the share of the step between the phases that is kept
---@field passed number the share of a wave twice as long as the layers' that is kept

local SETTINGS = {
  radius = { "count", required = true },
  step = { "count", required = true },
  strain_radius = { "positive", required = true },
  shape = { { "affine", "quadratic" }, "affine" },
  subset = { { "circle", "square" } },
}

---@param given table
---@return lamina.dic_settings copy whose subset may be left open
function instrument.check_settings(given)
  local o = options.read(given, SETTINGS)
  if o.radius < 2 or o.radius > 250 or o.strain_radius < 1 or o.strain_radius > 100 then
    error(
      "option 'dic' needs a radius of 2 to 250 pixels, and a strain radius of 1 to 100 points",
      0
    )
  end
  return o
end

---@param dic any settings, "exact", or anything else if they are not known
---@return string
function instrument.describe(dic)
  if type(dic) ~= "table" then return dic == "exact" and "none: exact strains" or "not stated" end
  local text = "%s %ss of radius %d px, step %d px, strain radius %g"
  return text:format(dic.shape, dic.subset or "subset", dic.radius, dic.step, dic.strain_radius)
end

---@param value number
---@return number rounded to a multiple of a half
local function halves(value) return math.floor(2 * value + 0.5) / 2 end

---@param stream lamina.stream
---@param stated? "exact"|table
---@return lamina.dic_settings?
local function draw_settings(stream, stated)
  if stated == "exact" or not stated and stream:uniform() < EXACT_SHARE then return nil end
  local outline = stream:uniform() < 0.5 and "circle" or "square"
  stated = stated
    or {
      radius = math.floor(PIXELS_IN_STEP * stream:log_uniform(nil, RADIUS[1], RADIUS[2]) + 0.5),
      step = PIXELS_IN_STEP,
      strain_radius = halves(stream:log_uniform(nil, STRAIN_RADIUS[1], STRAIN_RADIUS[2])),
      shape = stream:uniform() < QUADRATIC_SHARE and "quadratic" or nil,
    }
  return {
    radius = stated.radius,
    step = stated.step,
    strain_radius = stated.strain_radius,
    shape = stated.shape or "affine",
    subset = stated.subset or outline,
  }
end

---The instrument's reading of strain that is 1 in the fusion layers and 0 in the bulk.
---@param s lamina.setup
---@param it lamina.instrument
---@return lamina.array strain [row]
---@return number passed
local function read_layers(s, it)
  local from_fusion = it.y / s.pitch - (1 - s.share / 2)
  if not it.dic then return ((from_fusion + s.share / 2) % 1):lt(s.share), 1 end
  local harmonic = array.range(1, instrument.HARMONICS)
  local waves = array.concat { { 0.5 }, harmonic } * (2 * math.pi / s.pitch * it.pixel)
  local kept = gauge.transfer(it.dic, array.zeros(1), waves):flatten()
  local amplitude = (math.pi * s.share * harmonic):sin()
    * 2
    / (math.pi * harmonic)
    * kept:slice { 2, -1 }
  local phase = array.range(0, SAMPLES_IN_PITCH - 1):reshape { -1, 1 }
    * (2 * math.pi / SAMPLES_IN_PITCH)
  local period = (phase * harmonic):cos():matmul(amplitude)
  return period:take((from_fusion * SAMPLES_IN_PITCH):round() % SAMPLES_IN_PITCH + 1), kept[1]
end

---@param s lamina.setup
---@param it lamina.instrument
local function rate(s, it)
  local strain, passed = read_layers(s, it)
  local sums = core.stripe_steps(
    strain:reshape { 1, -1, 1 },
    it.y / s.pitch,
    { 1 - s.share },
    s.share,
    s.pairs - 1,
    2
  )[1]
  it.gain = math.max((sums:slice({}, 2) / sums:slice({}, 1)):abs():max(), 1e-3)
  it.passed = passed
end

---An instrument with the stated settings, or with any, that can show the set-up's layers.
---@param s lamina.setup
---@param stream lamina.stream
---@param stated? "exact"|table
---@param zoom? number drawn by default
---@return lamina.instrument
function instrument.draw(s, stream, stated, zoom)
  zoom = zoom or s.zoom ^ stream:uniform(nil, -1, 1)
  local spacing, it = s.spacing[2] * zoom, nil
  for _ = 1, TRIES do
    local dic = draw_settings(stream, stated)
    local y = array.range(0, s.rows - 1) * (spacing * s.thinned) + s.pitch * stream:uniform()
    it = { dic = dic, pixel = spacing / (dic and dic.step or 1), zoom = zoom, y = y }
    rate(s, it)
    if it.gain >= LEAST_GAIN then break end
  end
  return it --[[@as lamina.instrument]]
end

return instrument
