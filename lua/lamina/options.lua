-- Checks the table of options that a Lua function takes, with the bindings' rules and messages.
local errors = require "lamina.errors"
local runtime = require "lamina.runtime"

local options = {}

---The class of an object, such as "lamina.mesh", or the type of any other value.
---@param value any
---@return string
function options.class_of(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.__name or type(value)
end

---@param value any
---@return boolean
local function is_finite(value) return type(value) == "number" and math.abs(value) < math.huge end

---@param value any
---@return boolean
local function is_integer(value) return is_finite(value) and math.tointeger(value) ~= nil end

---@param value any
---@return boolean
local function is_count(value) return is_integer(value) and value > 0 end

---@param value any
---@return boolean
local function is_pair(value)
  return type(value) == "table" and #value == 2 and is_finite(value[1]) and is_finite(value[2])
end

---@type table<string, { [1]: string, [2]: fun(value: any): boolean }>
local KINDS = {
  any = { "anything", function() return true end },
  boolean = { "true or false", function(v) return type(v) == "boolean" end },
  string = { "a string", function(v) return type(v) == "string" end },
  table = { "a table", function(v) return type(v) == "table" end },
  ["function"] = { "a function", function(v) return type(v) == "function" end },
  number = { "a finite number", is_finite },
  positive = { "a positive number", function(v) return is_finite(v) and v > 0 end },
  nonnegative = { "a number that is not negative", function(v) return is_finite(v) and v >= 0 end },
  fraction = { "a number from 0 to 1", function(v) return is_finite(v) and v >= 0 and v <= 1 end },
  integer = { "an integer", is_integer },
  count = { "a positive integer", is_count },
  range = {
    "two rising numbers",
    function(v) return is_pair(v) and v[1] < v[2] end,
  },
  pair = { "two finite numbers", is_pair },
  counts = {
    "two positive integers",
    function(v) return is_pair(v) and is_count(v[1]) and is_count(v[2]) end,
  },
  array = {
    "an array or a table of numbers",
    function(v) return type(v) == "table" or options.class_of(v) == "lamina.array" end,
  },
}

---One option: its kind or its list of choices, then its default.
---@class lamina.option_rule
---@field [1] string|string[] keys of KINDS or classes, joined by "|"; or the allowed strings
---@field [2] any
---@field required? boolean
---@field most? number the greatest that a number may be
---@field least? number and the least, with `most`
---@field help? string for the command line

---@param map table<string, any>
---@return string[]
function options.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    if type(key) ~= "string" then
      error("a table must be a list or have only strings as keys", 0)
    end
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param key string
---@param value any
---@param kinds string|string[]
---@return any value
local function checked(key, value, kinds)
  if type(kinds) == "table" then return kinds[runtime.check_name(key, tostring(value), kinds)] end
  local expected = {}
  for kind in kinds:gmatch "[^|]+" do
    local known = KINDS[kind]
    if known and known[2](value) or not known and options.class_of(value) == kind then
      return (kind == "integer" or kind == "count") and math.tointeger(value) or value
    end
    expected[#expected + 1] = known and known[1] or "a " .. kind
  end
  local got = value ~= value and "NaN" or type(value) == "number" and value or type(value)
  error(("option '%s' must be %s, got %s"):format(key, table.concat(expected, " or "), got), 0)
end

---@param key string
---@param value any
---@param rule lamina.option_rule
local function check_bounds(key, value, rule)
  if not (rule.most and math.type(value)) then return end
  if value <= rule.most and value >= (rule.least or value) then return end
  local bounds = rule.least and ("from %s to"):format(rule.least) or "at most"
  error(("option '%s' must be %s %s, got %s"):format(key, bounds, rule.most, value), 0)
end

---@param given table
---@param rules table<string, lamina.option_rule>
---@return table
local function read(given, rules)
  if type(given) ~= "table" then error("options must be a table, got " .. type(given), 0) end
  local keys = options.sorted_keys(rules)
  for key in pairs(given) do
    if type(key) ~= "string" then
      error(("every option needs a name, as in { %s = ... }"):format(keys[1]), 0)
    end
    runtime.check_name("option", key, keys)
  end
  local result = {}
  for _, key in ipairs(keys) do
    local rule = rules[key]
    if given[key] ~= nil then
      result[key] = checked(key, given[key], rule[1])
      check_bounds(key, result[key], rule)
    elseif rule.required then
      error(("option '%s' is required"):format(key), 0)
    else
      result[key] = rule[2]
    end
  end
  return result
end

---Returns a checked copy of `given` with the defaults filled in. An error points to the line that
---called the function whose options these are.
---
---    local o = options.read(given, { epochs = { "count", 60 }, x = { "array", required = true } })
---@param given? table
---@param rules table<string, lamina.option_rule>
---@return table
function options.read(given, rules)
  local ok, result = pcall(read, given == nil and {} or given, rules)
  if not ok then error(errors.cause(result), 3) end
  return result
end

---One table of rules or of options from several; a later one wins.
---@param ... table
---@return table
function options.join(...)
  local rules = {}
  for _, group in ipairs { ... } do
    for key, rule in pairs(group) do
      rules[key] = rule
    end
  end
  return rules
end

---A table with the same keys, and each value changed.
---@param entries table
---@param change fun(value: any, key: any): any
---@return table
function options.map(entries, change)
  local changed = {}
  for key, value in pairs(entries) do
    changed[key] = change(value, key)
  end
  return changed
end

return options
