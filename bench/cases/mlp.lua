-- The stiffness study's network: an Adam step, and a prediction.
local lamina = require "lamina"
local measure = require "bench.measure"

local nn = lamina.nn

local WEIGHTS = 100 * 150 + 2 * 150 * 150 + 150 * 4

local function network()
  return nn.sequential {
    nn.linear(100, 150),
    nn.relu(),
    nn.linear(150, 150),
    nn.relu(),
    nn.linear(150, 150),
    nn.relu(),
    nn.dropout(0.3),
    nn.linear(150, 4),
  }
end

local function tasks(batch, speedup)
  local net, random = network(), lamina.random.stream()
  local adam, loss = nn.adam(net), nn.mse()
  local x, y = random:normal({ batch, 100 }):astype "f32", random:normal({ batch, 4 }):astype "f32"
  local function step()
    net:backward(loss:gradient(net:forward(x), y))
    adam:step()
  end
  local function predict() net:predict(x) end
  return {
    { "step_" .. batch, step, repeats = 50, flops = 6 * batch * WEIGHTS, speedup = speedup },
    { "predict_" .. batch, predict, repeats = 50, flops = 2 * batch * WEIGHTS },
  }
end

return function()
  return measure.beside_peer {
    script = "nn_peer.py",
    tasks = measure.joined(tasks(1), tasks(32, 3), tasks(1000)),
  }
end
