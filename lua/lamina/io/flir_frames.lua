-- Decodes the frames of a FLIR file and looks up their temperatures.
local array = require "lamina.array"
local jpegls = require "lamina.optional" "jpegls"
local core = require "lamina.core.flir"
local errors = require "lamina.errors"
local picture = require "lamina.optional" "picture"

local NATIVE_BIG_ENDIAN = ("=I2"):pack(1) == "\0\1"
local FRAMES_AT_ONCE = 16 -- enough JPEG-LS frames to keep the threads busy

---@alias lamina.flir_scale { kelvin: lamina.array, low: number, high: number }

---Each takes the coded bytes of frames `first`, ... and gives their counts, two bytes each, and
---whether those are big-endian.
---@type table<string, function>
local DECODERS = {}

function DECODERS.raw(coded, _, like) return coded, like.big_endian end

-- The samples are in the record's byte order, whatever the PNG standard says.
function DECODERS.PNG(coded, first, like)
  local counts = {}
  for i, bytes in ipairs(coded) do
    local ok, image, facts = pcall(picture.decode_png, bytes)
    local problem = not ok and errors.cause(image)
      or (facts.bits ~= 16 or facts.colour) and "it is not grey with 16 bits"
      or (image:size(1) ~= like.rows or image:size(2) ~= like.columns)
        and "its size is not the frame's"
    if problem then
      error(("frame %d: cannot decode the PNG: %s"):format(first + i - 1, problem), 0)
    end
    counts[i] = image:bytes()
  end
  return counts, like.big_endian == NATIVE_BIG_ENDIAN
end

DECODERS["JPEG-LS"] = function(coded, first, like)
  local images, problem, which = jpegls.decode(coded, like.rows, like.columns)
  if not images then
    error(("frame %d: cannot decode the JPEG-LS: %s"):format(first + which - 1, problem), 0)
  end
  local counts = {}
  for i = 1, #coded do
    counts[i] = images:slice(i):bytes()
  end
  return counts, NATIVE_BIG_ENDIAN
end

---Decodes some frames from `first` on that are coded alike.
---@param source lamina.flir_source
---@param frames lamina.flir_frame[]
---@param first integer
---@param last integer
---@return (string|table)[] counts as `core.convert` takes them
---@return boolean big_endian
local function decode_some(source, frames, first, last)
  local like, coded = frames[first], {}
  if like.coding == "raw" and source.file then
    return { { file = source.file, at = like.at } }, like.big_endian
  end
  local most = like.coding == "JPEG-LS" and FRAMES_AT_ONCE or 1
  for i = first, math.min(last, first + most - 1) do
    if frames[i].coding ~= like.coding then break end
    coded[#coded + 1] = errors.labelled("frame " .. i, source.read, frames[i].at, frames[i].length)
  end
  return DECODERS[like.coding](coded, first, like)
end

---Makes the `read` of a sequence. It counts into `details`, once for each frame.
---@param source lamina.flir_source
---@param frames lamina.flir_frame[]
---@param scale_of fun(camera: table): lamina.flir_scale
---@param details table
---@return fun(first: integer, last: integer): lamina.array
return function(source, frames, scale_of, details)
  local counted = {}
  local camera, scale ---@type table, lamina.flir_scale
  details.pixels_without_temperature, details.pixels_outside_range = 0, 0

  local function convert(number, counts, big_endian, out)
    if frames[number].camera ~= camera then
      scale, camera = scale_of(frames[number].camera), frames[number].camera
    end
    local undefined, outside =
      core.convert(out, counts, big_endian, scale.kelvin, scale.low, scale.high)
    if counted[number] then return end
    counted[number] = true
    details.pixels_without_temperature = details.pixels_without_temperature + undefined
    details.pixels_outside_range = details.pixels_outside_range + outside
  end

  return function(first, last)
    local out = array.zeros({ last - first + 1, frames[1].rows, frames[1].columns }, "f32")
    local number = first
    while number <= last do
      local decoded, big_endian = decode_some(source, frames, number, last)
      for _, counts in ipairs(decoded) do
        local frame = out:slice(number - first + 1)
        errors.labelled("frame " .. number, convert, number, counts, big_endian, frame)
        number = number + 1
      end
    end
    return out
  end
end
