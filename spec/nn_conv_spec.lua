local array = require "lamina.array"
local nn = require "lamina.nn"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local assert_near = support.assert_near
local noise = support.noise

local function unet(activation)
  local inner =
    nn.skip { nn.pool(), nn.conv(24, 32, 3), activation, nn.conv(32, 16, 3), nn.upsample() }
  return nn.sequential {
    nn.linear(3, 16),
    nn.conv(16, 5, 5),
    activation,
    nn.skip { nn.pool(), nn.conv(5, 24, 3), activation, inner, nn.conv(40, 19, 3), nn.upsample() },
    nn.conv(24, 16, 3),
    activation,
    nn.linear(16, 2),
  }
end

-- One product of matrices for each tap, on a padded copy in f64.
local function convolve(x, weight, bias)
  local samples, rows, cols, inputs = table.unpack(x:shape())
  local size, outputs = #weight, #bias
  local h = size // 2
  local padded = array.zeros { samples, rows + 2 * h, cols + 2 * h, inputs }
  padded:slice({}, { h + 1, h + rows }, { h + 1, h + cols }):assign(x)
  local y = array.zeros { samples * rows * cols, outputs } + bias
  for i = 1, size do
    for j = 1, size do
      local shifted = padded:slice({}, { i, i + rows - 1 }, { j, j + cols - 1 }):copy()
      y = y + shifted:reshape({ #y, inputs }):matmul(weight:slice(i, j):astype "f64")
    end
  end
  return y:reshape { samples, rows, cols, outputs }
end

local function check_gradients(net, x, step, tolerance)
  local dy = noise(net:forward(x):shape(), 2):astype "f64"
  net:backward(dy)
  for name, values in pairs(net:parameters()) do
    local start, shift = values:copy(), noise(values:shape(), 3) * step
    local function at(sign)
      values:assign(start + shift * sign)
      return (net:predict(x) * dy):sum()
    end
    local terms = net:gradients()[name] * shift
    local scale = math.sqrt((terms * terms):sum())
    assert.near((at(1) - at(-1)) / 2, terms:sum(), tolerance * scale, name)
    values:assign(start)
  end
end

local function image(rows) return array.from(rows):reshape { 1, #rows, #rows[1], 1 } end

-- Rows, columns, inputs, outputs and size: every shape of tile, and filters wider than the image.
local RAGGED = {
  { 1, 1, 1, 1, 1 },
  { 2, 3, 3, 2, 7 },
  { 9, 1, 8, 4, 3 },
  { 5, 19, 16, 16, 3 },
  { 7, 13, 10, 24, 3 },
  { 4, 21, 5, 8, 5 },
  { 12, 11, 33, 37, 3 },
  { 3, 10, 56, 70, 1 },
  { 4, 9, 24, 40, 3 },
  { 22, 29, 40, 16, 3 },
}

describe("nn.conv", function()
  support.on_each_isa("matches its definition, at ragged sizes", function()
    for _, case in ipairs(RAGGED) do
      local rows, cols, inputs, outputs, size = table.unpack(case)
      local net = nn.sequential { nn.conv(inputs, outputs, size) }
      local x, parameters = noise({ 2, rows, cols, inputs }, 1), net:parameters()
      parameters["1.bias"]:assign(noise({ outputs }, 2))
      assert_near(convolve(x, parameters["1.weight"], parameters["1.bias"]), net:predict(x), 2e-5)
    end
  end)

  support.on_each_isa("has the gradients of finite differences, at ragged sizes", function()
    for _, case in ipairs(RAGGED) do
      local rows, cols, inputs, outputs, size = table.unpack(case)
      local net = nn.sequential { nn.conv(2, inputs, 3), nn.conv(inputs, outputs, size) }
      check_gradients(net, noise({ 3, rows, cols, 2 }, 1), 0.1, 1e-4)
      local alone = nn.sequential { nn.conv(inputs, outputs, size) }
      check_gradients(alone, noise({ 1, rows, cols, inputs }, 1), 0.1, 1e-4)
    end
  end)

  it("starts with He's variance, from which twelve layers with ReLU learn", function()
    local layers = {}
    for i = 1, 12 do
      layers[2 * i - 1], layers[2 * i] = nn.conv(i == 1 and 1 or 16, 16, 3), nn.relu()
    end
    local x, loss = noise({ 2, 16, 16, 1 }, 1), nn.mse()
    layers[#layers + 1] = nn.linear(16, 1)
    local net = nn.sequential(layers)
    local weight = net:parameters()["3.weight"]
    assert.near(1, (weight * weight):mean() / (2 / (9 * 16)), 0.06) -- three standard errors
    local adam = nn.adam(net, { rate = 2e-3 })
    for _ = 1, 50 do
      net:backward(loss:gradient(net:forward(x), x))
      adam:step()
    end
    assert.is_true(loss:value(net:predict(x), x) < 0.2)
  end)

  it("names a bad size or shape", function()
    for _, size in ipairs { 2, -1, 0, 3.5, 33, 0 / 0 } do
      assert.error_matches(function() nn.conv(1, 1, size) end, "size must be an odd integer in 1")
    end
    local net = nn.sequential { nn.conv(2, 1, 3) }
    assert.error_matches(function() net:predict(noise { 1, 4, 2 }) end, "channels, got 3 axes")
    assert.error_matches(function() net:predict(noise { 1, 4, 4, 3 }) end, "2 channels, got 3")
  end)
end)

describe("nn.pool and nn.upsample", function()
  support.on_each_isa("halve and double each channel, rounding up", function()
    for _, channels in ipairs { 1, 8, 21 } do
      local offsets = noise({ channels }, 1)
      local x = image { { 1, 5, -2 }, { 3, 2, -4 }, { -7, -6, -9 } } + offsets
      local pooled = nn.sequential({ nn.pool() }):predict(x)
      assert_near(image { { 5, -2 }, { -6, -9 } } + offsets, pooled, 1e-6)
      local doubled = nn.sequential({ nn.upsample() }):predict(image { { 1, 2 } } + offsets)
      assert_near(image { { 1, 1, 2, 2 }, { 1, 1, 2, 2 } } + offsets, doubled, 1e-6)
    end
  end)

  it("count the gradient of equal pixels once", function()
    local net = nn.sequential { nn.conv(1, 1, 1), nn.pool() }
    net:backward(net:forward(array.zeros { 1, 3, 3, 1 }) + 1)
    assert.equal(4, net:gradients()["1.bias"][1])
  end)
end)

describe("nn.skip", function()
  it("puts the cropped branch after its input", function()
    local x = image { { 1, 5, -2 }, { 3, 2, -4 }, { -7, -6, -9 } }
    local y = nn.sequential({ nn.skip { nn.pool(), nn.upsample() } }):predict(x)
    assert_near(x:slice({}, {}, {}, 1), y:slice({}, {}, {}, 1), 0)
    assert_near(array.from { { 5, 5, -2 }, { 5, 5, -2 }, { -6, -6, -9 } }, y:slice(1, {}, {}, 2), 0)
  end)

  support.on_each_isa("has the gradients of finite differences in a U-Net", function()
    for _, size in ipairs { { 1, 1 }, { 4, 8 }, { 7, 5 } } do
      check_gradients(unet(nn.tanh()), noise({ 2, size[1], size[2], 3 }, 1), 2e-4, 2e-2)
    end
  end)

  it("nests at one input, and takes plain features", function()
    local twice = nn.skip { nn.skip { nn.linear(9, 2), nn.tanh() }, nn.linear(11, 3) }
    check_gradients(nn.sequential { nn.linear(4, 9), twice }, noise({ 5, 4 }, 1), 2e-3, 2e-3)
  end)

  it("names a branch that does not fit", function()
    local function run(shape, ...) nn.sequential({ ... }):predict(noise(shape)) end
    local pooled, last = nn.skip { nn.pool() }, nn.skip { nn.last() }
    assert.error_matches(function() run({ 1, 4, 4, 1 }, pooled) end, "layer 2.*1 more of pool")
    assert.error_matches(function() run({ 1, 4, 4 }, last) end, "every axis but the last")
    assert.error_matches(function() run({ 1, 4 }, nn.relu(), nn.join(2)) end, "past the first")
    assert.error_matches(function() nn.skip {} end, "one list of layers")
    assert.error_matches(function() nn.skip { nn.relu } end, "item 1 must be a layer")
  end)
end)

describe("a network on images", function()
  it("trains the same bytes on any number of threads", function()
    local x, y = noise({ 5, 30, 27, 3 }, 1), noise({ 5, 30, 27, 2 }, 2)
    local function train()
      local net = unet(nn.relu())
      local adam = nn.adam(net)
      for _ = 1, 2 do
        net:backward(nn.mse():gradient(net:forward(x), y))
        adam:step()
      end
      return net:predict(x):bytes()
    end
    local alone = support.with(runtime.threads, 1, train)
    for threads = 2, 4 do
      assert.is_true(alone == support.with(runtime.threads, threads, train))
    end
  end)

  it("predicts in bands the bytes that it gives whole images in training", function()
    local pool, up, conv = nn.pool(), nn.upsample(), nn.conv(8, 8, 3)
    local widen = nn.linear(3, 8)
    for _, case in ipairs {
      { unet(nn.relu()), { 1, 203, 141, 3 } },
      { unet(nn.relu()), { 2, 3, 7001, 3 } },
      { nn.sequential { widen, up, conv, up }, { 2, 151, 150, 3 } },
      { nn.sequential { widen, conv, pool, conv, pool }, { 1, 601, 330, 3 } },
      {
        nn.sequential { widen, nn.skip { pool, pool, pool, conv, up, up, up } },
        { 1, 401, 333, 3 },
      },
    } do
      local net <close>, x = case[1], noise(case[2], 1)
      local whole = net:forward(x):bytes()
      for _, threads in ipairs { 1, 3 } do
        local banded = support.with(runtime.threads, threads, function() return net:predict(x) end)
        assert.is_true(whole == banded:bytes())
      end
    end
  end)

  it("predicts a tall image in little memory, and finds a pixel that is not finite", function()
    local net, x = unet(nn.relu()), array.zeros({ 2, 1000, 50, 3 }, "f32")
    local function predict()
      return support.with(runtime.threads, 1, function() return net:predict(x) end)
    end
    support.with(runtime.memory_limit, support.settled_memory() + 8e6, function()
      assert.same({ 2, 1000, 50, 2 }, predict():shape())
      assert.error_matches(function() net:forward(x) end, "not enough memory")
    end)
    x:slice(2, 700, 9)[1] = 0 / 0
    assert.error_matches(predict, "the input is not finite in row 2")
    net:parameters()["2.bias"][1] = 0 / 0
    assert.error_matches(predict, "layer 2, conv%(16, 5, 5%): the output is not finite in row 1")
  end)

  it("comes back from its file", function()
    local net, x, path = unet(nn.relu()), noise({ 1, 9, 6, 3 }, 1), os.tmpname()
    finally(function() os.remove(path) end)
    net:parameters()["5.bias"]:assign(0.5)
    nn.save(path, net)
    local loaded = nn.load(path)
    assert.same(net:architecture(), loaded:architecture())
    assert.equal(net:predict(x):bytes(), loaded:predict(x):bytes())
  end)
end)
