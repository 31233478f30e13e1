-- The FFF block of a radiometric JPEG, which lies in numbered chunks in its APP1 segments.
local APP1, SCAN, END, FILL = 0xe1, 0xda, 0xd9, 0xff
local TAG, CHUNK_HEADER = "FLIR\0", 8
local MOST_SEGMENTS, MOST_BYTES = 1 << 16, 1 << 28

local jpeg = {}

---@param file file*
---@return { at: integer, length: integer }[] segments those of FLIR, without marker and length
---@return integer? scan where the visible picture begins; nil if the segments break off before it
---@return integer stop where the walk ended
local function walk(file)
  local segments, at = {}, 2
  for _ = 1, MOST_SEGMENTS do
    local start = file:seek("set", at) and file:read(4 + #TAG) or ""
    if #start < 4 or start:byte() ~= FILL then break end
    local marker, length = (">xBI2"):unpack(start)
    if marker == SCAN then return segments, at, at end
    if marker == APP1 and start:sub(5) == TAG and length >= 2 + CHUNK_HEADER then
      segments[#segments + 1] = { at = at + 4, length = length - 2 }
    end
    at = at + (marker == FILL and 1 or 2 + length)
  end
  return segments, nil, at
end

---@param path string of a JPEG file
---@return boolean
function jpeg.is_radiometric(path)
  local file <close> = io.open(path, "rb")
  return file ~= nil and #walk(file) > 0
end

---@param file file*
---@return string block
function jpeg.block(file)
  local size = file:seek "end"
  if size > MOST_BYTES then error("a JPEG may have 256 MiB at most", 0) end
  local segments, scan, stop = walk(file)
  if not scan and stop + 4 <= size then
    error(("the JPEG segment at byte %d is damaged"):format(stop), 0)
  end
  if
    not (scan and file:seek("set", scan) and file:read("a"):find(string.char(FILL, END), 1, true))
  then
    error(("the file is cut short at byte %d"):format(size), 0)
  end
  local chunks, count = {}, 1
  for _, segment in ipairs(segments) do
    file:seek("set", segment.at)
    local body = file:read(segment.length)
    local number, last = ("BB"):unpack(body, #TAG + 2)
    if chunks[number + 1] then
      error(("chunk %d of the temperatures comes twice"):format(number + 1), 0)
    end
    chunks[number + 1], count = body:sub(CHUNK_HEADER + 1), math.max(count, last + 1, number + 1)
  end
  for i = 1, count do
    if not chunks[i] then
      error(("chunk %d of %d of the temperatures is missing"):format(i, count), 0)
    end
  end
  return table.concat(chunks)
end

return jpeg
