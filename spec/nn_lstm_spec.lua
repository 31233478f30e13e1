local array = require "lamina.array"
local nn = require "lamina.nn"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local assert_near = support.assert_near
local noise, wave = support.noise, support.wave

local function stack(readout)
  local net = nn.sequential { nn.lstm(2, 19), nn.lstm(19, 19), nn[readout](), nn.linear(19, 3) }
  local parameters, phase = net:parameters(), 0
  local names = "1.weight 1.recurrent 1.bias 2.weight 2.recurrent 2.bias 4.weight 4.bias"
  for name in names:gmatch "%S+" do
    phase = phase + 1
    parameters[name]:assign(wave(parameters[name]:shape(), phase) / 2)
  end
  return net
end

-- From PyTorch in float64, with the weights of `stack`: the logits before and after three steps of
-- SGD at rate 0.5 on the cross-entropy of classes 3 and 1, with the gradient's norm clipped to 0.2.
local LOGITS = {
  last = {
    before = { -0.2642297, -0.2167552, 0.3200851, -0.2645929, -0.2162075, 0.3203072 },
    after = { 0.0083225, -0.5953281, 0.2878605, 0.0074809, -0.5922105, 0.2889147 },
  },
  average = {
    before = { -0.2430599, -0.2458919, 0.3064235, -0.2447755, -0.2583066, 0.3113383 },
    after = { 0.0121666, -0.5834273, 0.2883305, 0.0116570, -0.5965976, 0.2918446 },
  },
}

describe("nn.lstm", function()
  support.on_each_isa("gives PyTorch's outputs and takes its clipped steps", function()
    for readout, expected in pairs(LOGITS) do
      local net, x, loss = stack(readout), wave({ 2, 9, 2 }, 9), nn.cross_entropy()
      assert_near(array.from(expected.before), net:predict(x):flatten(), 2e-6)
      local sgd = nn.sgd(net, { rate = 0.5, clip = 0.2 })
      for _ = 1, 3 do
        net:backward(loss:gradient(net:forward(x), { 3, 1 }))
        sgd:step()
      end
      assert_near(array.from(expected.after), net:forward(x):flatten(), 5e-6)
    end
  end)

  support.on_each_isa("has the gradients of finite differences, at ragged sizes", function()
    for _, size in ipairs { { 1, 1 }, { 5, 11 }, { 30, 20 }, { 41, 8 }, { 70, 3 }, { 170, 7 } } do
      local units, samples = table.unpack(size)
      for _, ending in ipairs { nn.last(), nn.average(), nn.softmax() } do
        local net = nn.sequential { nn.lstm(3, units), nn.lstm(units, 6), nn.tanh(), ending }
        local x = noise({ samples, 5, 3 }, 1)
        local dy = noise(net:forward(x):shape(), 2):astype "f64"
        net:backward(dy)
        for name, values in pairs(net:parameters()) do
          local start, shift = values:copy(), noise(values:shape(), 3) * 2e-3
          local function at(sign)
            values:assign(start + shift * sign)
            return (net:predict(x) * dy):sum()
          end
          local expected = (at(1) - at(-1)) / 2
          assert.near(
            expected,
            (net:gradients()[name] * shift):sum(),
            3e-6 + 2e-3 * math.abs(expected)
          )
          values:assign(start)
        end
      end
    end
  end)

  it("takes samples x steps as one feature, and gives last() the last step", function()
    local x = noise({ 4, 10 }, 1)
    local all = nn.sequential({ nn.lstm(1, 5) }):predict(x:reshape { 4, 10, 1 })
    assert.same({ 4, 10, 5 }, all:shape())
    assert_near(all:slice({}, 10), nn.sequential({ nn.lstm(1, 5), nn.last() }):predict(x), 0)
  end)

  support.on_each_isa("saturates on huge inputs, and reports a NaN weight", function()
    local net = nn.sequential { nn.lstm(1, 1), nn.last() }
    net:parameters()["1.weight"]:fill(1)
    assert.near(0.9640276, net:predict({ { 1e30, 1e30 } })[1][1], 1e-6) -- tanh(2)
    assert.near(0, net:predict({ { 1e30, -1e30 } })[1][1], 1e-12)
    net:parameters()["1.bias"][2] = 0 / 0
    assert.error_matches(function() net:predict { { 1, 2 } } end, "layer 1, lstm.*not finite")
  end)

  it("spreads its cells' times evenly over its memory", function()
    local bias = nn.sequential({ nn.lstm(1, 400, { memory = 360 }) }):parameters()["1.bias"]
    local input, forget = bias:slice { 1, 400 }, bias:slice { 401, 800 }
    assert_near(-forget, input, 0)
    assert.is_true(forget:min() >= 0 and forget:max() <= math.log(359))
    assert.near(180, forget:exp():mean(), 21) -- four standard errors
    assert.near(358 / math.sqrt(12), forget:exp():std(), 10)
    assert.is_true(bias:slice({ 801, 1600 }):abs():max() <= 0.05)
  end)

  it("learns what came 100 steps before", function()
    local x = noise({ 64, 100 }, 1) * 0.1
    local classes = noise({ 64 }, 2):gt(0) + 1
    x:slice({}, 1):assign(classes * 6 - 9)
    local net = nn.sequential { nn.lstm(1, 8, { memory = 100 }), nn.last(), nn.linear(8, 2) }
    local adam, loss = nn.adam(net, { rate = 0.03, clip = 1 }), nn.cross_entropy()
    for _ = 1, 100 do
      net:backward(loss:gradient(net:forward(x), classes))
      adam:step()
    end
    assert.is_true(loss:value(net:predict(x), classes) < 0.05)
  end)

  it("trains and predicts the same bytes on any number of threads", function()
    local x, y = noise({ 51, 40 }, 1), noise({ 51, 30 }, 2)
    local function train()
      local net = nn.sequential { nn.lstm(1, 30), nn.dropout(0.2), nn.lstm(30, 30), nn.last() }
      local adam = nn.adam(net, { clip = 0.01 })
      for _ = 1, 2 do
        net:backward(nn.mse():gradient(net:forward(x), y))
        adam:step()
      end
      return net:predict(x):bytes()
    end
    for threads = 2, 5 do
      assert.equal(
        support.with(runtime.threads, 1, train),
        support.with(runtime.threads, threads, train)
      )
    end
  end)

  it("keeps no sequence when it predicts the last step", function()
    local net, x = nn.sequential { nn.lstm(1, 30), nn.last() }, array.zeros({ 4, 2000 }, "f32")
    support.with(runtime.memory_limit, support.settled_memory() + 150000, function()
      assert.equal(4, #net:predict(x))
      assert.error_matches(function() net:forward(x) end, "not enough memory")
    end)
  end)

  it("takes a batch in parts when its tape would pass 512 MB", function()
    local wide, x, dy = 1 << 18, noise({ 129, 3 }, 1), noise({ 129, 1 }, 2)
    local function build(middle)
      return nn.sequential {
        nn.lstm(1, 2),
        nn.last(),
        nn.linear(2, wide),
        middle,
        nn.linear(wide, 1),
      }
    end
    local net, sum = build(nn.relu()), 0
    for _, rows in ipairs { { 1, 43 }, { 44, 86 }, { 87, 129 } } do
      net:forward(x:slice(rows))
      net:backward(dy:slice(rows))
      sum = sum + net:gradients()["1.recurrent"]
    end
    support.with(runtime.memory_limit, support.settled_memory() + 300000000, function()
      assert_near(net:predict(x), net:forward(x), 0)
      net:backward(dy)
    end)
    assert_near(sum, net:gradients()["1.recurrent"], 1e-6)
    net:close()

    -- The output is linear in the last layer, so this holds if dropout repeats its masks.
    local dropping <close> = build(nn.dropout(0.5))
    local expected = (dropping:forward(x) * dy):sum()
    dropping:backward(dy)
    local p, g = dropping:parameters(), dropping:gradients()
    assert.near(
      expected,
      (p["5.weight"] * g["5.weight"]):sum() + p["5.bias"][1] * g["5.bias"][1],
      1e-3
    )
  end)

  it("comes back from a file", function()
    local first, path = nn.lstm(1, 4, { memory = 50 }), os.tmpname()
    finally(function() os.remove(path) end)
    local net = nn.sequential { first, nn.lstm(4, 3), nn.average(), nn.softmax() }
    nn.save(path, net)
    local loaded, x = nn.load(path), noise({ 2, 6 }, 1)
    assert.same({ "lstm", 1, 4, { memory = 50 } }, loaded:architecture()[1])
    assert.matches("lstm(1, 4, { memory = 50 }) -> lstm(4, 3) ->", tostring(loaded), 1, true)
    assert.equal(net:predict(x):bytes(), loaded:predict(x):bytes())
  end)

  it("names a bad setting or shape", function()
    local net, readout = nn.sequential { nn.lstm(2, 3) }, nn.sequential { nn.last() }
    local dy = net:forward(array.zeros { 1, 4, 2 })
    net:backward(dy)
    support.assert_refusals {
      { "memory must be an integer in 2.*got 1", nn.lstm, 1, 3, { memory = 1 } },
      { "did you mean 'memory'", nn.lstm, 1, 3, { memroy = 9 } },
      { "units must be a number", nn.lstm, 1 },
      { "expects 2 features, got 3", net.predict, net, array.zeros { 1, 4, 3 } },
      { "samples x steps x features, got 2 axes", net.predict, net, array.zeros { 1, 4 } },
      { "last%(%): expects samples x steps", net.predict, readout, array.zeros { 1, 4 } },
      { "needs a call of forward first", net.backward, net, dy },
      { "clip must be positive, got 0", nn.adam, net, { clip = 0 } },
    }
  end)
end)

describe("nn.softmax and nn.cross_entropy", function()
  local loss, logits = nn.cross_entropy(), { { 0, math.log(3) }, { 1000, -1000 } }

  it("follow their definitions, however large the logits", function()
    local probabilities = nn.sequential({ nn.softmax() }):predict(logits)
    assert_near(array.from { { 0.25, 0.75 }, { 1, 0 } }, probabilities, 1e-7)
    local gradient, value = loss:gradient(logits, { 1, 2 })
    assert.near((math.log(4) + 2000) / 2, value, 1e-6)
    assert_near(array.from { { -0.375, 0.375 }, { 0.5, -0.5 } }, gradient, 1e-7)
    assert.equal(value, loss:value(logits, { { 1 }, { 2 } }))
  end)

  it(
    "refuse a bad label",
    function()
      support.assert_refusals {
        { "class number in 1..2, got 0 in row 2", loss.value, loss, logits, { 1, 0 } },
        { "got 3 in row 1", loss.value, loss, logits, { 3, 1 } },
        { "got 1.5 in row 1", loss.gradient, loss, logits, { 1.5, 1 } },
        { "one class number for each row", loss.value, loss, logits, logits },
        { "prediction is not finite in row 1", loss.value, loss, { { 0 / 0, 1 } }, { 1 } },
      }
    end
  )
end)
