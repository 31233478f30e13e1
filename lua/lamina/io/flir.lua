-- FLIR's radiometric JPEG, .fff, .seq and .csq files, which share one container.
local array = require "lamina.array"
local clock = require "lamina.io.flir_clock"
local errors = require "lamina.errors"
local frame_reader = require "lamina.io.flir_frames"
local index = require "lamina.io.flir_index"
local jpeg = require "lamina.io.flir_jpeg"
local options = require "lamina.options"
local radiometry = require "lamina.io.flir_radiometry"
local sequence = require "lamina.io.sequence"

local JPEG, BLOCK, OLD_BLOCK = "^\xff\xd8\xff", "^FFF\0", "^AFF\0"
local FIELD = { field = { { "temperature", "counts" } } }

local flir = { OPTIONS = radiometry.OPTIONS }

---@param head string
---@param path string
---@return boolean
function flir.recognise(head, path)
  if head:find(JPEG) then return jpeg.is_radiometric(path) end
  return (head:find(BLOCK) or head:find(OLD_BLOCK)) ~= nil
end

---@param file file*
---@return lamina.flir_source
---@return boolean in_jpeg
local function source_of(file)
  local head = file:read(4) or ""
  if head:find(OLD_BLOCK) then
    error("it is in FLIR's older AFF format; save it again from FLIR's software", 0)
  end
  local block = head:find(JPEG) and jpeg.block(file)
  local size = block and #block or file:seek "end"
  local function read(at, length)
    local bytes = at + length <= size
      and (block and block:sub(at + 1, at + length) or file:seek("set", at) and file:read(length))
    return bytes and #bytes == length and bytes or error("the file is cut short, or damaged", 0)
  end
  return { size = size, read = read, file = not block and file or nil }, block ~= nil
end

---Without the digits that widening an f32 adds.
---@param value number
---@return number
local function tidy(value)
  if value == 0 then return 0 end
  local scale = 10 ^ (6 - math.floor(math.log(math.abs(value), 10)))
  return math.floor(value * scale + 0.5) / scale
end

---@param camera table
---@return boolean
local function has_range(camera)
  return camera.low > 0 and camera.low < camera.high and camera.high < 1e5
end

---Each frame is converted with its own settings, so a fault in any of them is found on opening.
---@param frames lamina.flir_frame[]
---@param o table
---@param details table
local function check_later_settings(frames, o, details)
  for i = 2, #frames do
    if frames[i].camera ~= frames[i - 1].camera then
      errors.labelled("frame " .. i, radiometry.settings, frames[i].camera, o)
      details.settings_change_at_frame = details.settings_change_at_frame or i
    end
  end
end

---@param camera table
---@param o table
---@param details table
local function show_settings(camera, o, details)
  local settings = radiometry.settings(camera, o)
  for name in pairs(radiometry.OPTIONS) do
    details[name] = o[name] or tidy(settings[name])
    if o[name] and camera[name] and math.abs(camera[name]) < math.huge then
      details["stored_" .. name] = tidy(camera[name])
    end
  end
  if has_range(camera) then
    details.calibrated_from, details.calibrated_to = tidy(camera.low), tidy(camera.high)
  end
end

---@param frame lamina.flir_frame
---@return table details
local function describe_recording(frame)
  local time, camera = frame.time, frame.camera
  return {
    camera = camera.model ~= "" and camera.model or nil,
    coding = frame.coding,
    nominal_rate = camera.rate > 0 and camera.rate or nil,
    recorded = time
      and ("%s.%03d UTC"):format(os.date("!%Y-%m-%d %H:%M:%S", time // 1000), time % 1000),
  }
end

---@param camera table
---@param o table
---@return lamina.flir_scale
local function scale_of(camera, o)
  local scale = { low = -math.huge, high = math.huge }
  if o.field == "counts" then
    scale.kelvin = array.range(0, 65535):astype "f32"
  else
    scale.kelvin = radiometry.table(radiometry.settings(camera, o))
    if has_range(camera) then
      scale.low, scale.high = camera.low, camera.high
    end
  end
  return scale
end

---@param o table
local function check_options(o)
  options.read({ field = o.field }, FIELD)
  if o.unit and o.unit ~= "K" then
    error(
      ("option 'unit' is '%s', but FLIR files state theirs and are read in K"):format(o.unit),
      0
    )
  end
  for name in pairs(o.field == "counts" and radiometry.OPTIONS or {}) do
    if o[name] then error(("option '%s' does not apply to counts"):format(name), 0) end
  end
end

---@param file file*
---@param o table
---@return table description for `sequence.new`
local function describe(file, o)
  check_options(o)
  local source, in_jpeg = source_of(file)
  local frames = index(source, in_jpeg and 1 or nil)
  local first, timing = frames[1], clock(frames, o)
  local details = describe_recording(first)
  details.dropped_frames = timing.dropped
  if o.field ~= "counts" then
    show_settings(first.camera, o, details)
    check_later_settings(frames, o, details)
  end
  local kind = in_jpeg and "JPEG"
    or first.coding == "JPEG-LS" and "CSQ"
    or #frames > 1 and "SEQ"
    or "FFF"
  return {
    format = "FLIR " .. kind,
    frames = #frames,
    rows = first.rows,
    columns = first.columns,
    unit = o.field == "counts" and "counts" or "K",
    rate = timing.rate,
    times = timing.times,
    details = details,
    cheap_reads = first.coding ~= "JPEG-LS",
    read = frame_reader(source, frames, function(camera) return scale_of(camera, o) end, details),
  }
end

---@param path string
---@param o table
---@return lamina.sequence
function flir.open(path, o)
  local file = assert(io.open(path, "rb"))
  local label, ok, description = ("cannot read '%s'"):format(path), pcall(describe, file, o)
  if not ok then
    file:close()
    error(("%s: %s"):format(label, errors.cause(description)), 0)
  end
  local read = description.read
  function description.read(first, last) return errors.labelled(label, read, first, last) end
  function description.close() file:close() end
  return sequence.new(description)
end

return flir
