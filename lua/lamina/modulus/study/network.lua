-- The paper's regression: robust scaling, a low-variance filter, and three hidden layers of 150
-- units with dropout, trained by Adam.
local array = require "lamina.array"
local nn = require "lamina.nn"
local stats = require "lamina.stats"
local train = require "lamina.train"

local network = { UNITS = 150, DROPOUT = 0.3, BATCH = 128, RATE = 2e-3 }

-- Scalers are fitted on, and applied to, this many rows at a time, which bounds their memory.
local ROWS_AT_ONCE = 20000
local LEAST_VARIANCE = 1e-2

---@class lamina.regression
---@field net lamina.network
---@field history lamina.history
---@field filter lamina.variance_filter
---@field private inputs lamina.scaler
---@field private outputs lamina.scaler
local Regression = {}
Regression.__index = Regression

---@package
---@param x lamina.array
---@param rows lamina.array
---@return lamina.array
function Regression:prepare(x, rows)
  local prepared = array.zeros({ #rows, #self.filter.columns }, "f32")
  for first = 1, #rows, ROWS_AT_ONCE do
    local part = { first, math.min(first + ROWS_AT_ONCE - 1, #rows) }
    prepared:slice(part):assign(self.filter:apply(self.inputs:apply(x:take(rows:slice(part)))))
  end
  return prepared
end

---@param x lamina.array [sample, feature]
---@return lamina.array y [sample, target]
function Regression:predict(x)
  local scaled = self.net:predict(self:prepare(x, array.range(1, #x)))
  return self.outputs:invert(scaled:astype "f64")
end

---Stores the network with its scalers and its filter.
---@param path string
---@param metadata table
function Regression:save(path, metadata)
  local arrays, kinds = {}, {}
  for _, step in ipairs { "inputs", "filter", "outputs" } do
    for name, value in pairs(self[step]:state()) do
      if name == "kind" then
        kinds[step] = value
      else
        arrays[step .. "." .. name] = value
      end
    end
  end
  nn.save(path, self.net, { metadata = { steps = kinds, about = metadata }, arrays = arrays })
end

---@param inputs integer
---@param outputs integer
---@param seed integer
---@return lamina.network
local function perceptron(inputs, outputs, seed)
  local units = network.UNITS
  return nn.sequential({
    nn.linear(inputs, units),
    nn.relu(),
    nn.linear(units, units),
    nn.relu(),
    nn.linear(units, units),
    nn.relu(),
    nn.dropout(network.DROPOUT),
    nn.linear(units, outputs),
  }, { seed = seed })
end

---@class lamina.regression_options
---@field epochs integer
---@field seed integer
---@field quiet boolean
---@field checkpoint? string it stays, for the caller to remove

---Learns y from x on the given rows, which are in random order. No other row is looked at.
---@param x lamina.array [sample, feature]
---@param y lamina.array [sample, target]
---@param rows lamina.array
---@param o lamina.regression_options
---@return lamina.regression
function network.fit(x, y, rows, o)
  local some = x:take(rows:slice { 1, math.min(#rows, ROWS_AT_ONCE) })
  local targets = y:take(rows)
  local inputs, outputs = stats.robust_scaler(some), stats.standard_scaler(targets)
  local filter = stats.variance_filter(inputs:apply(some), LEAST_VARIANCE)
  local net = perceptron(#filter.columns, y:size(2), o.seed)
  local self =
    setmetatable({ net = net, inputs = inputs, filter = filter, outputs = outputs }, Regression)
  self.history = train.fit {
    net = net,
    data = train.data(self:prepare(x, rows), outputs:apply(targets)),
    optimiser = nn.adam(net, { rate = network.RATE }),
    schedule = train.cosine(),
    epochs = o.epochs,
    batch = network.BATCH,
    seed = o.seed,
    checkpoint = o.checkpoint,
    keep_checkpoint = o.checkpoint ~= nil,
    quiet = o.quiet,
  }
  return self
end

return network
