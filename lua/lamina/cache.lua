-- Trained networks, kept by the set-up that they were trained for. An entry is written under a
-- temporary name and renamed, so processes share the folder without locks.
local array = require "lamina.array"
local bytes = require "lamina.core.bytes"
local json = require "lamina.json"
local lamina = require "lamina"
local nn = require "lamina.nn"
local options = require "lamina.options"
local output = require "lamina.output"
local runtime = require "lamina.runtime"
local unfinished = require "lamina.unfinished"

local EXTRAS = { metadata = { "table", {} }, arrays = { "table", {} } }

---Trained networks, kept by the set-up that they were trained for.
---@class lamina.cache
local cache = {}

local chosen_folder ---@type string?

---@param name string
---@return string? value nil if it is empty
local function variable(name) return (os.getenv(name) or ""):match "^.+" end

---@return string?
local function default_folder()
  local base = (variable "XDG_CACHE_HOME" or ""):match "^/.*" -- XDG says to ignore a relative one
  local home = variable "HOME"
  return variable "LAMINA_CACHE" or base and base .. "/lamina" or home and home .. "/.cache/lamina"
end

---Returns the folder in use until now, and takes another if one is given.
---@param path? string|false false goes back to the environment's
---@return string? before nil if the environment names none
function cache.folder(path)
  if path and not (type(path) == "string" and path:find "^[^\0]+$") then
    error("the cache folder needs a name", 2)
  end
  local before = chosen_folder or default_folder()
  if path ~= nil then chosen_folder = path or nil end
  return before
end

---@param kind string
---@param setup table
---@return string
local function key_of(kind, setup)
  local ok, problem = pcall(json.encode, setup) -- also refuses a table that holds itself
  if not ok then error("a set-up must hold only plain values: " .. tostring(problem), 3) end
  return json.encode { kind = kind, version = lamina.version, setup = json.with_integers(setup) }
end

---@param path string
---@param key string
---@return lamina.network? net nil if the entry is missing, damaged or another set-up's
---@return table? extras
local function load(path, key)
  local ok, net, stored = pcall(nn.load, path)
  if not ok or stored.metadata.key ~= key then return end
  return net, { metadata = stored.metadata.content, arrays = stored.arrays }
end

---The extras as they come back from a file.
---@param given? lamina.network_extras
---@return table
local function as_stored(given)
  local extras, arrays = options.read(given, EXTRAS), {}
  for name, values in pairs(extras.arrays) do
    arrays[name] = array.from(values)
  end
  return { metadata = json.decode(json.encode(extras.metadata)), arrays = arrays }
end

---The network for a set-up: from the cache, or else built and kept there if that is possible.
---@param kind string what the network is for; it begins the file's name
---@param setup table of plain values: everything that the training depends on
---@param build fun(kept: lamina.unfinished): lamina.network, lamina.network_extras?
---@return lamina.network net
---@return { metadata: table, arrays: table<string, lamina.array> } extras
---@return boolean was_cached
function cache.network(kind, setup, build)
  if type(kind) ~= "string" or not kind:find "^%w[%w_.-]*$" then
    error("the kind of a cached network is a word, such as 'modulus'", 2)
  elseif type(setup) ~= "table" or type(build) ~= "function" then
    error("cache.network takes a kind, a table of the set-up and a function that builds", 2)
  end
  local key, folder = key_of(kind, setup), cache.folder()
  local stem = ("%s-%016x"):format(kind, bytes.checksum(key))
  local name = stem .. ".safetensors"
  if folder then
    local net, extras = load(folder .. "/" .. name, key)
    if net and extras then
      unfinished.remove(folder, stem)
      return net, extras, true
    end
  end
  local kept = unfinished.open(folder, stem, key .. runtime.isa())
  local net, given = build(kept)
  if options.class_of(net) ~= "lamina.network" then
    error("the function that builds must return a network, got " .. type(net), 2)
  end
  local extras = as_stored(given)
  if folder then
    local entry = { metadata = { key = key, content = extras.metadata }, arrays = extras.arrays }
    pcall(function() nn.save(output.open(folder):path(name), net, entry) end)
  end
  kept:remove()
  return net, extras, false
end

return cache
