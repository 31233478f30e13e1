-- Muon: each matrix of weights moves along its averaged gradient with every singular value set to
-- 1, so that faint directions are learned as fast as strong ones. Adam moves all else.
local array = require "lamina.array"
local nn = require "lamina.nn"
local options = require "lamina.options"

local MOMENTUM, ROUNDS = 0.95, 5
local QUINTIC = { 3.4445, -4.7750, 2.0315 } -- of Newton-Schulz; steep at 0 and rough near 1
local LEAST_SIDE = 8 -- a thinner matrix is left to Adam
local STEP = 0.2 -- the root mean square of an update over the rate, which is about Adam's

---@class lamina.muon
---@field private adam lamina.optimiser
---@field private matrices table<string, table<string, lamina.array>> the weights, gradient and mean
local Muon = { __name = "lamina.muon" }
Muon.__index = Muon

---@param matrix lamina.array no wider than it is tall
---@return lamina.array
local function orthogonalised(matrix)
  local x = matrix / (math.sqrt((matrix * matrix):sum()) + 1e-12)
  for _ = 1, ROUNDS do
    local gram = x:transpose():matmul(x)
    x = QUINTIC[1] * x + x:matmul(QUINTIC[2] * gram + QUINTIC[3] * gram:matmul(gram))
  end
  return x
end

---Moves the weights by the gradients of the last `backward`, and uses those up.
function Muon:step()
  local rate = self.adam:rate()
  for _, m in pairs(self.matrices) do
    m.mean:assign(MOMENTUM * m.mean + m.gradient)
    local ahead = orthogonalised(m.gradient + MOMENTUM * m.mean)
    m.weights:assign(m.weights - (rate * STEP * math.sqrt(#ahead)) * ahead)
    m.gradient:fill(0)
  end
  self.adam:step()
end

---Returns the learning rate, and then sets it if one is given.
---@param rate? number
---@return number before
function Muon:rate(rate) return self.adam:rate(rate) end

---The network that this optimiser trains.
---@return lamina.network
function Muon:network() return self.adam:network() end

---A copy of all that later steps depend on but the weights.
---@return table<string, lamina.array>
function Muon:state()
  local state = self.adam:state()
  for name, m in pairs(self.matrices) do
    state[name] = m.mean:copy()
  end
  return state
end

---Goes back to a state.
---@param state table<string, lamina.array>
function Muon:restore(state)
  self.adam:restore(state)
  for name, m in pairs(self.matrices) do
    m.mean:assign(state[name] or error(("the state lacks '%s'"):format(name), 2))
  end
end

---Frees the optimiser's state now.
function Muon:close() self.adam:close() end
Muon.__close = Muon.close

---The Muon optimiser, which orthogonalises the step of each matrix. Adam moves all else.
---@param net lamina.network
---@param given? { rate?: number, weight_decay?: number } 0.001 and 0 by default
---@return lamina.muon
return function(net, given)
  local o =
    options.read(given, { rate = { "positive", 1e-3 }, weight_decay = { "nonnegative", 0 } })
  local self, gradients = { adam = nn.adam(net, o), matrices = {} }, net:gradients()
  local function tall(values)
    local matrix = values:reshape { -1, values:size(values:rank()) }
    return #matrix < matrix:size(2) and matrix:transpose() or matrix
  end
  for name, weights in pairs(net:parameters()) do
    local matrix = tall(weights)
    if matrix:size(2) >= LEAST_SIDE then
      local mean = array.zeros(matrix:shape(), "f32")
      self.matrices[name] = { weights = matrix, gradient = tall(gradients[name]), mean = mean }
    end
  end
  return setmetatable(self, Muon)
end
