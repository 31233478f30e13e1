-- FLIR files, put together from the layout. The calibration is that of an E60.
local pictures = require "spec.support.pictures"

local flir = {}

flir.COUNTS = { { 17172, 17000, 18000 }, { 6000, 30000, 65535 } }

-- COUNTS, as CharLS 2.4 encodes them.
flir.JPEG_LS = (
  "ffd8fff7000b100002000301011100fff8000d01ffff0012004301140040ffda0008010100000000000000"
  .. "00313d587d100000748000000000003c0000000000000f5300ffd9"
):gsub("..", function(hex) return string.char(tonumber(hex, 16)) end)

-- stylua: ignore
local CAMERA = {
  order_mark = { 0, "I2", 2 }, emissivity = { 0x20, "f", 0.95 }, distance = { 0x24, "f", 1 },
  reflected = { 0x28, "f", 293.14 }, air = { 0x2c, "f", 293.15 }, window = { 0x30, "f", 293.15 },
  transmission = { 0x34, "f", 1 }, humidity = { 0x3c, "f", 0.5 },
  r1 = { 0x58, "f", 14985.93 }, b = { 0x5c, "f", 1398.1 }, f = { 0x60, "f", 1 },
  alpha1 = { 0x70, "f", 0.006569 }, alpha2 = { 0x74, "f", 0.01262 },
  beta1 = { 0x78, "f", -0.002276 }, beta2 = { 0x7c, "f", -0.00667 }, x = { 0x80, "f", 1.9 },
  high = { 0x90, "f", 393.15 }, low = { 0x94, "f", 253.15 }, model = { 0xd4, "c32", "FLIR E60" },
  o = { 0x308, "i4", -6233 }, r2 = { 0x30c, "f", 0.011283217 },
  seconds = { 0x384, "I4", 1363105883 }, ms = { 0x388, "I4", 0 }, rate = { 0x464, "I2", 30 },
}

-- Overwrites the bytes from the offset `at`, which counts from 0.
function flir.patch(bytes, at, new) return bytes:sub(1, at) .. new .. bytes:sub(at + #new + 1) end

local function camera_record(frame, order)
  local record = ("\0"):rep(1148)
  for name, field in pairs(CAMERA) do
    record = flir.patch(record, field[1], (order .. field[2]):pack(frame[name] or field[3]))
  end
  return record
end

local function payload(frame, order, counts)
  if frame.coding == "JPEG-LS" then return flir.JPEG_LS end
  if frame.coding == "PNG" then
    local function sample(row, col) return counts[row + 1][col + 1] end
    return pictures.png {
      rows = #counts,
      cols = #counts[1],
      bits = 16,
      order = order,
      sample = sample,
    }
  end
  local rows = {}
  for i, row in ipairs(counts) do
    rows[i] = (order .. ("I2"):rep(#row)):pack(table.unpack(row))
  end
  return table.concat(rows)
end

-- Takes the keys of CAMERA, `counts`, `coding` or `payload`, a false `rows` and `cols`, `bare` (no
-- camera record), `padding`, and the byte orders `order` of the records and `header_order`.
function flir.block(frame)
  local order, outer, counts =
    frame.order or "<", frame.header_order or ">", frame.counts or flir.COUNTS
  local camera = camera_record(frame, order)
  local image = ("c32"):pack(
    (order .. "I2I2I2"):pack(2, frame.cols or #counts[1], frame.rows or #counts)
  ) .. (frame.payload or payload(frame, order, counts))
  local function entry(kind, at, length)
    return ("c32"):pack((outer .. "I2c10I4I4"):pack(kind, "", at, length))
  end
  local body = entry(1, 128 + #camera, #image)
    .. entry(frame.bare and 0 or 0x20, 128, #camera)
    .. camera
    .. image
    .. (frame.padding or "")
  return ("c64"):pack((outer .. "c20I4I4I4c20I4"):pack("FFF", 100, 64, 2, "", 64 + #body)) .. body
end

-- One frame for each time, in ms.
function flir.recording(times, coding)
  local blocks = {}
  for i, ms in ipairs(times) do
    blocks[i] = flir.block { seconds = 1363105883 + ms // 1000, ms = ms % 1000, coding = coding }
  end
  return table.concat(blocks)
end

-- The block in three chunks, of which those `listed` follow 5,000 bytes of Exif.
function flir.jpeg(block, listed)
  local function segment(marker, body) return (">BBI2"):pack(0xff, marker, #body + 2) .. body end
  local parts, size = { "\xff\xd8", segment(0xe1, ("c5000"):pack "Exif") }, #block // 3 + 1
  for _, i in ipairs(listed or { 0, 1, 2 }) do
    local chunk = block:sub(i * size + 1, (i + 1) * size)
    parts[#parts + 1] = segment(0xe1, "FLIR\0\1" .. string.char(i, 2) .. chunk)
  end
  return table.concat(parts) .. "\xff" .. segment(0xda, "scan") .. "picture\xff\xd9"
end

return flir
