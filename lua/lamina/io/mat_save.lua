-- Writes version 5 MAT-files, which MATLAB, Octave and SciPy all open.
local array = require "lamina.array"
local file = require "lamina.core.file"

local MOST_BYTES = (1 << 31) - 1024 -- in one variable; MATLAB refuses more
local INT8, INT32, UINT32, MATRIX = 1, 5, 6, 14
local HEADER = ("=c116i8I2I2"):pack(
  "MATLAB 5.0 MAT-file, by lamina" .. (" "):rep(86),
  0,
  256,
  0x4D49
)

local TYPES = {
  f64 = { class = 6, code = 9, size = 8 },
  f32 = { class = 7, code = 7, size = 4 },
  i32 = { class = 12, code = 5, size = 4 },
  u16 = { class = 11, code = 4, size = 2 },
  u8 = { class = 9, code = 2, size = 1 },
}

---@param code integer
---@param bytes string
---@return string
local function element(code, bytes)
  local padding = ("\0"):rep(-#bytes % 8)
  return ("=I4s4"):pack(code, bytes) .. padding
end

---@param name string
---@param values lamina.array
---@return string heading all that comes before the numbers
---@return string padding
local function matrix(name, values)
  local kind = TYPES[values:dtype()]
  local bytes = values:size() * kind.size
  if bytes > MOST_BYTES then
    error(("'%s' is past the 2 GB that a MAT-file holds in one variable"):format(name), 0)
  end
  local shape = values:rank() == 1 and { 1, #values } or values:shape()
  local heading = element(UINT32, ("=I4I4"):pack(kind.class, 0))
    .. element(INT32, ("=i4"):rep(#shape):pack(table.unpack(shape)))
    .. element(INT8, name)
    .. ("=I4I4"):pack(kind.code, bytes)
  local padding = ("\0"):rep(-bytes % 8)
  return ("=I4I4"):pack(MATRIX, #heading + bytes + #padding) .. heading, padding
end

---Writes arrays under their names, with their shapes and types. A vector becomes one row.
---@param path string
---@param variables table<string, lamina.array_like|number>
local function save(path, variables)
  if type(variables) ~= "table" then
    error("expected a table of named arrays, got " .. type(variables), 2)
  end
  local names = {}
  for name in pairs(variables) do
    if type(name) ~= "string" or #name > 63 or not name:find "^[A-Za-z][A-Za-z0-9_]*$" then
      error(("'%s' is not a name that MATLAB allows for a variable"):format(name), 2)
    end
    names[#names + 1] = name
  end
  table.sort(names)
  local parts = { HEADER }
  for _, name in ipairs(names) do
    local values = variables[name]
    if type(values) == "number" then values = { values } end
    if not array.is(values) then values = array.from(values) end
    local heading, padding = matrix(name, values)
    table.move({ heading, values:transpose(), padding }, 1, 3, #parts + 1, parts)
  end
  file.write(path, table.unpack(parts))
end

return save
