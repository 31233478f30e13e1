local json = require "lamina.json"
local lamina = require "lamina"
local layers = require "lamina.modulus.layers"
local shell = require "spec.support.shell"
local support = require "spec.support"
local view = require "lamina.modulus.view"

local array, modulus, runtime = lamina.array, lamina.modulus, lamina.runtime

-- The sanitizers slow the solver twentyfold, so they get small runs of the same code, and the
-- assertions on accuracy are left to the plain build.
local SANITIZED = (os.getenv "SANITIZE" or "") ~= ""

describe("the paper's plate", function()
  local plate = modulus.plate()
  local published = { bulk = { 1200, 1000 }, fusion = { 400, 430 }, count = 64 }
  teardown(function() plate:close() end)

  -- From 2,000 samples of an independent NumPy and CHOLMOD program, with the scatter of one sample.
  it("has the known strain moments and stress", function()
    local batch, window = plate:solve(published), view.window()
    local moments = window:moments(window:read(batch)):mean(1) * 1e4
    local known, scatter = array.from { 6.447, 4.028, 21.22, 14.96 }, { 0.22, 0.21, 0.76, 0.84 }
    support.assert_near(0, (moments - known) / scatter * math.sqrt(64), 4)
    assert.near(0.5213, batch.stress:mean(), 4 * 0.0003 * math.sqrt(2000 / 64))
  end)

  it("counts every element of the window, the same on one thread and two", function()
    local run = { bulk = { 2000, 400 }, fusion = { 450, 225 }, count = 35, seed = 9 }
    local function on(threads)
      return support.with(runtime.threads, threads, function() return plate:histograms(run) end)
    end
    local counts = on(1)
    assert.same({ 35, 100 }, counts:shape())
    support.assert_near(9000, counts:sum(2), 0)
    assert.is_true(counts:equals(on(2)))
    assert.is_false(counts[1]:equals(counts[35]))
  end)
end)

describe("layers.find", function()
  local y = array.range(0, 1999) * 0.013 + 3
  local noise = lamina.random.stream():normal(#y, 0, 0.2)

  it("recovers a pitch and a phase that differ from the stated ones", function()
    local is_fusion = ((y - 0.1) / 0.545 % 1):lt(0.25)
    local found = layers.find(y, 1 + is_fusion + noise, { 0.39, 0.13 })
    assert.near(0.545, found.pitch, 5e-4)
    assert.is_true((found.layer % 2):eq(is_fusion):mean() > 0.97)
    assert.is_true(found.significance > 20)
  end)

  it("gives every point that it is certain of the right phase", function()
    for _, offset in ipairs { 0.1, 0.203, 0.417 } do
      local is_fusion = ((y - offset) / 0.531 % 1):lt(0.25)
      local found = layers.find(y, 1 + 5 * is_fusion, { 0.39, 0.13 })
      local points = view.new(found.layer, 0 * y, found.certain)
      assert.is_true(is_fusion:take(points.fusion):all())
      assert.is_false(is_fusion:take(points.bulk):any())
      assert.is_true(found.certain:mean() > 0.9)
    end
  end)

  it(
    "finds nothing significant in noise",
    function() assert.is_true(layers.find(y, 1 + noise, { 0.39, 0.13 }).significance < 8) end
  )
end)

describe("modulus.simulate", function()
  it("writes the histograms that it returns", function()
    local scratch <close> = shell.scratch()
    local result, _, histograms = modulus.simulate {
      bulk = { 1200, 0 },
      fusion = { 1200, 0 },
      count = 2,
      out = scratch.dir,
      quiet = true,
    }
    assert.equal(1, result.ranks)
    assert.is_true(histograms:equals(array.load(scratch:path "histograms.npy")))
    -- A uniform plate has the overall strain of 1e-3, between bins 20 and 21, but for the clamp.
    assert.equal(9000, histograms[1]:slice({ 19, 22 }):sum())
  end)

  it("names a modulus that cannot be", function()
    local negative = { bulk = { -1, 1 }, fusion = { 1, 1 }, quiet = true }
    support.assert_refusals { { "mean must be positive, got %-1", modulus.simulate, negative } }
  end)
end)

describe("modulus.study", function()
  it("learns its combinations, and not what lies between them", function()
    local scratch <close> = shell.scratch()
    local count = SANITIZED and 1 or 100
    local result = modulus.study {
      count = count,
      epochs = SANITIZED and 2 or 100,
      out = scratch.dir,
      quiet = true,
    }
    assert.equal(24 * count, result.samples)
    assert.same(result.r2, json.decode(scratch:read "result.json").r2)
    assert.same({ 24 * count, 100 }, array.load(scratch:path "histograms.npy"):shape())
    assert.matches("Validation on a simulated specimen", scratch:read "report.html")
    local _, extras = lamina.nn.load(scratch:path "network.safetensors")
    assert.equal("bulk_mean", extras.metadata.about.targets[1])
    if SANITIZED then return end
    local paper = { bulk_mean = 0.97, bulk_std = 0.97, fusion_mean = 0.99, fusion_std = 0.95 }
    for key, published in pairs(paper) do
      assert.is_true(result.r2[key] >= published, key)
      assert.is_true(result.r2_between[key] < result.r2_between_continuous[key], key)
    end
  end)
end)

describe("modulus.infer", function()
  local TRUTH = { bulk_mean = 2400, bulk_std = 900, fusion_mean = 700, fusion_std = 350 }
  local scratch, strain, stress

  -- A specimen unlike the one that infer simulates: narrower, on a finer mesh, and under a force.
  setup(function()
    scratch = shell.scratch()
    local mesh = lamina.mesh.layered {
      width = 39,
      columns = 100,
      pairs = 45,
      bulk = 0.39,
      fusion = 0.13,
      refine = 2,
    }
    local function draw(phase)
      local field <close> = lamina.field.kl { mesh = mesh, region = phase, length = 1 }
      return field:lognormal {
        mean = TRUTH[phase .. "_mean"],
        std = TRUTH[phase .. "_std"],
        seed = 77,
      }
    end
    stress = 4
    local solver <close> = lamina.fem.elastic {
      mesh = mesh,
      poisson = 0.35,
      fix = { bottom = "xy" },
      load = { top = { y = 39 * stress } },
    }
    local by_element =
      solver:solve(mesh:assign { bulk = draw "bulk", fusion = draw "fusion" }):strain "yy"
    local slices = mesh:grid(by_element):slice({ 21, 160 }, { 6, 95 })
    -- Eight rows to a pair of layers, as a camera's even grid would give.
    local pair, within = array.range(0, 34):reshape { -1, 1 }, { 1, 1, 1, 2, 2, 2, 3, 4 }
    strain = slices:take((4 * pair + within):flatten())
  end)
  teardown(function() scratch:__close() end)

  local function infer(values, more)
    local lines = { "x,y,eyy" }
    for r, row in ipairs(values:totable()) do
      for c, value in ipairs(row) do
        lines[#lines + 1] = ("%g,%g,%.6e"):format(0.39 * c, 0.065 * r, value)
      end
    end
    scratch:write("strain.csv", table.concat(lines, "\n"))
    local o = {
      file = scratch:path "strain.csv",
      stress = stress,
      count = 64,
      epochs = 2,
      quiet = true,
    }
    for key, value in pairs(more or {}) do
      o[key] = value
    end
    return modulus.infer(o)
  end

  local function reasons(...)
    local result = infer(...)
    assert.is_false(result.fits_model)
    return table.concat(result.reasons, "\n")
  end

  if not SANITIZED then
    it("brackets the moduli of a print", function()
      local result = infer(strain, { count = 2048, epochs = 200, out = scratch:path "out" })
      assert.same({}, result.reasons)
      assert.is_true(result.fits_model)
      for key, truth in pairs(TRUTH) do
        local e = result.estimate[key]
        assert.is_true(e.low < truth and truth < e.high, key)
        assert.near(1, e.value / truth, key:find "mean" and 0.15 or 0.35, key)
      end
      assert.matches("as stiff as the bulk", scratch:read "out/report.html")
    end)

    it("does not claim scatter in even layers", function()
      local even = array.ones(strain:shape())
        * (1 + (array.range(0, #strain - 1) % 8):ge(6)):reshape { -1, 1 }
      local estimate = infer(even * 1e-3).estimate
      assert.same({ 0, 0 }, { estimate.bulk_std.low, estimate.fusion_std.low })
    end)

    it("scales the moduli with the stress", function()
      local once, twice = infer(strain).estimate, infer(strain, { stress = 2 * stress }).estimate
      assert.near(2, twice.fusion_mean.value / once.fusion_mean.value, 1e-12)
    end)

    it("says what is wrong with other data", function()
      local noise = lamina.random.stream():normal(strain:shape(), 0, strain:mean())
      assert.matches("No layers were found", reasons(strain:mean() + noise / 10))
      assert.matches("strains are negative", reasons(strain + noise))
      assert.matches("exactly zero", reasons(strain * noise:lt(2.2 * strain:mean())))
      assert.matches("too large for linear elasticity", reasons(strain * 100))
      assert.matches("Too few pairs of layers", reasons(strain:slice { 1, 40 }))
    end)

    it("notices fusion layers that are thinner than stated", function()
      for _, stated in ipairs { { 0.13, 0.39 }, { 0.26, 0.26 } } do
        assert.matches(
          "not even across",
          reasons(strain, { layers = stated, count = 256, epochs = 100 })
        )
      end
    end)

    it("notices blur", function()
      local blurred = 0
      for shift = 0, 4 do
        blurred = blurred + strain:slice { 1 + shift, shift - 5 } / 5
      end
      assert.matches("layers are blurred", reasons(blurred, { count = 512, epochs = 100 }))
    end)
  end

  it("rejects a field with a program's mark for a bad point", function()
    local marked = strain:copy()
    marked:set(9, 9, 3.4e38)
    assert.matches("too large for linear elasticity", reasons(marked))
  end)

  it("maps the strain of scattered points", function()
    local stream, lines = lamina.random.stream(), { "x,y,eyy" }
    for i = 1, 500 do
      lines[i + 1] = ("%g,%g,%g"):format(
        stream:uniform(),
        stream:uniform(),
        -stream:uniform() / 100
      )
    end
    scratch:write("cloud.csv", table.concat(lines, "\n"))
    local maps = spy.on(require "lamina.plot.figure", "heatmap")
    finally(function() maps:revert() end)
    modulus.infer { file = scratch:path "cloud.csv", stress = 1, out = scratch:path "cloud" }
    local percent = maps.calls[1].refs[2].values
    assert.near(-0.5, percent:select(percent:isfinite()):mean(), 0.1)
  end)

  it("gives no estimate for a specimen that is not stretched", function()
    local result = infer(-strain, { out = scratch:path "out" })
    assert.is_nil(result.estimate)
    assert.matches("not stretched", table.concat(result.reasons))
  end)

  it(
    "names bad input",
    function()
      support.assert_refusals {
        { "strains alone fix only ratios", modulus.infer, { file = "strain.csv" } },
        { "absent.csv.*No such file", modulus.infer, { file = "absent.csv", stress = 1 } },
        { "did you mean 'stress'", modulus.infer, { file = "strain.csv", stres = 1 } },
        { "at least 100 are needed", infer, strain:slice({ 1, 5 }, { 1, 5 }) },
        { "in pixels", infer, strain, { reading = { length_unit = "px" } } },
      }
    end
  )

  local data = os.getenv "LAMINA_DATA"
  local on_real_data = data and it or pending
  on_real_data("rejects a real tension test that is no print (needs LAMINA_DATA)", function()
    local result = modulus.infer {
      file = data .. "/dic/export-davis10/B0010.csv",
      stress = 300,
      count = 64,
      out = scratch:path "real",
      quiet = true,
    }
    assert.is_false(result.fits_model)
    assert.equal(3855, result.points)
    local page = scratch:read "real/report.html"
    assert.matches("No layers were found", page)
    assert.is_nil(page:find "90%%: ")
  end)
end)
