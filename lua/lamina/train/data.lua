-- Inputs paired with their targets, served in shuffled batches.
local array = require "lamina.array"
local core = require "lamina.core.nn"
local options = require "lamina.options"
local random = require "lamina.random"

---@class lamina.data
---@field x lamina.array the inputs in f32, one sample to a row
---@field y lamina.array the targets in f32
---@field seed integer of the shuffles
---@field private epochs integer how many passes have been started
local Data = { __name = "lamina.data" }
Data.__index = Data

---@return integer samples
function Data:__len() return #self.x end

---@return string
function Data:__tostring()
  local x, y = table.concat(self.x:shape(), " x "), table.concat(self.y:shape(), " x ")
  return ("lamina.data (%s -> %s)"):format(x, y)
end

---Iterates once over all samples, in a new order at each call. The last batch may be smaller.
---@param size integer
---@param order? { seed?: integer, epoch?: integer } names the order, in place of the next one
---@return fun(): lamina.array?, lamina.array?
function Data:batches(size, order)
  size = options.read({ size = size }, { size = { "count", required = true } }).size
  local o = options.read(order, { seed = { "integer", self.seed }, epoch = { "count" } })
  if not o.epoch then self.epochs = self.epochs + 1 end
  local stream =
    random.stream { seed = o.seed, sample = o.epoch or self.epochs, purpose = "batches" }
  local shuffled, done = stream:permutation(#self), 0
  return function()
    if done == #shuffled then return nil end
    local count = math.min(size, #shuffled - done)
    local rows = shuffled:slice { done + 1, done + count }
    done = done + count
    return self.x:take(rows), self.y:take(rows)
  end
end

---@param values any
---@param name string
---@return lamina.array
local function samples(values, name)
  if not array.is(values) and type(values) ~= "table" then
    error(("%s must be an array or a table of numbers, got %s"):format(name, type(values)), 3)
  end
  if not array.is(values) or values:dtype() ~= "f32" then values = array.from(values, "f32") end
  local finite, problem = pcall(core.check_finite, values, name)
  if not finite then error(problem, 3) end
  return values
end

---Pairs row i of `x` with row i of `y`. Arrays that are already f32 are shared, not copied.
---@param x lamina.array|table
---@param y lamina.array|table
---@param given? { seed?: integer } of the shuffles
---@return lamina.data
return function(x, y, given)
  local o = options.read(given, { seed = { "integer", 1 } })
  x, y = samples(x, "x"), samples(y, "y")
  if #x ~= #y then error(("x has %d rows, but y has %d"):format(#x, #y), 2) end
  if #x == 0 then error("the data has no rows", 2) end
  return setmetatable({ x = x, y = y, seed = o.seed, epochs = 0 }, Data)
end
