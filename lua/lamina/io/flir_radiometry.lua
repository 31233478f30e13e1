-- From a FLIR camera's counts to the temperature of the object, as one table of all 65,536 counts.
local array = require "lamina.array"

local ZERO_CELSIUS = 273.15
local COLDEST = 150 -- K; a smaller number given for the surroundings is surely in Celsius

local radiometry = {}

-- stylua: ignore
radiometry.OPTIONS = {
  emissivity = { "fraction", help = "Of the object, in place of the stored one." },
  reflected_temperature = { "number", help = "Of the surroundings that the object mirrors, in K." },
  distance = { "nonnegative", help = "From the camera to the object, in m." },
  air_temperature = { "number", help = "Of the air on the way, in K." },
  humidity = { "fraction", help = "Relative humidity of the air, from 0 to 1." },
  air_transmission = { "fraction", help = "In place of the one from distance and humidity." },
  window_temperature = { "number", help = "Of a window before the lens, in K." },
  window_transmission = { "fraction", help = "Of that window; 1 for none." },
}

local function is_positive(value) return value > 0 and value < math.huge end

local SHARE = { "above 0 and at most 1", function(v) return v > 0 and v <= 1 end }
local KELVIN = { "a temperature in K", function(v) return v >= 0 and v < 1e4 end }
local VALID = { -- the air's transmission follows from the three before it
  { "emissivity", SHARE },
  { "reflected_temperature", KELVIN },
  { "window_temperature", KELVIN },
  { "window_transmission", SHARE },
  { "distance", { "finite and not negative", function(v) return v == 0 or is_positive(v) end } },
  { "air_temperature", KELVIN },
  { "humidity", { "from 0 to 1", function(v) return v >= 0 and v <= 1 end } },
  { "air_transmission", { "positive", is_positive } }, -- the model may give a little over 1
}

---@param s table<string, number>
---@return number
local function air_transmission(s)
  local t = s.air_temperature - ZERO_CELSIUS
  local water = s.humidity * math.exp(1.5587 + 0.06939 * t - 2.7816e-4 * t ^ 2 + 6.8455e-7 * t ^ 3)
  local function band(alpha, beta)
    return math.exp(-math.sqrt(s.distance) * (alpha + beta * math.sqrt(water)))
  end
  return s.x * band(s.alpha1, s.beta1) + (1 - s.x) * band(s.alpha2, s.beta2)
end

---@param name string
---@param value number
---@param rule table
---@param given boolean
local function check(name, value, rule, given)
  if given and rule == KELVIN and value < COLDEST then
    error(("option '%s' is in K and must be at least %d, got %g"):format(name, COLDEST, value), 0)
  elseif not rule[2](value) then
    local message = given and "option '%s' must be %s, got %g"
      or "the stored %s must be %s, but is %g; pass %s"
    error(message:format(name, rule[1], value, name), 0)
  end
end

---The stored settings with the options laid over them, checked.
---@param camera table<string, any>
---@param o table
---@return table<string, any>
function radiometry.settings(camera, o)
  local s = setmetatable({}, { __index = camera })
  if not (is_positive(s.r1) and is_positive(s.r2) and is_positive(s.b) and math.abs(s.f) < 1e3) then
    error('it holds no temperature calibration; pass field "counts" for the raw signal', 0)
  end
  for name in pairs(radiometry.OPTIONS) do
    s[name] = o[name]
  end
  s.air_transmission = s.air_transmission or air_transmission(s)
  for _, entry in ipairs(VALID) do
    check(entry[1], s[entry[1]], entry[2], o[entry[1]] ~= nil)
  end
  return s
end

---The camera sees the object through the air and the window, which glow themselves, and the
---object mirrors its surroundings. Takes all three out, then inverts the black body's signal.
---@param s table<string, any> from `settings`
---@return lamina.array kelvin f32, for the counts 0 to 65535; NaN where there is none
function radiometry.table(s)
  local function signal(kelvin) return s.r1 / (s.r2 * (math.exp(s.b / kelvin) - s.f)) - s.o end
  local e, tau, w = s.emissivity, s.air_transmission, s.window_transmission
  local stray = (1 - w) * signal(s.window_temperature)
    + w * (1 - tau) * signal(s.air_temperature)
    + w * tau * (1 - e) * signal(s.reflected_temperature)
  local radiance = (array.range(0, 65535) - stray) / (e * tau * w) + s.o
  local logarithm = (s.r1 / s.r2 / radiance + s.f):log()
  local defined = radiance:gt(0):minimum(logarithm:gt(0))
  return array.where(defined, s.b / logarithm, 0 / 0):astype "f32"
end

return radiometry
