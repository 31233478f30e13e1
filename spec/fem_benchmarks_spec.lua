-- Every element type against closed forms and published benchmarks.
local array = require "lamina.array"
local fem = require "lamina.fem"
local meshes = require "spec.support.meshes"
local support = require "spec.support"

local assert_near = support.assert_near
local QUARTER = math.pi / 2

local function assert_patch(m)
  local solver = fem.elastic {
    mesh = m,
    poisson = 0.25,
    thickness = 3,
    fix = { bottom_left = "xy", left = "x" },
    traction = {
      right = { x = 5, y = 2 },
      left = { y = -2 },
      top = { x = 2, y = -3 },
      bottom = { x = -2, y = 3 },
    },
  }
  local solution = solver:solve(100)
  for component, stress in pairs { xx = 5, yy = -3, xy = 2 } do
    assert_near(stress, solution:stress(component), 1e-11)
    assert_near(stress, solution:stress(component, { { 0, 0 }, { 1.3, 0.9 }, { 4, 1 } }), 1e-11)
    assert_near(stress, solution:stress(component, "nodes"):take(m:edge "top"), 1e-11)
  end
  assert.near(0.0575 * 3.1, solution:displacement("x", { 3.1, 0.4 }), 1e-12)
  local work = 24 * (5 * 0.0575 + 3 * 0.0425 + 2 * 0.05)
  assert.near(work, solution:compliance(), 1e-10)
  assert_near(m:areas() * work / 8, solution:energy(), 1e-10)
  local batch = solver:solve(array.from { { 50 }, { 200 } } * array.ones((m:size())))
  assert_near({ 2 * work, work / 2 }, batch:compliance(), 1e-3)
  assert_near({ 5, 5 }, batch:stress("xx", { 1, 1 }), 1e-3)
end

local function cook(type, n)
  local m = meshes.mapped(type, n, n, function(s, t) return 48 * s, 44 * s + t * (44 - 28 * s) end)
  local solver =
    fem.elastic { mesh = m, poisson = 1 / 3, fix = { left = "xy" }, load = { right = { y = 1 } } }
  return solver:solve(1):displacement("y", { 48, 52 })
end

---The tractions of Kirsch's solution for a unit hole and a unit tension along x.
local function kirsch_traction(x, y, nx, ny)
  local q = 1 / (x * x + y * y)
  local cos2, sin2 = (x * x - y * y) * q, 2 * x * y * q
  local cos4, sin4 = 2 * cos2 * cos2 - 1, 2 * sin2 * cos2
  local xx = 1 - q * (1.5 * cos2 + cos4) + 1.5 * q * q * cos4
  local yy = -q * (0.5 * cos2 - cos4) - 1.5 * q * q * cos4
  local xy = -q * (0.5 * sin2 + sin4) + 1.5 * q * q * sin4
  return xx * nx + xy * ny, xy * nx + yy * ny
end

local function kirsch(type, n)
  local m = meshes.mapped(type, n, n, function(s, t)
    local radius = 2 ^ ((4 ^ s - 1) / 3)
    return radius * (t * QUARTER):cos(), radius * (t * QUARTER):sin()
  end)
  local held = { bottom = "y", top = "x" }
  return fem
    .elastic({ mesh = m, poisson = 0.3, fix = held, traction = { right = kirsch_traction } })
    :solve(1)
end

for _, type in ipairs(meshes.TYPES) do
  local quadratic = type > 4

  describe(("elements of %d nodes"):format(type), function()
    it("pass the patch test", function() assert_patch(meshes.patch(type)) end)

    it("give NAFEMS LE1's 92.7 MPa within 1%", function()
      local n = quadratic and 24 or 128
      local m = meshes.mapped(type, n, n, function(s, t)
        s, t = (20 ^ s - 1) / 19, (20 ^ t - 1) / 19 * QUARTER
        return (2000 + 1250 * s) * t:cos(), (1000 + 1750 * s) * t:sin()
      end)
      local solver = fem.elastic {
        mesh = m,
        poisson = 0.3,
        thickness = 100,
        fix = { bottom = "y", top = "x" },
        pressure = { right = -10 },
      }
      local solution = solver:solve(210e3)
      assert.near(92.7, solution:stress("yy", { 2000, 0 }), 0.927)
      assert.near(-10 * 100 * 3250, solution:reaction("bottom", "y"), 1e-2)
    end)

    it(
      "give the 23.97 of Cook's membrane within 1%",
      function() assert.near(23.97, cook(type, quadratic and 16 or 64), 0.2397) end
    )

    it("give Kirsch's stresses on a hole within 1%", function()
      local solution = kirsch(type, quadratic and 32 or 256)
      assert.near(3, solution:stress("xx", { 0, 1 }), 0.03)
      assert.near(-1, solution:stress("yy", { 1, 0 }), 0.01)
    end)

    it("converge in energy at twice their order", function()
      local work = {}
      for i, n in ipairs { 8, 16, 32 } do
        work[i] = kirsch(type, n):compliance()
      end
      assert.near(quadratic and 4 or 2, meshes.order(table.unpack(work)), 0.25)
    end)
  end)
end

describe("a mesh of mixed types", function()
  it("passes the patch test", function() assert_patch(meshes.mixed()) end)
end)
