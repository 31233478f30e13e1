local lamina = require "lamina"
local pattern = require "lamina.modulus.pattern"

local array, image = lamina.array, lamina.image

local STEP = 0.07
local X, Y = array.range(0, 16, STEP), array.range(2, 16, STEP)

local function coordinate(grid, layers)
  local across = (grid.x - grid.x:mean()) * (layers.tilt or 0)
  return ((grid.y - (layers.drift or 0)):reshape { -1, 1 } - across) / layers.pitch
end

-- The largest error in pitches, given the best offset.
local function phase_error(grid, found, truth)
  local difference = coordinate(grid, found) - coordinate(grid, truth)
  return (difference:max() - difference:min()) / 2
end

local function smooth_noise(seed, sigma)
  local noise = lamina.random.stream({ seed = seed }):normal { #Y, #X }
  noise = image.gaussian(noise, { sigma = sigma / STEP })
  return (noise - noise:mean()) / noise:std()
end

-- Independent lognormal compliances in series, with a quarter of each pitch in fusion.
local function printed(layers, contrast, seed)
  local grid = { x = X, y = Y }
  local bulk, fusion = smooth_noise(seed, 0.5) / 2, smooth_noise(seed + 100, 0.5) / 2
  local function fusion_below(t) return t:floor() / 4 + (t % 1 - 0.75):maximum(0) end
  local t, row = coordinate(grid, layers), STEP / layers.pitch
  local share = (fusion_below(t + row / 2) - fusion_below(t - row / 2)) / row
  grid.values = (share * contrast * fusion:exp() + (1 - share) * bulk:exp()) * 1e-3
  return grid
end

-- A Gaussian keeps exp(-2 (pi sigma / pitch)^2) of a wave: a fifth, at 0.52 mm.
local function measured(grid)
  local blurred = image.gaussian(grid.values, { sigma = 0.15 / STEP })
  return { x = X, y = Y, values = blurred + 1e-5 * smooth_noise(7, 0.1) }
end

local function assert_plain(found, pitch)
  assert.equal(pitch, found.pitch)
  assert.equal(0, found.tilt)
  assert.is_false(found.drift:any())
end

describe("pattern.find", function()
  for _, contrast in ipairs { 3, 1 } do
    describe(contrast == 1 and "with no mean step" or "with softer fusion layers", function()
      it("returns exactly the plain geometry, sharp or blurred", function()
        local sharp = printed({ pitch = 0.52 }, contrast, 1)
        for _, grid in ipairs { sharp, measured(sharp) } do
          for _, given in ipairs { {}, { pitch = 0.52 } } do
            local found = pattern.find(grid, given)
            assert.is_true(found.found)
            assert_plain(found, 0.52)
          end
        end
      end)

      it("measures pitch and tilt, and takes no harmonic for the pitch", function()
        for _, truth in ipairs { { pitch = 0.47, tilt = 0.1 }, { pitch = 1.1, tilt = -0.04 } } do
          local grid = printed(truth, contrast, 2)
          assert.is_true(phase_error(grid, pattern.find(grid), truth) < 0.03)
        end
      end)

      it("follows a drift", function()
        local truth = { pitch = 0.55, tilt = 0.03, drift = (Y / 3):sin() * 0.25 }
        local grid = printed(truth, contrast, 3)
        assert.is_true(phase_error(grid, pattern.find(grid, { pitch = 0.52 }), truth) < 0.03)
      end)
    end)
  end

  it("works round holes", function()
    local truth = { pitch = 0.5, tilt = -0.05 }
    local grid = measured(printed(truth, 2, 4))
    grid.values:slice({ 60, 110 }, { 30, 120 }):fill(0 / 0)
    grid.values:slice({}, { 200, -1 }):fill(0 / 0)
    assert.is_true(phase_error(grid, pattern.find(grid), truth) < 0.03)
  end)

  it("keeps near a stated pitch", function()
    local found = pattern.find(measured(printed({ pitch = 0.52 }, 3, 5)), { pitch = 0.75 })
    assert.is_false(found.found)
    assert_plain(found, 0.75)
  end)

  for refine = 1, 2 do
    it(("tells layers from none on a mesh of %d rows a pitch"):format(2 * refine), function()
      local mesh =
        lamina.mesh.layered { width = 10, pairs = 24, bulk = 0.39, fusion = 0.13, refine = refine }
      local solver <close> = lamina.fem.elastic {
        mesh = mesh,
        poisson = 0.35,
        fix = { bottom = "xy" },
        move = { top = { y = 0.05 } },
      }
      local function moduli(region)
        local field = lamina.field.kl { mesh = mesh, region = region, length = 1 }
        return field:lognormal { mean = 1000, std = 600 }
      end
      local function find(values)
        return pattern.find {
          x = mesh:grid(mesh:centres():slice({}, 1))[1],
          y = mesh:grid(mesh:centres():slice({}, 2)):slice({}, 1),
          values = mesh:grid(solver:solve(values):strain "yy"),
        }
      end
      local layered = find(mesh:assign { bulk = moduli "bulk", fusion = moduli "fusion" })
      assert.is_true(layered.found)
      assert_plain(layered, 0.52)
      assert.is_false(find(moduli()).found)
    end)
  end

  it("finds nothing in noise or in one random field", function()
    for seed, sigma in ipairs { 0.01, 0.1, 0.3, 1 } do
      local found = pattern.find { x = X, y = Y, values = smooth_noise(seed, sigma):exp() }
      assert.is_false(found.found)
      assert_plain(found, 0.52)
    end
  end)

  it("finds nothing in odd data, and does not raise", function()
    local stream = lamina.random.stream()
    for _, shape in ipairs { { 1, 1 }, { 3, 3 }, { 16, 1 }, { 17, 2 }, { 2, 90 }, { 70, 50 } } do
      local noise = stream:normal(shape)
      local x, y = array.range(1, shape[2]) * 0.1, array.range(1, shape[1]) * 0.1
      for kind, values in ipairs {
        noise * 0,
        noise * 0 + 1,
        noise * (0 / 0),
        noise / 0,
        noise * 1e308,
        noise * 1e-310,
        array.where(noise:gt(1.5), noise, 0 / 0),
      } do
        for _, given in ipairs { {}, { pitch = 0.52 }, { pitch = 1e-9 }, { pitch = 1e9 } } do
          local found = pattern.find({ x = x, y = y, values = values }, given)
          assert.is_false(found.found, ("kind %d of %d rows"):format(kind, #y))
          assert.equal(#y, #found.drift)
        end
      end
    end
  end)

  it("names a bad pitch", function()
    local grid = { x = X, y = Y, values = array.zeros { #Y, #X } }
    assert.error_matches(function() pattern.find(grid, { pitch = -1 }) end, "pitch")
  end)

  local data = os.getenv "LAMINA_DATA"
  local with_data = data and it or pending
  with_data("finds no layers in other programs' exports (needs LAMINA_DATA)", function()
    for _, file in ipairs {
      "davis10/B0010.csv",
      "davis8/testDataDIC.txt",
      "matchid/B0010_0.tif.csv",
      "matchid/Image_0007_0.tiff.csv",
      "vic2d/img0-08312022144853-100.csv",
    } do
      local grid = lamina.io.strain(data .. "/dic/export-" .. file):grid "eyy"
      assert.is_false(pattern.find(grid).found, file)
    end
  end)
end)
