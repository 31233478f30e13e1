local array = require "lamina.array"
local nn = require "lamina.nn"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local noise, wave = support.noise, support.wave

local function assert_near(expected, actual, tolerance)
  support.assert_near(array.from(expected):reshape(actual:shape()), actual, tolerance)
end

local function small_net(activation)
  local net = nn.sequential { nn.linear(3, 5), nn[activation](), nn.linear(5, 2) }
  local parameters = net:parameters()
  for phase, name in ipairs { "1.weight", "1.bias", "3.weight", "3.bias" } do
    parameters[name]:assign(wave(parameters[name]:shape(), phase))
  end
  return net
end

local X, Y = wave({ 2, 3 }, 5), wave({ 2, 2 }, 6)

-- From PyTorch in float64, with the weights of small_net, on X and Y.
local OUTPUTS = {
  relu = { -1.7657125, 1.5130561, -1.1391167, 1.4186739 },
  tanh = { -0.3259145, 0.3009317, -0.0858082, 0.9363919 },
  sigmoid = { -0.8273726, 0.9255111, -0.7589701, 1.1499564 },
  silu = { -1.6137104, 1.4213263, -0.8121026, 1.2244416 },
}
local AFTER_FIVE_STEPS = {
  { "adam", { rate = 0.01 }, { -0.0187613, 0.1276680, -0.1361025, 0.7449411 } },
  {
    "adam",
    { rate = 0.01, weight_decay = 0.5, betas = { 0.8, 0.9 }, epsilon = 0.01 },
    { -0.0242675, 0.1183767, -0.1231344, 0.7349098 },
  },
  { "sgd", { rate = 0.05 }, { 0.1296698, -0.0191430, -0.1911844, 0.6753915 } },
  {
    "sgd",
    { rate = 0.05, momentum = 0.9, weight_decay = 0.1 },
    { 0.7709993, -0.4063890, -0.3563406, 0.3193958 },
  },
}

describe("layers", function()
  support.on_each_isa("give PyTorch's outputs", function()
    for activation, expected in pairs(OUTPUTS) do
      assert_near(expected, small_net(activation):forward(X), 1e-6)
      assert_near(expected, small_net(activation):predict(X), 1e-6)
    end
  end)

  support.on_each_isa("multiply as BLAS does in f64, at ragged sizes", function()
    local sizes = { { 1, 1, 1 }, { 7, 3, 5 }, { 13, 17, 33 }, { 55, 300, 70 }, { 401, 20, 270 } }
    for _, size in ipairs(sizes) do
      local rows, inputs, outputs = table.unpack(size)
      local net = nn.sequential { nn.linear(inputs, inputs), nn.linear(inputs, outputs) }
      local x, dy =
        noise({ rows, inputs }, 1):astype "f64", noise({ rows, outputs }, 2):astype "f64"
      local p, gradients = net:parameters(), net:gradients()
      local hidden = x:matmul(p["1.weight"]) + p["1.bias"]
      assert_near(hidden:matmul(p["2.weight"]) + p["2.bias"], net:forward(x), 1e-5)
      net:backward(dy)
      local hidden_gradient = dy:matmul(p["2.weight"]:transpose())
      assert_near(hidden:transpose():matmul(dy), gradients["2.weight"], 1e-3)
      assert_near(dy:sum(1), gradients["2.bias"], 1e-3)
      assert_near(x:transpose():matmul(hidden_gradient), gradients["1.weight"], 1e-3)
    end
  end)

  support.on_each_isa("keep tanh's relative accuracy from tiny to huge inputs", function()
    local net = nn.sequential { nn.tanh() }
    for _, x in ipairs { 1e-3, 0.1, 0.29, 0.31, -2, 20, -300 } do
      local expected = 1 - 2 / (math.exp(2 * x) + 1)
      assert.near(1, net:predict({ { x } })[1][1] / expected, 1e-6)
    end
  end)

  for _, kind in ipairs { "relu", "tanh", "sigmoid", "silu", "dropout" } do
    it("has the gradients of finite differences around " .. kind, function()
      local x, y, loss = noise({ 3, 2, 4 }, 3), noise({ 3, 2, 2 }, 4), nn.mse()
      -- A fresh network repeats its weights and its first dropout mask.
      local function fresh()
        local middle = kind == "dropout" and nn.dropout(0.4) or nn[kind]()
        return nn.sequential { nn.tanh(), nn.linear(4, 5), middle, nn.linear(5, 2) }
      end
      local function shifted(name, index, by)
        local net = fresh()
        local values = net:parameters()[name]:flatten()
        values[index] = values[index] + by
        return loss:value(net:forward(x), y)
      end
      local net = fresh()
      net:backward(loss:gradient(net:forward(x), y))
      for name, gradient in pairs(net:gradients()) do
        for i, actual in ipairs(gradient:flatten():totable()) do
          assert.near((shifted(name, i, 1e-3) - shifted(name, i, -1e-3)) / 2e-3, actual, 1e-4)
        end
      end
    end)
  end

  it("name a bad setting", function()
    assert.error_matches(function() nn.linear(0, 3) end, "linear: inputs must be an integer in 1")
    assert.error_matches(function() nn.linear(3, 2.5) end, "outputs must be an integer.*got 2.5")
    assert.error_matches(function() nn.linear(3) end, "outputs must be a number")
    assert.error_matches(function() nn.dropout(1) end, "rate must be at least 0 and below 1, got 1")
    assert.error_matches(function() nn.relu(1) end, "relu takes 0 arguments, got 1")
  end)
end)

describe("nn.dropout", function()
  local ones = array.ones { 400, 250 }

  it("drops its share, independently from item to item and from batch to batch", function()
    local net = nn.sequential { nn.dropout(0.2) }
    local first, second = net:forward(ones):astype "f64", net:forward(ones):astype "f64"
    assert.equal(1.25, first:max())
    assert.near(1, first:mean(), 0.007) -- four standard errors, here and below
    assert.near(1, (first * second):mean(), 0.01)
    assert.near(1, (first:slice { 1, 399 } * first:slice { 2, 400 }):mean(), 0.014)
    assert.near(
      1,
      (first:flatten():slice { 1, -2 } * first:flatten():slice { 2, -1 }):mean(),
      0.014
    )
  end)

  it(
    "does nothing in prediction",
    function() assert_near(ones, nn.sequential({ nn.dropout(0.5) }):predict(ones), 0) end
  )
end)

describe("a network", function()
  local function wide_net(seed)
    local layers = { nn.linear(100, 150), nn.relu(), nn.linear(150, 150), nn.dropout(0.3) }
    layers[5] = nn.linear(150, 4)
    return nn.sequential(layers, { seed = seed })
  end

  it("draws weights from its seed, uniform within 1 / sqrt(inputs)", function()
    local weights = wide_net(3):parameters()["1.weight"]
    assert.equal(weights:bytes(), wide_net(3):parameters()["1.weight"]:bytes())
    assert.not_equal(weights:bytes(), wide_net(4):parameters()["1.weight"]:bytes())
    assert.near(0.1, weights:abs():max(), 1e-4)
    assert.near(0.1 / math.sqrt(3), weights:std(), 1e-3)
  end)

  it("trains and predicts the same bytes on any number of threads #threads", function()
    local x, y = noise({ 131, 100 }, 1), noise({ 131, 4 }, 2)
    local function train()
      local net, loss = wide_net(1), nn.mse()
      local adam = nn.adam(net)
      for _ = 1, 3 do
        net:backward(loss:gradient(net:forward(x), y))
        adam:step()
      end
      return net:predict(x):bytes()
    end
    assert.equal(support.with(runtime.threads, 1, train), support.with(runtime.threads, 2, train))
    assert.equal(support.with(runtime.threads, 1, train), support.with(runtime.threads, 3, train))
  end)

  it("predicts a row alike alone, among many, and from a strided f64 view", function()
    local net, x = wide_net(1), noise({ 500, 100 }, 1)
    local all = net:predict(x)
    assert.equal(all[333]:bytes(), net:predict(x:slice { 333, 333 }):bytes())
    assert.equal(all:flip(1):bytes(), net:predict(x:astype("f64"):flip(1)):bytes())
    assert.same({ 0, 4 }, net:predict(array.zeros { 0, 100 }):shape())
  end)

  it("predicts in less memory than training on the same rows needs", function()
    local net, x = wide_net(1), array.zeros({ 5000, 100 }, "f32")
    local threads, limit =
      runtime.threads(2), runtime.memory_limit(support.settled_memory() + 1000000)
    finally(function()
      runtime.memory_limit(limit)
      runtime.threads(threads)
    end)
    assert.equal(5000, #net:predict(x))
    assert.error_matches(function() net:forward(x) end, "not enough memory")
  end)

  it("shares no buffer with its caller, or between training and prediction", function()
    local plain, disturbed, x = small_net "tanh", small_net "tanh", X:astype "f32"
    local output = plain:forward(x)
    plain:backward(Y)
    plain:forward(x * 2)
    assert_near(OUTPUTS.tanh, output, 1e-6)
    disturbed:forward(x):fill(9)
    disturbed:predict(x:fill(9))
    disturbed:backward(Y)
    assert_near(plain:gradients()["1.weight"], disturbed:gradients()["1.weight"], 0)
  end)

  it("describes itself", function()
    local net = small_net "relu"
    local text = "lamina.network (linear(3, 5) -> relu() -> linear(5, 2); 32 parameters)"
    assert.equal(text, tostring(net))
    assert.same({ { "linear", 3, 5 }, { "relu" }, { "linear", 5, 2 } }, net:architecture())
  end)

  it("names the layer that a shape does not fit", function()
    local net = nn.sequential { nn.linear(3, 5), nn.relu(), nn.linear(4, 2) }
    local text = "layer 3, linear(4, 2): expects 4 features, got 5"
    assert.error_matches(function() net:forward(X) end, text, 1, true)
    assert.error_matches(function() net:predict { 1, 2, 3 } end, "samples x features, got shape 3")
  end)

  it("says where a value is not finite", function()
    local net, x = wide_net(1), noise({ 300, 100 }, 1)
    x[290][1], x[150][7] = math.huge, 0 / 0
    assert.error_matches(function() net:forward(x) end, "the input is not finite in row 150")
    assert.error_matches(function() net:predict(x) end, "the input is not finite in row 150")
    net:parameters()["3.bias"][2] = 0 / 0
    assert.error_matches(function() net:predict(x) end, "layer 3, linear.*not finite in row 1;")
  end)

  it("checks the gradient that it is given", function()
    local net = small_net "relu"
    assert.error_matches(function() net:backward(Y) end, "needs a call of forward first")
    net:forward(X)
    assert.error_matches(function() net:backward(X) end, "shape, 2 x 2, got 2 x 3")
    assert.error_matches(function() net:backward(Y / 0) end, "gradient is not finite in row 1")
  end)

  it("refuses a bad list of layers", function()
    assert.error_matches(function() nn.sequential {} end, "1 to 1000 layers, got 0")
    assert.error_matches(function() nn.sequential { nn.relu } end, "item 1 must be a layer")
    assert.error_matches(function() nn.sequential { nn.relu(), seed = 1 } end, "options follow")
    local huge = nn.linear(1 << 24, 1 << 24)
    assert.error_matches(function() nn.sequential { huge } end, "not enough memory")
  end)

  it("leaves its parameters readable when closed, and nothing else", function()
    local net = small_net "relu"
    local bias, adam = net:parameters()["1.bias"], nn.adam(net)
    net:close()
    collectgarbage()
    assert_near(wave({ 5 }, 2), bias, 1e-7)
    assert.error_matches(function() net:predict(X) end, "closed lamina.network")
    assert.error_matches(function() adam:step() end, "closed lamina.network")
  end)
end)

describe("nn.mse", function()
  local loss = nn.mse()

  it("is the mean over all items", function()
    local gradient, value = loss:gradient({ { 1, 2 }, { 3, 4 } }, { { 0, 2 }, { 5, 1 } })
    assert.equal(3.5, value)
    assert.same({ { 0.5, 0 }, { -1, 1.5 } }, gradient:totable())
    assert.equal(2.5, loss:value({ { 1 }, { 2 } }, { 0, 0 }))
  end)

  it("refuses another shape, and NaN", function()
    assert.error_matches(function() loss:value(Y, { 1, 2 }) end, "shape, 2 x 2, got 2")
    assert.error_matches(function() loss:value({ 1, 2 }, { 1, 0 / 0 }) end, "target .* in row 2")
  end)
end)

describe("optimisers", function()
  support.on_each_isa("take PyTorch's steps", function()
    for _, case in ipairs(AFTER_FIVE_STEPS) do
      local net, loss = small_net "tanh", nn.mse()
      local optimiser = nn[case[1]](net, case[2])
      for _ = 1, 5 do
        net:backward(loss:gradient(net:forward(X), Y))
        optimiser:step()
      end
      assert_near(case[3], net:predict(X), 2e-6)
    end
  end)

  it("step at the rate that was set last", function()
    local net = small_net "tanh"
    local sgd = nn.sgd(net, { rate = 0.5 })
    assert.equal(0.5, sgd:rate(2))
    assert.equal(2, sgd:rate())
    net:gradients()["3.bias"]:fill(1)
    sgd:step()
    assert_near(wave({ 2 }, 4) - 2, net:parameters()["3.bias"], 1e-6)
  end)

  it("name a bad option", function()
    local net = small_net "tanh"
    assert.error_matches(function() nn.adam(net, { rat = 1 }) end, "did you mean 'rate'")
    assert.error_matches(function() nn.adam(net, { epsilon = 0 }) end, "epsilon must be in")
    assert.error_matches(
      function() nn.sgd(net, { momentum = 1 }) end,
      "momentum must be .* below 1"
    )
    assert.error_matches(
      function() nn.sgd(net):rate(-1) end,
      "rate must be .* not negative, got %-1"
    )
  end)
end)

describe("nn.likelihood", function()
  local loss = nn.likelihood()

  it(
    "is the logistic density, which is a quarter of one over the scale at its centre",
    function() assert.near(math.log(4 * 3), loss:value({ { 5, math.log(3) } }, { { 5 } }), 1e-6) end
  )

  it("has the gradient of finite differences", function()
    local prediction, target = noise({ 3, 4 }, 1), noise({ 3, 2 }, 2)
    local gradient = loss:gradient(prediction, target):flatten()
    for i = 1, 12 do
      local step = array.range(1, 12):eq(i):reshape { 3, 4 } * 1e-2
      local slope = (loss:value(prediction + step, target) - loss:value(prediction - step, target))
        / 2e-2
      assert.near(slope, gradient[i], 1e-3)
    end
  end)

  it("needs two outputs for each target", function()
    assert.error_matches(
      function() loss:value({ { 1, 2 } }, { { 1, 2 } }) end,
      "a centre and a scale"
    )
  end)
end)
