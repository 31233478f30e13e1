-- A U-Net of 39,000 weights: one Adam step on eight crops of 48 x 48, and the prediction of one
-- image of 512 x 640.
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

local function noise(shape) return lamina.random.stream():normal(shape):astype "f32" end

local seconds = {}

function seconds.step()
  local net <close> = unet()
  local adam, loss = nn.adam(net), nn.mse()
  local x, y = noise { 8, 48, 48, 27 }, noise { 8, 48, 48, 3 }
  return measure.best(30, function()
    net:backward(loss:gradient(net:forward(x), y))
    adam:step()
  end)
end

function seconds.predict()
  local net, x = unet(), noise { 1, 512, 640, 27 }
  return measure.best(4, function() net:predict(x) end)
end

return function()
  local rows = {}
  for _, task in ipairs { "step", "predict" } do
    local pair = measure.beside_peer {
      label = "U-Net " .. task,
      time = seconds[task],
      script = "conv_peer.py " .. task,
      figure = "conv",
      speedup = 1.5,
    }
    table.move(pair, 1, #pair, #rows + 1, rows)
  end
  return rows
end
