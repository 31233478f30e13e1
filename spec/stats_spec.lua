-- Expected values are from NumPy and scikit-learn.
local lamina = require "lamina"
local array, stats = lamina.array, lamina.stats

local X =
  { { 1, 0.1, 10 }, { 2, 0.1, -4 }, { 4, 0.1, 7 }, { 9, 0.1, 7.5 }, { 3, 0.1, 30 }, { -2, 0.1, 0 } }

local function assert_close(expected, actual)
  assert.same(array.from(expected):shape(), actual:shape())
  assert.near(0, (actual - expected):abs():max(), 1e-13)
end

describe("order statistics", function()
  it("interpolate over all values or along an axis", function()
    assert.equal(1.75, stats.quantile({ 4, 1, 3, 2 }, 0.25))
    assert.equal(0.1, stats.quantile(X, 0.35))
    assert_close({ { -0.5, 0.1, -2 }, { 6.5, 0.1, 20 } }, stats.quantile(X, { 0.1, 0.9 }, 1))
    assert_close({ 1, 0.1, 4, 7.5, 3, 0 }, stats.median(X, 2))
  end)

  it("agree with table.sort, with many ties or none", function()
    for _, levels in ipairs { 1, 5, 1e9 } do
      local values = (array.linspace(0, 1e5, 2001):sin() * levels):round()
      values[7], values[8] = math.huge, -math.huge
      local sorted = values:totable()
      table.sort(sorted)
      assert.same(sorted, stats.sort(values):totable())
      local expected = { sorted[2001], sorted[501], sorted[1], sorted[1001] }
      assert.same(expected, stats.quantile(values, { 1, 0.25, 0, 0.5 }):totable())
    end
  end)

  it("sort rows, keeping the type and the original", function()
    local values = array.from({ { 3, 1 }, { 2, 0 } }):astype "i32"
    assert.same({ { 1, 3 }, { 0, 2 } }, stats.sort(values):totable())
    assert.equal("i32", stats.sort(values):dtype())
    assert.same({ { 3, 1 }, { 2, 0 } }, values:totable())
  end)

  it("name bad input", function()
    assert.error_matches(function() stats.median { 1, 0 / 0 } end, "1 of the 2 values are NaN")
    assert.error_matches(function() stats.median {} end, "at least one value")
    assert.error_matches(function() stats.quantile({ 1 }, 50) end, "p must be from 0 to 1, got 50")
    assert.error_matches(function() stats.median(X, 3) end, "axis must be in 1..2, got 3")
  end)
end)

describe("scalers and filters", function()
  it("scale every type and layout as array arithmetic does", function()
    local scaler = stats.standard_scaler(X)
    for _, dtype in ipairs { "f32", "f64", "i32", "u16", "u8" } do
      local x = (array.range(1, 3 * 7 * 3331) % 251)
        :astype(dtype)
        :reshape({ 3, 7, -1 })
        :transpose { 3, 2, 1 }
      local expected = ((x - scaler.centre) / scaler.scale):astype(
        dtype == "f32" and "f32" or "f64"
      )
      assert.equal(expected:dtype(), scaler:apply(x):dtype())
      assert.is_true(expected:equals(scaler:apply(x)), dtype)
    end
    assert.same({ 0, 1, 0 }, scaler:apply({ 1, 0 / 0, 2 }):isnan():totable())
    assert.same({ 0, 3 }, scaler:apply(array.zeros { 0, 3 }):shape())
  end)

  it("scale as scikit-learn does, and invert", function()
    local robust, standard = stats.robust_scaler(X), stats.standard_scaler(X)
    assert_close({ 1, 1, -0.6885245901639344 }, robust:apply { 5, 1.1, 2 })
    assert_close({ 0.6491890202705991, 1, -0.5956833971812704 }, standard:apply { 5, 1.1, 2 })
    assert_close(X, robust:invert(robust:apply(X)))
    assert.equal("f32", standard:apply(array.from(X):astype "f32"):dtype())
  end)

  it("drop features of low variance", function()
    assert.same({ 1, 3 }, stats.variance_filter(X).columns:totable())
    assert.same({ { 3 } }, stats.variance_filter(X, 11.2):apply({ { 1, 2, 3 } }):totable())
  end)

  it("are restored exactly", function()
    for _, fit in ipairs { stats.robust_scaler, stats.standard_scaler, stats.variance_filter } do
      local fitted = fit(X)
      assert.same(fitted:apply(X):totable(), stats.restore(fitted:state()):apply(X):totable())
    end
  end)

  it("name bad input", function()
    assert.error_matches(function() stats.robust_scaler { 1, 2 } end, "sample, feature")
    assert.error_matches(function() stats.standard_scaler { { 0 / 0 } } end, "x holds NaN")
    assert.error_matches(function() stats.robust_scaler(X):apply { 1 } end, "must have 3 features")
    assert.error_matches(function() stats.variance_filter(X, 1e3) end, "no feature has a variance")
    assert.error_matches(function() stats.restore { kind = "robust" } end, "unknown kind 'robust'")
    local state = { kind = "robust_scaler", centre = { 1 }, scale = { 0 } }
    assert.error_matches(function() stats.restore(state) end, "one positive scale")
    state = { kind = "variance_filter", columns = { 4 }, features = { 3 } }
    assert.error_matches(function() stats.restore(state) end, "integers in 1..3")
  end)
end)

describe("scores", function()
  it("match the peers", function()
    local truth = { { 3, 0.5 }, { -0.5, 1 }, { 2, 7 }, { 7, -6 } }
    local predicted = { { 2.5, 0 }, { 0, 2 }, { 2, 8 }, { 8, -5 } }
    assert_close({ 0.9486081370449679, 0.9616236162361623 }, stats.r2(truth, predicted))
    assert.near(0.9486081370449679, stats.r2({ 3, -0.5, 2, 7 }, { 2.5, 0, 2, 8 }), 1e-15)
    assert.near(0.9848696184482703, stats.correlation({ 3, -0.5, 2, 7 }, { 2.5, 0, 2, 8 }), 1e-15)
  end)

  it("name bad input", function()
    assert.error_matches(function() stats.r2(X, X) end, "truth is constant in column 2")
    assert.error_matches(function() stats.r2({ 1, 2 }, { { 1 }, { 2 } }) end, "got 2 and 2 x 1")
    assert.error_matches(function() stats.correlation({ 1, 2 }, { 1, 1 }) end, "b is constant")
  end)
end)

describe("stats.split", function()
  it("uses every index once when the fractions add up to 1", function()
    local a, b, c = stats.split(101, { 0.7, 0.15, 0.15 }, { seed = 3 })
    assert.same({ 71, 15, 15, "i32" }, { #a, #b, #c, a:dtype() })
    local all = stats.sort(array.concat { a, b, c })
    assert.same(array.linspace(1, 101, 101):round():totable(), all:totable())
  end)

  it("depends on the seed alone", function()
    local function deal(seed) return stats.split(50, { 10, 5 }, { seed = seed }):totable() end
    assert.same(deal(1), deal(1))
    assert.not_same(deal(1), deal(2))
  end)

  it("names bad parts", function()
    assert.error_matches(function() stats.split(10, { 8, 3 }) end, "more than 10")
    assert.error_matches(function() stats.split(10, { 8, 0.2 }) end, "all counts or all fractions")
    assert.error_matches(
      function() stats.split(10, { 0.9, 0.01 }) end,
      "part 2 of 10 samples is empty"
    )
  end)
end)
