local array = require "lamina.array"
local image = require "lamina.image"
local random = require "lamina.random"
local runtime = require "lamina.runtime"
local stats = require "lamina.stats"
local support = require "spec.support"

local near, NAN = support.assert_near, 0 / 0

-- The figures for these two images come from NumPy's lstsq and nanmedian, and from scipy.ndimage.
local ROW, COL = array.range(1, 9):reshape { 9, 1 }, array.range(1, 70)
local WHOLE = 300 + (7 * ROW ^ 2 + 3 * COL ^ 2 + ROW * COL) % 23
local KEPT = ((ROW + 2 * COL) % 7):ne(0)
local GAPPED = array.where(KEPT, WHOLE, NAN)

local function probes(a) return { a:get(1, 1), a:get(5, 34), a:get(9, 70), a:get(3, 66) } end
local function checksum(a) return (a * ROW * COL):select(a:isfinite()):sum() end
local function noise(shape) return random.stream():normal(shape):astype "f32" end

describe("image.detrend", function()
  support.on_each_isa("agrees with least squares", function()
    near(
      { -2.68431, 6.1675, -8.65517, 3.03586 },
      probes(image.detrend(WHOLE, { degree = 4 })),
      1e-5
    )
    local masked = { -1.84394, 6.28588, -7.99871, 3.45129 }
    near(masked, probes(image.detrend(WHOLE, { degree = 4, mask = KEPT })), 1e-5)
    local mixed = image.detrend(array.stack { WHOLE, GAPPED, WHOLE * NAN, WHOLE }, { degree = 4 })
    near(masked, probes(mixed[2]), 1e-5)
    assert.is_true(mixed[2]:isfinite():equals(KEPT) and mixed[3]:isnan():all())
    assert.is_true(mixed[4]:equals(mixed[1]))
    near(WHOLE, image.trend(WHOLE:astype "u16") + image.detrend(WHOLE), 1e-4)
  end)

  support.on_each_isa("gives back a polynomial of any size, round its gaps", function()
    for _, shape in ipairs { { 5, 31 }, { 13, 64 }, { 25, 131 } } do
      local y, x =
        array.linspace(-1, 1, shape[1]):reshape { -1, 1 }, array.linspace(-1, 1, shape[2])
      local cubic = 300 + x ^ 3 - 2 * x * y ^ 2 + y
      near(cubic, image.trend(cubic, { degree = 3 }), 1e-4)
      local known = noise(shape):gt(-1)
      local fitted = image.trend(array.where(known, cubic, math.huge), { degree = 3 })
      near(cubic:select(known), fitted:select(known), 1e-4)
      assert.is_true(fitted:isnan():equals(known:eq(0)))
    end
  end)

  it("is stable up to the highest degree", function()
    local line = noise { 1, 400 }
    near(0, image.detrend(line, { degree = 399 }), 1e-6)
    -- The binomial coefficients with alternating signs are orthogonal to every lower degree.
    local difference = { 1 }
    for k = 1, 100 do
      difference[k + 1] = -difference[k] * (101 - k) / k
    end
    local top = array.from { difference } / difference[51]
    near(top, image.detrend(top, { degree = 99 }), 1e-6)
  end)

  it("fits a small patch of a large frame", function()
    local frame, patch = noise { 200, 200 } + 300, { 181, 200 }
    local mask = array.zeros { 200, 200 }
    mask:slice(patch, patch):fill(0.25)
    local alone = image.detrend(frame:slice(patch, patch), { degree = 10 })
    near(alone, image.detrend(frame, { degree = 10, mask = mask }):slice(patch, patch), 1e-5)
  end)
end)

describe("image filters", function()
  support.on_each_isa("agree with SciPy", function()
    local narrow = image.gaussian(WHOLE, { sigma = 1.5 })
    near({ 313.15771, 311.16395, 311.90497, 309.57345 }, probes(narrow), 2e-4)
    near(narrow, image.gaussian(WHOLE:transpose(), { sigma = 1.5 }):transpose(), 2e-4)
    local wide = image.gaussian(WHOLE, { sigma = 6 })
    near({ 310.90406, 310.30094, 310.93542, 310.51671 }, probes(wide), 2e-4)
    local gapped = image.gaussian(GAPPED, { sigma = 1.5 })
    near({ 313.11868, 310.72634, 311.60399, 309.38371 }, probes(gapped), 2e-4)
    assert.is_true(gapped:isfinite():equals(KEPT))
    for radius, sums in pairs {
      [1] = { 1203491, 995908.5 },
      [3] = { 1191960, 994472 },
      [12] = { 1164517, 984968.5 },
    } do
      -- Centred, the values have both signs.
      local medians = image.median(array.stack { WHOLE, GAPPED } - 311, { radius = radius }) + 11
      assert.same(sums, { checksum(medians[1]), checksum(medians[2]) })
    end
  end)

  support.on_each_isa("take the middle of each window in order, across tiles", function()
    local frame = noise { 37, 75 }
    for radius = 1, 3 do
      local windows, side = {}, 2 * radius + 1
      for k = 0, side * side - 1 do
        local down, across = k // side, k % side
        windows[k + 1] = frame:slice({ 1 + down, down - side }, { 1 + across, across - side })
      end
      local inner = { 1 + radius, -1 - radius }
      local medians = image.median(frame, { radius = radius }):slice(inner, inner)
      near(stats.median(array.stack(windows), 1), medians, 0)
    end
  end)

  it("remove a background", function()
    local spike = array.full({ 9, 9 }, 7, "u8")
    spike:set(5, 5, 2)
    near(spike - 7, image.remove_background(spike, { radius = 2 }), 0)
    local smooth = image.gaussian(WHOLE, { sigma = 2 })
    near(WHOLE - smooth, image.remove_background(WHOLE, { method = "gaussian", sigma = 2 }), 0)
  end)
end)

describe("image.normalise", function()
  support.on_each_isa("scales by frame, pixel or all", function()
    local a = noise { 7, 19, 31 } + 300
    local x = a:astype "f64"
    local deviations = x:reshape({ 7, -1 }):std(2):reshape { 7, 1, 1 }
    near(x / (deviations + 0.5), image.normalise(a, { floor = 0.5 }), 1e-4)
    near(
      (x - x:mean(1)) / x:std(1),
      image.normalise(a, { by = "pixel", method = "standard" }),
      1e-6
    )
    local range = image.normalise(a, { by = "all", method = "range" })
    near((x - x:min()) / (x:max() - x:min()), range, 1e-6)
  end)

  it("passes over missing pixels and flat frames", function()
    local scaled = image.normalise({ { { 1, NAN, 5 } }, { { 3, 3, 3 } } }, { method = "standard" })
    assert.same({ -1, 1, 0, 0, 0 }, scaled:select(scaled:isfinite()):totable())
  end)
end)

describe("image curves", function()
  local sequence = noise { 37, 20, 30 }

  support.on_each_isa("gather and average pixels", function()
    local all = sequence:reshape({ 37, -1 }):transpose()
    assert.is_true(all:equals(image.curves(sequence)))
    assert.is_true(all:take({ 600, 1, 1 }, 1):equals(image.curves(sequence, { 600, 1, 1 })))
    local mean = sequence:slice({}, { 2, 18 }, { 5, 30 }):mean(3):mean(2)
    near(mean, image.area_curve(sequence, { rows = { 2, 18 }, columns = { 5, 30 } }), 1e-7)
    near(2, image.area_curve({ { { 1, NAN, 3, 9 } } }, { { 1, 1, 1, 0 } }), 0)
  end)

  support.on_each_isa("average a ragged area past missing pixels, under an offset", function()
    local warm, area = sequence + 300, sequence[1]:gt(-0.5)
    local known = sequence:flip(1):lt(1)
    local used = (known * area):reshape { 37, -1 }
    local expected = (warm:astype("f64"):reshape { 37, -1 } * used):sum(2) / used:sum(2)
    near(expected, image.area_curve(array.where(known, warm, -math.huge), area), 2e-5)
  end)

  support.on_each_isa("correlate", function()
    local a, b = sequence + 300, sequence + sequence:flip(2)
    local x, y = a:astype "f64", b:astype "f64"
    local expected = ((x - x:mean(1)) * (y - y:mean(1))):mean(1) / x:std(1) / y:std(1)
    near(expected, image.correlation(a, b), 1e-6)
    local gapped = array.from({ NAN, 0.1, 1, 0.1, 2, 0.1, 3, 0.1 }):reshape { 4, 1, 2 }
    local r = image.correlation(gapped, -array.range(1, 8):reshape { 4, 1, 2 })
    assert.same({ -1, 1 }, { r:get(1, 1), r:isnan():get(1, 2) })
  end)
end)

describe("image.regions", function()
  it("labels as SciPy does", function()
    for connectivity, expected in pairs { [4] = { 65, 1642381 }, [8] = { 13, 74307 } } do
      local labels, regions = image.regions(WHOLE:gt(311), { connectivity = connectivity })
      assert.same(expected, { #regions, checksum(labels) })
    end
  end)

  it("finds runs that begin and end at any column, of any mark", function()
    for _, columns in ipairs { 1, 63, 64, 65, 128, 131 } do
      local row, column = array.range(1, 2 * columns):reshape { -1, 1 }, array.range(1, columns)
      for _, ends in ipairs { column:le(row / 2), column:flip(1):le(row / 2) } do
        local inside = ends * (row % 2):eq(0)
        local labels, count = image.label((inside * (1 + 2 * column % 255)):astype "u8")
        assert.equal(columns, count)
        near(inside * row / 2, labels, 0)
      end
    end
  end)

  it("describes the regions that are large enough", function()
    local mask = { { 1, 0, 0, 0, 9 }, { 0, 0, 9, 9, 9 } }
    local labels, regions = image.regions(mask, { least = 2 })
    assert.same({ { 0, 0, 0, 0, 1 }, { 0, 0, 1, 1, 1 } }, labels:totable())
    assert.same(
      { { area = 4, row = 1.75, col = 4.25, rows = { 1, 2 }, columns = { 3, 5 } } },
      regions
    )
    near(6, image.area_curve({ mask }, regions[1]), 0)
    assert.same({}, select(2, image.regions { { 0 } }))
  end)
end)

describe("lamina.image", function()
  local sequence = noise { 12, 90, 100 }
  local function everything()
    return array.concat {
      image.detrend(sequence, { mask = sequence[1]:gt(0) }),
      image.gaussian(sequence, { sigma = 2 }),
      image.median(sequence, { radius = 2 }),
      image.normalise(sequence, { by = "all" }),
      image.normalise(sequence, { by = "pixel" }),
    }
  end

  it("gives the same bytes on any number of threads #threads", function()
    local one = support.with(runtime.threads, 1, everything)
    assert.is_true(one:equals(support.with(runtime.threads, 3, everything)))
  end)

  it("names what is wrong", function()
    local detrend, area_curve = image.detrend, image.area_curve
    support.assert_refusals {
      { "an image %[row, col%] or a sequence .* got the shape 70", detrend, COL },
      { "degree must be in 0..69 for 9 x 70 pixels, got 70", detrend, WHOLE, { degree = 70 } },
      { "degree must be at most 40, got 41", detrend, GAPPED, { degree = 41 } },
      { "frame 1 do not determine .* degree 6", detrend, WHOLE, { mask = (ROW - COL):eq(0) } },
      { "mask must be 9 x 70 like the image, got 9 x 1", detrend, WHOLE, { mask = ROW } },
      { "the mask holds NaN", image.regions, GAPPED },
      { "must be 4 or 8, got 6", image.regions, KEPT, { connectivity = 6 } },
      { "at most 1000 pixels", image.gaussian, WHOLE, { sigma = 1e9 } },
      { "radius must be in 1..255, got 256", image.median, WHOLE, { radius = 256 } },
      { "takes option 'radius'", image.remove_background, WHOLE, { method = "median", sigma = 1 } },
      { "expected a sequence", image.normalise, WHOLE, { by = "pixel" } },
      { "one size, got 12 x 90 x 100 and 1 x 1 x 1", image.correlation, sequence, { { { 1 } } } },
      { "integers in 1..9000, got 0", image.curves, sequence, { 0 } },
      { "rows must be .* within 1..90, got 5 and 91", area_curve, sequence, { rows = { 5, 91 } } },
      { "did you mean 'columns'", area_curve, sequence, { colums = { 1, 2 } } },
      { "marks no pixel", area_curve, sequence, sequence[1] * 0 },
    }
  end)
end)
