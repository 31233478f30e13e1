-- A training in progress, as a network file whose extras hold the optimiser's state and the loop's.
-- Its key covers all that the training starts from, so that no other training goes on from it.
local file = require "lamina.core.file"
local json = require "lamina.json"
local lamina = require "lamina"
local named = require "lamina.train.named"
local nn = require "lamina.nn"
local options = require "lamina.options"
local runtime = require "lamina.runtime"
local safetensors = require "lamina.nn.safetensors"

local checkpoint = { SECONDS = 5, SHARE = 0.02 } -- between saves; the most of the time they take

---@class lamina.checkpoint_options
---@field path string
---@field optimiser lamina.optimiser|lamina.muon
---@field settings table plain values that the training depends on
---@field data lamina.named_arrays that it starts from
---@field state table plain values that it changes; they are saved, and put back in place
---@field arrays table<string, lamina.named_arrays> groups of arrays that it changes, likewise
---@field accepts? fun(state: table): boolean a further test of a file, before anything is changed

---@class lamina.checkpoint
---@field private o lamina.checkpoint_options
---@field private key string
---@field private next_save number
local Checkpoint = {}
Checkpoint.__index = Checkpoint

---@param groups table<string, lamina.named_arrays>
---@return lamina.named_arrays arrays under "GROUP.NAME"
local function flattened(groups)
  local arrays = {}
  for group, members in pairs(groups) do
    for name, values in pairs(members) do
      arrays[group .. "." .. name] = values
    end
  end
  return arrays
end

---Puts the training back as it was saved, if the file is whole and its own.
---@return integer done turns; 0 to start from the beginning
function Checkpoint:resume()
  local o = self.o
  local loaded, net, extras = pcall(nn.load, o.path)
  local saved = loaded and extras.metadata
  if not saved or saved.key ~= self.key or o.accepts and not o.accepts(saved.state) then
    return 0
  end
  local function stored(_, name) return extras.arrays["optimiser." .. name] end
  o.optimiser:restore(options.map(o.optimiser:state(), stored))
  o.optimiser:rate(saved.rate)
  named.assign(o.optimiser:network():parameters(), net:parameters())
  named.assign(flattened(o.arrays), extras.arrays)
  for key, value in pairs(saved.state) do
    o.state[key] = value
  end
  return saved.done
end

---Whether it is time to save.
---@return boolean
function Checkpoint:due() return runtime.clock() >= self.next_save end

---@param done integer turns
function Checkpoint:save(done)
  local o, started = self.o, runtime.clock()
  self.next_save = math.huge -- a disk that refuses this is not asked again
  nn.save(o.path, o.optimiser:network(), {
    metadata = { key = self.key, rate = o.optimiser:rate(), done = done, state = o.state },
    arrays = flattened(options.join(o.arrays, { optimiser = o.optimiser:state() })),
  })
  local now = runtime.clock()
  self.next_save = now + math.max(checkpoint.SECONDS, (now - started) / checkpoint.SHARE)
end

---Call it before the first step.
---@param o lamina.checkpoint_options
---@return lamina.checkpoint
function checkpoint.open(o)
  local net = o.optimiser:network()
  local text =
    json.encode { o.settings, o.state, net:architecture(), lamina.version, runtime.isa() }
  local start =
    flattened { data = o.data, weights = net:parameters(), optimiser = o.optimiser:state() }
  return setmetatable({
    o = o,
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
