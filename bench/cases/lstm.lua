-- The thermography study's network on curves of 360 steps: an Adam step, and a prediction.
local lamina = require "lamina"
local measure = require "bench.measure"

local nn = lamina.nn
local STEPS = 360

local function classifier(units)
  return nn.sequential { nn.lstm(1, units), nn.last(), nn.dropout(0.2), nn.linear(units, 2) }
end

local function task(job, units, batch, speedup)
  local function time()
    local net <close> = classifier(units)
    local x = lamina.random.stream():normal({ batch, STEPS }):astype "f32"
    if job == "predict" then
      return measure.best(5, function() net:predict(x) end)
    end
    local adam, loss, classes = nn.adam(net), nn.cross_entropy(), x:slice({}, 1):gt(0) + 1
    return measure.best(5, function()
      net:backward(loss:gradient(net:forward(x), classes))
      adam:step()
    end)
  end
  return {
    ("%s_%d_%d"):format(job, units, batch),
    label = ("LSTM %s, %d units, batch %d"):format(job, units, batch),
    time = time,
    speedup = speedup,
    flops = (job == "step" and 3 or 1) * batch * STEPS * 2 * (units + 2) * 4 * units,
  }
end

return function()
  return measure.beside_peer {
    script = "lstm_peer.py",
    named = true,
    tasks = {
      task("step", 30, 51, 3),
      task("step", 120, 51, 1.35),
      task("step", 360, 51),
      task("step", 203, 17),
      task("step", 120, 1),
      task("predict", 30, 256, 4),
      task("predict", 203, 101),
      task("predict", 120, 1),
    },
  }
end
