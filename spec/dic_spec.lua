local lamina = require "lamina"
local options = require "lamina.options"
local support = require "spec.support"

local array, dic, runtime = lamina.array, lamina.dic, lamina.runtime
local assert_near = support.assert_near

local SETTINGS = { radius = 12, step = 6, strain_radius = 2 }

local function settings(more) return options.join(SETTINGS, more) end

local function pixels(width, height)
  local zeros = array.zeros({ height, width }, "f32")
  return zeros + array.range(0, width - 1):astype "f32",
    zeros + array.range(0, height - 1):astype("f32"):reshape { -1, 1 }
end

-- A speckle that is known everywhere, so that no interpolation goes into the expected values.
local function pattern(x, y, seed)
  local stream, sum = lamina.random.stream { seed = seed }, 128
  for _ = 1, 60 do
    local wave, angle = stream:uniform(nil, 0.15, 1), stream:uniform(nil, 0, 2 * math.pi)
    local along = x * (wave * math.cos(angle)) + y * (wave * math.sin(angle))
    sum = sum + 7 * (along + stream:uniform(nil, 0, 7)):sin()
  end
  return sum
end

local X, Y = pixels(200, 160)
local REFERENCE = pattern(X, Y)

local function reason(name)
  for number, entry in ipairs(dic.REASONS) do
    if entry.name == name then return number end
  end
end

-- The picture in which the point p has gone to c + F (p - c) + shift.
local function affine(f, shift, x, y)
  x, y = (x or X) - 100 - shift[1], (y or Y) - 80 - shift[2]
  local det = f[1] * f[4] - f[2] * f[3]
  return pattern(100 + (f[4] * x - f[2] * y) / det, 80 + (f[1] * y - f[3] * x) / det)
end

local function assert_affine(field, f, shift, tolerance)
  local x, y, valid = field.x - 100, field.y - 80, field.reason:eq(0)
  assert_near(0, (field.u - ((f[1] - 1) * x + f[2] * y + shift[1])):select(valid), tolerance, "u")
  assert_near(0, (field.v - (f[3] * x + (f[4] - 1) * y + shift[2])):select(valid), tolerance, "v")
end

local finite = support.finite

local IDENTITY = { 1, 0, 0, 1 }

describe("dic.correlate", function()
  support.on_each_isa("finds a fraction of a pixel under changed light", function()
    local deformed = 0.4 * affine(IDENTITY, { 0.3, -0.75 }) + 50
    for _, shape in ipairs { "affine", "quadratic" } do
      for _, subset in ipairs { "circle", "square" } do
        local field =
          dic.correlate(REFERENCE, deformed, settings { shape = shape, subset = subset })
        assert.equal(field.attempted, field.valid)
        assert_affine(field, IDENTITY, { 0.3, -0.75 }, 2e-3)
        assert_near(1, field.correlation, 1e-4)
      end
    end
  end)

  it("starts by itself after a large shift, strain and rotation", function()
    local x, y = pixels(400, 300)
    local c, s = math.cos(math.rad(5)), math.sin(math.rad(5))
    local f, shift = { 1.1 * c, -0.96 * s, 1.1 * s, 0.96 * c }, { 104.2, -37.6 }
    local field = dic.correlate(
      pattern(x, y),
      affine(f, shift, x, y),
      settings { radius = 20, measure = "green_lagrange" }
    )
    assert_affine(field, f, shift, 0.01)
    local to_x = 100 + f[1] * (field.x - 100) + f[2] * (field.y - 80) + shift[1]
    local to_y = 80 + f[3] * (field.x - 100) + f[4] * (field.y - 80) + shift[2]
    assert_near(0, field.reason:select(to_x:lt(390) * to_y:gt(10) * to_y:lt(290)), 0)
    assert.is_true(field.reason:select(to_x:gt(402)):eq(reason "out_of_view"):all())
    assert_near((1.1 ^ 2 - 1) / 2, finite(field.exx), 1e-3)
    assert_near((0.96 ^ 2 - 1) / 2, finite(field.eyy), 1e-3)
    assert_near(0, finite(field.exy), 1e-3)
  end)

  it("follows a bend with quadratic subsets, where affine ones take its mean", function()
    local deformed = pattern(X, Y - 5e-4 * (X - 100) ^ 2)
    local function error_of(shape)
      local field = dic.correlate(REFERENCE, deformed, settings { shape = shape })
      return (field.v - 5e-4 * (field.x - 100) ^ 2):mean()
    end
    assert.near(0, error_of "quadratic", 3e-4)
    assert.near(5e-4 * 12 * 13 / 3, error_of "affine", 3e-3)
  end)

  it("states the uncertainty that noise gives", function()
    local function noisy(seed) return lamina.stats.add_noise(REFERENCE, 3, { seed = seed }) end
    local field = dic.correlate(noisy(1), noisy(2), settings { radius = 8 })
    assert.near(1, math.max(field.u:std(), field.v:std()) / field.uncertainty:mean(), 0.2)
  end)

  describe("across a crack", function()
    -- The part below y = 81 slides by 6 px and opens by 4.
    local lower = pattern(X - 6, Y - 4)
    local deformed = array.where(Y:lt(81), REFERENCE, array.where(Y:lt(85), 20, lower))

    local function assert_each_side_is_right(field, tolerance)
      local below, valid = field.y:ge(81), field.reason:eq(0)
      assert_near(0, (field.u - 6 * below):select(valid), tolerance)
      assert_near(0, (field.v - 4 * below):select(valid), tolerance)
      assert_near(0, finite(field.eyy), tolerance / 5)
      local inner = (field.x - 95):abs():lt(90) * (field.y - 78):abs():lt(70)
      assert.is_true(field.reason:select(inner * (field.y - 81):abs():gt(8)):eq(0):all())
    end

    it("finds both sides, and gives no number for what spans it", function()
      local field = dic.correlate(REFERENCE, deformed, settings { step = 4, strain_radius = 6 })
      assert_each_side_is_right(field, 0.05)
      local spanning = (field.y - 81):abs():lt(2.5)
      assert.is_true(field.u:select(spanning):isnan():all())
      assert.is_true(field.reason:select(spanning):gt(0):all())
    end)

    support.on_each_isa("does not bridge a slight slip at any angle", function()
      for _, angle in ipairs { 0, 20, 45 } do
        local c, s = math.cos(math.rad(angle)), math.sin(math.rad(angle))
        local function beyond(x, y) return (y - 80.5) * c - (x - 100) * s end
        local slipped = array.where(beyond(X, Y):lt(0), REFERENCE, pattern(X - 2 * c, Y - 2 * s))
        local field = dic.correlate(REFERENCE, slipped, SETTINGS)
        local distance = beyond(field.x, field.y)
        assert_near(0, finite(field.u - 2 * c * distance:ge(0)), 0.1)
        assert_near(0, finite(field.exy), 0.005)
        assert.is_true(field.reason:select(distance:abs():gt(9)):eq(0):all())
      end
    end)

    it("cuts subsets at a slit in the mask", function()
      local field = dic.correlate(
        REFERENCE,
        deformed,
        settings { mask = (Y - 80.5):abs():gt(4), strain_radius = 6 }
      )
      assert_each_side_is_right(field, 0.03)
      assert.is_true(
        field.reason:select((field.y - 72):eq(0) * field.x:gt(20) * field.x:lt(180)):eq(0):all()
      )
      assert.is_true(field.reason:select(field.y:eq(78)):eq(reason "outside"):all())
    end)

    it("keeps what lies beyond a rectangle out of it", function()
      local field = dic.correlate(REFERENCE, deformed, settings { roi = { 30, 29, 100, 49 } })
      assert.same({ 30, 29, 77 }, { field.x:min(), field.y:min(), field.y:max() })
      assert.equal(field.attempted, field.valid)
      assert_affine(field, IDENTITY, { 0, 0 }, 0.02)
    end)
  end)

  it("leaves out a hole, and is right up to its rim", function()
    local function holed(x)
      local solid = (((x - 100) ^ 2 + (Y - 80) ^ 2):sqrt() - 30):tanh() / 2 + 0.5
      return 5 + solid * pattern(x, Y)
    end
    local field = dic.correlate(holed(X), holed(X - 2.4), SETTINGS)
    local from_centre = ((field.x - 100) ^ 2 + (field.y - 80) ^ 2):sqrt()
    assert.is_true(field.reason:select(from_centre:lt(29)):eq(reason "blank"):all())
    assert.is_true(field.reason:select(from_centre:gt(42)):eq(0):all())
    assert_affine(field, IDENTITY, { 2.4, 0 }, 0.05)
  end)

  it("matches nothing in another pattern", function()
    for _, radius in ipairs { 5, 12 } do
      local field = dic.correlate(
        REFERENCE,
        pattern(X, Y, 2),
        settings { radius = radius, step = 16, search = 30 }
      )
      assert.equal(0, field.valid)
      assert.is_true(field.exx:isnan():all())
    end
  end)

  it("does not stray to a like place when a subset holds few speckles", function()
    local coarse = dic.speckle { width = 260, height = 200, size = 20 }
    local field = dic.correlate(
      lamina.stats.add_noise(coarse, 2, { seed = 1 }),
      dic.warp(coarse, { u = 3.3, v = -1.6, noise = 2 }),
      settings { radius = 4, step = 4, search = 40 }
    )
    assert.is_true(field.valid > 500)
    assert_affine(field, IDENTITY, { 3.3, -1.6 }, 4)
  end)

  it("takes a smooth wave for no crack", function()
    local wave = 1.5 * (Y * (2 * math.pi / 60)):sin()
    local field = dic.correlate(pattern(X, Y + wave), REFERENCE, SETTINGS)
    assert.equal(field.attempted, field.valid)
    local kept = dic.resolution(settings { period = 60 }).displacement
    assert_near(0, field.v - kept * 1.5 * (field.y * (2 * math.pi / 60)):sin(), 0.15)
  end)

  it("gives the same bytes on any number of threads #threads", function()
    local deformed = lamina.stats.add_noise(affine({ 1.02, 0.01, 0, 0.99 }, { 3, 1 }), 12)
    local function on(threads)
      return support.with(
        runtime.threads,
        threads,
        function() return dic.correlate(REFERENCE, deformed, SETTINGS) end
      )
    end
    assert.equal(on(1).exy:bytes(), on(3).exy:bytes())
  end)

  it("chooses its settings from the speckle", function()
    local field = dic.correlate(REFERENCE, affine(IDENTITY, { 0.5, 0 }))
    assert.is_true(field.settings.radius >= 6 and field.settings.radius <= 25)
    assert_affine(field, IDENTITY, { 0.5, 0 }, 3e-3)
  end)

  it("chooses settings for a thin or small region too", function()
    local deformed = affine(IDENTITY, { 0.5, 0 })
    for _, region in ipairs {
      { roi = { 20, 70, 150, 10 } },
      { roi = { 5, 5, 14, 14 } },
      { mask = (Y - 80):abs():lt(7), radius = 12 },
    } do
      local field = dic.correlate(REFERENCE, deformed, region)
      assert.is_true(field.valid > 0.9 * field.attempted)
      assert_affine(field, IDENTITY, { 0.5, 0 }, 0.01)
    end
  end)

  it("names what is wrong", function()
    local function run(reference, deformed, more)
      return dic.correlate(reference, deformed, settings(more))
    end
    local white, holey = array.full(X:shape(), 255, "u8"), REFERENCE:copy()
    holey:set(5, 7, 0 / 0)
    local stripes = lamina.stats.add_noise(80 * (0.6 * X):sin(), 2)
    support.assert_refusals {
      { "differ in size.*160 x 200.*200 x 160", run, REFERENCE, REFERENCE:transpose() },
      { "differ in size.*the mask", run, REFERENCE, REFERENCE, { mask = { { 1 } } } },
      { "reference picture is blank or saturated", run, white, REFERENCE },
      { "no speckle, or only stripes", run, stripes, stripes },
      { "deformed picture is blank or saturated", run, REFERENCE, white },
      { "region is empty", run, REFERENCE, REFERENCE, { mask = X:lt(0) } },
      { "region is empty", run, REFERENCE, REFERENCE, { roi = { 5, 5, 0, 10 } } },
      { "region is empty", run, REFERENCE, REFERENCE, { radius = 100 } },
      { "outside the picture", run, REFERENCE, REFERENCE, { roi = { 150, 0, 60, 10 } } },
      { "too few points", run, REFERENCE, REFERENCE, { strain_radius = 0.5 } },
      { "too few points", run, REFERENCE, REFERENCE, { roi = { 20, 50, 100, 1 } } },
      { "row 5 of a picture holds NaN", run, REFERENCE, holey },
      { "radius must be 3 to 250", run, REFERENCE, REFERENCE, { radius = 1 } },
      { "a picture is a", run, "reference.tif", REFERENCE },
    }
  end)

  it("leaks nothing when memory runs out", function()
    local small = REFERENCE:slice({ 1, 60 }, { 1, 60 })
    support.starve(9000, function() return dic.correlate(small, small, SETTINGS).valid end)
  end)
end)

describe("dic.series", function()
  -- The pattern wears as it stretches, until nothing of the first one is left.
  local function frame(k)
    local x, y = 100 + (X - 100) / (1 + 0.02 * k), 80 + (Y - 80.0) / (1 - 0.01 * k)
    local worn = math.pi / 2 * k / 10
    return (pattern(x, y) - 128) * math.cos(worn) + (pattern(x, y, 2) - 128) * math.sin(worn)
  end

  it("updates a decayed reference, and still measures from the first", function()
    local region = settings { mask = (X - 100):abs():lt(60) * (Y - 80):abs():lt(60), radius = 16 }
    local series <close> = dic.series(frame(0), region)
    local updates, field = 0, nil
    for k = 1, 10 do
      field = series:next(frame(k))
      updates = updates + (field.updated and 1 or 0)
    end
    assert.is_true(updates >= 3)
    assert.is_true(field.valid > 0.95 * field.attempted)
    assert.near(0.2, finite(field.exx):mean(), 0.02)
    assert.near(-0.1, finite(field.eyy):mean(), 0.02)
    assert.equal(0, dic.correlate(frame(0), frame(10), region).valid)
  end)

  it("adds no error of its own by an update", function()
    local settled = { radius = 12, step = 6, search = 20, least_correlation = 0.9 }
    local tracker <close> = require("lamina.core.dic").tracker(REFERENCE, settled)
    local between, f =
      affine({ 1.05, 0.02, -0.03, 0.97 }, { 2.3, -1.6 }), { 1.08, 0.05, -0.04, 0.95 }
    tracker:update(tracker:match(between), between)
    local field = tracker:read(tracker:match(affine(f, { 4.1, 0.2 })))
    local left, top, columns, rows = tracker:grid()
    local x, y = pixels(columns, rows)
    field.x, field.y = left + 6 * x, top + 6 * y
    assert_affine(field, f, { 4.1, 0.2 }, 5e-3)
  end)

  it("keeps a good reference, also past a spoilt frame", function()
    local series <close> = dic.series(REFERENCE, settings { search = 20 })
    assert.is_false(series:next(affine(IDENTITY, { 1, 0 })).updated)
    assert.equal(0, series:next(pattern(X, Y, 3)).valid)
    local field = series:next(affine(IDENTITY, { 2.5, 0 }))
    assert.is_false(field.updated)
    assert.equal(field.attempted, field.valid)
    assert_affine(field, IDENTITY, { 2.5, 0 }, 3e-3)
  end)

  it("does not hide a slowly growing crack by an update", function()
    local series <close> = dic.series(REFERENCE, settings { search = 20 })
    local field
    for k = 1, 8 do
      field = series:next(array.where(Y:lt(79), REFERENCE, pattern(X - 0.4 * k, Y)))
      assert.is_false(field.updated)
      if k == 4 then assert_near(reason "cracked", field.reason:select(field.y:eq(78)), 0) end
    end
    assert_near(0, finite(field.u - 3.2 * field.y:ge(79)), 0.05)
  end)

  it("finds points again that one frame hid", function()
    local series <close> = dic.series(REFERENCE, settings { search = 20 })
    series:next(REFERENCE)
    series:next(array.where(X:lt(60), 255, REFERENCE))
    local field = series:next(array.where(X:gt(140), 255, REFERENCE))
    assert.is_true(field.reason:select(field.x:lt(100)):eq(0):all())
  end)
end)

describe("dic.strain", function()
  local x, y = pixels(21, 21)

  it("is exact for a plane, also beside gaps", function()
    local u, v = (0.03 * x + 0.01 * y):astype "f64", (0.05 * x - 0.02 * y):astype "f64"
    u:slice({ 9, 12 }, { 9, 12 }):fill(0 / 0)
    local strain = dic.strain(u, v, { step = 2, radius = 3 })
    assert.equal(21 * 21 - 16, strain.exx:isfinite():sum())
    for name, exact in pairs { exx = 0.015, eyy = -0.01, exy = 0.015 } do
      assert_near(exact, finite(strain[name]), 1e-7)
    end
  end)

  -- The slope of a plane through x^3 is the sum of x^4 over that of x^2, over the 13 nodes.
  it("counts its radius in nodes", function()
    local strain = dic.strain((x - 10) ^ 3, y * 0, { step = 1, radius = 2 })
    assert.near((2 * 16 + 6) / (2 * 4 + 6), strain.exx:get(11, 11), 1e-9)
  end)
end)
