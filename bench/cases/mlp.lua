-- One Adam step of the stiffness study's network, on a batch of 32.
local lamina = require "lamina"
local measure = require "bench.measure"

local nn = lamina.nn

local function step_seconds()
  local net = nn.sequential {
    nn.linear(100, 150),
    nn.relu(),
    nn.linear(150, 150),
    nn.relu(),
    nn.linear(150, 150),
    nn.relu(),
    nn.dropout(0.3),
    nn.linear(150, 4),
  }
  local adam, loss, random = nn.adam(net), nn.mse(), lamina.random.stream()
  local x, y = random:normal({ 32, 100 }):astype "f32", random:normal({ 32, 4 }):astype "f32"
  return measure.best(500, function()
    net:backward(loss:gradient(net:forward(x), y))
    adam:step()
  end)
end

return function()
  return measure.beside_peer {
    label = "MLP step against PyTorch",
    time = step_seconds,
    script = "nn_peer.py",
    figure = "mlp_step",
    speedup = 3,
  }
end
