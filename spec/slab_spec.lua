local array = require "lamina.array"
local heat = require "lamina.heat"
local slab = require "lamina.thermo.calibration.slab"

local function petg(mode, losses, heating)
  return {
    thickness = 7,
    diffusivity = 0.29 / 1.56,
    capacity = 1.56e6,
    losses = losses,
    heating = heating or 60,
    mode = mode,
  }
end

describe("slab.rise", function()
  it("matches an independent series for both faces, with and without losses", function()
    for _, case in ipairs {
      { "transmission", 0, { 0.0046, 1.5065, 9.9433, 25.1604, 27.4722 } },
      { "reflection", 0, { 26.5255, 45.9442, 65.1152, 29.7862, 27.4728 } },
      { "transmission", 15, { 0.0044, 1.3469, 8.2642, 17.9224, 10.3872 } },
      { "reflection", 15, { 24.9517, 41.3931, 56.2941, 20.7515, 10.3873 } },
    } do
      local rise = 5000 * slab.rise(petg(case[1], case[2]), array.from { 10, 30, 60, 120, 360 })
      assert.near(0, (rise - case[3]):abs():max(), 1e-3)
    end
  end)

  it("reaches half its rise at Parker's time after a flash", function()
    local rise = slab.rise(petg("transmission", 0, 0.001), array.from { -1, 36.582, 1000 })
    assert.equal(0, rise[1])
    assert.near(0.5, rise[2] / rise[3], 1e-3)
  end)

  it("is continuous where its two series meet", function()
    local meeting = 0.01 * 49 * 1.56 / 0.29
    local rise = slab.rise(petg("reflection", 200), array.from { meeting - 1e-9, meeting + 1e-9 })
    assert.near(1, rise[1] / rise[2], 1e-7)
  end)
end)

describe("slab.radiated", function()
  it("accounts for most of what the finite volumes lose to radiation on a hot face", function()
    local plate <close> = heat.plate {
      size = { 8, 8 },
      thickness = 7,
      pixels = { 4, 4 },
      material = "PETG",
      source = heat.flux(5000 / 0.95, { face = "front" }),
      course = heat.step(60),
      insulated_edges = true,
    }
    local solved = plate:camera({ rate = 0.1 }):record(30):slice({}, 2, 2) - 293.15
    local model = petg("reflection", 10 + slab.radiative_losses(0.95, 293.15))
    local times = array.range(10, 300, 10)
    local excess = 5000 * slab.rise(model, times) - solved
    local drop = slab.radiated(model, times, { flux = 5000, ambient = 293.15, emissivity = 0.95 })
    assert.is_true(excess:max() > 0.5)
    assert.near(0, (excess - drop):abs():max(), 0.15 * excess:max())
  end)
end)
