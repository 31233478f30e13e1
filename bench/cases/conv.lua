-- A U-Net of 39,000 weights: an Adam step, and a prediction.
local lamina = require "lamina"
local measure = require "bench.measure"

local nn = lamina.nn

local function unet()
  local function conv(inputs, outputs) return nn.conv(inputs, outputs, 3) end
  local relu, pool, up = nn.relu(), nn.pool(), nn.upsample()
  local quarter = nn.skip { pool, conv(24, 32), relu, conv(32, 32), relu, up }
  local half =
    nn.skip { pool, conv(16, 24), relu, conv(24, 24), relu, quarter, conv(56, 24), relu, up }
  local first, last = nn.linear(27, 16), nn.linear(16, 3)
  return nn.sequential { first, relu, conv(16, 16), relu, half, conv(40, 16), relu, last }
end

local function task(name, speedup)
  local job, batch, rows, columns = name:match "(%a+)_(%d+)_(%d+)_(%d+)"
  local function images(channels)
    local shape = { tonumber(batch), tonumber(rows), tonumber(columns), channels }
    return lamina.random.stream():normal(shape):astype "f32"
  end
  local function time()
    local net <close> = unet()
    local x, y = images(27), images(3)
    if job == "predict" then
      return measure.best(5, function() net:predict(x) end)
    end
    local adam, loss = nn.adam(net), nn.mse()
    return measure.best(15, function()
      net:backward(loss:gradient(net:forward(x), y))
      adam:step()
    end)
  end
  local label = ("U-Net %s, %s of %s x %s"):format(job, batch, rows, columns)
  return { name, label = label, time = time, speedup = speedup }
end

return function()
  return measure.beside_peer {
    script = "conv_peer.py",
    named = true,
    tasks = {
      task("step_8_48_48", 1.5),
      task "step_1_100_76",
      task("predict_1_512_640", 1.5),
      task "predict_1_28_36",
    },
  }
end
