-- The vector kernels against plain loops, for every type, around the sizes of their steps.
local lamina = require "lamina"
local support = require "spec.support"

local array, stats = lamina.array, lamina.stats
local DTYPES = { "f32", "f64", "i32", "u16", "u8" }
local NAN, INF = 0 / 0, math.huge

-- Whole numbers with ties, over most of the type's range or f32's.
local function numbers(shape, dtype)
  local low = dtype:find "u" and 0 or -60000
  return lamina.random.stream():integers(shape, low, dtype == "u8" and 255 or 60000):astype(dtype)
end

local function naive(items)
  local r = { sum = 0, argmin = 1, argmax = 1, cumsum = {}, var = 0 }
  for i, item in ipairs(items) do
    r.sum = r.sum + item
    r.cumsum[i] = r.sum
    r.argmin = item < items[r.argmin] and i or r.argmin
    r.argmax = item > items[r.argmax] and i or r.argmax
  end
  for _, item in ipairs(items) do
    r.var = r.var + (item - r.sum / #items) ^ 2 / #items
  end
  r.min, r.max = items[r.argmin], items[r.argmax]
  return r
end

local function sorted(values)
  local items = values:totable()
  table.sort(items)
  return items
end

describe("a vector kernel", function()
  support.on_each_isa("reduces a line", function()
    for _, dtype in ipairs(DTYPES) do
      for _, count in ipairs { 1, 3, 8, 33, 130, 257, 9001 } do
        local dense = numbers(count, dtype)
        for _, a in ipairs { dense, dense:flip(1) } do
          local r = naive(a:totable())
          assert.same(
            { r.sum, r.min, r.max, r.argmin, r.argmax },
            { a:sum(), a:min(), a:max(), a:argmin(), a:argmax() }
          )
          assert.near(r.var, a:var(), 1e-12 * r.var)
          assert.is_true(array.from(r.cumsum, a:cumsum():dtype()):equals(a:cumsum()))
        end
      end
    end
    assert.equal(70001 * 65535, array.full(70001, 65535, "u16"):sum())
  end)

  support.on_each_isa("reduces lines side by side as it does each alone", function()
    for _, dtype in ipairs(DTYPES) do
      for _, shape in ipairs { { 1, 9 }, { 6, 17 }, { 27, 70 }, { 5, 2051 } } do
        local dense = numbers(shape, dtype)
        local apart = dense:transpose():copy()
        for _, name in ipairs { "sum", "min", "max", "argmin", "argmax" } do
          local expected = {}
          for i = 1, #apart do
            expected[i] = apart[i][name](apart[i])
          end
          assert.is_true(dense[name](dense, 1):equals(expected), name)
          assert.is_true(apart[name](apart, 2):equals(expected), name)
          assert.is_true(dense[name](dense:flip(2), 1):flip(1):equals(expected), name)
        end
        assert.is_true(dense:cumsum(1):transpose():equals(apart:cumsum(2)))
        assert.is_true(dense:cumsum(1)[#dense]:equals(dense:sum(1)))
      end
    end
  end)

  support.on_each_isa("finds the first NaN wherever it is", function()
    for _, dtype in ipairs { "f32", "f64" } do
      for _, place in ipairs { 1, 2, 16, 31, 64, 4096, 4097, 8990, 8999 } do
        local a = numbers(9000, dtype)
        a[place], a[9000] = NAN, NAN
        assert.same({ place, place }, { a:argmin(), a:argmax() })
        a[9000] = INF
        assert.is_true(a:max() ~= a:max() and a:min() ~= a:min())
        local table, column = a:reshape { 9, 1000 }, (place - 1) % 1000 + 1
        assert.same({ column }, table:min(1):isnan():find():totable())
        assert.equal((place - 1) // 1000 + 1, table:argmax(1)[column])
      end
    end
  end)

  support.on_each_isa("transposes, compares and finds", function()
    for _, dtype in ipairs(DTYPES) do
      for _, shape in ipairs { { 3, 5 }, { 8, 4 }, { 17, 33 }, { 261, 19 } } do
        local a = numbers(shape, dtype)
        assert.same(a:transpose():totable(), a:transpose():copy():totable())
        for _, level in ipairs { -1, 7, 128, 250.5, 40000 } do
          local places = {}
          for i, item in ipairs(a:flatten():totable()) do
            places[#places + 1] = item > level and i or nil
          end
          assert.same(places, a:gt(level):find():totable())
          assert.same(places, (a:le(level) - 1):find():totable())
        end
      end
    end
  end)

  support.on_each_isa("rounds and saturates into small integers", function()
    local given = { NAN, -INF, -0.6, 0.5, 1.5, 254.5, 255.5, 65534.5, 65535.5, 1e9, INF }
    local expected = {
      u8 = { 0, 0, 0, 0, 2, 254, 255, 255, 255, 255, 255 },
      u16 = { 0, 0, 0, 0, 2, 254, 256, 65534, 65535, 65535, 65535 },
    }
    for _, from in ipairs { "f32", "f64", "i32" } do
      local rows = array.zeros({ 13, #given }, from):assign(given)
      for to, row in pairs(expected) do
        assert.is_true(rows:astype(to):eq(row):all())
      end
    end
  end)

  support.on_each_isa("takes remainders as Lua does", function()
    local xs = array.concat { array.range(-40, 40) * 0.1, { 1e15, -3e17, 1e300, 2 ^ -1074, 0.3 } }
    for _, y in ipairs { 0.1, -0.1, 0.7, 3, 1e-300, 2 ^ -1070, INF, -INF } do
      for i, rest in ipairs((xs % y):totable()) do
        assert.equal(xs[i] % y, rest)
      end
    end
    assert.is_true((xs % 0):isnan():all() and (INF % xs):isnan():all())
  end)

  support.on_each_isa("sorts and selects", function()
    for _, dtype in ipairs(DTYPES) do
      for _, count in ipairs { 1, 2, 15, 17, 33, 64, 65, 127, 129, 193, 257, 391, 5003 } do
        local a = numbers(count, dtype)
        local expected = sorted(a)
        assert.same(expected, stats.sort(a):totable())
        assert.equal((expected[(count + 1) // 2] + expected[count // 2 + 1]) / 2, stats.median(a))
      end
    end
    local greatest = array.concat { array.full(999, INF), { 0 } }
    assert.same(sorted(greatest), stats.sort(greatest):totable())
    assert.same(sorted(greatest:astype "i32"), stats.sort(greatest:astype "i32"):totable())
  end)

  support.on_each_isa("keeps the signs of the zeros that it sorts", function()
    local zeros = numbers(777, "f32") * 0
    assert.equal((1 / zeros):lt(0):sum(), (1 / stats.sort(zeros)):lt(0):sum())
  end)
end)
