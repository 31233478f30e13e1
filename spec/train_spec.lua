local array = require "lamina.array"
local nn = require "lamina.nn"
local random = require "lamina.random"
local train = require "lamina.train"

describe("train.data", function()
  local function counting(seed)
    return train.data(array.range(1, 10):reshape { 10, 1 }, array.range(1, 10) * 2, { seed = seed })
  end

  local function one_epoch(data)
    local order, sizes = {}, {}
    for x, y in data:batches(4) do
      assert.same((x:flatten() * 2):totable(), y:totable())
      table.move(x:flatten():totable(), 1, #x, #order + 1, order)
      sizes[#sizes + 1] = #x
    end
    return order, sizes
  end

  it("serves each pair once an epoch, in an order that its seed fixes", function()
    local data = counting(5)
    local order, sizes = one_epoch(data)
    assert.same({ 4, 4, 2 }, sizes)
    assert.same(order, (one_epoch(counting(5))))
    assert.not_same(order, (one_epoch(counting(6))))
    assert.not_same(order, (one_epoch(data)))
    table.sort(order)
    assert.same(array.range(1, 10):totable(), order)
  end)

  it("names what is wrong", function()
    assert.error_matches(
      function() train.data({ { 1 } }, { 1, 2 }) end,
      "x has 1 rows, but y has 2"
    )
    assert.error_matches(
      function() train.data({ 1, 2 }, { 1, 0 / 0 }) end,
      "y is not finite in row 2"
    )
    assert.error_matches(function() train.data { 1 } end, "y must be an array")
    assert.error_matches(function() counting():batches(0) end, "'size' must be a positive integer")
  end)
end)

describe("schedules", function()
  local function assert_rates(expected, schedule)
    for epoch, rate in ipairs(expected) do
      assert.near(rate, schedule(epoch, #expected, 2), 1e-12)
    end
  end

  it("follow their formulas", function()
    assert_rates({ 2, 1.5, 0.5 }, train.cosine())
    assert_rates({ 2, 1.75, 1.25 }, train.cosine { final = 0.5 })
    assert_rates({ 2, 2, 1, 1, 0.5 }, train.step { every = 2, factor = 0.5 })
    assert_rates({ 0.5, 1, 1.5, 2, 2 }, train.warmup { epochs = 3 })
    assert_rates({ 1, 2, 1.5, 0.5 }, train.warmup { epochs = 1, after = train.cosine() })
  end)
end)

describe("train.fit", function()
  local x = random.stream({ seed = 1 }):normal { 200, 2 }
  local y = x:matmul { { 2 }, { -3 } } + 0.5
  local data = train.data(x, y)

  local function fit(options)
    options.net = options.net or nn.sequential { nn.linear(2, 1) }
    options.data, options.quiet = options.data or data, true
    return train.fit(options), options.net
  end

  it("recovers a linear law, and leaves the optimiser's rate as it was", function()
    local net = nn.sequential { nn.linear(2, 1) }
    local adam = nn.adam(net, { rate = 0.1 })
    local history = fit { net = net, optimiser = adam, epochs = 40, schedule = train.cosine() }
    local parameters = net:parameters()
    assert.near(2, parameters["1.weight"][1][1], 1e-3)
    assert.near(-3, parameters["1.weight"][2][1], 1e-3)
    assert.near(0.5, parameters["1.bias"][1], 1e-3)
    assert.same({ 40, 40, "epochs" }, { #history.loss, history.best_epoch, history.stopped })
    assert.near(0.05, history.rate[21], 1e-12)
    assert.equal(0.1, adam:rate())
  end)

  it("learns a product, which no linear model can", function()
    local product = x:slice({}, 1) * x:slice({}, 2)
    local net = nn.sequential { nn.linear(2, 32), nn.relu(), nn.linear(32, 1) }
    fit { net = net, data = train.data(x, product), optimiser = nn.adam(net, { rate = 0.01 }) }
    assert.is_true(nn.mse():value(net:predict(x), product) < 0.02 * product:std() ^ 2)
  end)

  it("weighs a short last batch by its size", function()
    local history, net = fit { epochs = 1, batch = 64, schedule = function() return 0 end }
    assert.near(nn.mse():value(net:predict(x), y), history.loss[1], 1e-9)
  end)

  it("stops when validation worsens, and restores the best weights", function()
    -- On its way to the law, the network passes by the half of it.
    local net, halfway = nn.sequential { nn.linear(2, 1) }, train.data(x, y / 2)
    local history = fit { net = net, optimiser = nn.sgd(net), validation = halfway, patience = 3 }
    assert.equal("patience", history.stopped)
    assert.is_true(history.best_epoch > 1)
    assert.equal(history.best_epoch + 3, #history.validation_loss)
    assert.equal(
      math.min(table.unpack(history.validation_loss)),
      nn.mse():value(net:predict(x), halfway.y)
    )
  end)

  it("repeats itself for one seed", function()
    local first = fit { epochs = 3, seed = 4 }
    assert.same(first, (fit { epochs = 3, seed = 4 }))
    assert.not_same(first, (fit { epochs = 3, seed = 5 }))
  end)

  it("lets on_epoch stop it", function()
    local history = fit { on_epoch = function(epoch) return epoch == 2 and "stop" end }
    assert.same({ 2, "on_epoch" }, { #history.loss, history.stopped })
  end)

  it("says where training diverges", function()
    local net = nn.sequential { nn.linear(2, 1) }
    assert.error_matches(
      function() fit { net = net, optimiser = nn.sgd(net, { rate = 100 }) } end,
      "epoch %d+, batch %d+: layer 1, linear.*not finite.*lower the rate"
    )
  end)

  it("names a bad option", function()
    local stranger = nn.adam(nn.sequential { nn.linear(2, 1) })
    for options, text in pairs {
      [{ optimizer = stranger }] = "did you mean 'optimiser'",
      [{ optimiser = stranger }] = "belongs to another network",
      [{ data = { x, y } }] = "'data' must be a lamina.data, as from train.data",
      [{ patience = 2 }] = "'patience' needs validation data",
      [{ schedule = function() end }] = "must return a rate, got nil in epoch 1",
      [{ validation = train.data(y, y) }] = "epoch 1, validation: layer 1.*expects 2 features",
    } do
      assert.error_matches(function() fit(options) end, text)
    end
  end)
end)

describe("train.posterior", function()
  -- The noise grows with x, so one margin for all would cover too much here and too little there.
  it(
    "has intervals that cover what they claim, where the noise is low and where it is high",
    function()
      local stream = require("lamina.random").stream()
      local function draw(count, low, high)
        local x = stream:uniform({ count, 1 }, low, high)
        return x, 3 * x + x * stream:normal { count, 1 }
      end
      local x, y = draw(2000, 0.1, 1)
      local fitted = train.posterior.fit { x = x, y = y, units = 16, epochs = 40, quiet = true }
      x, y = draw(2000, 0.1, 1)
      fitted:calibrate(x, y, 0.9)
      for _, at in ipairs { 0.2, 0.9 } do
        x, y = draw(2000, at - 0.05, at + 0.05)
        local low, high = fitted:interval(fitted:predict(x))
        assert.near(0.9, (low:le(y) * y:le(high)):mean(), 0.04)
        assert.near(2 * 1.645 * at, (high - low):mean(), 0.5 * at)
      end
    end
  )
end)

describe("train.muon", function()
  it("steps along the gradient with its singular values made even", function()
    local layers = require "lamina.nn"
    local net = layers.sequential { layers.linear(8, 8) }
    local weights, identity =
      net:parameters()["1.weight"], array.range(1, 8):eq(array.range(1, 8):reshape { -1, 1 })
    weights:fill(0)
    net:gradients()["1.weight"]:assign(identity * { 1, -2, 3, 5, 10, -20, 30, 50 })
    train.muon(net, { rate = 1 }):step()
    local steps = -weights:sum(1) * { 1, -1, 1, 1, 1, -1, 1, 1 } / (0.2 * math.sqrt(8))
    assert.is_true(steps:min() > 0.65 and steps:max() < 1.25)
    assert.equal(0, (weights * (1 - identity)):abs():max())
  end)
end)

describe("a conformal bound", function()
  local bound = require("lamina.train.conformal").bound

  it("is the miss of rank (n + 1) p, also where that product rounds up", function()
    local misses = array.range(99, 1, -1)
    assert.same({ 90 }, bound(misses, 0.9):totable())
    assert.same({ 55 }, bound(misses, 0.55):totable())
    assert.same({ { 91 }, { -9 } }, bound(array.stack { misses, -misses }, 0.901):totable())
  end)

  it("needs nine misses for 90%", function()
    assert.same({ 9 }, bound(array.range(1, 9), 0.9):totable())
    assert.is_nil(bound(array.range(1, 8), 0.9))
    assert.is_nil(bound(array.zeros(0), 0.9))
  end)
end)
