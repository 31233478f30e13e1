local json = require "lamina.json"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"
local virtual = require "bench.virtual"

local modulus = lamina.modulus

-- The sanitizers slow the solver twentyfold, so they get a small run of the same code, and the
-- assertions on accuracy are left to the plain build.
local trained = support.SANITIZED and function() end or it

local TRUTH =
  { bulk_mean = 2400, bulk_std = 900, fusion_mean = 700, fusion_std = 350, length = 0.7 }

describe("modulus.infer", function()
  local scratch, stress
  local function specimen(index, flaw)
    local o = { index = index, width = 9, view = { 8, 8 }, truth = TRUTH, flaw = flaw }
    return virtual.specimen(o)
  end
  local function export(name, index, flaw)
    local made <close> = specimen(index, flaw)
    made:write_exact(scratch:path(name))
    return made.stress
  end
  setup(function()
    scratch = shell.scratch()
    stress = export("one.csv", 1)
  end)
  teardown(function() scratch:__close() end)

  local function infer(more)
    local o = {
      files = { scratch:path "one.csv" },
      stress = stress,
      width = 9,
      dic = "exact",
      quiet = true,
    }
    o.count, o.epochs = support.SANITIZED and 128 or 2048, support.SANITIZED and 2 or nil
    for key, value in pairs(more or {}) do
      o[key] = value
    end
    return modulus.infer(o)
  end

  local function reasons(more)
    local result = infer(more)
    assert.is_false(result.fits_model)
    return table.concat(result.reasons, "\n")
  end

  ---Writes a changed copy of the first specimen's strain.
  local function changed(change)
    local grid = lamina.io.strain(scratch:path "one.csv"):grid "eyy"
    local lines = { "x,y,eyy" }
    for r, row in ipairs(change(grid.values):totable()) do
      for c, value in ipairs(row) do
        lines[#lines + 1] = ("%g,%g,%.6e"):format(grid.x[c], grid.y[r], value)
      end
    end
    scratch:write("changed.csv", table.concat(lines, "\n"))
    return { files = { scratch:path "changed.csv" } }
  end

  local function assert_close(estimate)
    for key, truth in pairs(TRUTH) do
      local e = estimate[key]
      assert.is_true(e.low < e.value and e.value < e.high, key)
      assert.near(1, e.value / truth, key:find "std" and 0.35 or 0.15, key)
    end
  end

  it("finds the moduli of a print, and writes them", function()
    local result = infer { out = scratch:path "out" }
    assert.same(result.estimate, json.decode(scratch:read "out/result.json").estimate)
    assert.matches("Check by re%-simulation", scratch:read "out/report.html")
    if support.SANITIZED then return end
    assert.same({}, result.reasons)
    assert_close(result.estimate)
    assert.matches("as stiff as the bulk", scratch:read "out/report.html")
  end)

  trained("takes the network from the cache, and scales the moduli with the stress", function()
    local once = infer().estimate
    local fits = spy.on(lamina.train.posterior, "fit")
    finally(function() fits:revert() end)
    assert.near(
      2,
      infer({ stress = 2 * stress }).estimate.fusion_mean.value / once.fusion_mean.value,
      1e-9
    )
    assert.spy(fits).was_not_called()
  end)

  trained("narrows its intervals with more specimens, but not with the same one twice", function()
    local function width(files, stresses)
      local e = infer({ files = files, stress = stresses }).estimate.bulk_mean
      return math.log(e.high / e.low)
    end
    local one, two, three = scratch:path "one.csv", scratch:path "two.csv", scratch:path "three.csv"
    local alone = width({ one }, stress)
    assert.near(alone, width({ one, one }, stress), 1e-6)
    local stresses = { stress, export("two.csv", 2), export("three.csv", 3) }
    assert.is_true(width({ one, two, three }, stresses) < 0.85 * alone)
  end)

  trained("gives the moduli of layers without scatter, unless a blur hides them", function()
    local truth = { bulk_mean = 2000, bulk_std = 0.01, fusion_mean = 1000, fusion_std = 0.01 }
    local made <close> = virtual.specimen { index = 1, width = 9, view = { 8, 8 }, truth = truth }
    made:write_exact(scratch:path "even.csv")
    local result = infer { files = { scratch:path "even.csv" }, stress = made.stress }
    assert.same({}, result.reasons)
    assert.near(2000, result.estimate.bulk_mean.value, 20)
    assert.near(1000, result.estimate.fusion_mean.value, 10)
    assert.is_true(result.estimate.length.high > 4 * result.estimate.length.low)
    local wave = (lamina.array.range(1, 160):reshape { -1, 1 } * (0.1 * math.pi / 0.52)):cos()
    assert.matches(
      "blur",
      reasons(changed(function(values) return 0 * values + 5e-3 + 1e-3 * wave end))
    )
  end)

  it("does not take strains at scattered points for exact ones", function()
    local stream, lines = lamina.random.stream(), { "x,y,eyy" }
    for i = 2, 400 do
      lines[i] = ("%g,%g,0.005"):format(stream:uniform(), stream:uniform())
    end
    scratch:write("scattered.csv", table.concat(lines, "\n"))
    assert.equal("unknown", infer({ files = { scratch:path "scattered.csv" } }).dic)
  end)

  trained(
    "notices thicknesses that are stated backwards",
    function()
      assert.matches("order of the thicknesses", reasons { layers = { 0.13, 0.39 }, count = 512 })
    end
  )

  trained("notices a crack, and strains that are not as exact as stated", function()
    local cracked =
      { stress = export("crack.csv", 1, "crack"), files = { scratch:path "crack.csv" } }
    assert.matches("crack", reasons(cracked))
    local made <close> = specimen(1)
    made:write_dic(scratch:path "dic.csv", { radius = 12, step = 4, strain_radius = 3 })
    assert.matches("not blurred as exact strains", reasons { files = { scratch:path "dic.csv" } })
  end)

  trained("reads photographs through the network that a plan has trained", function()
    local made <close> = specimen(1)
    local files = { scratch:path "before.tif", scratch:path "after.tif" }
    local pixel = made:write_photographs(table.unpack(files))
    local o = { pixel = pixel, stress = stress, width = 9, count = 2048, quiet = true }
    o.image, o.out = { 640, 640 }, scratch:path "plan"
    local plan = modulus.plan(o)
    assert.is_true(plan.accuracy.bulk_mean.median_error < plan.accuracy.bulk_mean.interval)
    assert.matches("gives the mean moduli to about", scratch:read "plan/report.html")
    local fits = spy.on(lamina.train.posterior, "fit")
    finally(function() fits:revert() end)
    o.image, o.out, o.files = nil, nil, files
    local result = modulus.infer(o)
    assert.spy(fits).was_not_called()
    assert.same(plan.dic, result.dic)
    assert.same({}, result.reasons)
    assert_close(result.estimate)
  end)

  it("says what to measure differently", function()
    local noise = lamina.random.stream():normal({ 160, 160 }, 0, 1e-3)
    local function same(values) return values end
    for expected, change in pairs {
      ["No layers were found"] = function() return 5e-3 + noise end,
      ["too large for linear elasticity"] = function(values) return values * 100 end,
      ["not stretched along y"] = function(values) return -values end,
      ["too small for statistics"] = function(values) return values:slice { 1, 60 } end,
      ["Too few points are valid"] = function(values)
        return values / noise:gt(5e-4) * noise:gt(5e-4)
      end,
    } do
      assert.matches(expected, reasons(changed(change)))
    end
    assert.matches("unit of the stress", reasons { stress = 1e6 * stress })
    local narrow = changed(same)
    narrow.width, narrow.out = 5, scratch:path "narrow"
    assert.matches("the specimen only 5 mm", reasons(narrow))
    assert.is_nil(scratch:read("narrow/report.html"):find "90%%: ")
  end)

  it(
    "names bad input",
    function()
      support.assert_refusals {
        { "strains alone fix only ratios", modulus.infer, { files = { "strain.csv" } } },
        { "absent.csv.*No such file", modulus.infer, { files = { "absent.csv" }, stress = 1 } },
        { "did you mean 'stress'", modulus.infer, { files = { "strain.csv" }, stres = 1 } },
        { "'count' must be from 128", infer, { count = 5 } },
        { "two positive thicknesses", infer, { layers = { 0.4, 0 } } },
        { "a radius of 2 to 250", infer, { dic = { radius = 900, step = 1, strain_radius = 2 } } },
      }
    end
  )

  local data = os.getenv "LAMINA_DATA"
  local on_real_data = data and it or pending
  on_real_data("rejects real tension tests that are no prints (needs LAMINA_DATA)", function()
    for _, name in ipairs {
      "davis10/B0010.csv",
      "davis8/testDataDIC.txt",
      "matchid/B0010_0.tif.csv",
      "vic2d/img0-08312022144853-100.csv",
    } do
      local files = { data .. "/dic/export-" .. name }
      local o = { files = files, stress = 10, out = scratch:path "real", quiet = true }
      o.pixel = not name:find "B0010" and 0.05 or nil
      assert.is_false(modulus.infer(o).fits_model)
      assert.matches("No layers were found", scratch:read "real/report.html")
    end
  end)
end)

describe("modulus.plan", function()
  it("says why a test would fail", function()
    local function reason(o)
      o.image, o.pixel, o.stress = o.image or { 2000, 2000 }, o.pixel or 0.0125, o.stress or 5
      local result, summary = modulus.plan(o)
      assert.is_false(result.feasible)
      return summary
    end
    assert.matches("5.2 px high", reason { pixel = 0.1 })
    assert.matches("too small for statistics", reason { image = { 2000, 300 } })
    assert.matches("below the noise", reason { stress = 0.05 })
  end)
end)
