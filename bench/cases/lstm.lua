-- The thermography study's network on curves of 360 steps: one Adam step on a batch of 51, and the
-- prediction of 256 curves.
local lamina = require "lamina"
local measure = require "bench.measure"

local nn = lamina.nn

local function classifier(units)
  return nn.sequential { nn.lstm(1, units), nn.last(), nn.dropout(0.2), nn.linear(units, 2) }
end

local function curves(count) return lamina.random.stream():normal({ count, 360 }):astype "f32" end

local seconds = {}

function seconds.step(units)
  local net <close> = classifier(units)
  local adam, loss, x = nn.adam(net), nn.cross_entropy(), curves(51)
  local classes = x:slice({}, 1):gt(0) + 1
  return measure.best(6, function()
    net:backward(loss:gradient(net:forward(x), classes))
    adam:step()
  end)
end

function seconds.predict(units)
  local net, x = classifier(units), curves(256)
  return measure.best(6, function() net:predict(x) end)
end

local TARGETS =
  { { "step", 30, 3 }, { "step", 120, 1.35 }, { "step", 360, 1 }, { "predict", 30, 4 } }

return function()
  local rows = {}
  for _, target in ipairs(TARGETS) do
    local task, units, speedup = table.unpack(target)
    local pair = measure.beside_peer {
      label = ("LSTM %s, %d units"):format(task, units),
      time = function() return seconds[task](units) end,
      script = ("lstm_peer.py %s %d"):format(task, units),
      figure = "lstm",
      speedup = speedup,
    }
    table.move(pair, 1, #pair, #rows + 1, rows)
  end
  return rows
end
