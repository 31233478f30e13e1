-- Changes that keep most of a file's structure, which random bytes seldom do.

-- stylua: ignore
local VALUES = {
  "", "0", "1", "2", "-1", "0.5", "-0", "255", "4097", "65536", "20000", "2147483647", "2147483648",
  "4294967296", "9007199254740993", "9223372036854775807", "-9223372036854775808", "1e9", "1e30",
  "99999999999999999999", "1e308", "-1e308", "1e-320", "1e999", "nan", "inf", "0x10", "1,5", "x",
  "null", "true", "false", "[]", "{}", "[[1]]", '{"a":1}', '"1"', '""', "%s", "%", "\0", "\xff",
}

-- stylua: ignore
local FIELDS = {
  i2 = { 0, 1, 2, 3, 8, 16, 32, -1, 0x7fff, -0x8000 },
  i4 = { 0, 1, 2, 3, 8, -1, 0x3fff, 0x10000, 0x1000000, 0x7fffffff, -0x80000000 },
  i8 = { 0, -1, 1 << 31, 1 << 53, math.maxinteger },
  f = { 0, -1, 1e-40, 3e38, math.huge, 0 / 0 },
  d = { 0, -1, 0.5, 1e-320, 1e308, math.huge, 0 / 0 },
}
local TYPES = { "i2", "i2", "i4", "i4", "i4", "i8", "f", "d" }

local NUMBER, WORD, LINE = "-?%d[%d.]*", "[%w_.]+", "[^\n]*\n"
local PARTS = { NUMBER, NUMBER, NUMBER, WORD, WORD, "%b[]", "%b{}", "%b()", '"[^"]*"' }

local function any(list) return list[math.random(#list)] end

-- The first match from a random place on, as its first byte, its text and the byte after it.
local function somewhere(bytes, pattern)
  local capture = "()(" .. pattern .. ")()"
  local first, text, after = bytes:match(capture, math.random(#bytes + 1))
  if first then return first, text, after end
  return 1, "", 1
end

local function replace(bytes, pattern, new)
  local first, _, after = somewhere(bytes, pattern)
  return bytes:sub(1, first - 1) .. new .. bytes:sub(after)
end

local function odd_value(bytes) return replace(bytes, any(PARTS), any(VALUES)) end

local function borrowed_value(bytes)
  local pattern = any(PARTS)
  return replace(bytes, pattern, (select(2, somewhere(bytes, pattern))))
end

local function moved_line(bytes)
  local _, line = somewhere(bytes, "\n" .. LINE)
  return replace(bytes, any { "\n", "\n" .. LINE }, any { line, "\n" })
end

local function odd_field(bytes)
  local type = any(TYPES)
  local field = string.pack(any { "<", ">" } .. type, any(FIELDS[type]))
  local reach = any { math.min(#bytes, 256), #bytes } -- headers come first
  local at = math.random(0, reach) // 2 * 2
  return bytes:sub(1, at) .. field .. bytes:sub(at + #field + 1)
end

local OF_TEXT = { odd_value, odd_value, borrowed_value, moved_line }
local OF_BINARY = { odd_field, odd_field, odd_value, borrowed_value }

return function(bytes) return any(bytes:find "\0" and OF_BINARY or OF_TEXT)(bytes) end
