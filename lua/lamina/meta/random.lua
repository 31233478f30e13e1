---@meta lamina.random

---A reproducible sequence of random numbers. Each draw goes on from where the last one ended.
---@class lamina.stream
local Stream = {}

---Counter-based random numbers.
---@class lamina.random
local random = {}

---@class lamina.stream_options
---@field seed? integer 1 by default
---@field sample? integer 1 to 2^32, and 1 by default
---@field purpose? string a name that keeps apart the different uses of one seed

---A stream that is independent of those with another seed, sample or purpose.
---@param options? lamina.stream_options
---@return lamina.stream
function random.stream(options) end

---Uniform f64 values, or one number without a shape.
---@param shape lamina.shape
---@param low? number 0 by default
---@param high? number 1 by default
---@return lamina.array
---@overload fun(self: lamina.stream, shape?: nil, low?: number, high?: number): number
function Stream:uniform(shape, low, high) end

---Values whose logarithm is uniform, or one number without a shape.
---@param shape lamina.shape
---@param low number above 0
---@param high number
---@return lamina.array
---@overload fun(self: lamina.stream, shape: nil, low: number, high: number): number
function Stream:log_uniform(shape, low, high) end

---Normal f64 values, or one number without a shape.
---@param shape lamina.shape
---@param mean? number 0 by default
---@param std? number 1 by default
---@return lamina.array
---@overload fun(self: lamina.stream, shape?: nil, mean?: number, std?: number): number
function Stream:normal(shape, mean, std) end

---Equally likely i32 values, both ends included, or one integer without a shape.
---@param shape lamina.shape
---@param low integer
---@param high integer
---@return lamina.array
---@overload fun(self: lamina.stream, shape: nil, low: integer, high: integer): integer
function Stream:integers(shape, low, high) end

---The integers 1 to `count` in a random order, as i32.
---@param count integer
---@return lamina.array
function Stream:permutation(count) end

---The generator's next 32-bit words, as f64.
---@param count integer
---@return lamina.array
function Stream:bits(count) end

---Releases the stream.
function Stream:close() end

return random
