-- Finds every C function that lamina gives to Lua, and routes its calls through a handler. Modules
-- are found in csrc/bind, and methods in the metatables of whatever a call returns.
-- Load this before any module of lamina that keeps a binding in a local.
local shell = require "spec.support.shell"

local bindings = {
  all = {}, -- of { name, call, owner }, where a method's owner is the name of its type
}

local seen = {}

function bindings.directly(binding, ...) return binding.call(...) end

-- Called as handler(binding, arguments...) in place of each binding.
bindings.handler = bindings.directly

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end
bindings.sorted_keys = sorted_keys

local intercept

local function discover(value)
  local metatable = type(value) == "userdata" and getmetatable(value)
  if not metatable or seen[metatable] or not metatable.__name:find "^lamina" then return end
  seen[metatable] = true
  local methods = metatable.__index
  if type(methods) == "function" then methods = select(2, debug.getupvalue(methods, 1)) end
  intercept(methods or {}, metatable.__name .. ":", metatable.__name)
  intercept(metatable, metatable.__name .. ":", metatable.__name)
end

local function discover_first(...)
  discover((...))
  return ...
end

local function wrap(name, call, owner)
  local binding = { name = name, call = call, owner = owner }
  bindings.all[#bindings.all + 1] = binding
  return function(...) return discover_first(bindings.handler(binding, ...)) end
end

function intercept(functions, prefix, owner)
  for _, key in ipairs(sorted_keys(functions)) do
    local value = functions[key]
    if type(value) == "function" and key ~= "__gc" then
      functions[key] = wrap(prefix .. key, value, owner)
    end
  end
end

local folder = debug.getinfo(1, "S").source:match "^@(.*)spec/trials/" .. "csrc/bind/"
local modules = {}
for _, file in ipairs(shell.list(folder, "%.c$")) do
  local source <close> = assert(io.open(folder .. file))
  for name in source:read("a"):gmatch "int luaopen_lamina_([%w_]+)" do
    modules[#modules + 1] = "lamina." .. name:gsub("^core_", "core.")
  end
end
for _, name in ipairs(modules) do
  local module = require(name)
  if type(module) == "function" then
    package.loaded[name] = wrap(name, module)
  elseif name ~= "lamina.runtime" then -- its settings would change the trial itself
    intercept(module, name .. ".")
  end
end

-- Runs `work` with a handler, and returns its result.
function bindings.under(handler, work)
  bindings.handler = handler
  local result = work()
  bindings.handler = bindings.directly
  return result
end

return bindings
