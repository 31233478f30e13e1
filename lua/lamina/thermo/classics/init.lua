-- The inspector's classic images of a sequence: contrast, thermographic signal reconstruction,
-- pulsed phase and principal components.
local array = require "lamina.array"
local fail = require("lamina.errors").fail
local image = require "lamina.image"
local options = require "lamina.options"
local principal = require "lamina.thermo.classics.principal"
local temporal = require "lamina.core.temporal"

local classics = {}

local MOST_DEGREE = 10 -- beyond it, f32 no longer holds the coefficients
local MOST_COMPONENTS = 64

---@param frames any
---@param least integer frames
---@return lamina.array f32
local function checked_frames(frames, least)
  if not array.is(frames) or frames:dtype() ~= "f32" then frames = array.from(frames, "f32") end
  if frames:rank() ~= 3 or frames:size() == 0 then
    local shape = table.concat(frames:shape(), " x ")
    fail("expected a sequence [frame, row, col], got the shape %s", shape)
  end
  if #frames < least then fail("at least %d frames are needed, got %d", least, #frames) end
  return frames
end

---@param given lamina.array|number[]
---@param count integer frames
---@return lamina.array
local function checked_times(given, count)
  local times = array.from(given, "f64")
  if times:rank() ~= 1 or #times ~= count then
    fail("expected %d times, one for each frame, got %s", count, table.concat(times:shape(), " x "))
  end
  if not (times:isfinite():all() and times:slice({ 2, -1 }):gt(times:slice { 1, -2 }):all()) then
    fail "the times must be finite and rise from frame to frame"
  end
  return times
end

---@param given number|lamina.array|table
---@param frames lamina.array
---@return lamina.array [row, col]
local function checked_baseline(given, frames)
  if type(given) == "number" then return array.full(frames[1]:shape(), given, "f32") end
  local baseline = array.from(given, "f32")
  local wanted, got = table.concat(frames[1]:shape(), " x "), table.concat(baseline:shape(), " x ")
  if got ~= wanted then fail("the baseline must be %s like a frame, got %s", wanted, got) end
  return baseline
end

---@class lamina.contrast_options
---@field sound? lamina.array|lamina.rectangle the whole view by default
---@field baseline? number|lamina.array
---@field method? "absolute"|"relative"|"normalised"

---Each pixel's rise against that of sound material.
---@param frames lamina.array|table
---@param given? lamina.contrast_options
---@return lamina.array contrast [frame, row, col]
function classics.contrast(frames, given)
  local o = options.read(given, {
    sound = { "array", {} },
    baseline = { "number|array", 0 },
    method = { { "absolute", "relative", "normalised" }, "absolute" },
  })
  frames = checked_frames(frames, 1)
  local cancels = o.method == "absolute" and type(o.baseline) == "number"
  local rise = cancels and frames or frames - checked_baseline(o.baseline, frames)
  if o.method == "normalised" then rise = rise / rise:mean(1):astype "f32" end
  local sound = image.area_curve(rise, o.sound):reshape { -1, 1, 1 }
  return o.method == "relative" and (rise - sound) / sound or rise - sound
end

---ln(rise) as a polynomial in u = (ln(time) - middle) / reach, which runs from -1 to 1.
---@class lamina.tsr
---@field coefficients lamina.array [power of u from 0, row, col]
---@field middle number
---@field reach number
local Reconstruction = {}
Reconstruction.__index = Reconstruction

---The derivative of ln(rise) with respect to ln(time); order 0 is ln(rise) itself.
---@param time number
---@param order? integer 1 by default
---@return lamina.array [row, col]
function Reconstruction:derivative(time, order)
  local o = options.read({ time = time, order = order }, {
    time = { "positive", required = true },
    order = { "integer", 1 },
  })
  if o.order < 0 then fail("the order must not be negative, got %d", o.order) end
  local u, weights = (math.log(time) - self.middle) / self.reach, {}
  for power = 0, #self.coefficients - 1 do
    local weight = power < o.order and 0 or u ^ (power - o.order)
    for factor = power, math.max(power - o.order, 0) + 1, -1 do
      weight = weight * factor / self.reach
    end
    weights[power + 1] = weight
  end
  local flat = self.coefficients:reshape { #weights, -1 }
  return array.from(weights, "f32"):matmul(flat):reshape(self.coefficients[1]:shape())
end

---The fitted rise.
---@param time number
---@return lamina.array [row, col]
function Reconstruction:rise(time) return self:derivative(time, 0):exp() end

---The weights that give the least-squares coefficients of a polynomial from its values at `u`.
---@param u lamina.array
---@param degree integer
---@return lamina.array [power, point]
local function fitting_weights(u, degree)
  local powers = u ^ array.range(0, degree):reshape { -1, 1 }
  local values, vectors = temporal.eigen(powers:matmul(powers:transpose()))
  if values[1] < 1e-13 * values[#values] then
    fail("the times are too bunched for a polynomial of degree %d", degree)
  end
  return (vectors:transpose() / values):matmul(vectors):matmul(powers)
end

---@class lamina.tsr_options
---@field times lamina.array|number[] from the start of heating
---@field baseline number|lamina.array
---@field degree? integer
---@field floor? number the least rise

---Thermographic signal reconstruction: each pixel's rise as a polynomial on log-log axes.
---@param frames lamina.array|table
---@param given lamina.tsr_options
---@return lamina.tsr
function classics.tsr(frames, given)
  local o = options.read(given, {
    times = { "array", required = true },
    baseline = { "number|array", required = true },
    degree = { "count", 5 },
    floor = { "positive", 1e-3 },
  })
  if o.degree > MOST_DEGREE then fail("the degree is at most %d, got %d", MOST_DEGREE, o.degree) end
  frames = checked_frames(frames, o.degree + 1)
  local times = checked_times(o.times, #frames)
  if times[1] <= 0 then
    fail("the times count from the start of heating and must be positive, got %g", times[1])
  end
  local logs = times:log()
  local middle, reach = (logs[#logs] + logs[1]) / 2, (logs[#logs] - logs[1]) / 2
  local weights = fitting_weights((logs - middle) / reach, o.degree)
  local baseline = checked_baseline(o.baseline, frames)
  local coefficients = temporal.project(frames, weights, "logarithm", baseline, o.floor)
  return setmetatable(
    { coefficients = coefficients, middle = middle, reach = reach },
    Reconstruction
  )
end

---The time that each frame stands for: half way to its neighbours, and as far again at the ends.
---@param times lamina.array
---@return lamina.array
local function durations(times)
  local gaps = times:slice { 2, -1 } - times:slice { 1, -2 }
  return (array.concat { gaps:slice { 1, 1 }, gaps } + array.concat { gaps, gaps:slice { -1, -1 } })
    / 2
end

---Pulsed-phase thermography: the Fourier transform of each pixel's curve, less its mean.
---@param frames lamina.array|table
---@param given? { times: (lamina.array|number[])?, frequencies: (lamina.array|number[])? }
---@return lamina.array phase [frequency, row, col], in radians
---@return lamina.array amplitude
---@return lamina.array frequencies
function classics.phase(frames, given)
  local o = options.read(given, { times = { "array" }, frequencies = { "array" } })
  frames = checked_frames(frames, 3)
  local times = checked_times(o.times or array.range(0, #frames - 1), #frames)
  local spans = durations(times)
  local frequencies = array.from(o.frequencies or { 1 / spans:sum() }, "f64"):flatten()
  local limit = 0.5 / spans:min()
  if
    #frequencies == 0 or not (frequencies:min() > 0 and frequencies:max() <= limit * (1 + 1e-9))
  then
    fail("the frequencies must be above 0 and at most %g, half of the frame rate", limit)
  end
  local angles, shares = 2 * math.pi * frequencies:reshape { -1, 1 } * times, spans / spans:sum()
  local waves = array.concat { angles:cos(), -angles:sin() }
  local weights = 2 * (waves - waves:matmul(shares):reshape { -1, 1 }) * shares
  local parts = temporal.project(frames, weights, "rise")
  local polar = temporal.to_polar(parts:reshape { 2, #frequencies, frames:size(2), frames:size(3) })
  return polar[2], polar[1], frequencies
end

---Principal-component thermography, of curves brought to mean 0 and deviation 1.
---@param frames lamina.array|table
---@param given? { count: integer? }
---@return lamina.array images [component, row, col]
---@return lamina.array curves [component, frame], orthonormal
---@return lamina.array strengths the singular values
function classics.components(frames, given)
  local count = options.read(given, { count = { "count", 4 } }).count
  if count > MOST_COMPONENTS then fail("at most %d components, got %d", MOST_COMPONENTS, count) end
  frames = checked_frames(frames, count + 1)
  local curves, eigenvalues = principal.curves(frames, count)
  return temporal.project(frames, curves, "standard"), curves, eigenvalues:sqrt()
end

return classics
