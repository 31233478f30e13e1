local json = require "lamina.json"
local lamina = require "lamina"
local material_model = require "lamina.topopt.material_model"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, topopt = lamina.array, lamina.topopt

local PRINT = { bulk = { 2000, 1600 }, fusion = { 600, 500 }, length = 2.5, direction = 30 }

local function bracket(changes)
  return require("lamina.options").join({
    size = { 16, 10 },
    radius = 1.8,
    fix = { { at = "left" } },
    cases = {
      { { at = { x = 16, y = { 4, 6 } }, force = { 0, -1 } } },
      { { at = { x = 8, y = 10 }, force = { 1, 0 } } },
    },
    solid = { { x = { 14, 16 }, y = { 4, 6 } } },
    void = { { x = 6, y = 5, radius = 1.5 } },
  }, changes or {})
end

describe("the half MBB beam", function()
  -- From "Efficient topology optimization in MATLAB using 88 lines of code".
  for _, case in ipairs {
    { { 60, 20 }, "sensitivity", 216.81 },
    { { 60, 20 }, "density", 233.71 },
    not support.SANITIZED and { { 150, 50 }, "sensitivity", 219.52 } or nil,
    not support.SANITIZED and { { 150, 50 }, "density", 235.73 } or nil,
  } do
    it(
      ("has the published compliance at %d x %d with the %s filter"):format(
        case[1][1],
        case[1][2],
        case[2]
      ),
      function()
        local best =
          topopt.optimise(topopt.mbb { size = case[1] }, { filter = case[2], quiet = true })
        assert.near(1, best.value / case[3], 1e-3)
        assert.equal("settled", best.stopped)
      end
    )
  end

  it("is as stiff by moving asymptotes, and stiffer and sharper with a projection", function()
    local beam = topopt.mbb { size = { 36, 12 }, radius = 2 }
    local plain = topopt.optimise(beam, { quiet = true })
    assert.near(
      1,
      topopt.optimise(beam, { method = "mma", quiet = true }).value / plain.value,
      0.02
    )
    for _, method in ipairs { "oc", "mma" } do
      local sharp = topopt.optimise(beam, { projection = 16, method = method, quiet = true })
      assert.near(0.5, sharp.density:mean(), 2e-3)
      assert.is_true(sharp.value < 0.9 * plain.value)
      assert.is_true(4 * (sharp.density * (1 - sharp.density)):mean() < 0.08)
    end
  end)
end)

describe("the gradient", function()
  local function check(problem, objective)
    local stream, model = lamina.random.stream(), material_model(problem, "density", 3)
    model.sharpness = 4
    local x = stream:uniform(#problem.low, 0.3, 0.8):clip(problem.low, problem.high)
    local state = model:forward(x)
    local gain = model:back_from_stiffness(state, select(2, objective(state.stiffness)))
    for _ = 1, 3 do
      local step = stream:normal(#x) * 1e-3
      local ahead, behind = model:forward(x + step), model:forward(x - step)
      local change = objective(behind.stiffness) - objective(ahead.stiffness)
      assert.near(1, 2 * gain:matmul(step) / change, 2e-3)
      assert.near(
        1,
        2 * model:back(state, 1):matmul(step) / (ahead.density - behind.density):sum(),
        1e-3
      )
    end
  end

  it("of the compliance is that of finite differences", function()
    local problem = topopt.problem(bracket { modulus = 2000, thickness = 3 })
    check(problem, topopt.compliance(problem, nil, 1e-10))
  end)

  for layers, element in pairs { homogenised = 1, resolved = 0.13 } do
    it("of both robust objectives is too, with the layers " .. layers, function()
      local problem = topopt.cantilever { size = { 16, 10 }, element = element, radius = 1.8 }
      local scatter <close> = topopt.scatter(problem, PRINT)
      assert.equal(layers == "homogenised", scatter.homogenised)
      check(problem, topopt.sample_average(scatter, { k = 3, count = 8 }))
      check(problem, topopt.perturbation(scatter, { k = 3 }))
    end)
  end
end)

describe("the scatter of a bar", function()
  local function bar(element, size)
    return topopt.problem {
      size = size,
      element = element,
      fix = { { at = "bottom", axes = "y" }, { at = { x = 0, y = 0 }, axes = "x" } },
      loads = { { at = "top", force = { 0, 1 } } },
    }
  end
  local function pulled(problem, material, count)
    local scatter <close> = topopt.scatter(problem, material)
    return topopt.monte_carlo(
      scatter,
      { array.ones(#problem.low) },
      { count = count, quiet = true }
    )[1]
  end

  it("is none for even layers, whose compliance has a closed form in each direction", function()
    for direction, modulus in pairs { [0] = 820.0922604, [90] = 1000 } do
      local even = { bulk = { 1200, 0 }, fusion = { 400, 0 }, length = 1, direction = direction }
      local figures = pulled(bar(6, { 2, 8 }), even, 2)
      assert.near(1, figures.mean / (4 / modulus), 5e-3)
      assert.near(0, figures.std, 1e-6)
    end
  end)

  if not support.SANITIZED then
    it("is about the same with its layers homogenised as with each one resolved", function()
      local material = { bulk = { 2000, 1400 }, fusion = { 600, 400 }, length = 1 }
      local fine, coarse =
        pulled(bar(0.13, { 48, 96 }), material, 200), pulled(bar(1.04, { 6, 12 }), material, 800)
      assert.near(1, coarse.mean / fine.mean, 0.05)
      assert.near(1, coarse.std / fine.std, 0.2)
    end)
  end
end)

describe("lamina design", function()
  ---Every edge must be walked once each way. Returns the volume.
  local function assert_watertight(bytes)
    local open, volume = {}, 0
    assert.equal(84 + 50 * string.unpack("<I4", bytes, 81), #bytes)
    for at = 85, #bytes, 50 do
      local corners =
        { bytes:sub(at + 12, at + 23), bytes:sub(at + 24, at + 35), bytes:sub(at + 36, at + 47) }
      for i = 1, 3 do
        local edge, back = corners[i] .. corners[i % 3 + 1], corners[i % 3 + 1] .. corners[i]
        if open[edge] or edge == back then error "an edge is used twice in one direction" end
        open[edge], open[back] = not open[back] or nil, nil
      end
      local x1, y1, z, x2, y2, _, x3, y3 = string.unpack("<fffffffff", bytes, at + 12)
      volume = volume + z * ((x2 - x1) * (y3 - y1) - (x3 - x1) * (y2 - y1)) / 2
    end
    assert.is_nil(next(open))
    return volume
  end

  it("keeps the passive regions, and writes a watertight part of the right volume", function()
    local scratch <close> = shell.scratch()
    local result =
      lamina.design.run { problem = bracket { thickness = 3 }, out = scratch.dir, quiet = true }
    local density = array.load(scratch:path "density.npy")
    assert.same({ 1, 0 }, { density:get(5, 16), density:get(5, 6) })
    assert.near(0.5, density:mean(), 1e-3)
    assert.near(80, result.part.area, 3)
    assert.near(3 * result.part.area, assert_watertight(scratch:read "part.stl"), 1)
    assert.matches('width="16mm" height="10mm"', scratch:read "part.svg")
  end)

  it("outlines a full domain by its four corners", function()
    local beam = topopt.mbb { size = { 7, 3 }, element = 2 }
    local outline = topopt.outline(beam, beam.high)
    assert.same({ 4, 2 }, outline.polygons[1]:shape())
    assert.near(14 * 6, outline.area, 0.02)
  end)

  it("makes a robust design that is no worse on fresh parts, and refuses a bad material", function()
    local scratch <close> = shell.scratch()
    local estimate = {}
    for key, value in pairs {
      bulk_mean = 2000,
      bulk_std = 2000,
      fusion_mean = 600,
      fusion_std = 600,
      length = 3,
    } do
      estimate[key] = { value = value }
    end
    scratch:write("good.json", json.encode { fits_model = true, estimate = estimate })
    scratch:write("bad.json", json.encode { fits_model = false, estimate = estimate })
    local command = "lamina design cantilever --size 24x12 --k 3 --out out --samples "
      .. (support.SANITIZED and 16 or 500)
      .. " --material "
    assert.matches(
      "more compliant on average",
      scratch:check(command .. "good.json" .. (support.SANITIZED and " --iterations 3" or ""))
    )
    local result = json.decode(scratch:read "out/result.json")
    scratch:check(
      command .. "good.json --robust sampling" .. (support.SANITIZED and " --iterations 3" or "")
    )
    local sampled = json.decode(scratch:read "out/result.json").designs.robust
    assert.is_true(sampled.objective <= result.designs.deterministic.objective)
    if not support.SANITIZED then
      assert.near(1, sampled.objective / result.designs.robust.objective, 0.02)
    end
    assert.is_true(result.designs.robust.objective <= result.designs.deterministic.objective)
    assert.is_true(result.monte_carlo.mean > 1.25 * result.compliance)
    assert.matches("fits_model is false", scratch:run(command .. "bad.json").err)
  end)

  local function material(changes)
    local estimate = {}
    local values =
      { bulk_mean = 1200, bulk_std = 600, fusion_mean = 400, fusion_std = 300, length = 2 }
    for key, value in pairs(values) do
      estimate[key] = { value = changes[key] or value }
    end
    return { estimate = estimate, layers = changes.layers }
  end

  it("does not pass further iterations off as robustness", function()
    local _, summary = lamina.design.run {
      problem = "mbb",
      size = { 18, 6 },
      material = material {},
      iterations = 4,
      samples = 16,
      quiet = true,
    }
    assert.matches("further iterations, and not from robustness", summary)
  end)

  it("settles under a projection, with the volume that was asked for", function()
    local problem = topopt.problem {
      size = { 24, 12 },
      fix = { { at = "left" } },
      cases = {
        { { at = { x = 24, y = 0 }, force = { 0, -1 } } },
        { { at = "top", force = { 1, 0 } } },
      },
    }
    local best = topopt.optimise(problem, { projection = 16, quiet = true })
    assert.is_true(best.stopped == "settled" and best.change <= 0.01)
    assert.near(0.5, best.density:mean(), 1e-3)
  end)

  it("keeps the domain of a user's problem when the element changes", function()
    local result, summary =
      lamina.design.run { problem = bracket {}, element = 0.5, k = 2, iterations = 1, quiet = true }
    assert.same({ 32, 20 }, result.size)
    assert.matches("had no effect: k", summary)
  end)

  it("names an argument of the wrong kind", function()
    local beam = topopt.mbb { size = { 6, 2 } }
    support.assert_refusals {
      { "expected a problem", topopt.compliance, {} },
      { "expected a scatter", topopt.monte_carlo, beam, { beam.high } },
      { "expected a scatter", topopt.perturbation, beam },
      { "array of 12 numbers", topopt.outline, beam, beam:picture(beam.high) },
    }
  end)

  it("refuses options and materials that cannot be meant", function()
    local run = lamina.design.run
    support.assert_refusals {
      { "16 x 10 mm with whole elements", run, { problem = bracket {}, element = 0.7 } },
      { "at least 2", run, { problem = "mbb", samples = 1 } },
      { "at most 512", run, { problem = "mbb", projection = 1e6 } },
      {
        "impossible estimate.length",
        run,
        { problem = "mbb", material = material { length = 0 } },
      },
      {
        "must give layers.bulk",
        run,
        { problem = "mbb", material = material { layers = { 0.3, 0.1 } } },
      },
    }
  end)

  it("says why it stopped, and names what is wrong with a problem", function()
    local _, summary = lamina.design.run { problem = "mbb", iterations = 3, quiet = true }
    assert.matches("stopped at the cap of 3 iterations", summary)
    local function run(changes)
      return lamina.design.run { problem = bracket(changes), quiet = true }
    end
    support.assert_refusals {
      { "there is no load", run, { cases = {} } },
      { "the supports take all of it", run, { cases = { { { at = "left", force = { 1, 0 } } } } } },
      { "free to move along x", run, { fix = {} } },
      { "too few supports", run, { fix = { { at = { x = 0, y = 0 } } } } },
      { "reaches no neighbour", run, { radius = 1 } },
      { "volume of 0.99 is ruled out", run, { volume = 0.99 } },
      { "support 1 holds no node of the 16 x 10 mm", run, { fix = { { at = { x = 40 } } } } },
      { "did you mean 'left'", run, { fix = { { at = "lft" } } } },
      { "cut a load off", run, { void = { { x = { 3, 5 } } }, solid = {} } },
      { "cut a load off", run, { void = { { x = { 0, 2 } } }, solid = {} } },
      { "support 1 must be a table", run, { fix = { "left" } } },
      { "inside a void", run, { void = { { x = { 13, 16 } } }, solid = {} } },
    }
  end)
end)

describe("an outline's loads", function()
  -- A block of 20 x 8 whose last eight columns are empty.
  local function carries(x)
    local problem = topopt.problem {
      size = { 20, 8 },
      fix = { { at = "left" } },
      loads = { { at = { x = x, y = 4 }, force = { 0, -1 } } },
    }
    local density = array.zeros { 8, 20 }
    density:slice({}, { 1, 12 }):fill(0.9)
    density:slice({}, 12):fill(0.8)
    return topopt.outline(problem, density:flatten()).carries
  end

  it(
    "meet the part on its edge, and not away from it",
    function() assert.same({ true, true, false }, { carries(6), carries(12), carries(15) }) end
  )
end)
