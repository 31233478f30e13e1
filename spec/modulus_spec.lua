local json = require "lamina.json"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"
local validation = require "lamina.modulus.validation"

local array, modulus, runtime = lamina.array, lamina.modulus, lamina.runtime

describe("the paper's plate", function()
  local plate = modulus.plate()
  local published = { bulk = { 1200, 1000 }, fusion = { 400, 430 }, count = 64 }
  teardown(function() plate:close() end)

  -- From 2,000 samples of an independent NumPy and CHOLMOD program, with the scatter of one sample.
  it("has the known strain moments and stress", function()
    local batch = plate:solve(published)
    local moments = validation.moments(plate:phases(batch.strain)):mean(1) * 1e4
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
  support.unsanitized("learns its combinations, and not what lies between them", function()
    local scratch <close> = shell.scratch()
    local count = 100
    local result = modulus.study {
      count = count,
      epochs = 100,
      out = scratch.dir,
      quiet = true,
    }
    assert.equal(24 * count, result.samples)
    assert.same(result.r2, json.decode(scratch:read "result.json").r2)
    assert.same({ 24 * count, 100 }, array.load(scratch:path "histograms.npy"):shape())
    assert.matches("Validation on a simulated specimen", scratch:read "report.html")
    local _, extras = lamina.nn.load(scratch:path "network.safetensors")
    assert.equal("bulk_mean", extras.metadata.about.targets[1])
    local paper = { bulk_mean = 0.97, bulk_std = 0.97, fusion_mean = 0.99, fusion_std = 0.95 }
    for key, published in pairs(paper) do
      assert.is_true(result.r2[key] >= published, key)
      assert.is_true(result.r2_between[key] < result.r2_between_continuous[key], key)
    end
  end)
end)
