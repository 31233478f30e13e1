local array = require "lamina.array"
local fem = require "lamina.fem"
local field = require "lamina.field"
local mesh = require "lamina.mesh"
local random = require "lamina.random"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local assert_near, on_each_isa = support.assert_near, support.on_each_isa

local F64 = { precision = "f64" }
local CLAMPED, PULLED = { bottom = "xy" }, { top = { y = 0.01 } }

local function rectangle(columns, rows)
  return mesh.rectangle { width = columns, height = rows, columns = columns, rows = rows }
end

-- 5 x 4 mm, with straight sides, unevenly spaced nodes along them and no two elements alike.
local function distorted()
  local nodes = rectangle(5, 4):nodes():reshape { 5, 6, 2 }
  local shift = random.stream({ seed = 3 }):uniform({ 5, 6, 2 }, -0.24, 0.24)
  shift:slice({}, { 1, 6, 5 }, 1):fill(0)
  shift:slice({ 1, 5, 4 }, {}, 2):fill(0)
  return mesh.mapped { nodes = nodes + shift }
end

-- Uncorrelated moduli, evenly spread in their logarithm.
local function scattered(m, count, contrast)
  return 1000
    * (random.stream():uniform({ count, (m:size()) }, -0.5, 0.5) * math.log(contrast)):exp()
end

-- Prescribes u = offset + gradient x on the given edges; also returns u at every node.
local function affine_motion(m, edges, gradient, offset)
  local u = m:nodes():matmul(array.from(gradient):transpose()) + offset
  local move = {}
  for _, edge in ipairs(edges) do
    local on_edge = u:take(m:edge(edge))
    move[edge] = { x = on_edge:slice({}, 1), y = on_edge:slice({}, 2) }
  end
  return move, u
end

-- [sample, component and element]
local function strains(solution)
  local parts = { solution:strain "xx", solution:strain "yy", solution:strain "xy" }
  return array.concat(parts, parts[1]:rank()):astype "f64"
end

local function root_mean_square(values) return math.sqrt((values * values):mean()) end

-- The solver checks a norm, so the worst element is held against the largest strain.
local function assert_agree(expected, actual, tolerance, label)
  for i = 1, #expected do
    local typical, largest = root_mean_square(expected[i]), expected[i]:abs():max()
    assert.near(0, root_mean_square(actual[i] - expected[i]) / typical, tolerance, label)
    assert_near(expected[i], actual[i], tolerance * largest, label)
  end
end

describe("the layered plate", function()
  local plate = mesh.layered { width = 66.3, pairs = 50, bulk = 0.39, fusion = 0.13 }
  local r, c = array.range(0, 99):reshape { -1, 1 }, array.range(0, 169)
  local two_phase = plate:assign { bulk = 1200, fusion = 400 }
  local ripple = (0.8 * (0.37 * c + 0.11 * r):sin() * (0.23 * r - 0.05 * c):cos()):exp()
  local moduli = array.stack { two_phase * ripple:flatten(), two_phase }

  -- From scikit-fem 12.0.2, for the rippled moduli and then the two-phase ones, in the order of
  -- `figures`. The top is free to slide or it is gripped.
  -- stylua: ignore
  local EXPECTED = {
    sliding = {
      { 54.99612548, 1.118461069e-3, 8.003123115e-4, 2.476867946e-3, 7.196518187e-4, 1.153790309e-3,
        1.049046180e-3, 1.327687433e-3, 7.516846718e-4, 7.011400664e-4, 1.954234799e-3 },
      { 56.19589689, 1.413688819e-3, 7.408503713e-4, 1.961768079e-3, 6.987633781e-4, 1.824870116e-3,
        1.698872241e-3, 1.323664230e-3, 6.262987370e-4, 6.982419341e-4, 1.949086526e-3 },
    },
    gripped = {
      { 56.72971170, 1.065636569e-3, 7.768464465e-4, 2.536022729e-3, 7.058740128e-4, 1.312261504e-3,
        3.037026553e-3, 1.349548998e-3, 7.730248780e-4, 7.002567610e-4, 1.998841235e-3 },
      { 57.77999447, 1.312198611e-3, 7.121273128e-4, 2.013888818e-3, 6.945221144e-4, 1.968626041e-3,
        3.731159545e-3, 1.344183866e-3, 6.469979231e-4, 6.974869450e-4, 1.990880787e-3 },
    },
  }

  local function window_of(strain) return plate:grid(strain):slice({ 21, 80 }, { 11, 160 }) end

  local function figures(reaction, strain)
    local at, window = plate:grid(strain), window_of(strain)
    return array.from {
      reaction,
      at[1][1],
      at[21][11],
      at[50][85],
      at[51][86],
      at[80][160],
      at[100][170],
      window:mean(),
      window:std(),
      window:slice({ 1, -1, 2 }):mean(),
      window:slice({ 2, -1, 2 }):mean(),
    }
  end

  local function solver_for(top)
    local move = { top = { x = top == "gripped" and 0 or nil, y = 0.026 } }
    return fem.elastic { mesh = plate, poisson = 0.35, fix = CLAMPED, move = move }
  end

  for top, expected in pairs(EXPECTED) do
    on_each_isa("has scikit-fem's values with its top " .. top, function()
      local solver <close> = solver_for(top)
      for i = 1, 2 do
        local one <close> = solver:solve(moduli[i])
        assert_near(
          1,
          figures(one:reaction("top", "y"), one:strain "yy") / expected[i],
          1e-8,
          "one"
        )
      end
      for precision, tolerance in pairs { f32 = 2e-4, f64 = 1e-8 } do
        local batch <close> = solver:solve(moduli, { precision = precision })
        local reaction, strain = batch:reaction("top", "y"), batch:strain "yy"
        for i = 1, 2 do
          assert_near(1, figures(reaction[i], strain[i]) / expected[i], tolerance, precision)
        end
      end
    end)
  end

  it("has scikit-fem's histogram", function()
    local solver <close> = solver_for "sliding"
    assert.equal("lamina.elastic (plane stress, 17000 elements, 34029 unknowns)", tostring(solver))
    local bin = (window_of(solver:solve(moduli[1]):strain "yy") / 5e-4):floor():flatten()
    local counts = bin:eq(array.range(0, 9):reshape { -1, 1 }):sum(2)
    assert.same({ 892, 3224, 1565, 1302, 1074, 834, 109, 0, 0, 0 }, counts:totable())
  end)
end)

describe("a distorted patch", function()
  local E, NU = 2000, 0.3
  local SIDES = { "bottom", "top", "left", "right" }

  -- Hooke's law in three dimensions, from which both plane cases follow.
  local function assert_uniform(solution, strain, tolerance)
    local shear = E / (2 * (1 + NU))
    local pressure = E * NU / ((1 + NU) * (1 - 2 * NU)) * (strain.xx + strain.yy + strain.zz)
    for component, value in pairs(strain) do
      local stress = 2 * shear * value + (component == "xy" and 0 or pressure)
      assert_near(value, solution:strain(component), 1e-3 * tolerance, "strain " .. component)
      assert_near(stress, solution:stress(component), 1e-3 * E * tolerance, "stress " .. component)
    end
  end

  for _, plane in ipairs { "stress", "strain" } do
    on_each_isa("takes a uniform strain from its edges in plane " .. plane, function()
      local m = distorted()
      local move, u = affine_motion(m, SIDES, { { 1e-3, 5e-4 }, { 3e-4, -2e-3 } }, { 0.01, -0.02 })
      local solver = fem.elastic { mesh = m, poisson = NU, plane = plane, move = move }
      local zz = plane == "stress" and 1e-3 * NU / (1 - NU) or 0
      local strain = { xx = 1e-3, yy = -2e-3, xy = 4e-4, zz = zz }
      local one, batch = solver:solve(E), array.full({ 3, 20 }, E)
      assert_near(u, one:displacement(), 1e-14)
      assert_near(u:slice({}, 2), solver:solve(batch, F64):displacement "y", 1e-14)
      assert_uniform(one, strain, 1e-11)
      assert_uniform(solver:solve(batch, F64), strain, 1e-11)
      assert_uniform(solver:solve(batch), strain, 2e-4)
    end)

    it("takes a uniform stress from its loads in plane " .. plane, function()
      local xx, yy, xy, thickness = 3, -1, 0.5, 2.5
      local side, top = 4 * thickness, 5 * thickness
      local solution = fem
        .elastic({
          mesh = distorted(),
          poisson = NU,
          plane = plane,
          thickness = thickness,
          fix = { bottom_left = "xy", bottom_right = "y" },
          load = {
            right = { x = xx * side, y = xy * side },
            left = { x = -xx * side, y = -xy * side },
            top = { x = xy * top, y = yy * top },
            bottom = { x = -xy * top, y = -yy * top },
          },
        })
        :solve(E)
      local zz = plane == "strain" and NU * (xx + yy) or 0
      assert_uniform(solution, {
        xx = (xx - NU * (yy + zz)) / E,
        yy = (yy - NU * (xx + zz)) / E,
        zz = (zz - NU * (xx + yy)) / E,
        xy = (1 + NU) * xy / E,
      }, 1e-11)
      assert.near(0, solution:reaction("bottom_left", "x"), 1e-11)
      assert.near(0, solution:reaction("bottom_right", "y"), 1e-11)
    end)
  end

  it("has reactions that balance the loads and their moment", function()
    local m = distorted()
    local solver = fem.elastic {
      mesh = m,
      poisson = NU,
      fix = { bottom_left = "xy", bottom_right = "y" },
      load = { top = { y = -10 }, top_left = { x = 5 }, bottom_right = { y = -2 } },
    }
    local right = (10 * 2.5 + 5 * 4 + 2 * 5) / 5
    for precision, tolerance in pairs { f32 = 2e-3, f64 = 1e-10 } do
      local solution = solver:solve(scattered(m, 5, 10), { precision = precision })
      assert_near(right, solution:reaction("bottom_right", "y"), tolerance)
      assert_near(12 - right, solution:reaction("bottom_left", "y"), tolerance)
      assert_near(12, solution:reaction("bottom", "y"), tolerance)
      assert_near(-5, solution:reaction("bottom", "x"), tolerance)
      assert_near(0, solution:reaction("top", "y"), 0)
    end
  end)

  it("keeps a slender strip from bending in f32", function()
    for _, case in ipairs { { 1, 60, 2 }, { 2, 60, 2 }, { 4, 100, 1 }, { 10, 150, 1 } } do
      local columns, rows, order = table.unpack(case)
      local m = mesh.rectangle {
        width = columns,
        height = rows,
        columns = columns,
        rows = rows,
        order = order,
      }
      local moduli =
        field.kl({ mesh = m, length = 2 }):lognormal { mean = 1200, std = 400, count = 16 }
      local solver =
        fem.elastic { mesh = m, poisson = NU, fix = { bottom = "xy" }, move = { top = { y = 1 } } }
      local quick, exact = solver:solve(moduli), solver:solve(moduli, F64)
      assert_near(exact:strain "yy", quick:strain "yy", 1e-4 / rows)
      assert_near(
        exact:displacement(),
        quick:displacement(),
        3e-4 * exact:displacement():abs():max()
      )
    end
  end)

  on_each_isa("follows a rigid motion without strain", function()
    local m = distorted()
    for _, case in ipairs { { 0, { 0, 0 } }, { 0, { 1, -2 } }, { 0.01, { 1, -2 } } } do
      local move, u = affine_motion(m, { "left" }, { { 0, -case[1] }, { case[1], 0 } }, case[2])
      local solver, moduli =
        fem.elastic { mesh = m, poisson = NU, move = move }, scattered(m, 5, 100)
      for _, solution in ipairs {
        solver:solve(moduli[1]),
        solver:solve(moduli),
        solver:solve(moduli, F64),
      } do
        assert_near(u, solution:displacement(), 1e-10)
        assert_near(0, strains(solution), 1e-11)
      end
    end
  end)
end)

describe("a hard problem", function()
  local function assert_f32_holds(options, moduli)
    local solver <close> = fem.elastic(options)
    local fast, exact = strains(solver:solve(moduli)), strains(solver:solve(moduli, F64))
    assert_agree(exact, fast, 2e-4, tostring(solver))
  end

  local function cantilever(length, rows)
    return {
      mesh = mesh.rectangle { width = length, height = 1, columns = length * rows, rows = rows },
      poisson = 0.3,
      fix = { left = "xy" },
      load = { right = { y = -1e-3 } },
    }
  end

  it("bends as a beam does", function()
    local options = cantilever(20, 12)
    local tip = fem.elastic(options):solve(1000):displacement("y"):take(options.mesh:edge "right")
    assert_near(1, tip / (-1e-3 * 20 ^ 3 / (3 * 1000 / 12)), 0.005)
  end)

  on_each_isa("keeps f32 accurate in a slender cantilever", function()
    for _, length in ipairs { 5, 20, 60, 200 } do
      local options = cantilever(length, 3)
      assert_f32_holds(options, scattered(options.mesh, 5, 4))
    end
  end)

  on_each_isa("keeps f32 accurate at the extremes of Poisson's ratio, in plane strain", function()
    local m = rectangle(24, 20)
    for _, poisson in ipairs { 0.47, 0.49, 0.499, 0.4999, 0.499999, -0.9999 } do
      local options =
        { mesh = m, poisson = poisson, plane = "strain", fix = CLAMPED, move = PULLED }
      assert_f32_holds(options, scattered(m, 5, 4))
      options.move, options.load = nil, { top = { y = 1 } }
      assert_f32_holds(options, scattered(m, 5, 4))
    end
  end)

  on_each_isa("keeps f32 accurate at a high contrast of moduli", function()
    local m = mesh.layered { width = 24, pairs = 10, bulk = 1, fusion = 0.3 }
    for _, contrast in ipairs { 1e2, 1e4, 1e6 } do
      local layers = m:assign { bulk = { { contrast }, { 1 } }, fusion = { { 1 }, { contrast } } }
      local moduli = array.concat { scattered(m, 3, contrast), layers }
      assert_f32_holds({ mesh = m, poisson = 0.35, fix = CLAMPED, move = PULLED }, moduli)
      assert_f32_holds(
        { mesh = m, poisson = 0.35, fix = CLAMPED, load = { top = { y = 1 } } },
        moduli
      )
    end
  end)

  it("gives the same strains for moduli on any scale", function()
    local m = rectangle(6, 5)
    local solver = fem.elastic { mesh = m, poisson = 0.3, fix = CLAMPED, move = PULLED }
    local moduli = scattered(m, 1, 10)[1]
    local scales = array.from { { 1e-60 }, { 1e-38 }, { 1e-9 }, { 1e9 }, { 1e35 }, { 1e60 } }
    local expected = strains(solver:solve(moduli))
    assert_near(expected, strains(solver:solve(scales * moduli)), 2e-4 * root_mean_square(expected))
  end)
end)

describe("a batch", function()
  local function solver_on(m)
    return fem.elastic {
      mesh = m,
      poisson = 0.3,
      fix = CLAMPED,
      move = PULLED,
      load = { right = { x = 1 } },
    }
  end

  local function one_by_one(solver, moduli)
    local each = {}
    for i = 1, #moduli do
      each[i] = strains(solver:solve(moduli[i]))
    end
    return array.stack(each)
  end

  local function assert_batches(solver, moduli, expected)
    assert_agree(expected, strains(solver:solve(moduli)), 2e-4, tostring(solver))
    assert_agree(expected, strains(solver:solve(moduli, F64)), 1e-9, tostring(solver))
  end

  on_each_isa("agrees with single solves on meshes of any shape", function()
    for _, columns in ipairs { 1, 2, 3, 5, 8, 13, 31 } do
      for _, rows in ipairs { 1, 2, 3, 7, 17 } do
        local m = rectangle(columns, rows)
        local solver, moduli = solver_on(m), scattered(m, 3, 10)
        assert_batches(solver, moduli, one_by_one(solver, moduli))
      end
    end
  end)

  on_each_isa("agrees with single solves for 0 to 35 samples", function()
    local m = rectangle(7, 5)
    local solver, moduli = solver_on(m), scattered(m, 35, 10)
    local expected = one_by_one(solver, moduli)
    for count = 1, 35 do
      assert_batches(solver, moduli:slice { 1, count }, expected:slice { 1, count })
    end
    for _, precision in ipairs { "f32", "f64" } do
      local none = solver:solve(array.zeros { 0, 35 }, { precision = precision })
      assert.same({ 0, 35 }, none:strain("yy"):shape())
      assert.same({ 0, 48, 2 }, none:displacement():shape())
      assert.same({ 0 }, none:reaction("top", "y"):shape())
    end
  end)

  on_each_isa(
    "has the same bytes for any split and threads, among hard samples too #threads",
    function()
      local m = rectangle(21, 13)
      local moduli =
        field.kl({ mesh = m, length = 2 }):lognormal { mean = 1000, std = 800, count = 37 }
      moduli:slice({ 2, -1, 7 }):assign(scattered(m, 6, 1e5))
      moduli:slice({ 3, -1, 7 }):assign(scattered(m, 5, 1e10))
      for _, precision in ipairs { "f32", "f64" } do
        local solver = solver_on(m)
        local function solve(threads, first, last)
          return support.with(runtime.threads, threads, function()
            local part <close> =
              solver:solve(moduli:slice { first, last }, { precision = precision })
            return part:displacement():bytes()
          end)
        end
        local whole = solve(1, 1, 37)
        assert.is_true(whole == solve(2, 1, 37))
        assert.is_true(
          whole == solve(2, 1, 1) .. solve(1, 2, 4) .. solve(2, 5, 25) .. solve(2, 26, 37)
        )
      end
    end
  )

  it("is f32 by default, while a single system is f64", function()
    local solver = solver_on(rectangle(3, 2))
    local one, batch = solver:solve { 1, 2, 3, 4, 5, 6 }, solver:solve(array.ones { 4, 6 })
    assert.same({ "f64", { 6 } }, { one:stress("xx"):dtype(), one:stress("xx"):shape() })
    assert.same({ "f32", { 4, 6 } }, { batch:stress("xx"):dtype(), batch:stress("xx"):shape() })
    assert.equal("f32", solver:solve(1, { precision = "f32" }):strain("xx"):dtype())
    assert.equal("lamina.solution (4 x 6 elements, f32)", tostring(batch))
  end)
end)

describe("a solver", function()
  local m = rectangle(3, 2)

  local function elastic(options)
    options.mesh, options.poisson = options.mesh or m, options.poisson or 0.3
    return fem.elastic(options)
  end

  it("needs no unknowns", function()
    local solver =
      elastic { mesh = rectangle(1, 1), fix = CLAMPED, move = { top = { x = 0, y = 0.01 } } }
    assert_near(0.01, solver:solve(5):strain "yy", 1e-15)
    assert_near(0.01, solver:solve({ { 5 }, { 6 } }):strain "yy", 1e-9)
  end)

  it("lets edges that meet differ by rounding", function()
    local wave = array.linspace(0, math.pi, 4):sin()
    for _, held in ipairs {
      { fix = { right = "xy" }, move = {} },
      { move = { right = { x = 0, y = 0 } } },
    } do
      held.move.top = { y = wave }
      assert_near(wave, elastic(held):solve(1):displacement("y"):take(m:edge "top"), 1e-15)
    end
  end)

  it(
    "names the motion that its supports leave free",
    function()
      support.assert_refusals {
        { "free to move in x", elastic, {} },
        { "free to move in x", elastic, { fix = { bottom = "y" }, move = PULLED } },
        { "free to move in y", elastic, { fix = { left = "x" }, load = { top = { y = 1 } } } },
        { "free to move: it can rotate", elastic, { fix = { top_right = "xy" } } },
        { "free to move: it can rotate", elastic, { fix = { bottom = "x", left = "y" } } },
      }
    end
  )

  it(
    "names what is wrong with its options",
    function()
      support.assert_refusals {
        { "unknown option 'poison'.*'poisson'", elastic, { poison = 0.3 } },
        { "option 'poisson' is required", fem.elastic, { mesh = m } },
        { "poisson must be above %-1 and below 0.5, got 0.5", elastic, { poisson = 0.5 } },
        { "thickness must be positive, got 0", elastic, { thickness = 0 } },
        { "unknown plane 'strian'.*'strain'", elastic, { plane = "strian" } },
        { "unknown edge 'botom'.*'bottom'", elastic, { fix = { botom = "xy" } } },
        { "expected a name for the edge", elastic, { fix = { "bottom" } } },
        { "unknown direction 'z'", elastic, { fix = { bottom = "z" } } },
        { "'move' must be a table such as", elastic, { move = { top = 1 } } },
        { "unknown option 'z'", elastic, { load = { top = { z = 1 } } } },
        { "'y' .*NaN", elastic, { load = { top = { y = 0 / 0 } } } },
        { "edge 'top' must be finite", elastic, { move = { top = { y = 0 / 0 } } } },
        { "one for each of its 4 nodes", elastic, { move = { top = { y = { 1, 2 } } } } },
        {
          "%(0, 2%), on edge 'top', .* both 0 and 0.01 in y",
          elastic,
          { fix = { left = "xy" }, move = PULLED },
        },
      }
    end
  )

  it("names what is wrong with the moduli or a request", function()
    local solver = elastic { fix = CLAMPED, move = PULLED }
    local solve, solution = solver.solve, solver:solve(1)
    local function with_modulus(value)
      local moduli = array.ones { 3, 6 }
      moduli:set(2, 5, value)
      return moduli
    end
    support.assert_refusals {
      { "positive and finite, but element 5 in sample 2 has %-3", solve, solver, with_modulus(-3) },
      { "positive and finite, but .* has 0", solve, solver, 0 },
      { "positive and finite, but .* has inf", solve, solver, with_modulus(math.huge) },
      { "element 5 in sample 2 is NaN", solve, solver, with_modulus(0 / 0) },
      { "shape 6 or samples x 6, .* got 6 x 3", solve, solver, array.ones { 6, 3 } },
      { "shape 6 or samples x 6, .* got 1 x 1 x 6", solve, solver, array.ones { 1, 1, 6 } },
      { "array.* expected, got string", solve, solver, "1200" },
      { "unknown precision 'f16'", solve, solver, 1, { precision = "f16" } },
      { "unknown component 'y'", solution.strain, solution, "y" },
      { "unknown axis 'z'", solution.displacement, solution, "z" },
      { "unknown edge 'up'", solution.reaction, solution, "up", "y" },
    }
  end)

  it("names a sample that f64 cannot resolve, and goes on working", function()
    local solver = elastic { fix = CLAMPED, load = { top = { y = 1 } } }
    local moduli = { { 1, 1, 1, 1, 1, 1 }, { 1, 1, 1, 1e20, 1e20, 1e20 } }
    assert.error_matches(function() solver:solve(moduli) end, "sample 2 is too ill%-conditioned")
    assert.near(-1, solver:solve(1):reaction("bottom", "y"), 1e-12)
  end)

  it("outlives its mesh, and its solutions outlive it", function()
    local own = rectangle(3, 2)
    local solver = elastic { mesh = own, fix = { bottom = "y", bottom_left = "x" }, move = PULLED }
    own:close()
    local moduli = array.full(6, 200)
    local solution = solver:solve(moduli)
    solver:close()
    moduli:fill(1)
    assert_near(1, solution:stress "yy", 1e-12)
    assert.near(3, solution:reaction("top", "y"), 1e-12)
    solution:close()
    support.assert_refusals {
      { "closed lamina.mesh", elastic, { mesh = own } },
      { "closed lamina.elastic", solver.solve, solver, 1 },
      { "closed lamina.solution", solution.strain, solution, "yy" },
    }
  end)

  it("leaks nothing when memory runs out", function()
    local moduli = scattered(m, 3, 10)
    local function reaction()
      return elastic({ fix = CLAMPED, move = PULLED }):solve(moduli):reaction("top", "y")
    end
    assert_near(1, support.starve(256, reaction) / reaction(), 2e-4)
  end)
end)
