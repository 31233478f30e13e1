local lamina = require "lamina"
local array, histogram, runtime, stats =
  lamina.array, lamina.histogram, lamina.runtime, lamina.stats

local function unit(bins) return histogram { bins = bins, range = { 0, 1 } } end

describe("a histogram", function()
  it("bins tenths as numpy.histogram does, in f64 and in f32", function()
    local tenths = array.from { 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1 }
    assert.same({ 1, 1, 2, 0, 1, 2, 1, 0, 1, 2 }, unit(10):add(tenths):counts():totable())
    local singles = tenths:astype "f32"
    assert.same({ 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 }, unit(10):add(singles):counts():totable())
  end)

  it("puts each edge in the bin above it, on every instruction set", function()
    local before = runtime.isa()
    finally(function() runtime.isa(before) end)
    for _, isa in ipairs { "baseline", "avx2", "avx512" } do
      for _, dtype in ipairs(pcall(runtime.isa, isa) and { "f32", "f64" } or {}) do
        local h = histogram { bins = 997, range = { -0.3, 5e-3 } }
        local expected = array.ones { 997 }
        expected[997] = 2
        assert.same(expected:totable(), h:add(h:edges():astype(dtype)):counts():totable())
      end
    end
  end)

  it("keeps apart what is outside the range, and folds it on request", function()
    local h = unit(2):add { -1, -math.huge, 0.2, 0.7, 0.8, 1e300, 0 / 0 }
    assert.same({ 2, 1, 1, 6 }, { h:underflow(), h:overflow(), h:nans(), h:total() })
    assert.same({ 1, 2 }, h:counts():totable())
    assert.same({ 3, 3 }, h:counts({ fold = true }):totable())
  end)

  it("weighs, merges and resets", function()
    local h = unit(2):add({ 0.1, 0.9 }, { 0.5, 2 }):add(0.2, 0.25):merge(unit(2):add(0.6))
    assert.same({ 0.75, 3 }, h:counts():totable())
    assert.equal(0, h:reset():total())
  end)

  it("gives edges, centres, density and quantiles", function()
    local h = histogram({ bins = 2, range = { 0, 4 } }):add { 1, 3, 3, 3 }
    assert.same({ 0, 2, 4 }, h:edges():totable())
    assert.same({ 1, 3 }, h:centres():totable())
    assert.same({ 0.125, 0.375 }, h:density():totable())
    assert.same(
      { 0, 2, 3, 4 },
      { h:quantile(0), h:quantile(0.25), h:quantile(0.625), h:quantile(1) }
    )
    assert.error_matches(function() h:add(9):quantile(0.9) end, "outside the histogram's range")
  end)

  it("counts a large array of integers across threads", function()
    local values = (array.linspace(1, 300000, 300000):round() % 3):astype "u8"
    local h = histogram({ bins = 3, range = { 0, 3 } }):add(values)
    assert.same({ 1e5, 1e5, 1e5 }, h:counts():totable())
  end)

  it("names bad input", function()
    assert.error_matches(function() unit(0) end, "bins must be in 1..1048576, got 0")
    assert.error_matches(function() histogram { bins = 2 } end, "'range' is required")
    assert.error_matches(function() histogram { bins = 2, range = { 1, 1 } } end, "range must rise")
    assert.error_matches(function() histogram { bins = 9, range = { 1, 1 + 1e-15 } } end, "be cut")
    assert.error_matches(
      function() unit(2):add({ 1, 2 }, { 1 }) end,
      "shape of the values, 2, got 1"
    )
    assert.error_matches(function() unit(2):add(1, 0 / 0) end, "weights must be finite")
    assert.error_matches(function() unit(2):merge(unit(3)) end, "cannot merge 3 bins")
    assert.error_matches(function() unit(2):density() end, "no values in its range")
    assert.error_matches(function() unit(2):quantile(0.5) end, "is empty")
  end)
end)

describe("stats.histograms", function()
  it("counts each sample of a strided view", function()
    local field = array.linspace(0, 900, 40 * 50 * 60):sin():astype("f32"):reshape { 40, 50, 60 }
    local window = field:slice({}, { 3, 47 }, { 5, 55 })
    for _, view in ipairs { window, window:flip(3) } do
      local counts = stats.histograms(view, { bins = 3, range = { -0.75, 0.75 }, fold = true })
      for sample = 1, 40 do
        local low, high = view[sample]:lt(-0.25):sum(), view[sample]:ge(0.25):sum()
        assert.same({ low, 45 * 51 - low - high, high }, counts[sample]:totable())
      end
    end
  end)

  it("takes empty samples, but not a flat list", function()
    local bins = { bins = 1, range = { 0, 1 } }
    assert.same({ { 0 }, { 0 } }, stats.histograms({ {}, {} }, bins):totable())
    assert.error_matches(function() stats.histograms({ 1, 2 }, bins) end, "2 or more axes")
  end)
end)
