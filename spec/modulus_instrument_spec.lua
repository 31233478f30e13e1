local coupon = require "lamina.modulus.estimator.coupon"
local estimator = require "lamina.modulus.estimator"
local folding = require "lamina.modulus.estimator.folding"
local gauge = require "lamina.dic.gauge"
local instrument = require "lamina.modulus.estimator.instrument"
local lamina = require "lamina"
local laminate = require "lamina.modulus.laminate"
local patches = require "lamina.modulus.infer.patches"
local refinement = require "lamina.modulus.refinement"
local setup = require "lamina.modulus.estimator.setup"
local support = require "spec.support"

local array, dic = lamina.array, lamina.dic

describe("folding", function()
  local position = array.range(0, 159) * 0.093

  -- Each fusion layer has a strain of its own, of either sign against the bulk's 1.
  local function layered(t) return array.where((t % 1):lt(0.25), 1 + (2.2 * t:floor()):sin(), 1) end

  it("finds the fusion layers by their sharpness, though they stretch no more", function()
    local strips = array.stack { layered(position - 0.3), layered(position - 0.77) }
    local folded = folding.level(strips:reshape { 2, -1, 1 }, position, 0.25, 13)
    support.assert_near({ 0.3, 0.77 }, folded.start, 0.04)
    support.assert_near(1, folded.bulk, 0.01)
    support.assert_near(1 + (2.2 * array.range(0, 12)):sin(), folded.fusion[1]:flatten(), 0.01)
  end)

  it("takes the crests of a blurred wave for fusion", function()
    local wave = 1 + 0.1 * (2 * math.pi * (position - 0.6)):cos()
    assert.near(
      0.6 - 0.125,
      folding.level(wave:reshape { 1, -1, 1 }, position, 0.25, 13).start[1],
      0.03
    )
  end)

  it("follows tilted layers, and leaves gaps empty", function()
    local rise = array.linspace(-0.6, 0.6, 9)
    local strip = layered(position:reshape { -1, 1 } - rise - 0.4)
    strip:slice({ 60, 80 }, 5):fill(0 / 0)
    local bulk = folding.tilted(strip, position, rise, 0.25, 13).bulk
    assert.is_true(bulk:slice(1, {}, 5):isnan():any())
    assert.is_true(bulk:isfinite():mean() > 0.9)
    support.assert_near(1, bulk:select(bulk:isfinite()), 0.02)
  end)
end)

describe("the model of image correlation", function()
  it("keeps as much of a wave as the closed form says", function()
    local k, x, node = 2 * math.pi / 42, array.range(-20, 20), array.range(-5, 5)
    local r2 = x ^ 2 + (x ^ 2):reshape { -1, 1 }
    local wave, squares = (0 * r2 + (k * x):cos()):select(r2:le(400)), r2:select(r2:le(400))
    local spread = squares - squares:mean()
    local centre = { affine = wave:mean() } -- of the least-squares fits over the subset
    centre.quadratic = wave:mean() - squares:mean() * (spread * wave):sum() / (spread ^ 2):sum()
    local phase = (node ^ 2 + (node ^ 2):reshape { -1, 1 }):le(25) * (4 * k * node)
    local slope = (phase * phase:sin()):sum() / (phase ^ 2):sum()
    for shape, share in pairs(centre) do
      local o = { radius = 20, step = 4, strain_radius = 5, subset = "circle", shape = shape }
      local kept = gauge.transfer(o, array.zeros(1), array.from { 0, k }):flatten()
      support.assert_near({ 1, share * slope }, kept, 1e-9)
    end
  end)

  it("reads a specimen as lamina.dic reads its photographs", function()
    local settings =
      { radius = 12, step = 4, strain_radius = 3, shape = "affine", subset = "circle" }
    local s = setup.new {
      view = { 5.7, 5.7 },
      spacing = { 0.05, 0.05 },
      pitch = 0.52,
      width = 8,
      dic = settings,
    }
    local specimen <close> = coupon.new(s, 0.13, false)
    local material = { bulk = { 2000, 800 }, fusion = { 700, 400 }, count = 1, seed = 4 }
    local stream = lamina.random.stream()
    local it = instrument.draw(s, stream, settings, 1)
    local quiet = { instrument = it, noise = array.zeros(1), following = 0 }
    local modelled = specimen:look(specimen:pull(material), { 1, 1 }, quiet, stream)[1]

    local model, border = specimen.model, 48
    local solver <close> = lamina.fem.elastic {
      mesh = model.mesh,
      poisson = 0.35,
      fix = { bottom = "y", bottom_left = "x" },
      move = { top = { y = 0.01 * model.height } },
    }
    local columns = s.columns * s.binned
    local shot = dic.camera {
      mesh = model.mesh,
      solution = solver:solve(model:solve(material).moduli),
      pixel = 0.0125,
      origin = {
        4 - 0.025 * (columns - 1) - 0.0125 * border,
        10 * 0.52 + it.y[#it.y] + 0.0125 * border,
      },
      width = 4 * columns + 2 * border,
      height = 4 * s.rows + 2 * border,
      size = 4,
    }
    local field = dic.correlate(shot.reference, shot.deformed, settings)
    local row, column = field.y:slice({}, 1):eq(border):find()[1], field.x[1]:eq(border):find()[1]
    local seen = field.eyy:slice({ row, row + s.rows - 1 }, { column, column + columns - 1 })
    local measured = patches.bin_columns(seen:flip(1), s.binned) / 10
    assert.near(1, modelled:mean() / measured:mean(), 0.01)
    assert.near(1, modelled:std() / measured:std(), 0.04)
    assert.is_true(lamina.stats.correlation(modelled:flatten(), measured:flatten()) > 0.98)
  end)
end)

describe("a set-up", function()
  it("is the same for the next specimen in a rig", function()
    local function of(pitch, view)
      return setup.new { view = view, spacing = { 0.05, 0.05 }, pitch = pitch, width = 22 }
    end
    assert.same(of(0.52, { 16, 14 }), of(0.531, { 15.7, 14.2 }))
    assert.near(0.7, of(0.7, { 16, 14 }).pitch, 0.04 * 0.7)
  end)

  it("gets a mesh with more than one element through a bulk layer", function()
    local size, miss = refinement.choose { 0.39, 0.13 }
    assert.is_true(size < 0.39 and miss < 0.025)
  end)
end)

describe("pooling", function()
  local function reading(centre, weight, shared)
    local margins = array.from { { -3 }, { 3 } }
    local e = { about = { shared = { shared } }, posterior = { arrays = { margins = margins } } }
    return {
      centres = array.from { centre },
      scales = array.from { 0.1 },
      weight = weight,
      estimator = e,
    }
  end

  it("shrinks independent errors by the root of the area, and shared ones not at all", function()
    for shared, half in pairs { [0] = 0.15, [1] = 0.3 } do
      local pooled = estimator.pool { reading(0, 3, shared), reading(0.4, 1, shared) }
      assert.near(0.1, math.log(pooled.value[1]), 1e-12)
      assert.near(0.1 + half, math.log(pooled.high[1]), 1e-12)
    end
  end)
end)

describe("a laminate", function()
  it("has the modulus of a long finite-element bar", function()
    local bar <close> =
      lamina.modulus.plate { pairs = 4, columns = 400, width = 104, refine = 2, clamped = false }
    local stress = bar:solve({ bulk = { 1200, 0 }, fusion = { 400, 0 }, count = 1 }).stress[1]
    assert.near(stress / 1e-3, laminate.moduli(1200, 400, 0.25, 0.35).across, 0.5)
  end)

  it("has the moduli that a finite-element bar's strains came from", function()
    local bar <close> =
      lamina.modulus.plate { pairs = 4, columns = 400, width = 104, refine = 2, clamped = false }
    local solved = bar:solve { bulk = { 1200, 0 }, fusion = { 400, 0 }, count = 1 }
    local middle = bar.mesh:grid(solved.strain)[1]:slice({}, 200)
    local moduli =
      laminate.from_strains({ middle:min(), middle:max() }, solved.stress[1], 0.25, 0.35)
    support.assert_near({ 1200, 400 }, moduli, 2)
  end)
end)
