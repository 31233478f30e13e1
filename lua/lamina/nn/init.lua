-- Neural networks: layers, losses, optimisers and files.
local core = require "lamina.core.nn"
local file = require "lamina.nn.file"

---Neural networks: layers, losses, optimisers and files.
---@class lamina.nn: lamina.layers
local nn = {
  sequential = core.sequential,
  skip = core.skip,
  mse = core.mse,
  likelihood = core.likelihood,
  cross_entropy = core.cross_entropy,
  adam = core.adam,
  sgd = core.sgd,
  save = file.save,
  load = file.load,
}

for name, constructor in pairs(core.layers) do
  nn[name] = constructor
end

return nn
