-- Takes from a state what an untrusted script must not have: the world outside it, bytecode, and
-- ways to compute where the watch on its time cannot reach. The core refuses files by itself.
local bound_libraries = require "lamina.restricted.bounds"

local OUTSIDE = { "io", "debug", "package", "dofile", "loadfile" }

local real = {}
for _, name in ipairs {
  "error",
  "load",
  "pcall",
  "rawget",
  "require",
  "select",
  "setmetatable",
  "type",
} do
  real[name] = _G[name]
end
local metatable_of, find, number_type = debug.getmetatable, string.find, math.type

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
  rawset(_G, "require", function(name)
    local own = real.type(name) == "string"
      and (name == "lamina" or find(name, "^lamina%.[%l%d_.]+$"))
    local hidden = own and (name == "lamina.embedded" or find(name, "^lamina%.+restricted"))
    if not (own and not hidden or name == "dkjson" or name == "lfs") then refuse "that module" end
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

return function()
  local runtime = require "lamina.runtime"
  local threads, most = runtime.threads, runtime.threads()
  function runtime.threads(count)
    return threads(number_type(count) and count > most and most or count)
  end
  function runtime.memory_limit() refuse "the memory limit" end
  bound_libraries(refuse)
  confine_modules()
  keep_watched()
  rawset(string, "dump", nil)
  -- A chunk's name could pass it off as one of lamina's, so none is taken.
  rawset(_G, "load", function(chunk, _, _, ...) return real.load(chunk, "=(load)", "t", ...) end)
end
