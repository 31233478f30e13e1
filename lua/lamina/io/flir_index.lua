-- Finds the frames of a FLIR file. Each is an FFF block: a header, a table of records, and the
-- records, of which one holds the counts and one the camera's settings. Offsets count from 0.
local HEADER_BYTES, ENTRY_BYTES, IMAGE_HEADER_BYTES = 64, 32, 32
local IMAGE, CAMERA = 0x01, 0x20
local MOST_FRAMES, MOST_PIXELS, MOST_RECORDS = 1 << 21, 1 << 25, 4096
local MOST_PADDING = 4096
local ENOUGH_FRAMES = 1024 -- to tell how many the file holds, long before the last is reached

-- Where the camera record holds each float.
-- stylua: ignore
local FLOATS = {
  emissivity = 0x20, distance = 0x24, reflected_temperature = 0x28, air_temperature = 0x2c,
  window_temperature = 0x30, window_transmission = 0x34, humidity = 0x3c,
  r1 = 0x58, b = 0x5c, f = 0x60, r2 = 0x30c,
  alpha1 = 0x70, alpha2 = 0x74, beta1 = 0x78, beta2 = 0x7c, x = 0x80,
  high = 0x90, low = 0x94,
}
local MODEL, PLANCK_O, CALIBRATION_END, TIME, RATE, CAMERA_END =
  0xd4, 0x308, 0x310, 0x384, 0x464, 0x466

---@class lamina.flir_source
---@field size integer
---@field file? file* unless the bytes are scattered over a JPEG
---@field read fun(at: integer, length: integer): string raises unless all of it is there

---@class lamina.flir_frame
---@field rows integer
---@field columns integer
---@field coding "raw"|"PNG"|"JPEG-LS"
---@field big_endian boolean
---@field at integer where the coded counts lie
---@field length integer
---@field camera table<string, any> one table for each run of frames with the same settings
---@field time? integer ms since 1970, UTC

---@param record string
---@param name string
---@return string order for string.unpack
local function record_order(record, name)
  return ({ ["\2\0"] = "<", ["\0\2"] = ">" })[record:sub(1, 2)]
    or error(("the %s record is damaged"):format(name), 0)
end

---@param source lamina.flir_source
---@param start integer
---@return table<integer, { at: integer, length: integer }> records the first of each type
---@return integer stop where the last record ends
---@return integer stated_stop where the header says that the block ends; some writers leave it out
local function read_table(source, start)
  local header = source.read(start, HEADER_BYTES)
  if header:sub(1, 4) ~= "FFF\0" then error(("no frame begins at byte %d"):format(start), 0) end
  local order = (">I4"):unpack(header, 0x14 + 1) // 100 == 1 and ">" or "<"
  local version, offset, count = (order .. "I4I4I4"):unpack(header, 0x14 + 1)
  if version // 100 ~= 1 or offset < HEADER_BYTES or count > MOST_RECORDS then
    error("the header is damaged, or of an unknown version", 0)
  end
  local entries = source.read(start + offset, count * ENTRY_BYTES)
  local records, stop = {}, start + offset + #entries
  for entry = 1, #entries, ENTRY_BYTES do
    local kind, at, length = (order .. "I2" .. ("x"):rep(10) .. "I4I4"):unpack(entries, entry)
    if kind ~= 0 then
      records[kind] = records[kind] or { at = start + at, length = length }
      stop = math.max(stop, start + at + length)
    end
  end
  source.read(stop - 1, 1)
  return records, stop, start + (order .. "I4"):unpack(header, 0x34 + 1)
end

---@param source lamina.flir_source
---@param record? { at: integer, length: integer }
---@return lamina.flir_frame
local function read_image(source, record)
  if not record or record.length <= IMAGE_HEADER_BYTES then
    error("it holds no thermal image", 0)
  end
  local head = source.read(record.at, math.min(record.length, IMAGE_HEADER_BYTES + 4))
  local order = record_order(head, "image")
  local columns, rows = (order .. "I2I2"):unpack(head, 3)
  if rows * columns < 1 or rows * columns > MOST_PIXELS then
    error(("a frame must have 1 to 2^25 pixels, got %d rows of %d"):format(rows, columns), 0)
  end
  local length, start = record.length - IMAGE_HEADER_BYTES, head:sub(IMAGE_HEADER_BYTES + 1)
  -- Raw counts may begin like a JPEG by chance, so their length decides. Records align to 4 bytes.
  local coding = start == "\x89PNG" and "PNG"
    or (length - 2 * rows * columns) // 4 == 0 and "raw"
    or start:sub(1, 3) == "\xff\xd8\xff" and "JPEG-LS"
    or error(("%d bytes are not the counts of %d rows of %d"):format(length, rows, columns), 0)
  return {
    rows = rows,
    columns = columns,
    coding = coding,
    big_endian = order == ">",
    at = record.at + IMAGE_HEADER_BYTES,
    length = coding == "raw" and 2 * rows * columns or length,
  }
end

---@param source lamina.flir_source
---@param record { at: integer, length: integer }
---@return table<string, any> camera
---@return integer? time
local function read_camera(source, record)
  if record.length < CALIBRATION_END then error("the camera record is too short", 0) end
  local bytes = source.read(record.at, math.min(record.length, CAMERA_END))
  local order = record_order(bytes, "camera")
  local function number(format, at)
    return at + format:packsize() <= #bytes and (order .. format):unpack(bytes, at + 1) or 0
  end
  local camera = {
    model = bytes:sub(MODEL + 1, MODEL + 32):match "^[ -~]*",
    o = number("i4", PLANCK_O),
    rate = number("I2", RATE),
  }
  for name, at in pairs(FLOATS) do
    camera[name] = number("f", at)
  end
  if camera.humidity > 2 then camera.humidity = camera.humidity / 100 end -- some store percent
  local time = 1000 * number("I4", TIME) + (number("I4", TIME + 4) & 0xffff)
  return camera, time > 0 and time or nil
end

---@param a table
---@param b table
---@return boolean
local function same(a, b)
  for key, value in pairs(a) do
    if b[key] ~= value then return false end
  end
  return true
end

---Pixels can spell "FFF", so the next block is never searched for: only padding is passed over.
---@param source lamina.flir_source
---@param stop integer
---@param stated_stop integer
---@return integer
local function next_start(source, stop, stated_stop)
  if stated_stop > stop and stated_stop - stop < HEADER_BYTES then stop = stated_stop end
  if stop >= source.size or source.read(stop, 1) ~= "\0" then return stop end
  return stop + #source.read(stop, math.min(MOST_PADDING, source.size - stop)):match "^\0*"
end

---@param source lamina.flir_source
---@param start integer
---@param previous? lamina.flir_frame
---@return lamina.flir_frame
---@return integer next_start
local function read_frame(source, start, previous)
  local records, stop, stated_stop = read_table(source, start)
  local frame = read_image(source, records[IMAGE])
  if records[CAMERA] then
    frame.camera, frame.time = read_camera(source, records[CAMERA])
  end
  if previous then
    if frame.rows ~= previous.rows or frame.columns ~= previous.columns then
      local message = "it has %d rows of %d, and those before it have %d of %d"
      error(message:format(frame.rows, frame.columns, previous.rows, previous.columns), 0)
    end
    if not frame.camera or same(frame.camera, previous.camera) then
      frame.camera = previous.camera
    end
  end
  if not frame.camera then error("it holds no camera record", 0) end
  return frame, next_start(source, stop, stated_stop)
end

---Reads every block's headers, and no counts.
---@param source lamina.flir_source
---@param most? integer stop after so many frames
---@return lamina.flir_frame[]
return function(source, most)
  local frames, start = {}, 0
  repeat
    local expected = #frames >= ENOUGH_FRAMES and source.size / start * #frames or 0
    if expected > MOST_FRAMES then
      error(
        ("a recording may have 2^21 frames at most, and this has about %.0f"):format(expected),
        0
      )
    end
    local ok, frame, following = pcall(read_frame, source, start, frames[#frames])
    if not ok then error(("frame %d: %s"):format(#frames + 1, frame), 0) end
    frames[#frames + 1], start = frame, following
  until start >= source.size or #frames == most
  return frames
end
