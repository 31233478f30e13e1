local lamina = require "lamina"
local support = require "spec.support"
local array, dic, runtime = lamina.array, lamina.dic, lamina.runtime

local WIDTH, HEIGHT = 260, 200
local X = array.zeros { HEIGHT, WIDTH } + array.range(0, WIDTH - 1)
local Y = array.zeros { HEIGHT, WIDTH } + array.range(0, HEIGHT - 1):reshape { -1, 1 }

-- A pattern that is known between the pixels. Its slope reaches 50 grey levels a pixel, so a
-- hundredth of a level is 0.0002 px.
local function waves(x, y)
  return 128 + 50 * (0.6 * x + 0.2 * y):sin() + 40 * (0.5 * y - 0.3 * x):cos()
end

-- Compares the pixels whose source (x, y) is well inside the picture.
local function assert_shows(picture, x, y, chosen)
  local inside = x:ge(15) * x:le(WIDTH - 16) * y:ge(15) * y:le(HEIGHT - 16) * (chosen or 1)
  assert.is_true(inside:sum() > 5000)
  support.assert_near(waves(x, y):select(inside), picture:select(inside), 0.01)
end

local function same_on_any_threads(work)
  local one = support.with(runtime.threads, 1, work)
  assert.equal(one:bytes(), support.with(runtime.threads, 3, work):bytes())
end

-- A plate 10 mm by 8 mm of skewed elements under a uniform stress, which they carry exactly.
local function pulled_plate(moduli)
  local plain = lamina.mesh.rectangle { width = 10, height = 8, columns = 5, rows = 4 }
  local nodes = plain:nodes():reshape { 5, 6, 2 }
  nodes[2][3]:assign { 4.5, 2.6 }
  nodes[4][4]:assign { 5.4, 5.7 }
  local mesh = lamina.mesh.mapped { nodes = nodes }
  local solver = lamina.fem.elastic {
    mesh = mesh,
    poisson = 0.3,
    fix = { bottom = "y", left = "x" },
    load = { top = { y = 100 } },
  }
  return mesh, solver:solve(moduli or 100, { precision = "f64" })
end

describe("dic.speckle", function()
  it("covers the share that is asked for", function()
    for _, coverage in ipairs { 0.2, 0.5, 0.7 } do
      local picture = dic.speckle { width = 500, height = 400, size = 8, coverage = coverage }
      assert.same({ 400, 500 }, picture:shape())
      assert.equal("f32", picture:dtype())
      assert.near(coverage, (225 - picture:mean()) / (225 - 30), 0.015)
    end
  end)

  it("paints discs of the given diameter", function()
    local picture = dic.speckle { width = 900, height = 900, size = 10, coverage = 0.01, blur = 0 }
    local _, discs = lamina.image.regions(picture:lt(127.5))
    local diameters = {}
    for i, disc in ipairs(discs) do
      diameters[i] = math.sqrt(4 * disc.area / math.pi)
    end
    assert.near(10, lamina.stats.median(diameters), 0.6)
  end)

  it("depends on the seed, but not on the threads or the size of the picture #threads", function()
    local function paint(width, height, seed)
      return dic.speckle { width = width, height = height, seed = seed, blur = 0 }
    end
    same_on_any_threads(function() return dic.speckle { width = 300, height = 400, noise = 2 } end)
    assert.is_true(paint(300, 300, 4):slice({ 1, 130 }, { 1, 77 }):equals(paint(77, 130, 4)))
    assert.is_false(paint(50, 50, 4):equals(paint(50, 50, 5)))
  end)

  it("is smooth enough to interpolate: two steps agree with one of twice the length", function()
    local picture = dic.speckle { width = 120, height = 120 }
    local twice = dic.warp(dic.warp(picture, { u = 0.25 }), { u = 0.25 })
    local miss = (twice - dic.warp(picture, { u = 0.5 })):slice({}, { 20, 100 })
    local slope = (picture:slice({}, { 21, 101 }) - picture:slice({}, { 20, 100 }))
    assert.near(0, (miss * slope):sum() / (slope ^ 2):sum(), 0.001)
  end)

  it("adds noise that a warp under the same seed does not repeat", function()
    local clean = dic.speckle { width = 200, height = 200 }
    local noisy = dic.speckle { width = 200, height = 200, noise = 3 }
    assert.near(3, (noisy - clean):std(), 0.05)
    assert.near(3 * math.sqrt(2), (noisy - dic.warp(clean, { u = 0, noise = 3 })):std(), 0.07)
  end)

  it(
    "refuses bad options",
    function()
      support.assert_refusals {
        { "option 'height' is required", dic.speckle, { width = 10 } },
        { "size must be from 1 to 1000", dic.speckle, { width = 9, height = 9, size = 0.1 } },
        {
          "coverage must be from 0.01 to 0.99",
          dic.speckle,
          { width = 9, height = 9, coverage = 1 },
        },
        { "memory", dic.speckle, { width = 1 << 24, height = 1 << 24 } },
      }
    end
  )
end)

describe("dic.warp", function()
  local picture = waves(X, Y)

  it(
    "shifts by a hundred pixels",
    function() assert_shows(dic.warp(picture, { u = 100.3, v = -7.6 }), X - 100.3, Y + 7.6) end
  )

  it("inverts a stretch of 10% with a rotation and a shift", function()
    for _, degrees in ipairs { 5, 90, 170 } do
      local c, s = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
      local x, y = 1.1 * (X - 130), 0.95 * (Y - 100)
      local moved = dic.warp(picture, { u = 150 + c * x - s * y - X, v = 90 + s * x + c * y - Y })
      x, y = X - 150, Y - 90
      assert_shows(moved, 130 + (c * x + s * y) / 1.1, 100 + (c * y - s * x) / 0.95)
    end
  end)

  it("inverts a wave, given as one column", function()
    local function wave(y) return 30 + 1.5 * (2 * math.pi / 42 * y):sin() end
    local source = Y
    for _ = 1, 15 do
      source = Y - wave(source)
    end
    local function work() return dic.warp(picture, { v = wave(Y:slice({}, { 1, 1 })) }) end
    assert_shows(work(), X, source)
    same_on_any_threads(work)
  end)

  it("follows both sides of a crack", function()
    local moved = dic.warp(picture, { u = 12 * X:ge(130) })
    assert_shows(moved, X, Y, X:le(126))
    assert_shows(moved, X - 12, Y, X:ge(145))
  end)

  it("brings in the mirror image, or a background", function()
    local strip = { {}, { 1, 10 } }
    local mirrored = dic.warp(picture, { u = 10 }):slice(table.unpack(strip))
    support.assert_near(picture:slice({}, { 1, 10 }):flip(2), mirrored, 0.001)
    support.assert_near(
      7,
      dic.warp(picture, { u = 10, background = 7 }):slice(table.unpack(strip)),
      0
    )
  end)

  it("follows a finite-element solution, whose y points up", function()
    local mesh, solution = pulled_plate(array.from { { 100 }, { 200 } } * array.ones(20))
    local function work()
      local origin = { -0.5, 9 }
      return dic.warp(
        picture,
        { solution = solution, mesh = mesh, pixel = 0.05, origin = origin, sample = 2 }
      )
    end
    local x, y = 10 + (X - 10) / (1 - 0.3 * 0.05), 180 + (Y - 180) / 1.05
    local on_plate = x:ge(10.01) * x:le(209.99) * y:ge(20.01) * y:le(179.99)
    assert_shows(work(), x, y, on_plate)
    support.assert_near(0, work():select(x:gt(210.01)), 0)
    same_on_any_threads(work)
  end)

  it("refuses bad input", function()
    local mesh, solution = pulled_plate()
    local other = lamina.mesh.rectangle { width = 1, height = 1, columns = 1, rows = 1 }
    local function plate(changes)
      changes.solution, changes.mesh = solution, changes.mesh or mesh
      return changes
    end
    support.assert_refusals {
      { "expected a picture", dic.warp, array.zeros(5), { u = 1 } },
      { "needs the displacements", dic.warp, picture, {} },
      { "u must broadcast to .* 200 x 260, got 3", dic.warp, picture, { u = { 1, 2, 3 } } },
      { "v must be finite", dic.warp, picture, { v = X / 0 } },
      { "at least 4 x 4", dic.warp, array.zeros { 3, 3 }, { u = { 1, 2, 3 } } },
      { "give either", dic.warp, picture, plate { u = 1 } },
      { "option 'pixel' is required", dic.warp, picture, plate {} },
      { "must be a lamina.mesh", dic.warp, picture, plate { mesh = 1 } },
      { "has 30 nodes, but the mesh has 4", dic.warp, picture, plate { mesh = other, pixel = 1 } },
      { "'sample' must be in 1..1", dic.warp, picture, plate { pixel = 1, sample = 2 } },
      { "shows none of the mesh", dic.warp, picture, plate { pixel = 1, origin = { 99, 0 } } },
      { "pixels across", dic.camera, plate { pixel = 1e-9 } },
      { "'bits' must be at most 16", dic.camera, plate { pixel = 1, bits = 32 } },
    }
  end)
end)

describe("dic.camera", function()
  local mesh, solution = pulled_plate(500)

  it("frames the whole specimen, and knows its true displacements", function()
    local shot = dic.camera { solution = solution, mesh = mesh, pixel = 0.05 }
    assert.equal("u8", shot.deformed:dtype())
    assert.near(200 * 160, shot.mask:sum(), 200 + 160 + 1)
    support.assert_near(10, array.stack { shot.reference[1], shot.deformed[1] }, 0)
    local x, y = shot.origin[1] + 0.05 * 70, shot.origin[2] - 0.05 * 50
    assert.near(-0.3 * 0.02 * x / 0.05, shot.u:get(51, 71), 1e-5)
    assert.near(-0.02 * y / 0.05, shot.v:get(51, 71), 1e-5)
  end)

  it("fills the range of a deeper sensor", function()
    local shot = dic.camera { solution = solution, mesh = mesh, pixel = 0.1, bits = 12, noise = 50 }
    assert.equal("u16", shot.reference:dtype())
    assert.equal(4095, shot.reference:max())
  end)

  it("gives the correlation the strain of the solution", function()
    local shot = dic.camera { solution = solution, mesh = mesh, pixel = 0.05, noise = 1 }
    local field = dic.correlate(shot.reference, shot.deformed, { mask = shot.mask })
    assert.near(0.02, field.eyy:select(field.eyy:isfinite()):mean(), 3e-4)
    assert.near(-0.006, field.exx:select(field.exx:isfinite()):mean(), 1e-4)
  end)
end)
