-- Lua's own libraries cannot be interrupted, so a call that might take long is refused beforehand.
local pattern_steps = require "lamina.restricted.patterns"

local MOST_STEPS = 1e9 -- of one call: a few seconds
local MOST_ITEMS = 1e8

-- A script may replace any global, so those that the checks rest on are kept here.
local error, pcall, rawget, rawlen, tonumber, type = error, pcall, rawget, rawlen, tonumber, type
local getinfo, metatable_of, number_type = debug.getinfo, debug.getmetatable, math.type
local find, gsub, sub = string.find, string.gsub, string.sub

local OWN_SOURCE = gsub(getinfo(1, "S").source, "restricted/bounds.lua$", "")

---@param text any
---@param pattern any
---@param kind? "plain"|"unanchored"
---@return number
local function match_steps(text, pattern, kind)
  text, pattern =
    number_type(text) and text .. "" or text, number_type(pattern) and pattern .. "" or pattern
  if type(text) ~= "string" or type(pattern) ~= "string" then return 0 end
  if kind == "plain" then return #text * 1.0 * #pattern end
  return pattern_steps(text, pattern, kind ~= "unanchored", MOST_STEPS)
end

---@param list any
---@return number
local function length(list)
  if type(list) ~= "table" then return type(list) == "userdata" and 1 / 0 or 0 end
  local metatable = metatable_of(list)
  return metatable and rawget(metatable, "__len") and 1 / 0 or rawlen(list)
end

local STEPS = {
  find = function(text, pattern, _, plain) return match_steps(text, pattern, plain and "plain") end,
  match = function(text, pattern) return match_steps(text, pattern) end,
  gsub = function(text, pattern) return match_steps(text, pattern) end,
  gmatch = function(text, pattern) return match_steps(text, pattern, "unanchored") end,
  rep = function(_, count) return tonumber(count) or 0 end,
}

local ITEMS = {
  move = function(_, first, last) return (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0) end,
  insert = length,
  remove = length,
  sort = length,
}

---Passes on the outcome of a call, with a wrong argument laid at the script's line.
---@param name string
---@param ok boolean
---@param ... any
---@return any ...
local function outcome(name, ok, ...)
  if ok then return ... end
  local problem = ...
  if type(problem) ~= "string" then error(problem) end
  local misused = find(problem, "^bad argument")
    or find(problem, "^malformed")
    or find(problem, "^invalid")
  error(gsub(problem, "^(bad argument #%d+ to )'%?'", "%1'" .. name .. "'"), misused and 2 or 0)
end

---@param library table
---@param costs table<string, fun(...): number>
---@param most number
---@param refuse fun(what: string)
local function bound(library, costs, most, refuse)
  for name, cost in pairs(costs) do
    local call = library[name]
    library[name] = function(...)
      if
        cost(...) > most
        and (
          getinfo(1, "t").istailcall or sub(getinfo(2, "S").source, 1, #OWN_SOURCE) ~= OWN_SOURCE
        )
      then
        refuse "a call that might take that long"
      end
      return outcome(name, pcall(call, ...))
    end
  end
end

---@param refuse fun(what: string)
return function(refuse)
  bound(string, STEPS, MOST_STEPS, refuse)
  bound(table, ITEMS, MOST_ITEMS, refuse)
end
