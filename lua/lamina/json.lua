-- JSON that reads back as it was written: every digit of a number, and keys in sorted order.
local dkjson = require "dkjson"
local options = require "lamina.options"

local DEEPEST = 32
local INDENT = "  "

local json = {}

---@param list table
---@return boolean
local function is_list(list)
  local count = 0
  for _ in pairs(list) do
    count = count + 1
    if list[count] == nil then return false end
  end
  return true
end

---@param number number
---@param readable boolean
---@return string
local function float_text(number, readable)
  if number ~= number or math.abs(number) == math.huge then
    return readable and "null" or error("JSON has no NaN or infinity", 0)
  end
  local text = ("%.15g"):format(number)
  if tonumber(text) ~= number then text = ("%.17g"):format(number) end
  if not text:find "[^-%d]" then return text .. ".0" end
  return (text:gsub("[^-+%de]+", ".")) -- whatever the locale's decimal point is
end

---@param text string
---@param readable boolean
---@return string
local function quoted(text, readable)
  local parts, from = {}, 1
  local _, stray = utf8.len(text)
  while stray do
    if not readable then error("text must be UTF-8", 0) end
    parts[#parts + 1] = text:sub(from, stray - 1) .. "\u{FFFD}"
    from = stray + 1
    _, stray = utf8.len(text, from)
  end
  return dkjson.quotestring(table.concat(parts) .. text:sub(from))
end

---@param parts string[]
---@param depth integer
---@return string
local function one_per_line(parts, depth)
  local margin = "\n" .. INDENT:rep(depth)
  return margin .. INDENT .. table.concat(parts, "," .. margin .. INDENT) .. margin
end

---@param value any
---@param depth integer
---@param readable boolean
---@return string
local function encode(value, depth, readable)
  if math.type(value) == "float" then return float_text(value, readable) end
  if type(value) == "number" or type(value) == "boolean" then return tostring(value) end
  if type(value) == "string" then return quoted(value, readable) end
  if type(value) ~= "table" then error(("JSON cannot hold a %s"):format(type(value)), 0) end
  if depth == DEEPEST then error(("tables are nested deeper than %d"):format(DEEPEST), 0) end
  local parts = {}
  if is_list(value) then
    for i, item in ipairs(value) do
      parts[i] = encode(item, depth + 1, readable)
    end
    if readable and type(value[1]) == "table" then
      return "[" .. one_per_line(parts, depth) .. "]"
    end
    return "[" .. table.concat(parts, readable and ", " or ",") .. "]"
  end
  local colon = readable and ": " or ":"
  for i, key in ipairs(options.sorted_keys(value)) do
    parts[i] = quoted(key, readable) .. colon .. encode(value[key], depth + 1, readable)
  end
  return "{" .. (readable and one_per_line(parts, depth) or table.concat(parts, ",")) .. "}"
end

---Compact and exact. Raises on a value that JSON cannot hold.
---@param value table
---@return string
function json.encode(value) return encode(value, 0, false) end

---Indented, for people to read. So that one odd value does not cost a whole result, NaN and
---infinity become null, and a byte that is not UTF-8 becomes U+FFFD.
---@param value table
---@return string
function json.pretty(value) return encode(value, 0, true) .. "\n" end

---A copy in which 22.0 is 22, so that equal settings have one text.
---@param value any
---@return any
function json.with_integers(value)
  if math.type(value) == "float" then return math.tointeger(value) or value end
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = json.with_integers(item)
  end
  return copy
end

---@param text any
---@return table? value nil unless the text is one JSON object or list
function json.decode(text)
  local ok, value, after = pcall(dkjson.decode, text, 1, nil, nil)
  return ok and type(value) == "table" and not text:find("%S", after) and value or nil
end

return json
