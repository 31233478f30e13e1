local array = require "lamina.array"
local calibration = require "lamina.thermo.calibration"
local film = require "lamina.thermo.film"
local films = require "spec.support.films"
local heat = require "lamina.heat"
local image = require "lamina.image"
local materials = require "lamina.materials"
local support = require "spec.support"

local DATA = os.getenv "LAMINA_DATA"
local on_real_data = DATA and it or pending

local PETG = 0.29 / 1.56 -- mm²/s
local OTHER = { transmission = "reflection", reflection = "transmission" }

local function rig(mode, changes)
  local stated = { thickness = 7, material = materials.get "PETG", heating = 60, mode = mode }
  for key, value in pairs(changes or {}) do
    stated[key] = value
  end
  return stated
end

local function assert_fits(fit, diffusivity, tolerance)
  assert.same({}, fit.reasons)
  assert.is_true(fit.fits)
  assert.near(1, fit.diffusivity / diffusivity, tolerance or 0.05)
end

for mode, other in pairs(support.SANITIZED and { transmission = "reflection" } or OTHER) do
  describe("calibration.fit in " .. mode, function()
    local face = mode == "reflection" and "front" or "rear"
    local frames = films.record {
      mode = mode,
      material = { base = "PETG", conductivity = 0.75 * 0.29 },
      convection = 6,
      insulated_edges = true,
      holes = { { x = -12, y = 5, diameter = 56, depth = 3 } }, -- a third of the view
    }
    local opened = films.open(frames, 0.5)

    it("recovers the plate round a large defect", function()
      local fit = calibration.fit(opened, rig(mode))
      assert_fits(fit, 0.75 * PETG)
      assert.near(-2, fit.start, 1)
      assert.near(293.15, fit.ambient, 0.2)
      assert.near(6 + 5.4, fit.losses, 2.5)
      assert.is_true(fit.misfit < 0.005)
      assert.is_false(fit.sound:slice({ 14, 32 }, { 9, 27 }):any())
      assert.is_true(fit.correlation:select(fit.sound):min() > 0.99)
    end)

    support.unsanitized("recovers the lamp's pattern, and follows each area", function()
      local x = array.linspace(0, math.pi, 48)
      local flux = array.zeros { 40, 48 } + 4000 + 1000 * x:cos()
      local lit = films.record { source = heat.flux(flux, { face = face }), insulated_edges = true }
      local fit = calibration.fit(films.open(lit, 0.5), rig(mode))
      assert.near(0, (fit.lamp / (0.95 * flux) - 1):abs():max(), 0.03)
      for _, area in ipairs(fit.areas) do
        assert.near(0, (area.measured - area.model):abs():max(), 0.02 * fit.curve:max())
      end
    end)

    support.unsanitized("finds a start long after the first frame, or long before it", function()
      local idle = films.record { source = heat.flux(0), frames = 50 }
      local waited = calibration.fit(films.open(array.concat { idle, frames }, 0.5), rig(mode))
      assert_fits(waited, 0.75 * PETG)
      assert.near(98, waited.start, 1)
      local late = calibration.fit(films.open(frames:slice { 35, -1 }, 0.5), rig(mode))
      assert_fits(late, 0.75 * PETG, 0.1)
      assert.near(-70, late.start, 3)
    end)

    support.unsanitized("fits a flash on an anisotropic plate", function()
      local flash = films.record {
        material = "CFRP",
        thickness = 2,
        source = heat.flux(1e4, { face = face }),
        course = heat.pulse(0.005),
        rate = 25,
        frames = 200,
      }
      local stated = rig(mode, { material = materials.get "CFRP", thickness = 2, heating = 0.005 })
      assert_fits(calibration.fit(films.open(flash, 25), stated), 0.4469)
    end)

    support.unsanitized("bears a slow lamp with an afterglow", function()
      local course = heat.ramps { { 0, 0 }, { 3, 1 }, { 60, 1 }, { 62, 0.08 }, { 90, 0 } }
      local glowing = films.open(films.record { mode = mode, course = course }, 0.5)
      assert_fits(calibration.fit(glowing, rig(mode)), PETG, 0.1)
    end)

    support.unsanitized("names what is wrong with the set-up or the data", function()
      local rescaled = films.open(image.normalise(frames, { method = "range" }) * 20 + 290, 0.5)
      for _, case in ipairs {
        { opened, rig(other), "as in " .. mode },
        { opened, rig(mode, { heating = 78 }), "not the stated 78 s" },
        { opened, rig(mode, { heating = 42 }), "not the stated 42 s" },
        { opened, rig(mode, { thickness = 14 }), "needs a diffusivity" },
        { opened, rig(mode, { material = materials.get "CFRP" }), "needs a diffusivity" },
        { rescaled, rig(mode), "its own scale" },
        { films.open(frames * 50, 0.5), rig(mode), "not temperatures" },
      } do
        local fit = calibration.fit(case[1], case[2])
        assert.is_false(fit.fits)
        assert.matches(case[3], fit.reasons[1])
      end
    end)
  end)
end

describe("calibration.fit", function()
  support.unsanitized(
    "stays at the stated diffusivity when the heat never reaches the far face",
    function()
      local thick = films.record { mode = "reflection", thickness = 30, frames = 50 }
      local fit = calibration.fit(films.open(thick, 0.5), rig("reflection", { thickness = 30 }))
      assert_fits(fit, PETG, 0.1)
    end
  )

  support.unsanitized("says when a recording ends before the heat has crossed the plate", function()
    local short = films.open(films.record { frames = 12 }, 0.5)
    local fit = calibration.fit(short, rig("transmission", { thickness = 21 }))
    assert.matches("Record for longer", table.concat(fit.reasons))
  end)

  it("asks for what it lacks", function()
    local frames = films.record { frames = 30 }
    local timed, untimed = films.open(frames, 0.5), films.open(frames)
    assert.error_matches(function() calibration.fit(timed, rig(nil)) end, "needs the mode")
    assert.error_matches(function() calibration.fit(untimed, rig "reflection") end, "frame rate")
  end)

  on_real_data("fits COMSOL's flash tests (needs LAMINA_DATA)", function()
    for _, case in ipairs { { "data0.npy", 1.3, 65.63 }, { "source1.mat", 2 } } do
      local path = DATA .. "/thermal/comsol/" .. case[1]
      local stated = { material = materials.get "CFRP", thickness = case[2], heating = 0.02 }
      local opened = film.open(path, { rate = case[3], quiet = true })
      assert_fits(calibration.fit(opened, rig("reflection", stated)), 0.4469)
    end
  end)
end)
