-- Materials, loads and supports on general meshes.
local array = require "lamina.array"
local fem = require "lamina.fem"
local mesh = require "lamina.mesh"
local meshes = require "spec.support.meshes"
local options = require "lamina.options"
local support = require "spec.support"

local assert_near = support.assert_near

local ROLLERS = { left = "x", bottom_left = "y" }
local PLY = { along = 3000, across = 1200, shear = 500, poisson = 0.35 }

local function elastic(given)
  local usual = { mesh = meshes.mixed(), poisson = not given.material and 0 or nil, fix = ROLLERS }
  return fem.elastic(options.join(usual, given))
end

describe("an orthotropic material", function()
  it("strains off its axes as Jones's 'Mechanics of Composite Materials' has it", function()
    for _, angle in ipairs { 0, 30, -60, 90 } do
      local c, s = math.cos(math.rad(angle)), math.sin(math.rad(angle))
      local s11, s22, s12, s66 = 1 / 3000, 1 / 1200, -0.35 / 3000, 1 / 500
      local solution = elastic({
        material = options.join(PLY, { angle = angle }),
        traction = { right = { x = 2 } },
      }):solve(2)
      local expected = {
        xx = s11 * c ^ 4 + (2 * s12 + s66) * (s * c) ^ 2 + s22 * s ^ 4,
        yy = s12 * (s ^ 4 + c ^ 4) + (s11 + s22 - s66) * (s * c) ^ 2,
        xy = ((2 * s11 - 2 * s12 - s66) * s * c ^ 3 - (2 * s22 - 2 * s12 - s66) * s ^ 3 * c) / 2,
      }
      for component, strain in pairs(expected) do
        assert_near(strain, solution:strain(component), 1e-15)
      end
    end
  end)

  it("may differ by region, where the smaller region wins", function()
    local grid = mesh.rectangle { width = 4, height = 1, columns = 4, rows = 2, triangles = true }
    local solution = elastic({
      mesh = mesh.named(grid, { regions = { tip = { x = { 3, 4 } } } }),
      material = {
        body = { modulus = 600, poisson = 0 },
        tip = options.join(PLY, { poisson = 0, angle = 90 }),
      },
      load = { right = { x = 6 } },
    }):solve(1)
    assert.near(6 * (3 / 600 + 1 / 1200), solution:displacement("x", { 4, 0.3 }), 1e-13)
  end)
end)

describe("loads", function()
  it("stretch a hanging bar by its own weight", function()
    local solution = elastic({ mesh = meshes.patch(9), thickness = 2, body = { x = 3 } }):solve(10)
    assert.near(3 * 4 ^ 2 / 20, solution:displacement("x", { 4, 1 }), 1e-12)
    assert.near(3 * 3, solution:stress("xx", { 1, 0.5 }), 1e-11)
    assert.near(-3 * 8 * 2, solution:reaction("left", "x"), 1e-10)
  end)

  it("act on one region, or vary from place to place", function()
    local function pull(body) return -elastic({ body = body }):solve(1):reaction("left", "x") end
    assert.near(4, pull { wedge = { x = 1 } }, 1e-12)
    assert.near(16, pull(function(x, y) return x * y, 0 end), 1e-12)
  end)

  it("bend a beam of quadratic elements exactly", function()
    local moment = { right = function(_, y) return y - 1 end }
    local solution = elastic({ mesh = meshes.patch(9), pressure = moment }):solve(5)
    assert.near(4 ^ 2 / 10, solution:displacement("y", { 4, 1 }), 1e-11)
  end)

  it("are shared equally by separate points", function()
    local grid = mesh.rectangle { width = 1, height = 4, columns = 1, rows = 4 }
    local m = mesh.new {
      nodes = grid:nodes(),
      elements = grid:blocks(),
      points = { all = array.range(1, 10), some = { 1, 2, 10 }, last = { 10 } },
    }
    local solver = elastic { mesh = m, fix = { all = "xy" }, load = { some = { y = 6 } } }
    assert.near(-2, solver:solve(1):reaction("last", "y"), 1e-14)
  end)

  it("come in cases, each as if solved alone", function()
    local cases = { { load = { right = { y = 1 } } }, { pressure = { top = 2 } }, {} }
    local weight = { y = -0.1 }
    local solver = elastic { cases = cases, body = weight }
    for _, moduli in ipairs { { 1, 2, 3 }, { { 1, 2, 3 }, { 5, 1, 2 } } } do
      local solutions = solver:solve(moduli)
      assert.equal(3, #solutions)
      for i, case in ipairs(cases) do
        local alone = elastic(options.join(case, { body = weight })):solve(moduli)
        assert_near(alone:displacement(), solutions[i]:displacement(), 1e-12)
        assert_near(alone:compliance(), solutions[i]:compliance() * array.ones(1), 1e-12)
        solutions[i]:close()
      end
    end
  end)
end)

describe("moduli that span nine orders of magnitude", function()
  it("give the compliance of springs in series", function()
    local m = mesh.rectangle { width = 60, height = 20, columns = 60, rows = 20 }
    local soft = (m:centres():slice({}, 1) % 20):lt(1)
    local moduli = array.where(soft, 1e-9, array.ones(1200))
    local solver = elastic { mesh = m, load = { right = { x = 1 } } }
    for _, given in ipairs { moduli, array.stack { moduli, moduli } } do
      local solution = solver:solve(given)
      local exact = array.full(1, (3e9 + 57) / 20)
      assert_near(1, solution:compliance() / exact, 1e-5)
      assert_near(1, solution:energy():sum(given:rank()) / exact, 1e-5)
    end
  end)
end)

describe("a general problem", function()
  local function two_squares(second, fix)
    local m = mesh.new {
      nodes = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { 2, 1 }, { 2, 2 }, { 1, 2 }, { 1.5, 1 } },
      elements = { { { 1, 2, 3, 4 }, second } },
      points = { base = { 1, 2 }, far = { 5, 6 }, tip = { 6 } },
    }
    return elastic { mesh = m, fix = fix, load = { tip = { x = 1 } } }
  end
  local APART, HINGED = { 8, 5, 6, 7 }, { 3, 5, 6, 7 }

  it("may have separate parts, each of which needs supports", function()
    local solution = two_squares(APART, { base = "xy", far = "xy" }):solve(1)
    assert.same({ 0, -1 }, { solution:reaction("base", "x"), solution:reaction("far", "x") })
    assert.is_true(two_squares(HINGED, { base = "xy", tip = "y" }):solve(1):compliance() > 0)
    support.assert_refusals {
      { "part at %(1.625, 1.5%) is free to move in x", two_squares, APART, { base = "xy" } },
      { "part at .* free to move in y", two_squares, APART, { base = "xy", far = "x" } },
      { "part at %(1.5, 1.5%) .* can rotate", two_squares, HINGED, { base = "xy" } },
    }
  end)

  it("names what is wrong", function()
    local solution = elastic({ material = PLY }):solve(1)
    local function pull(value) return elastic { traction = { right = value } } end
    local function ply(change) return elastic { material = options.join(PLY, change) } end
    support.assert_refusals {
      { "'poisson' or 'material', not both", elastic, { material = PLY, poisson = 0.3 } },
      { "needs plane stress", elastic, { material = PLY, plane = "strain" } },
      { "poisson must be below sqrt", ply, { poisson = 1.6 } },
      { "must be positive, got 3000, 1200 and 0", ply, { shear = 0 } },
      { "region 'all' has no value", elastic, { material = { wedge = PLY } } },
      { "node 7 of 'stray' is in no element", elastic, { load = { stray = { x = 1 } } } },
      { "'bottom_left' holds no side", elastic, { pressure = { bottom_left = 1 } } },
      { "must return two values", pull, function(x) return x end },
      {
        "one value for each of 3 points, got 2",
        pull,
        { x = function() return array.ones(2) end },
      },
      { "traction on 'right' must be finite", pull, { x = 1 / 0 } },
      { "unknown option 'fix'", elastic, { cases = { { fix = ROLLERS } } } },
      { "'cases' must be a list", elastic, { cases = {} } },
      { "does not settle the zz strain", solution.strain, solution, "zz" },
      { "%(5, 1%) lies outside the mesh", solution.stress, solution, "xx", { 5, 1 } },
      { "points x 2, got the shape 3", solution.stress, solution, "xx", { 1, 1, 1 } },
    }
  end)

  it("is read at clustered, repeated and shared points, in any order", function()
    local o = { width = 7, height = 3, columns = 13, rows = 5, triangles = true }
    local plate = mesh.rectangle(o)
    local solver =
      fem.elastic { mesh = plate, poisson = 0, fix = ROLLERS, move = { right = { x = 7 } } }
    local spread = require("lamina.random").stream():uniform { 301, 2 } * { 7, 3 }
    local points = array.concat {
      spread,
      spread * 1e-9 + 1,
      plate:nodes(),
      plate:nodes(),
      spread * { 0, 1 } - 1e-3,
    }
    assert_near(points:slice({}, 1), solver:solve(1):displacement("x", points), 1e-9)
  end)

  it("leaks nothing when memory runs out", function()
    local stress = support.starve(128, function()
      local solver = elastic { cases = { {}, { load = { right = { x = 2 } } } } }
      return solver:solve(1)[2]:stress("xx", { 1, 1 })
    end)
    assert.near(1, stress, 1e-12)
  end)
end)
