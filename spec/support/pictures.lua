-- Uncompressed picture files, put together from the formats' specifications.
-- Each builder takes { rows, cols, bits, sample = function(row, col, channel) }, counting from 0.
local pictures = {}

local function range(first, last, step)
  local list = {}
  for i = first, last, step or 1 do
    list[#list + 1] = i
  end
  return list
end

local function joined(list, piece)
  local pieces = {}
  for i, item in ipairs(list) do
    pieces[i] = piece(item)
  end
  return table.concat(pieces)
end

-- One row's samples, from the highest bit down unless they fill whole bytes.
local function packed_row(image, row, cols, channels)
  local bytes, held, count = {}, 0, 0
  local whole = ({ [16] = "I2", [32] = "f", [64] = "d" })[image.bits]
  for _, col in ipairs(cols) do
    for _, channel in ipairs(channels) do
      local value = image.sample(row, col, channel)
      if whole then
        bytes[#bytes + 1] = string.pack((image.order or ">") .. whole, value)
      else
        held, count = held << image.bits | value, count + image.bits
      end
      while count >= 8 do
        count = count - 8
        bytes[#bytes + 1] = string.char(held >> count & 255)
      end
    end
  end
  return table.concat(bytes) .. (count > 0 and string.char(held << 8 - count & 255) or "")
end

local function crc32(bytes)
  local crc = 0xffffffff
  for i = 1, #bytes do
    crc = crc ~ bytes:byte(i)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (crc & 1) * 0xedb88320
    end
  end
  return crc ~ 0xffffffff
end

local function zlib_stored(bytes)
  local a, b = 1, 0
  for i = 1, #bytes do
    a = (a + bytes:byte(i)) % 65521
    b = (b + a) % 65521
  end
  return "\x78\1\1" .. ("<I2I2"):pack(#bytes, #bytes ~ 0xffff) .. bytes .. (">I2I2"):pack(b, a)
end

function pictures.png_chunk(name, data)
  return (">I4"):pack(#data) .. name .. data .. (">I4"):pack(crc32(name .. data))
end

-- The first row and column of each pass, and its steps.
local ADAM7 = {
  { 0, 0, 8, 8 },
  { 0, 4, 8, 8 },
  { 4, 0, 8, 4 },
  { 0, 2, 4, 4 },
  { 2, 0, 4, 2 },
  { 0, 1, 2, 2 },
  { 1, 0, 2, 1 },
}

-- Also takes `channels`, `interlaced`, `palette` (RGB bytes), `chunks`, and `claim` (a false size).
function pictures.png(image)
  local channels = image.channels or 1
  local data = joined(image.interlaced and ADAM7 or { { 0, 0, 1, 1 } }, function(pass)
    local cols = range(pass[2], image.cols - 1, pass[4])
    return joined(
      range(pass[1], image.rows - 1, pass[3]),
      function(row) return "\0" .. packed_row(image, row, cols, range(0, channels - 1)) end
    )
  end)
  local kind = image.palette and 3 or ({ 0, 4, 2, 6 })[channels]
  local size = (">I4I4"):pack(image.claim or image.cols, image.claim or image.rows)
  return table.concat {
    "\x89PNG\r\n\x1a\n",
    pictures.png_chunk(
      "IHDR",
      size .. string.char(image.bits, kind, 0, 0, image.interlaced and 1 or 0)
    ),
    image.chunks or "",
    image.palette and pictures.png_chunk("PLTE", image.palette) or "",
    pictures.png_chunk("IDAT", zlib_stored(data)),
    pictures.png_chunk("IEND", ""),
  }
end

local function tiff_blocks(image, height, width)
  local blocks, channels = {}, range(0, (image.channels or 1) - 1)
  for _, plane in ipairs(image.planar and channels or { 0 }) do
    for top = 0, image.rows - 1, height do
      local bottom = image.tile and top + height or math.min(top + height, image.rows)
      for left = 0, image.cols - 1, width do
        blocks[#blocks + 1] = joined(range(top, bottom - 1), function(row)
          local cols = range(left, left + width - 1)
          return packed_row(image, row, cols, image.planar and { plane } or channels)
        end)
      end
    end
  end
  return blocks
end

-- The directory at byte 8, then its longer values. Every value is written as a LONG.
local function tiff_directory(order, tags)
  local numbers = {}
  for number in pairs(tags) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  local extra, extra_at = "", 8 + 2 + 12 * #numbers + 4
  local entries = joined(numbers, function(number)
    local values = type(tags[number]) == "table" and tags[number] or { tags[number] }
    local field = #values == 1 and values[1] or extra_at + #extra
    if #values > 1 then
      extra = extra .. (order .. ("I4"):rep(#values)):pack(table.unpack(values))
    end
    return (order .. "I2I2I4I4"):pack(number, 4, #values, field)
  end)
  return (order .. "I2"):pack(#numbers) .. entries .. "\0\0\0\0" .. extra
end

-- Also takes `channels`, `order` ("<" or ">"), `planar`, `tile` (a side), and `tags` by number.
function pictures.tiff(image)
  local order, channels = image.order or ">", image.channels or 1
  local blocks = tiff_blocks(image, image.tile or 4, image.tile or image.cols)
  local offsets, counts = {}, {}
  for i, block in ipairs(blocks) do
    offsets[i], counts[i] = 0, #block
  end
  local tags = {
    [256] = image.cols,
    [257] = image.rows,
    [258] = image.bits,
    [262] = channels >= 3 and 2 or 1, -- RGB, or min-is-black
    [277] = channels,
    [284] = image.planar and 2 or 1,
    [339] = image.bits >= 32 and 3 or 1, -- floats, or unsigned
  }
  if image.tile then
    tags[322], tags[323], tags[324], tags[325] = image.tile, image.tile, offsets, counts
  else
    tags[278], tags[273], tags[279] = 4, offsets, counts
  end
  for number, value in pairs(image.tags or {}) do
    tags[number] = value
  end
  for i in ipairs(blocks) do
    offsets[i] = i == 1 and 8 + #tiff_directory(order, tags) or offsets[i - 1] + counts[i - 1]
  end
  local start = (order == "<" and "II" or "MM") .. (order .. "I2I4"):pack(42, 8)
  return start .. tiff_directory(order, tags) .. table.concat(blocks)
end

-- Also takes `top_down`, `compression`, `palette` (RGB bytes) and `claim`. Without a palette the
-- pixels are three channels of 8 bits.
function pictures.bmp(image)
  local rows = image.top_down and range(0, image.rows - 1) or range(image.rows - 1, 0, -1)
  local data = joined(rows, function(row)
    local bytes =
      packed_row(image, row, range(0, image.cols - 1), image.palette and { 0 } or { 2, 1, 0 })
    return bytes .. ("\0"):rep(-#bytes % 4)
  end)
  local palette = (image.palette or ""):gsub("(.)(.)(.)", "%3%2%1\0")
  local height = (image.claim or image.rows) * (image.top_down and -1 or 1)
  local bits, start = image.palette and image.bits or 24, 54 + #palette
  return table.concat {
    ("<c2I4I4I4"):pack("BM", start + #data, 0, start),
    ("<I4i4i4I2I2I4c20"):pack(
      40,
      image.claim or image.cols,
      height,
      1,
      bits,
      image.compression or 0,
      ""
    ),
    palette,
    data,
  }
end

return pictures
