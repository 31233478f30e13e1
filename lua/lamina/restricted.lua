-- Takes from a state what an untrusted script must not have: the world outside it, bytecode, and
-- ways to compute where the watch on its time cannot reach. The core refuses files by itself.

local MOST_STEPS = 1e9 -- of one call into Lua's own libraries: a few seconds
local MOST_ITEMS = 1e8
local OUTSIDE = { "io", "debug", "package", "dofile", "loadfile" }

local getinfo, real = debug.getinfo, {}
for _, name in ipairs {
  "error",
  "load",
  "pcall",
  "rawget",
  "rawlen",
  "require",
  "select",
  "setmetatable",
  "type",
} do
  real[name] = _G[name]
end
local metatable_of, find, gsub, sub, number_type =
  debug.getmetatable, string.find, string.gsub, string.sub, math.type

---@param what string
local function refuse(what) real.error(what .. " is not available to a restricted script", 3) end

---@param name string
---@return table
local function absent(name)
  return setmetatable({}, { __index = function() refuse(name) end })
end

---Only lamina's own modules load, and none on a library whose memory would go uncounted.
local function confine_modules()
  local loaded, lua_searcher, all_in_one =
    package.loaded, package.searchers[2], package.searchers[4]
  loaded.dkjson, loaded.lfs = require "dkjson", absent "the file system"
  package.searchers = { lua_searcher, all_in_one }
  local hidden = { ["lamina.embedded"] = true, ["lamina.restricted"] = true }
  rawset(_G, "require", function(name)
    local own = real.type(name) == "string"
      and (name == "lamina" or find(name, "^lamina%.[%l%d_.]+$"))
    if not (own and not hidden[name] or name == "dkjson" or name == "lfs") then
      refuse "that module"
    end
    return (real.require(name))
  end)
  for _, name in ipairs(OUTSIDE) do
    loaded[name] = nil
    rawset(_G, name, name:find "file" and function() refuse(name) end or absent(name))
  end
  local kept = { clock = os.clock, time = os.time, difftime = os.difftime, getenv = function() end }
  loaded.os = setmetatable(kept, getmetatable(absent "that part of os"))
  rawset(_G, "os", kept)
end

---Hooks do not run in finalisers, nor in the handler of an error that a hook has raised.
local function keep_watched()
  rawset(_G, "setmetatable", function(object, metatable)
    if real.type(metatable) == "table" and real.rawget(metatable, "__gc") ~= nil then
      refuse "__gc"
    end
    return real.setmetatable(object, metatable)
  end)
  local function handled(handler, ok, ...)
    if ok then return ok, ... end
    return false, real.select(2, real.pcall(handler, ...))
  end
  rawset(
    _G,
    "xpcall",
    function(call, handler, ...) return handled(handler, real.pcall(call, ...)) end
  )
  -- A script that reached the metatable of a native object could give it a finaliser of its own.
  rawset(_G, "getmetatable", function(object)
    local metatable = metatable_of(object)
    if metatable and real.type(object) ~= "table" then
      return { __name = real.rawget(metatable, "__name") }
    end
    return metatable and (real.rawget(metatable, "__metatable") or metatable)
  end)
end

---Each repetition in a pattern may try every length, and an unanchored search every start.
---@param text any
---@param pattern any
---@param plain boolean
---@return number
local function worst_steps(text, pattern, plain)
  text, pattern =
    number_type(text) and text .. "" or text, number_type(pattern) and pattern .. "" or pattern
  if real.type(text) ~= "string" or real.type(pattern) ~= "string" then return 0 end
  if plain then return #text * 1.0 * #pattern end
  local bare = gsub(gsub(pattern, "%%[b1-9]", "*"), "%%.", "x")
  local repeats, choices =
    real.select(2, gsub(bare, "[*+-]", "")), real.select(2, gsub(bare, "%?", ""))
  return (#text + 1.0) ^ (repeats + (sub(pattern, 1, 1) == "^" and 0 or 1))
    * 2.0 ^ choices
    * #pattern
end

---Lua's own libraries cannot be interrupted, so a call that might take long is refused beforehand.
local function bound_libraries()
  local own = gsub(getinfo(1, "S").source, "restricted.lua$", "")
  local function bound(library, name, cost, most)
    local call = library[name]
    library[name] = function(...)
      if
        cost(...) > most
        and (getinfo(1, "t").istailcall or sub(getinfo(2, "S").source, 1, #own) ~= own)
      then
        refuse "a call that might take that long"
      end
      return call(...)
    end
  end
  bound(
    string,
    "find",
    function(text, pattern, _, plain) return worst_steps(text, pattern, plain) end,
    MOST_STEPS
  )
  for _, name in ipairs { "match", "gmatch", "gsub" } do
    bound(
      string,
      name,
      function(text, pattern) return worst_steps(text, pattern, false) end,
      MOST_STEPS
    )
  end
  local tonumber = tonumber
  bound(string, "rep", function(_, count) return tonumber(count) or 0 end, MOST_STEPS)
  bound(
    table,
    "move",
    function(_, first, last) return (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0) end,
    MOST_ITEMS
  )
  local function length(list)
    if real.type(list) ~= "table" then return real.type(list) == "userdata" and 1 / 0 or 0 end
    local metatable = metatable_of(list)
    return metatable and real.rawget(metatable, "__len") and 1 / 0 or real.rawlen(list)
  end
  for _, name in ipairs { "insert", "remove", "sort" } do
    bound(table, name, length, MOST_ITEMS)
  end
end

return function()
  local runtime = require "lamina.runtime"
  local threads, most = runtime.threads, runtime.threads()
  function runtime.threads(count)
    return threads(number_type(count) and count > most and most or count)
  end
  function runtime.memory_limit() refuse "the memory limit" end
  bound_libraries()
  confine_modules()
  keep_watched()
  rawset(string, "dump", nil)
  -- A chunk's name could pass it off as one of lamina's, so none is taken.
  rawset(_G, "load", function(chunk, _, _, ...) return real.load(chunk, "=(load)", "t", ...) end)
end
