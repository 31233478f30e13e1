-- Series colours and colour maps, as 0xRRGGBB.
local options = require "lamina.options"
local runtime = require "lamina.runtime"

local colours = {}

-- Okabe and Ito's set, which stays distinct under the common kinds of colour blindness.
local PALETTE = { "blue", "red", "green", "orange", "purple", "sky", "black", "yellow" }
local NAMED = {
  blue = 0x0072B2,
  red = 0xD55E00,
  green = 0x009E73,
  orange = 0xE69F00,
  purple = 0xCC79A7,
  sky = 0x56B4E9,
  yellow = 0xF0E442,
  black = 0x1F2328,
  grey = 0x848B94,
  gray = 0x848B94,
  white = 0xFFFFFF,
}

-- Evenly spaced anchors in OKLab. Lightness is linear between the two given ends, or from each end
-- to the middle, so equal steps in the data look equal, in greyscale too.
local MAPS = {
  sequential = {
    lightness = { 0.27, 0.93 },
    chroma = { 0.11, 0.13, 0.095, 0.09, 0.14, 0.18, 0.17 },
    hue = { 305, 280, 245, 200, 160, 130, 102 },
  },
  thermal = {
    lightness = { 0.14, 0.98 },
    chroma = { 0.04, 0.14, 0.17, 0.19, 0.18, 0.16, 0.07 },
    hue = { 280, 298, 335, 15, 50, 82, 105 },
  },
  diverging = {
    lightness = { 0.38, 0.97, 0.38 },
    chroma = { 0.12, 0.125, 0.075, 0, 0.09, 0.16, 0.14 },
    hue = { 260, 248, 238, 0, 50, 35, 22 },
  },
  grey = { lightness = { 0.1, 1 }, chroma = { 0, 0 }, hue = { 0, 0 } },
}
MAPS.gray = MAPS.grey
local LEVELS = 256

-- Ottosson's matrices between linear sRGB, cone responses and OKLab.
local RGB_TO_CONES = {
  { 0.4122214708, 0.5363325363, 0.0514459929 },
  { 0.2119034982, 0.6806995451, 0.1073969566 },
  { 0.0883024619, 0.2817188376, 0.6299787005 },
}
local CONES_TO_LAB = {
  { 0.2104542553, 0.7936177850, -0.0040720468 },
  { 1.9779984951, -2.4285922050, 0.4505937099 },
  { 0.0259040371, 0.7827717662, -0.8086757660 },
}
local LAB_TO_CONES = {
  { 1, 0.3963377774, 0.2158037573 },
  { 1, -0.1055613458, -0.0638541728 },
  { 1, -0.0894841775, -1.2914855480 },
}
local CONES_TO_RGB = {
  { 4.0767416621, -3.3077115913, 0.2309699292 },
  { -1.2684380046, 2.6097574011, -0.3413193965 },
  { -0.0041960863, -0.7034186147, 1.7076147010 },
}

---@return number, number, number
local function multiply(matrix, a, b, c)
  local function row(r) return matrix[r][1] * a + matrix[r][2] * b + matrix[r][3] * c end
  return row(1), row(2), row(3)
end

---@param colour integer
---@return number lightness, number a, number b
function colours.to_oklab(colour)
  local function linear(shift)
    local value = (colour >> shift & 255) / 255
    return value <= 0.04045 and value / 12.92 or ((value + 0.055) / 1.055) ^ 2.4
  end
  local l, m, s = multiply(RGB_TO_CONES, linear(16), linear(8), linear(0))
  return multiply(CONES_TO_LAB, l ^ (1 / 3), m ^ (1 / 3), s ^ (1 / 3))
end

---Whether the colour is hard to see on white.
---@param colour integer
---@return boolean
function colours.is_pale(colour) return colours.to_oklab(colour) > 0.85 end

---@return integer
local function from_oklab(lightness, a, b)
  local function byte(linear)
    local value = linear <= 0.0031308 and 12.92 * linear or 1.055 * linear ^ (1 / 2.4) - 0.055
    return math.floor(255 * math.min(math.max(value, 0), 1) + 0.5)
  end
  local l, m, s = multiply(LAB_TO_CONES, lightness, a, b)
  local red, green, blue = multiply(CONES_TO_RGB, l ^ 3, m ^ 3, s ^ 3)
  return byte(red) << 16 | byte(green) << 8 | byte(blue)
end

---@param what string
---@param name string
---@param known table<string, any>
local function look_up(what, name, known)
  local ok, message = pcall(runtime.check_name, what, name, options.sorted_keys(known))
  return ok and known[name] or error(message, 0)
end

---@param colour integer|string a palette number, a name or "#rrggbb"
---@return integer
function colours.parse(colour)
  if math.type(colour) == "integer" then return NAMED[PALETTE[(colour - 1) % #PALETTE + 1]] end
  if type(colour) == "string" and colour:sub(1, 1) ~= "#" then
    return look_up("colour", colour, NAMED)
  end
  local digits = tostring(colour):match "^#(%x%x%x%x%x%x)$"
  if digits then return tonumber(digits, 16) end
  error(('a colour is a palette number, a name or "#rrggbb", got %s'):format(colour), 0)
end

---@param anchors number[]
---@param fraction number
local function interpolate(anchors, fraction)
  local position = 1 + fraction * (#anchors - 1)
  local below = math.floor(position)
  return anchors[below] + (position - below) * (anchors[math.ceil(position)] - anchors[below])
end

---@param map string|(integer|string)[] a name, or colours to blend
---@return integer[]
local function blend(map)
  local lightness, a, b = {}, {}, {}
  if type(map) == "string" then
    local anchors = look_up("colour map", map, MAPS)
    lightness = anchors.lightness
    for i, chroma in ipairs(anchors.chroma) do
      local hue = math.rad(anchors.hue[i])
      a[i], b[i] = chroma * math.cos(hue), chroma * math.sin(hue)
    end
  else
    if #map < 2 then error("a colour map needs at least two colours, got " .. #map, 0) end
    for i, colour in ipairs(map) do
      lightness[i], a[i], b[i] = colours.to_oklab(colours.parse(colour))
    end
  end
  local levels = {}
  for i = 1, LEVELS do
    local at = (i - 1) / (LEVELS - 1)
    levels[i] = from_oklab(interpolate(lightness, at), interpolate(a, at), interpolate(b, at))
  end
  return levels
end

local blended = {}

---@param map string|(integer|string)[] a name, or colours to blend
---@return integer[] colours from the lowest value to the highest; not to be changed
function colours.map(map)
  if type(map) ~= "string" then return blend(map) end
  blended[map] = blended[map] or blend(map)
  return blended[map]
end

return colours
