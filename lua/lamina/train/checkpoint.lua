-- A training in progress, as a network file whose extras hold the optimiser's state and the loop's.
-- Its key covers all that the training starts from, so that no other training goes on from it.
local file = require "lamina.core.file"
local json = require "lamina.json"
local lamina = require "lamina"
local nn = require "lamina.nn"
local runtime = require "lamina.runtime"
local safetensors = require "lamina.nn.safetensors"

local checkpoint = { SECONDS = 5, SHARE = 0.02 } -- between saves; the most of the time they take

---Named arrays, in named groups.
---@alias lamina.array_groups table<string, table<string, lamina.array>>

---@class lamina.checkpoint
---@field private path string
---@field private optimiser lamina.optimiser|lamina.muon
---@field private key string
---@field private next_save number
local Checkpoint = {}
Checkpoint.__index = Checkpoint

---@param groups lamina.array_groups
---@param optimiser lamina.optimiser|lamina.muon whose state is one group more
---@return table<string, lamina.array> arrays under "GROUP.NAME"
local function flattened(groups, optimiser)
  local arrays = {}
  local function add(group, members)
    for name, values in pairs(members) do
      arrays[group .. "." .. name] = values
    end
  end
  for group, members in pairs(groups) do
    add(group, members)
  end
  add("optimiser", optimiser:state())
  return arrays
end

---@param arrays table<string, lamina.array>
---@return lamina.array_groups
local function grouped(arrays)
  local groups = {}
  for path, values in pairs(arrays) do
    local group, name = path:match "^(.-)%.(.*)$"
    groups[group] = groups[group] or {}
    groups[group][name] = values
  end
  return groups
end

---Puts the network and the optimiser back as they were saved, if the file is whole and their own.
---@param accepts? fun(state: table): boolean a further test, before anything is changed
---@return table? state as given to `save`; nil to start from the beginning
---@return lamina.array_groups groups
function Checkpoint:resume(accepts)
  local loaded, net, extras = pcall(nn.load, self.path)
  local saved = loaded and extras.metadata
  if not saved or saved.key ~= self.key or accepts and not accepts(saved.state) then
    return nil, {}
  end
  local groups, weights = grouped(extras.arrays), net:parameters()
  for name, parameter in pairs(self.optimiser:network():parameters()) do
    parameter:assign(weights[name])
  end
  self.optimiser:restore(groups.optimiser)
  self.optimiser:rate(saved.rate)
  return saved.state, groups
end

---Whether it is time to save.
---@return boolean
function Checkpoint:due() return runtime.clock() >= self.next_save end

---@param state table of plain values
---@param groups lamina.array_groups
function Checkpoint:save(state, groups)
  local started = runtime.clock()
  self.next_save = math.huge -- a disk that refuses this is not asked again
  nn.save(self.path, self.optimiser:network(), {
    metadata = { key = self.key, rate = self.optimiser:rate(), state = state },
    arrays = flattened(groups, self.optimiser),
  })
  local now = runtime.clock()
  self.next_save = now + math.max(checkpoint.SECONDS, (now - started) / checkpoint.SHARE)
end

---Call it before the first step.
---@param path string
---@param optimiser lamina.optimiser|lamina.muon
---@param settings table of plain values
---@param data table<string, lamina.array>
---@return lamina.checkpoint
function checkpoint.open(path, optimiser, settings, data)
  local net = optimiser:network()
  local text = json.encode { settings, net:architecture(), lamina.version, runtime.isa() }
  local start = flattened({ data = data, weights = net:parameters() }, optimiser)
  return setmetatable({
    path = path,
    optimiser = optimiser,
    key = safetensors.checksum(start, text),
    next_save = runtime.clock() + checkpoint.SECONDS,
  }, Checkpoint)
end

---Writing to it first clears away the temporary file of a save that was killed.
---@param path string
function checkpoint.remove(path)
  pcall(file.write, path, "")
  os.remove(path)
end

return checkpoint
