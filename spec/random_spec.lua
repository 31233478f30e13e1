local array = require "lamina.array"
local random = require "lamina.random"
local runtime = require "lamina.runtime"

local WORD = 0xffffffff

local function philox(counter, low_key, high_key)
  local a, b, c, d = table.unpack(counter)
  for _ = 1, 10 do
    local p, q = 0xD2511F53 * a, 0xCD9E8D57 * c
    a, b, c, d = q >> 32 ~ b ~ low_key, q & WORD, p >> 32 ~ d ~ high_key, p & WORD
    low_key, high_key = low_key + 0x9E3779B9 & WORD, high_key + 0xBB67AE85 & WORD
  end
  return { a, b, c, d }
end

local function correlation(x, y)
  return ((x - x:mean()) * (y - y:mean())):mean() / (x:std() * y:std())
end

-- Within 4.5 standard errors of a binomial count.
local function assert_share(share, mask)
  assert.near(share, mask:mean(), 4.5 * math.sqrt(share * (1 - share) / mask:size()))
end

describe("the Philox of this spec", function()
  it("gives the known answers of Random123", function()
    assert.same({ 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 }, philox({ 0, 0, 0, 0 }, 0, 0))
    assert.same(
      { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd },
      philox({ WORD, WORD, WORD, WORD }, WORD, WORD)
    )
    assert.same(
      { 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 },
      philox({ 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344 }, 0xa4093822, 0x299f31d0)
    )
  end)
end)

for _, isa in ipairs { "baseline", "avx2", "avx512" } do
  local usable, best = pcall(runtime.isa, isa)
  if not usable then break end
  runtime.isa(best)

  describe("a stream on " .. isa, function()
    local COUNT = 1 << 19
    local ERROR = 4.5 / math.sqrt(COUNT)
    setup(function() runtime.isa(isa) end)
    teardown(function() runtime.isa(best) end)

    it("is Philox4x32-10", function()
      assert.same(philox({ 0, 0, 0, 0 }, 0, 0), random.stream({ seed = 0 }):bits(4):totable())
      local stream = random.stream { seed = 0x299f31d0a4093822, sample = 8, purpose = "a" }
      local purpose = 0xe40c292c -- FNV-1a of "a"
      for i, words in ipairs(stream:bits(600):reshape({ -1, 4 }):totable()) do
        assert.same(philox({ i - 1, 0, 7, purpose }, 0xa4093822, 0x299f31d0), words)
      end
    end)

    it("draws uniform values", function()
      local u = random.stream():uniform(COUNT)
      assert.is_true(u:min() > 0 and u:max() < 1)
      for _, share in ipairs { 0.001, 0.1, 0.25, 0.5, 0.75, 0.999 } do
        assert_share(share, u:lt(share))
      end
      assert.near(1 / 12, u:var(), ERROR / math.sqrt(180))
      assert.near(0, correlation(u:slice { 2 }, u:slice { 1, -2 }), ERROR)
    end)

    it("draws normal values, out to the tails", function()
      local z = random.stream():normal(COUNT)
      assert.near(0, z:mean(), ERROR)
      assert.near(1, z:var(), ERROR * math.sqrt(2))
      assert.near(0, (z * z * z):mean(), ERROR * math.sqrt(15))
      assert.near(3, ((z * z) ^ 2):mean(), ERROR * math.sqrt(96))
      for limit, tail in ipairs { 0.158655254, 0.0227501319, 1.34989803e-3, 3.16712418e-5 } do
        assert_share(tail, z:gt(limit))
        assert_share(tail, z:lt(-limit))
      end
      for _, lag in ipairs { 1, 128, 256 } do -- values 128 apart share a radius
        local x, y = z:slice { 1 + lag }, z:slice { 1, -1 - lag }
        assert.near(0, correlation(x, y), ERROR)
        assert.near(0, correlation(x * x, y * y), ERROR)
      end
      for _, other in ipairs { { seed = 2 }, { sample = 2 }, { purpose = "noise" } } do
        assert.near(0, correlation(z, random.stream(other):normal(COUNT)), ERROR)
      end
      runtime.isa "baseline"
      local reference = random.stream():normal(COUNT)
      runtime.isa(isa)
      assert.near(0, (z - reference):abs():max(), 1e-5)
    end)
  end)
end

describe("a stream", function()
  it("gives the same values however the draws are cut", function()
    local kinds = { uniform = { -1, 3 }, normal = { 5, 2 }, integers = { 1, 1500000000 } }
    for name, bounds in pairs(kinds) do
      local whole, cut = random.stream(), random.stream()
      local function draw(from, shape) return from[name](from, shape, table.unpack(bounds)) end
      local pieces = array.concat { { draw(cut) }, draw(cut, 300), draw(cut, 70000) }
      assert.is_true(draw(whole, 70301):equals(pieces))
    end
  end)

  it("shifts and scales", function()
    assert.near(2 + 3 * random.stream():uniform(), random.stream():uniform(nil, 2, 5), 1e-15)
    assert.near(2 + 5 * random.stream():normal(), random.stream():normal(nil, 2, 5), 1e-14)
  end)

  it("draws integers without bias", function()
    local stream = random.stream()
    local dice = stream:integers({ 100, 600 }, 1, 6)
    assert.same({ 1, 6, "i32" }, { dice:min(), dice:max(), dice:dtype() })
    assert_share(1 / 6, dice:eq(6))
    -- Without rejection, half of these would be multiples of 3, or lie in the lowest third.
    local wide = stream:integers(60000, -1 << 31, (1 << 30) - 1) + (1 << 31)
    assert_share(1 / 3, (wide % 3):eq(0))
    assert_share(1 / 3, wide:lt(1 << 30))
  end)

  it("makes every permutation equally often", function()
    local stream, codes = random.stream(), {}
    for i = 1, 6000 do
      codes[i] = stream:permutation(3):matmul { 100, 10, 1 }
    end
    for _, code in ipairs { 123, 132, 213, 231, 312, 321 } do
      assert_share(1 / 6, array.from(codes):eq(code))
    end
    assert.same({}, stream:permutation(0):totable())
  end)

  it("names what is wrong", function()
    local stream = random.stream()
    local function rejects(message, call) assert.error_matches(call, message, 1, true) end
    rejects("did you mean 'seed'?", function() random.stream { sed = 1 } end)
    rejects("'sample' must be in 1..2^32, got 0", function() random.stream { sample = 0 } end)
    rejects("finite low <= high, got 2.0 and 1.0", function() stream:uniform(1, 2, 1) end)
    rejects("std must be finite and not negative", function() stream:normal(1, 0, -1) end)
    rejects("low <= high within i32", function() stream:integers(1, 0, 1 << 31) end)
    rejects("a permutation has 0 to", function() stream:permutation(-1) end)
    stream:close()
    rejects("attempt to use a closed lamina.stream", function() stream:normal() end)
  end)
end)
