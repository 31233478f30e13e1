-- Values as the prompt prints them. Objects describe themselves; plain tables are spelt out.
local terminal = require "lamina.terminal"

local MOST_ITEMS, MOST_DEPTH, LONGEST_STRING = 40, 3, 200

local pretty = {}

---The keys of the list first, then the others by type and value.
---@param value table
---@return any[]
local function ordered_keys(value)
  local keys = {}
  for key in next, value do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    if type(a) == "number" then return a < b end
    return tostring(a) < tostring(b)
  end)
  return keys
end

---@param text string
---@return string
local function quoted(text)
  local shown = ("%q"):format(text:sub(1, LONGEST_STRING)):gsub("\\\n", "\\n")
  return #text > LONGEST_STRING and ("%s... (%d bytes)"):format(shown, #text) or shown
end

---@param value any
---@return boolean
local function is_plain(value)
  local metatable = getmetatable(value)
  return type(value) == "table" and not (type(metatable) == "table" and metatable.__tostring)
end

---@param items string[]
---@param indent string
---@param is_list boolean
---@return string
local function braced(items, indent, is_list)
  local line = "{ " .. table.concat(items, " "):sub(1, -2) .. " }"
  if line:find "\n" or is_list and line:find "^{.*{" then is_list = false end
  if not line:find "\n" and #indent + terminal.width(line) < 72 then return line end
  local inner = indent .. "  "
  local body = is_list and terminal.flow(items, inner)
    or inner .. table.concat(items, "\n" .. inner)
  return "{\n" .. body .. "\n" .. indent .. "}"
end

---@param value any
---@param depth integer
---@param open table<table, boolean> the tables round this one
---@return string
local function inside(value, depth, open)
  if type(value) == "string" then return quoted(value) end
  if type(value) == "function" then return "function" end
  if not is_plain(value) then return (tostring(value):match "[^\n]*") end
  if next(value) == nil then return "{}" end
  if open[value] then return "<cycle>" end
  if depth >= MOST_DEPTH then return "{...}" end
  open[value] = true
  local keys, items = ordered_keys(value), {}
  for i = 1, math.min(#keys, MOST_ITEMS) do
    local key = keys[i]
    local is_name = type(key) == "string" and key:find "^[%a_][%w_]*$"
    local label = is_name and key or "[" .. inside(key, MOST_DEPTH, open) .. "]"
    items[i] = (key == i and "" or label .. " = ")
      .. inside(rawget(value, key), depth + 1, open)
      .. ","
  end
  if #keys > MOST_ITEMS then table.insert(items, ("... %d more,"):format(#keys - MOST_ITEMS)) end
  open[value] = nil
  return braced(items, ("  "):rep(depth), keys[#keys] == #keys)
end

---@param value any
---@return string
function pretty.text(value) return is_plain(value) and inside(value, 0, {}) or tostring(value) end

---@param ... any
function pretty.print(...)
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = pretty.text(texts[i])
  end
  print(table.concat(texts, "\t"))
end

return pretty
