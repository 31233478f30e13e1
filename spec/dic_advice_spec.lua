local lamina = require "lamina"
local support = require "spec.support"
local array, dic = lamina.array, lamina.dic

local function speckle(changes)
  changes.width, changes.height = changes.width or 300, changes.height or 300
  return dic.speckle(changes)
end

describe("dic.assess", function()
  local plain = speckle {}
  local size = dic.assess(plain).size

  it("finds the width of a known autocorrelation, from fine to coarse", function()
    -- White noise under a Gaussian of deviation s has one of half-height width 4 s sqrt(ln 2).
    local white = lamina.random.stream():normal { 500, 500 }
    for _, sigma in ipairs { 1, 2, 5 } do
      local picture = 128 + 100 * sigma * lamina.image.gaussian(white, { sigma = sigma })
      local expected = 4 * sigma * math.sqrt(math.log(2))
      assert.near(expected, dic.assess(picture).size, 0.06 * expected)
    end
  end)

  it("measures coverage, contrast and gradient", function()
    local picture = speckle { size = 12, coverage = 0.3, blur = 0 }
    local found = dic.assess(picture)
    assert.near(picture:lt(127.5):mean(), found.coverage, 0.03)
    assert.near(195 / 255, found.contrast, 0.05)
    local slope = (plain:slice({}, { 3, -1 }) - plain:slice({}, { 1, -3 })) / 2
    assert.near(slope:std(), dic.assess(plain).gradient, 1)
  end)

  it("is not misled by noise, uneven light, depth or a blank background", function()
    local framed = array.full({ 800, 700 }, 20)
    framed:slice({}, { 1, 150 }):fill(255)
    framed:slice({ 301, 600 }, { 301, 600 }):assign(plain)
    for _, picture in ipairs {
      speckle { noise = 20 },
      plain * array.linspace(0.2, 1, 300),
      (plain * 257):astype "u16",
      lamina.stats.add_noise(framed, 2):astype "u8",
    } do
      local found = dic.assess(picture)
      assert.near(size, found.size, 0.3)
      assert.equal("good", found.quality)
      assert.same({}, found.remarks)
    end
  end)

  it("keeps to a rectangle or a mask", function()
    local coarse = speckle { size = 12 }
    local both, mask = array.concat({ plain, coarse }, 2), array.zeros { 300, 600 }
    assert.equal(dic.assess(coarse).size, dic.assess(both, { roi = { 300, 0, 300, 300 } }).size)
    mask:slice({}, { 1, 300 }):fill(1)
    mask:set(1, 600, 1)
    assert.near(size, dic.assess(both, { mask = mask }).size, 0.2)
  end)

  it("names what is wrong", function()
    for remark, picture in pairs {
      ["only 1%.%d px across"] = lamina.random.stream():uniform({ 99, 99 }, 0, 255),
      ["needs large subsets"] = speckle { size = 40, width = 600, height = 600 },
      ["contrast is only 5%%"] = plain / 10,
      ["Only %d%% of the pattern is dark"] = speckle { coverage = 0.05 },
      ["pure white"] = (plain * 1.6):astype "u8",
    } do
      local found = dic.assess(picture)
      assert.equal("poor", found.quality)
      assert.matches(remark, table.concat(found.remarks))
    end
  end)

  it("refuses a picture without speckle, and a bad region", function()
    local grey = array.full({ 100, 100 }, 90)
    support.assert_refusals {
      { "is blank", dic.assess, grey },
      { "is blank", dic.assess, lamina.stats.add_noise(grey, 3) },
      { "is blank", dic.assess, grey + array.linspace(0, 100, 100) },
      { "is saturated: 100%%", dic.assess, array.full({ 100, 100 }, 65535, "u16") },
      { "too few pixels", dic.assess, grey * (0 / 0) },
      { "must be an array, got string", dic.assess, "a.png" },
      { "must be %[row, col%]", dic.assess, array.zeros { 2, 20, 20 } },
      { "region is empty", dic.assess, grey, { mask = grey * 0 } },
      { "mask must be 300 x 300", dic.assess, plain, { mask = grey } },
      { "four integers", dic.assess, plain, { roi = { 1, 2, 3 } } },
      { "must lie in the picture", dic.assess, plain, { roi = { 250, 0, 51, 50 } } },
      { "at least 16 pixels across", dic.assess, plain, { roi = { 0, 0, 8, 50 } } },
    }
  end)
end)

describe("dic.suggest", function()
  it("puts several speckles, and at least 21 pixels, across a subset", function()
    for _, size in ipairs { 1, 3, 5, 12, 40 } do
      local settings = dic.suggest { size = size }
      local across = 2 * settings.radius + 1
      assert.is_true(across >= math.max(21, 5 * size) and across <= math.max(21, 8 * size))
      assert.near(settings.radius, settings.step * settings.strain_radius, settings.step / 2)
    end
    assert.error_matches(function() dic.suggest {} end, "expected an assessment")
  end)
end)

describe("dic.resolution", function()
  local function settings(shape, subset)
    return { radius = 20, step = 4, strain_radius = 5, shape = shape, subset = subset }
  end
  local function shares(period, shape, subset)
    local given = settings(shape, subset)
    given.period = period
    return dic.resolution(given)
  end

  it("gives the shares that other programs keep of a 42 px wave", function()
    assert.near(0.03, shares(42, "affine", "square").displacement, 0.01)
    assert.near(0.22, shares(42, "affine", "circle").displacement, 0.01)
    assert.near(0.78, shares(42, "quadratic", "square").displacement, 0.01)
  end)

  it("is a central difference for the smallest window, and keeps all of a long wave", function()
    local kept = dic.resolution { period = 40, radius = 5, step = 10, strain_radius = 1 }
    assert.near(2 / math.pi, kept.strain / kept.displacement, 1e-12)
    assert.near(1, shares(1e5, "quadratic").strain, 1e-6)
  end)

  it("predicts what the correlation keeps", function()
    local k, reference = 2 * math.pi / 60, speckle { size = 3, height = 280, width = 400 }
    local deformed =
      dic.warp(reference, { v = 0.1 * (k * array.range(0, 279)):sin():reshape { -1, 1 } })
    local function amplitude(values, wave)
      local valid = values:isfinite()
      return (values * wave):select(valid):sum() / (wave ^ 2):select(valid):sum()
    end
    for _, case in ipairs {
      { "affine", "square" },
      { "affine", "circle" },
      { "quadratic", "circle" },
    } do
      local field = dic.correlate(reference, deformed, settings(table.unpack(case)))
      local kept, phase = shares(60, table.unpack(case)), k * field.y
      local inner = field.y:ge(45) * field.y:le(235) * field.x:ge(45) * field.x:le(355)
      assert.near(kept.displacement, amplitude(field.v, 0.1 * phase:sin() * inner), 0.02)
      assert.near(kept.strain, amplitude(field.eyy, 0.1 * k * phase:cos() * inner), 0.02)
    end
  end)

  it(
    "refuses what it cannot judge",
    function()
      support.assert_refusals {
        { "at least 2 pixels", shares, 1 },
        { "unknown shape 'cubic'", shares, 42, "cubic" },
        {
          "'strain_radius' must be from 1",
          dic.resolution,
          { period = 9, radius = 5, step = 1, strain_radius = 0.5 },
        },
      }
    end
  )
end)

describe("dic.noise_floor", function()
  it("agrees with the theory of least squares, and shows a drift as bias", function()
    local clean = speckle {}
    local first, second = speckle { noise = 2 }, dic.warp(clean, { u = 1, noise = 2 })
    local floor = dic.noise_floor(first, second, { radius = 10, step = 8, subset = "square" })
    local slope = (clean:slice({}, { 2, -1 }) - clean:slice({}, { 1, -2 })):std()
    local expected = math.sqrt(2) * 2 / (slope * 21)
    assert.near(expected, floor.v.std, 0.25 * expected)
    assert.near(1, floor.u.bias, 0.002)
    assert.near(0, floor.eyy.bias, 5e-5)
    assert.is_true(floor.eyy.std > 0 and floor.points > 500)
  end)
end)
