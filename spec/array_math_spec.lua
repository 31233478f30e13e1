local array = require "lamina.array"
local random = require "lamina.random"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local NAN, INF = 0 / 0, math.huge

local function same(expected, got) assert.same(expected, got:totable()) end
local function rejects(message, call) assert.error_matches(call, message, 1, true) end

-- The largest error of `got` against formula(i), relative where the value is above `floor`.
local function worst(got, formula, floor)
  local most = 0
  for i, value in ipairs(got:flatten():totable()) do
    local expected = formula(i)
    local off = math.abs(value - expected) / math.max(math.abs(expected), floor or 1e-300)
    most = off == off and math.max(most, off) or INF
  end
  return most
end

describe("array arithmetic", function()
  it("broadcasts arrays, tables and numbers", function()
    local a = array.from { 1, 2, 4 }
    same({ { 11, 12, 14 }, { 21, 22, 24 } }, a + { { 10 }, { 20 } })
    same({ 0, -1, -3 }, 1 - a)
    same({ -4, -2, -1 }, { 4 } / -a)
    same({ 3, 8, 32 }, a ^ 2 + 2 ^ a)
    same({ -2, -1, -2 }, a % -3)
    same({ 2, 2, 3 }, a:clip(2, 3))
    same({ 0, 2, 4 }, array.where(a:gt(1), a, 0))
    same({ 1, 1, 0 }, a:le(2) * a:ne(4) * a:lt(3))
    rejects("shapes 3 and 2 do not broadcast", function() return a + { 1, 2 } end)
    rejects("lamina.array expected, got boolean", function() return a * true end)
  end)

  it("keeps f32 and promotes integers", function()
    local single, byte = array.ones(1, "f32"), array.full(1, 200, "u8")
    assert.equal("f32", (single * 0.1 + byte):dtype())
    assert.equal("f64", (single + byte:astype "i32"):dtype())
    assert.equal("u8", byte:clip(0, 100):dtype())
    same({ 400 }, byte + byte)
    same({ -200 }, -byte)
    same({ -1.5 }, byte:minimum(-1.5))
    same({ 1 }, byte:lt(300))
    same({ 2147483648 }, array.full(1, 2147483647, "i32") + 1)
    same({ 1 }, (single * 0.1):eq(0.1))
  end)

  support.on_each_isa("agrees with the C library", function()
    local function tanh(x) return 1 - 2 / (math.exp(2 * x) + 1) end
    for dtype, ulp in pairs { f64 = 2 ^ -52, f32 = 2 ^ -23 } do
      local reach = dtype == "f64" and 700 or 87
      local x = array.linspace(-reach, reach, 1501):astype(dtype)
      local positive = array.concat { x:exp(), array.linspace(0.5, 2, 500):astype(dtype) }
      for name, input in pairs {
        exp = x,
        sin = x,
        cos = x,
        floor = x,
        ceil = x,
        abs = x,
        log = positive,
        sqrt = positive,
      } do
        local off = worst(input[name](input), function(i) return math[name](input[i]) end)
        assert.is_true(off <= 2 * ulp, name .. " in " .. dtype)
      end
      local small = x / reach * 25
      assert.is_true(worst(small:tanh(), function(i) return tanh(small[i]) end, 1) <= 4 * ulp)
    end
  end)

  support.on_each_isa("handles the ends of the number line", function()
    same({ 0, 0, 2 ^ -1074, 1, INF, INF }, array.from({ -INF, -800, -744.5, 0, 710, INF }):exp())
    same({ 0, INF }, array.from({ -INF, INF }, "f32"):exp())
    same({ -INF, 0, INF }, array.from({ 0, 1, INF }):log())
    same({ -1, 0, 1e-300, 1 }, array.from({ -INF, 0, 1e-300, 800 }):tanh())
    assert.near(-1074 * math.log(2), array.from({ 2 ^ -1074 }):log()[1], 1e-12)
    local nan = array.full(20, NAN)
    for _, result in ipairs {
      nan:exp(),
      nan:log(),
      nan:tanh(),
      (-array.ones(20)):log(),
      nan:clip(0, 1),
      array.ones(20):maximum(nan),
    } do
      assert.is_true(result:isnan():all())
    end
    same({ 0, 0, 1 }, array.from({ NAN, -INF, 1 }):isfinite())
    same({ 0, 2, -2 }, array.from({ 0.5, 1.5, -2.5 }):round())
  end)

  support.on_each_isa("walks every layout and pair of types", function()
    local types = { "f32", "f64", "i32", "u16", "u8" }
    local source = (array.range(1, 3 * 2 * 530) % 251):reshape { 3, 2, 530 }
    for _, from in ipairs(types) do
      local view = source:astype(from):transpose({ 3, 1, 2 }):flip(1)
      local function expected(i)
        return source:get((i - 1) // 2 % 3 + 1, (i - 1) % 2 + 1, 530 - (i - 1) // 6)
      end
      assert.equal(0, worst(view * 2 - view:copy(), expected))
      for _, to in ipairs(types) do
        assert.is_true(view:astype(to):equals(view))
        assert.is_true(source:astype(from):astype(to):equals(source))
      end
    end
  end)
end)

describe("array reductions", function()
  it("give known values", function()
    local a = array.from({ { 2, 4, 4, 4 }, { 5, 9, 7, 5 } }, "u8")
    assert.same(
      { 40, 5, 4, 2, 2, 9, 1, 6 },
      { a:sum(), a:mean(), a:var(), a:std(), a:min(), a:max(), a:argmin(), a:argmax() }
    )
    assert.equal("integer", math.type(a:sum()))
    assert.equal(4, a:transpose():argmax())
    assert.equal(14, a[1]:sum(1))
    same({ 1.5, 2.5, 1.5, 0.5 }, a:std(1))
    same({ 2, 2 }, a:argmax(2))
    same({ { 2, 4, 4, 4 }, { 7, 13, 11, 9 } }, a:cumsum(1))
    same({ 5, 14, 21, 26 }, a:cumsum(2)[2])
    same({ 2, 6, 10, 14, 19, 28, 35, 40 }, a:cumsum())
    assert.same(
      { true, false, true, false },
      { a:all(), a:gt(2):all(), a:gt(8):any(), a:gt(9):any() }
    )
    assert.is_false(a:equals(a:flatten()))
  end)

  it("keep their precision", function()
    assert.equal(2 ^ 24 + 2, array.from({ 2 ^ 24, 1, 1 }, "f32"):sum())
    assert.equal(0.5, array.from({ 1e9, 1e9 + 1 }):std())
  end)

  it("take an empty array where that has a meaning", function()
    local empty = array.zeros { 0, 2 }
    assert.equal(0, empty:sum())
    same({ 0, 0 }, empty:sum(1))
    same({}, empty:max(2))
    rejects("an empty array has no max", function() empty:max(1) end)
    rejects("axis must be in 1..2, got 0", function() empty:sum(0) end)
  end)

  support.on_each_isa("follow either axis, and pass NaN on", function()
    local rows, cols = 70, 1100
    local a = array.range(1, rows):reshape { rows, 1 } * array.range(1, cols)
    assert.equal(rows * 71 / 2 * cols * 1101 / 2, a:sum())
    assert.equal(0, worst(a:sum(1), function(j) return j * rows * 71 / 2 end))
    assert.equal(0, worst(a:astype("f32"):flip(2):max(2), function(i) return i * cols end))
    assert.is_true(worst(a:var(1), function(j) return j ^ 2 * (rows ^ 2 - 1) / 12 end) < 1e-14)
    assert.is_true(worst(a:var(2), function(i) return i ^ 2 * (cols ^ 2 - 1) / 12 end) < 1e-14)
    a:set(40, 600, NAN)
    for _, name in ipairs { "sum", "std", "min", "max" } do
      assert.are_not.equal(a[name](a), a[name](a))
      same({ 600 }, a[name](a, 1):isnan():find())
      same({ 40 }, a[name](a, 2):isnan():find())
    end
    assert.equal(39 * cols + 600, a:argmin())
  end)

  it("do not depend on the thread count #threads", function()
    local a = random.stream():normal { 400, 500 }
    local function results()
      return { a:sum(), a:std(), a:std(2):bytes(), a:matmul(a:transpose()):bytes() }
    end
    local before = runtime.threads(1)
    finally(function() runtime.threads(before) end)
    local serial = results()
    runtime.threads(3)
    assert.same(serial, results())
  end)
end)

describe("array matmul", function()
  it("multiplies matrices and vectors", function()
    local a = array.from { { 1, 2, 3 }, { 4, 5, 6 } }
    same({ { 14, 32 }, { 32, 77 } }, a:matmul(a:transpose()))
    same({ -2, -2 }, a:matmul { 1, 0, -1 })
    same({ 9, 12, 15 }, array.from({ 1, 2 }, "u8"):matmul(a))
    assert.equal(32, a[1]:matmul(a[2]))
    same({ { 0 } }, array.zeros({ 1, 0 }):matmul(array.zeros { 0, 1 }))
    rejects("inner sizes agree, got 2 x 3 and 2 x 3", function() a:matmul(a) end)
  end)

  it("equals the sum of products, for any layout and across blocks", function()
    local stream = random.stream()
    local layouts = {
      function(m) return m end,
      function(m) return m:transpose():copy():transpose() end,
      function(m) return m:flip(1):copy():flip(1) end,
      function(m) return array.concat({ m, m }, 2):slice({}, { 1, m:size(2) }) end,
    }
    for _, size in ipairs {
      { 1, 5, 7 },
      { 7, 5, 1 },
      { 4, 1, 3 },
      { 1, 6, 1 },
      { 410, 64, 50 },
      { 50, 64, 410 },
    } do
      local m, k, n = table.unpack(size)
      local a, b = stream:integers({ m, k }, -9, 9), stream:integers({ k, n }, -9, 9)
      local expected = (a:reshape { m, k, 1 } * b):sum(2)
      for i, left in ipairs(layouts) do
        for j, right in ipairs(layouts) do
          local dtype = (i + j) % 2 == 0 and "f32" or "f64"
          assert.is_true(left(a:astype(dtype)):matmul(right(b:astype(dtype))):equals(expected))
        end
      end
    end
  end)
end)
