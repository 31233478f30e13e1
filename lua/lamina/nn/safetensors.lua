-- The safetensors format: the length of a header in 8 little-endian bytes; the header, a JSON
-- object that gives each array's dtype, shape and byte range; then the arrays' bytes, with no gaps.
local bytes = require "lamina.core.bytes"
local file = require "lamina.core.file"
local json = require "lamina.json"
local options = require "lamina.options"

local LONGEST_HEADER = 100000000 -- the format's own limit
local MOST_AXES = 6
local ITEMS_AT_ONCE = 1 << 20 -- a checksum copies no more, unless a row is longer
local ITEM_SIZES = { F64 = 8, F32 = 4, I32 = 4, U16 = 2, U8 = 1 }

local safetensors = {}

---@param path string
---@param arrays table<string, lamina.array>
---@param metadata table<string, string>
function safetensors.write(path, arrays, metadata)
  local header, chunks, offset = {}, {}, 0
  local names = options.sorted_keys(arrays)
  for _, item_size in ipairs { 8, 4, 2, 1 } do -- widest first, so that every array is aligned
    for _, name in ipairs(names) do
      local dtype = arrays[name]:dtype():upper()
      if ITEM_SIZES[dtype] == item_size then
        local chunk = arrays[name]:bytes()
        local range = { offset, offset + #chunk }
        header[name] = { dtype = dtype, shape = arrays[name]:shape(), data_offsets = range }
        chunks[#chunks + 1], offset = chunk, range[2]
      end
    end
  end
  header.__metadata__ = metadata
  local text = json.encode(header)
  file.write(path, string.pack("<s8", text .. (" "):rep(-#text % 8)) .. table.concat(chunks))
end

---An array's type and shape, as text.
---@param values lamina.array
---@return string
function safetensors.layout(values)
  return values:dtype() .. " " .. table.concat(values:shape(), " x ")
end

---The format has no checksum of its own, and a flipped bit in a weight would pass unseen. The
---arrays' sums are added, so their order does not matter.
---@param arrays table<string, lamina.array>
---@param text string whatever else it is to cover
---@return string
function safetensors.checksum(arrays, text)
  local total = bytes.checksum(text)
  for name, values in pairs(arrays) do
    local sum = bytes.checksum(name .. safetensors.layout(values))
    local rows = math.max(#values * ITEMS_AT_ONCE // math.max(values:size(), 1), 1)
    for first = 1, #values, rows do
      sum =
        bytes.checksum(values:slice({ first, math.min(first + rows - 1, #values) }):bytes(), sum)
    end
    total = total + sum
  end
  return ("%016x"):format(total)
end

---@param condition any
---@param problem string
---@param ... any
local function expect(condition, problem, ...)
  if not condition then error(problem:format(...), 0) end
end

---@param list any
---@return boolean
local function are_sizes(list)
  if type(list) ~= "table" then return false end
  for _, size in pairs(list) do
    if math.type(size) ~= "integer" or size < 0 then return false end
  end
  return true
end

---@param name string
---@param entry any
---@return { name: string, dtype: string, shape: integer[], first: integer, length: integer }
local function read_entry(name, entry)
  expect(
    type(entry) == "table"
      and are_sizes(entry.shape)
      and are_sizes(entry.data_offsets)
      and #entry.data_offsets == 2,
    "the header's entry for '%s' is damaged",
    name
  )
  expect(ITEM_SIZES[entry.dtype], "'%s' has the unsupported dtype %s", name, entry.dtype)
  local first, length = entry.data_offsets[1], entry.data_offsets[2] - entry.data_offsets[1]
  local needed = ITEM_SIZES[entry.dtype] + 0.0 -- a float cannot wrap round
  for _, size in ipairs(entry.shape) do
    needed = needed * size
  end
  expect(#entry.shape >= 1 and #entry.shape <= MOST_AXES, "'%s' must have 1 to 6 axes", name)
  expect(needed == length, "the shape of '%s' does not match its %d bytes", name, length)
  local dtype = entry.dtype:lower()
  return { name = name, dtype = dtype, shape = entry.shape, first = first, length = length }
end

---@param stream file*
---@return table header
---@return integer data_length
local function read_header(stream)
  local start, problem = stream:read(9)
  expect(not problem, "%s", problem)
  expect(start and start:sub(9) == "{", "not a safetensors file")
  local length, size = string.unpack("<i8", start), stream:seek "end"
  expect(length > 0 and length <= LONGEST_HEADER, "not a safetensors file")
  expect(8 + length <= size, "the file is cut short inside its header")
  stream:seek("set", 8)
  local header = json.decode(stream:read(length))
  if not header then error("the header is not valid JSON", 0) end
  return header, size - 8 - length
end

---Raises the cause of a failure, for the caller to put the file's name to.
---@param path string
---@return table<string, lamina.array> arrays
---@return table<string, any> metadata
function safetensors.read(path)
  local stream <close>, problem = io.open(path, "rb")
  if not stream then error(tostring(problem):sub(#path + 3), 0) end
  local header, data_length = read_header(stream)
  local metadata = header.__metadata__ or {}
  expect(type(metadata) == "table", "the header's metadata is damaged")
  header.__metadata__ = nil

  local entries = {}
  for i, name in ipairs(options.sorted_keys(header)) do
    entries[i] = read_entry(name, header[name])
  end
  table.sort(entries, function(a, b)
    if a.first ~= b.first then return a.first < b.first end
    return a.length < b.length
  end)

  local arrays, offset = {}, 0
  for _, entry in ipairs(entries) do
    expect(entry.first == offset, "'%s' overlaps another array or follows a gap", entry.name)
    offset = offset + entry.length
    expect(offset <= data_length, "the file is cut short inside '%s'", entry.name)
    local content = entry.length > 0 and stream:read(entry.length) or ""
    arrays[entry.name] = bytes.to_array(content, entry.dtype):reshape(entry.shape)
  end
  expect(offset == data_length, "%d bytes follow the last array", data_length - offset)
  return arrays, metadata
end

return safetensors
