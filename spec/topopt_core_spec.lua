local core = require "lamina.core.topopt"
local lamina = require "lamina"
local support = require "spec.support"

local array, runtime = lamina.array, lamina.runtime
local assert_near = support.assert_near

local CORNERS = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } }
local ISOTROPIC = array.from { { 1, 0.3, 0 }, { 0.3, 1, 0 }, { 0, 0, 0.35 } } / 0.91

local function unit_matrix(law)
  local matrix = array.zeros { 8, 8 }
  for _, point in ipairs(CORNERS) do
    local strain = array.zeros { 3, 8 }
    for i, corner in ipairs(CORNERS) do
      local dx = corner[1] * (1 + corner[2] * point[2] / 3 ^ 0.5) / 2
      local dy = corner[2] * (1 + corner[1] * point[1] / 3 ^ 0.5) / 2
      strain:slice({}, { 2 * i - 1, 2 * i }):assign { { dx, 0 }, { 0, dy }, { dy, dx } }
    end
    matrix = matrix + strain:transpose():matmul(law):matmul(strain) / 4
  end
  return matrix
end

-- The half MBB beam. `edit` may change the supports and loads, as [row, column, axis].
local function beam(columns, rows, edit)
  local fixed = array.zeros({ rows + 1, columns + 1, 2 }, "u8")
  local loads = array.zeros { rows + 1, columns + 1, 2 }
  fixed:slice({}, 1, 1):fill(1)
  fixed:set(1, columns + 1, 2, 1)
  loads:set(rows + 1, 1, 2, -1)
  if edit then edit(fixed, loads) end
  return {
    columns = columns,
    rows = rows,
    matrix = unit_matrix(ISOTROPIC),
    fixed = fixed:reshape { -1, 2 },
    loads = loads:reshape { 1, -1, 2 },
  }
end

local function with(options, key, value)
  options[key] = value
  return options
end

local function positions(columns, rows)
  local index = array.range(0, columns * rows - 1)
  return index % columns, (index / columns):floor()
end

-- Members one element thick, in a void.
local function lattice(columns, rows)
  local x, y = positions(columns, rows)
  return ((x % 6):eq(0):maximum((y % 6):eq(0))):astype "f64" + 1e-9
end

local function uniform(count) return lamina.random.stream({ seed = count }):uniform(count) end

describe("core.topopt.grid", function()
  support.on_each_isa("gives the first compliances of the MBB beam", function()
    for _, case in ipairs { { 60, 20, 1007.0221 }, { 150, 50, 1033.0446 } } do
      local grid <close> = core.grid(beam(case[1], case[2]))
      local energies, compliances, iterations = grid:solve(array.full(case[1] * case[2], 0.125))
      assert.near(case[3], compliances[1], 1e-4)
      assert.near(case[3], energies:sum() / 8, 1e-2)
      assert.is_true(iterations <= 8)
    end
  end)

  it("stretches an orthotropic bar of any size exactly", function()
    local law = array.from { { 10, 0.4, 0 }, { 0.4, 1, 0 }, { 0, 0, 0.2 } }
    local along, across = 1 / 9.84, -0.4 / 9.84
    local sizes =
      { { 1, 1 }, { 2, 1 }, { 300, 1 }, { 3, 101 }, { 97, 31 }, { 33, 129 }, { 64, 64 } }
    for _, size in ipairs(sizes) do
      local columns, rows = size[1], size[2]
      local options = beam(columns, rows, function(_, loads)
        loads:fill(0):slice({}, -1, 1):fill(1)
        loads:set(1, columns + 1, 1, 0.5)
        loads:set(rows + 1, columns + 1, 1, 0.5)
      end)
      local grid <close> = core.grid(with(options, "matrix", unit_matrix(law)))
      assert_near(along, grid:solve(array.ones(columns * rows), { tolerance = 1e-11 }), 1e-8)
      local x, y = positions(columns + 1, rows + 1)
      assert_near(array.stack({ along * x, across * y }):transpose(), grid:displacement(), 1e-6)
    end
  end)

  it("agrees with SciPy's direct solver on thin members, clamped along an odd edge", function()
    local grid <close> = core.grid(beam(61, 43, function(fixed, loads)
      fixed:fill(0):slice(-1):fill(1)
      loads:fill(0):set(1, 1, 1, 1)
    end))
    grid:solve(lattice(61, 43), { tolerance = 1e-9 })
    local corners = grid:displacement():take { 1, 62 }
    assert_near({ { 183.472753, -19.232445 }, { 153.987088, 11.766426 } }, corners, 1e-5)
  end)

  it("converges on a design of loose fragments, as compliance scales with 1 / stiffness", function()
    local stiffness = uniform(97 * 31):lt(0.4):astype "f64" + 1e-9
    local _, soft = core.grid(beam(97, 31)):solve(stiffness * 1e-6)
    local _, stiff = core.grid(beam(97, 31)):solve(stiffness * 3e11, { tolerance = 1e-8 })
    assert.near(1, soft[1] / stiff[1] / 3e17, 1e-6)
  end)

  it("keeps load cases apart, and they obey reciprocity", function()
    local options = beam(45, 31)
    local loads = array.concat { options.loads, options.loads * 0 }
    loads:set(2, 700, 1, 1)
    local grid <close> = core.grid(with(options, "loads", loads))
    local _, compliances = grid:solve(uniform(45 * 31) + 0.01, { tolerance = 1e-10 })
    assert.near(compliances[2], grid:displacement(2):get(700, 1), 1e-7)
    assert.near(grid:displacement(1):get(700, 1), -grid:displacement(2):get(31 * 46 + 1, 2), 1e-7)
  end)

  it("has energies that are minus the gradient of the compliance", function()
    local grid <close> = core.grid(beam(41, 29))
    local stiffness, change = uniform(41 * 29) + 0.1, (uniform(41 * 29):flip() - 0.3) * 1e-5
    local energies = grid:solve(stiffness)
    local _, more = grid:solve(stiffness + change, { tolerance = 1e-10 })
    local _, less = grid:solve(stiffness - change, { tolerance = 1e-10 })
    assert.near(1, (less[1] - more[1]) / 2 / energies[1]:matmul(change), 1e-4)
  end)

  it("starts from its last solutions", function()
    local grid <close> = core.grid(beam(91, 37))
    local stiffness = lattice(91, 37)
    assert.is_true(select(3, grid:solve(stiffness)) > 10)
    assert.is_true(select(3, grid:solve(stiffness * 7)) <= 2)
  end)

  it("gives the same bytes on any number of threads #threads", function()
    local function solve()
      local grid <close> = core.grid(beam(241, 139))
      local filter <close> = core.filter { columns = 241, rows = 139, radius = 9 }
      return grid:solve(filter:apply(uniform(241 * 139))):bytes()
    end
    assert.is_true(
      support.with(runtime.threads, 1, solve) == support.with(runtime.threads, 3, solve)
    )
  end)

  it("fails rather than return what rounding has spoilt, and recovers", function()
    local grid <close> = core.grid(beam(60, 20))
    local x = positions(60, 20)
    local severed = (x % 20):ne(10):astype "f64" + 1e-40
    assert.error_matches(function() grid:solve(severed) end, "did not converge")
    assert.error_matches(function() grid:displacement() end, "has not been solved")
    assert.near(1007.0221, select(2, grid:solve(array.full(1200, 0.125)))[1], 1e-4)
  end)

  it("names bad input", function()
    local grid <close> = core.grid(beam(2, 1))
    support.assert_refusals {
      { "1 to %d+ elements", core.grid, with(beam(2, 1), "rows", 1 << 40) },
      { "fixed must have the shape 9 x 2, got 6 x 2", core.grid, with(beam(2, 1), "rows", 2) },
      { "element matrix must", core.grid, with(beam(2, 1), "matrix", -unit_matrix(ISOTROPIC)) },
      { "free to move along y", core.grid, beam(2, 1, function(f) f:set(1, 3, 2, 0) end) },
      { "free to rotate", core.grid, beam(2, 1, function(f) f:set(2, 1, 1, 0) end) },
      { "case 1 has no load", core.grid, beam(2, 1, function(f) f:set(2, 1, 2, 1) end) },
      { "case 1 is not finite", core.grid, beam(2, 1, function(_, l) l:fill(0 / 0) end) },
      { "positive, got 0 in element 2", grid.solve, grid, { 1, 0 } },
      { "stiffness must have the shape 2", grid.solve, grid, { 1 } },
      { "tolerance must be", grid.solve, grid, { 1, 1 }, { tolerance = 0 } },
      { "load case must be in 1..1", grid.displacement, grid, 2 },
    }
  end)

  it("survives a lack of memory", function()
    local options, stiffness = beam(60, 20), array.full(1200, 0.125)
    local compliance = support.starve(20000, function()
      local grid <close> = core.grid(options)
      return select(2, grid:solve(stiffness))[1]
    end)
    assert.near(1007.0221, compliance, 1e-4)
  end)
end)

describe("core.topopt.filter", function()
  support.on_each_isa("sums the cone, with zeros outside", function()
    for _, case in ipairs {
      { 1, 1, 1.5 },
      { 29, 7, 2.4 },
      { 3, 31, 6 },
      { 26, 11, 9.3 },
      { 9, 5, 80 },
    } do
      local columns, rows, radius = table.unpack(case)
      local x, y = positions(columns, rows)
      local distance = ((x:reshape { -1, 1 } - x) ^ 2 + (y:reshape { -1, 1 } - y) ^ 2):sqrt()
      local values = uniform(columns * rows)
      local filter <close> = core.filter { columns = columns, rows = rows, radius = radius }
      assert_near((radius - distance):maximum(0):matmul(values), filter:apply(values), 1e-10)
    end
  end)

  it(
    "refuses a radius that is too small or too costly",
    function()
      support.assert_refusals {
        { "reaches no neighbour", core.filter, { columns = 5, rows = 5, radius = 1 } },
        { "too large", core.filter, { columns = 5000, rows = 5000, radius = 1e300 } },
      }
    end
  )
end)

describe("core.topopt.optimality", function()
  local function limits(volume, move)
    return { volume = volume, move = move, low = { 0, 0, 0 }, high = { 1, 1, 1 } }
  end
  local HALF, ONES = { 0.5, 0.5, 0.5 }, { 1, 1, 1 }

  it("shares the volume by the root of the gain, at any scale", function()
    for _, scale in ipairs { 1e-200, 1e-6, 1, 1e9, 1e200 } do
      local x = core.optimality(HALF, array.from { 1, 4, 9 } * scale, ONES, limits(1.5, 1))
      assert_near({ 0.25, 0.5, 0.75 }, x, 1e-3)
    end
  end)

  it("keeps to the move and the bounds", function()
    assert_near(0.3, core.optimality(HALF, ONES, ONES, limits(0.1, 0.2)), 1e-15)
    assert_near({ 0.7, 0.3, 0.7 }, core.optimality(HALF, { 1, -1, 1 }, ONES, limits(3, 0.2)), 1e-15)
    local passive = with(limits(1.8, 0.2), "low", { 1, 0, 0 })
    assert_near({ 1, 0.4, 0.4 }, core.optimality(HALF, ONES, ONES, passive), 1e-3)
    assert_near(
      { 0.5, 0.4, 0.4 },
      core.optimality(HALF, { 0, 1, 1 }, { 0, 1, 1 }, limits(0.8)),
      1e-3
    )
  end)

  it(
    "names bad input",
    function()
      support.assert_refusals {
        { "item 2 of gain is not finite", core.optimality, HALF, { 1, 0 / 0, 1 }, ONES, limits(1) },
        { "volume_slope is negative", core.optimality, HALF, ONES, { 1, -1, 1 }, limits(1) },
        {
          "low is above high",
          core.optimality,
          HALF,
          ONES,
          ONES,
          with(limits(1), "low", { 0, 2, 0 }),
        },
      }
    end
  )
end)

describe("core.topopt.mma", function()
  local function minimise(x, constraints, low, high, evaluate)
    local mma <close> = core.mma { count = #x, constraints = constraints, move = 0.5 }
    for _ = 1, 100 do
      local gradient, values, gradients = evaluate(x)
      x = mma:step(x, gradient, values, gradients, x * 0 + low, x * 0 + high)
    end
    return x
  end

  -- Lagrange's condition makes x proportional to the fourth root of each coefficient.
  it("finds the lightest of Svanberg's cantilevers, in any units", function()
    local c = array.from { 61, 37, 19, 7, 1 }
    for _, unit in ipairs { 1e-12, 1, 1e12 } do
      local best = minimise(array.full(5, 5), 1, 1, 10, function(x)
        local slope = (-3 * c / x ^ 4):reshape { 1, 5 }
        return array.full(5, 0.0624 * unit), { ((c / x ^ 3):sum() - 1) / unit }, slope / unit
      end)
      assert_near(c ^ 0.25 * (c ^ 0.25):sum() ^ (1 / 3), best, 1e-4)
    end
  end)

  it("solves Svanberg's two spheres, beside a repeated and a slack constraint", function()
    local centres = array.from { { 5, 2, 1 }, { 3, 4, 3 }, { 3, 4, 3 }, { 2, 2, 2 } }
    local best = minimise(
      array.from { 0.1, 5, 0.1 },
      4,
      0,
      5,
      function(x) return 2 * x, ((x - centres) ^ 2):sum(2) - 9, 2 * (x - centres) end
    )
    assert_near({ 2.0175, 1.7800, 1.2375 }, best, 1e-4)
  end)

  it("settles on an interior optimum, around a variable without room", function()
    local best = minimise(
      array.full(3, 0.5),
      1,
      { 0, 0, 1 },
      1,
      function(x) return x - { 0.2, 0.9, 0.4 }, { x:sum() - 3 }, { { 1, 1, 1 } } end
    )
    assert_near({ 0.2, 0.9, 1 }, best, 1e-4)
  end)

  it("names bad input", function()
    local mma <close> = core.mma { count = 1 }
    support.assert_refusals {
      { "constraints must be in 1..32", core.mma, { count = 1, constraints = 33 } },
      {
        "gradients must have the shape 1 x 1",
        mma.step,
        mma,
        { 0 },
        { 1 },
        { 1 },
        { 1 },
        { 0 },
        { 1 },
      },
      {
        "of values is not finite",
        mma.step,
        mma,
        { 0 },
        { 1 },
        { 1 / 0 },
        { { 1 } },
        { 0 },
        { 1 },
      },
    }
  end)
end)
