---@meta lamina.core.nn

---The description of a layer; each network that lists it gets weights of its own.
---@class lamina.layer

---@class lamina.layers
local layers = {}

---Computes `x W + b` along the last axis, with W of shape inputs x outputs.
---@param inputs integer
---@param outputs integer
---@return lamina.layer
function layers.linear(inputs, outputs) end

---Computes `max(x, 0)`.
---@return lamina.layer
function layers.relu() end

---Computes `tanh(x)`.
---@return lamina.layer
function layers.tanh() end

---Computes `1 / (1 + exp(-x))`.
---@return lamina.layer
function layers.sigmoid() end

---Computes `x / (1 + exp(-x))`.
---@return lamina.layer
function layers.silu() end

---In training, zeroes each item with probability `rate` and divides the others by `1 - rate`.
---@param rate number
---@return lamina.layer
function layers.dropout(rate) end

---Turns the last axis into probabilities, `exp(x) / sum(exp(x))`.
---@return lamina.layer
function layers.softmax() end

---Long short-term memory, from samples x steps x inputs to samples x steps x units.
---@param inputs integer
---@param units integer
---@param options? { memory?: integer } the first biases keep the cells for up to this many steps
---@return lamina.layer
function layers.lstm(inputs, units, options) end

---Keeps the last step of samples x steps x features.
---@return lamina.layer
function layers.last() end

---Takes the mean over the steps of samples x steps x features.
---@return lamina.layer
function layers.average() end

---Convolves samples x rows x columns x channels, with zeros beyond the edges, and adds a bias.
---@param inputs integer channels
---@param outputs integer channels
---@param size integer the odd side of the filter
---@return lamina.layer
function layers.conv(inputs, outputs, size) end

---Keeps the largest of each 2 x 2 pixels. Odd sizes round up.
---@return lamina.layer
function layers.pool() end

---Repeats each pixel 2 x 2 times.
---@return lamina.layer
function layers.upsample() end

---Ends a skip connection round the layers before it; `nn.skip` counts them for you.
---@param count integer
---@return lamina.layer
function layers.join(count) end

---@class lamina.network
local Network = {}

---Runs a batch in training mode and returns a new f32 array.
---@param x lamina.array|table one sample to a row
---@return lamina.array
function Network:forward(x) end

---Overwrites the gradients, given the loss's gradient with respect to the last `forward`'s output.
---@param gradient lamina.array|table
function Network:backward(gradient) end

---Runs any number of rows in evaluation mode and returns a new f32 array.
---@param x lamina.array|table one sample to a row
---@return lamina.array
function Network:predict(x) end

---Live views of the weights, under names such as "1.weight"; assign to one to set it.
---@return table<string, lamina.array>
function Network:parameters() end

---Live views of the gradients, under the parameters' names.
---@return table<string, lamina.array>
function Network:gradients() end

---Each layer as its constructor's name and arguments, such as `{ "linear", 100, 150 }`.
---@return (string|number|table)[][]
function Network:architecture() end

---Frees the network's buffers now.
function Network:close() end

---@class lamina.loss
local Loss = {}

---The mean loss of a batch.
---@param prediction lamina.array|table
---@param target lamina.array|table
---@return number
function Loss:value(prediction, target) end

---The derivative of the mean loss with respect to the prediction, and the loss itself.
---@param prediction lamina.array|table
---@param target lamina.array|table
---@return lamina.array gradient
---@return number value
function Loss:gradient(prediction, target) end

---Releases the loss.
function Loss:close() end

---@class lamina.optimiser
local Optimiser = {}

---Moves the weights by the gradients of the last `backward`.
function Optimiser:step() end

---Returns the learning rate, and then sets it if one is given.
---@param rate? number
---@return number before
function Optimiser:rate(rate) end

---The network that this optimiser trains.
---@return lamina.network
function Optimiser:network() end

---A copy of all that later steps depend on but the weights: the running `moments`, the `counters`
---of steps and of the network's dropout, and the `settings` of both.
---@return table<string, lamina.array>
function Optimiser:state() end

---Goes back to the moments and the counters of a state. The settings stay as they are.
---@param state table<string, lamina.array>
function Optimiser:restore(state) end

---Frees the optimiser's state now.
function Optimiser:close() end

local nn = { layers = layers }

---Chains the layers into a network; the seed (default 1) fixes its first weights and its dropout.
---@param list lamina.layer[]
---@param options? { seed?: integer }
---@return lamina.network
function nn.sequential(list, options) end

---How many weights a network of these layers would have.
---@param list lamina.layer[]
---@return number
function nn.count_weights(list) end

---Runs the layers, and puts their output after its own input along the last axis.
---@param list lamina.layer[]
---@return lamina.layer
function nn.skip(list) end

---The mean squared error over all items.
---@return lamina.loss
function nn.mse() end

---The negative log-likelihood of k targets under logistic distributions. A prediction is their k
---centres, then the logarithms of their k scales.
---@return lamina.loss
function nn.likelihood() end

---The mean of `-ln softmax(logits)[class]`, with class numbers from 1 as targets.
---@return lamina.loss
function nn.cross_entropy() end

---@class lamina.adam_options
---@field rate? number default 1e-3
---@field weight_decay? number decoupled, as in AdamW; default 0
---@field betas? number[] default { 0.9, 0.999 }
---@field epsilon? number default 1e-8
---@field clip? number the largest norm of all gradients together; default none

---The Adam optimiser.
---@param net lamina.network
---@param options? lamina.adam_options
---@return lamina.optimiser
function nn.adam(net, options) end

---@class lamina.sgd_options
---@field rate? number default 1e-2
---@field momentum? number default 0
---@field weight_decay? number default 0
---@field clip? number the largest norm of all gradients together; default none

---Stochastic gradient descent.
---@param net lamina.network
---@param options? lamina.sgd_options
---@return lamina.optimiser
function nn.sgd(net, options) end

---Raises "<what> is not finite in row N" on NaN, or on a value beyond the range of f32.
---@param values lamina.array|table
---@param what string
function nn.check_finite(values, what) end

return nn
