-- A network as a safetensors file: the layers in the metadata, the parameters under their own
-- names, and the user's arrays under "arrays.NAME".
local array = require "lamina.array"
local core = require "lamina.core.nn"
local errors = require "lamina.errors"
local json = require "lamina.json"
local options = require "lamina.options"
local safetensors = require "lamina.nn.safetensors"

local FORMAT, VERSION = "lamina.nn", 1
local FEW_WEIGHTS = 1 << 20 -- cheap to make, after which the error can name the missing array

local file = {}

---What travels with a network, such as its scalers.
---@class lamina.network_extras
---@field metadata? table strings, finite numbers, booleans and tables of them
---@field arrays? table<string, lamina.array|table>

local layout = safetensors.layout

---@param arrays table<string, lamina.array>
---@param header table<string, string>
---@return string
local function checksum(arrays, header)
  return safetensors.checksum(arrays, ("%s%s"):format(header.layers, header.metadata))
end

---@param path string
---@param net lamina.network
---@param extras { metadata: table, arrays: table }
local function write(path, net, extras)
  local arrays = net:parameters()
  for name, values in pairs(extras.arrays) do
    if type(name) ~= "string" or not (array.is(values) or type(values) == "table") then
      error(("arrays must map names to arrays, got a %s under '%s'"):format(type(values), name), 0)
    end
    arrays["arrays." .. name] = array.from(values)
  end
  local header = {
    format = FORMAT,
    version = tostring(VERSION),
    layers = json.encode(net:architecture()),
    metadata = json.encode(extras.metadata),
  }
  header.checksum = checksum(arrays, header)
  safetensors.write(path, arrays, header)
end

---@param header table<string, any>
local function check_version(header)
  local version = header.format == FORMAT and math.tointeger(tonumber(header.version))
  if not version then error("this safetensors file is not a lamina network", 0) end
  if version > VERSION then
    local problem = "it has format version %d, and this lamina reads up to version %d"
    error(problem:format(version, VERSION), 0)
  end
end

---@param architecture table?
---@param arrays table<string, lamina.array>
---@return lamina.network
local function build(architecture, arrays)
  local layers = {}
  for i, layer in ipairs(architecture or {}) do
    local kind = type(layer) == "table" and layer[1]
    if not core.layers[kind] then error(("layer %d is of unknown kind '%s'"):format(i, kind), 0) end
    local ok, made = pcall(function() return core.layers[kind](table.unpack(layer, 2)) end)
    if not ok and made:find "not enough memory" then error(made, 0) end
    layers[i] = ok and made or error(("layer %d, %s, has impossible settings"):format(i, kind), 0)
  end
  local needed, stored = core.count_weights(layers), 0
  for _, values in pairs(arrays) do
    stored = stored + values:size()
  end
  if needed > stored + FEW_WEIGHTS then
    error(("its layers have %.0f weights, but it holds only %d"):format(needed, stored), 0)
  end
  return core.sequential(layers)
end

---@param path string
---@return lamina.network
---@return lamina.network_extras
local function read(path)
  local arrays, header = safetensors.read(path)
  check_version(header)
  if header.checksum and header.checksum ~= checksum(arrays, header) then
    error("the file is damaged: its checksum does not match", 0)
  end
  local net = build(json.decode(header.layers), arrays)
  for name, parameter in pairs(net:parameters()) do
    local found = arrays[name] and layout(arrays[name]) or "nothing"
    if found ~= layout(parameter) then
      error(("'%s' must be %s, got %s"):format(name, layout(parameter), found), 0)
    end
    parameter:assign(arrays[name])
  end
  local extras = { metadata = json.decode(header.metadata) or {}, arrays = {} }
  for name, values in pairs(arrays) do
    local own_name = name:match "^arrays%.(.*)"
    if own_name then extras.arrays[own_name] = values end
  end
  return net, extras
end

---@param action string
---@param path string
---@param problem any
local function fail(action, path, problem)
  error(("cannot %s '%s': %s"):format(action, path, errors.cause(problem)), 3)
end

---Writes the network, with any extras, as a safetensors file.
---@param path string
---@param net lamina.network
---@param extras? lamina.network_extras
function file.save(path, net, extras)
  if type(path) ~= "string" or options.class_of(net) ~= "lamina.network" then
    error("nn.save takes a file name and a network", 2)
  end
  local checked = options.read(extras, { metadata = { "table", {} }, arrays = { "table", {} } })
  local ok, problem = pcall(write, path, net, checked)
  if not ok then fail("save", path, problem) end
end

---Reads a network and its extras. Nothing in the file is run as code.
---@param path string
---@return lamina.network net
---@return { metadata: table, arrays: table<string, lamina.array> } extras
function file.load(path)
  if type(path) ~= "string" then error("nn.load takes a file name, got " .. type(path), 2) end
  local ok, net, extras = pcall(read, path)
  if not ok then fail("load", path, net) end
  return net, extras
end

return file
