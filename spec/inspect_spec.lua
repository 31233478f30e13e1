local json = require "lamina.json"
local lamina = require "lamina"
local scene = require "lamina.thermo.detector.scene"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, heat, thermo = lamina.array, lamina.heat, lamina.thermo

-- Under the sanitizers the same code runs on less, and accuracy is left to the plain build.
local PLATES, STEPS = support.SANITIZED and 8 or 90, support.SANITIZED and 3 or 450

local RIG =
  { material = "ABS", thickness = 3, pixel = 0.6, rate = 4, heating = 5, mode = "transmission" }
local HOLES = {
  { x = -12, y = -9, diameter = 7, depth = 2.1 },
  { x = 11, y = 6, diameter = 5, depth = 1.2 },
}

local function with_rig(o)
  for key, value in pairs(RIG) do
    o[key] = o[key] or value
  end
  o.count, o.steps, o.quiet = o.count or PLATES, STEPS, true
  return o
end

describe("a scene", function()
  local rig = {
    material = lamina.materials.get "PETG",
    thickness = 7,
    pixel = 0.5,
    heating = 60,
    mode = "transmission",
  }
  local function of(diffusivity, losses, noise)
    return scene.new(
      rig,
      { diffusivity = diffusivity, losses = losses, noise = noise, interval = 1, span = { 1, 340 } }
    )
  end

  it(
    "is the same for the next plate in a rig",
    function() assert.same(of(0.135, 11, 1e-3), of(0.22, 20, 4e-3)) end
  )

  it("averages uneven frames over each bin", function()
    local s, times = of(0.186, 15, 2e-3), array.linspace(0, 20, 90) ^ 2
    local edges = array.from(s.edges)
    local middles = (edges:slice { 1, -2 } + edges:slice { 2, -1 }) / 2
    support.assert_near(middles, scene.bin(s, times:reshape { -1, 1, 1 }, times):flatten(), 1e-3)
  end)
end)

describe("thermo.inspect", function()
  local scratch
  local function record(name, holes)
    local plate <close> = heat.plate {
      size = { 54, 42 },
      pixels = { 90, 70 },
      thickness = 3,
      material = { base = "ABS", conductivity = 0.22 },
      holes = holes,
      source = heat.lamp { power = 900, x = 10 },
      course = heat.step(5),
      resolve = 50,
    }
    local frames = plate:camera({ rate = 4, noise = 0.03 }):record(255)
    frames:save(scratch:path(name))
    return frames
  end
  setup(function()
    scratch = shell.scratch()
    local frames = record("holes.npy", HOLES);
    ((frames - 290) * 4):astype("u8"):save(scratch:path "grey.npy")
    record("sound.npy", {})
  end)
  teardown(function() scratch:__close() end)

  local function assert_holes(defects, deep)
    assert.equal(2, #defects)
    for i, hole in ipairs(HOLES) do
      assert.near(hole.x / 0.6 + 44.5, defects[i].col, 1)
      assert.near(hole.y / 0.6 + 34.5, defects[i].row, 1)
      assert.near(hole.diameter, defects[i].diameter, deep and 0.8 or 2)
      assert.equal(deep, defects[i].depth ~= nil)
      if deep then
        assert.near(3 - hole.depth, defects[i].depth, 0.4)
        assert.is_true(
          defects[i].depth_low < defects[i].depth and defects[i].depth < defects[i].depth_high
        )
      end
    end
  end

  it("finds, sizes and gauges holes, and writes them", function()
    local result =
      thermo.inspect(with_rig { file = scratch:path "holes.npy", out = scratch:path "out" })
    assert.is_true(result.fits_model)
    assert.same(result.defects, json.decode(scratch:read "out/result.json").defects)
    assert.same({
      "defects.csv",
      "defects.png",
      "labels.npy",
      "probability.npy",
      "report.html",
      "result.json",
    }, shell.list(scratch:path "out"))
    if not support.SANITIZED then assert_holes(result.defects, true) end
  end)

  it("inspects the next plate without training", function()
    local runs = spy.on(require "lamina.thermo.detector.training", "run")
    finally(function() runs:revert() end)
    local result = thermo.inspect(with_rig { file = scratch:path "sound.npy" })
    assert.spy(runs).was_not_called()
    if not support.SANITIZED then assert.same({}, result.defects) end
  end)

  support.unsanitized(
    "withholds depths without a set-up, for grey levels, and when the fit is poor",
    function()
      for reason, o in pairs {
        ["not stated: rate, thickness"] = { file = scratch:path "holes.npy", pixel = 0.6 },
        ["grey levels"] = with_rig { file = scratch:path "grey.npy" },
        ["transmission"] = with_rig { file = scratch:path "holes.npy", mode = "reflection" },
      } do
        local result = thermo.inspect(o)
        assert.is_false(result.fits_model)
        assert.matches(reason, table.concat(result.reasons))
        assert_holes(result.defects, false)
      end
    end
  )

  it("takes a material from a file, and names a bad one", function()
    scratch:write("heavy.lua", "return { base = 'ABS', density = 1.04 }")
    local o = with_rig { file = scratch:path "holes.npy", material = scratch:path "heavy.lua" }
    support.assert_refusals {
      { "density", thermo.inspect, o },
      { "'count' must be from 8", thermo.inspect, with_rig { file = o.file, count = 2 } },
    }
  end)

  it(
    "refuses to plan a heating that is endless or too faint",
    function()
      support.assert_refusals {
        { "'heating' must be at most", thermo.plan, with_rig { heating = 1e6 } },
        { "less than the noise", thermo.plan, with_rig { flux = 1e-9 } },
      }
    end
  )

  support.unsanitized(
    "is planned with the same network, which finds large holes before small ones",
    function()
      local result = thermo.plan(with_rig { power = 900, trials = 24, out = scratch:path "plan" })
      assert.is_false(result.overheats)
      assert.matches("Probability of detection", scratch:read "plan/report.html")
      for _, at in ipairs { result.detection[2], result.detection[3] } do
        assert.is_true(at.a50 <= at.a90 and at.a90 < at.a90_95 and at.a90 < 5)
      end
    end
  )
end)

describe("the choice of a heating", function()
  -- An independent solver takes the rear face of the paper's plate to 376 K.
  support.unsanitized("flags the paper's lamp, and finds a time that is safe", function()
    local o = { thickness = 7, rate = 1, noise = 0.03, power = 1070, distance = 100 }
    local stated = { material = lamina.materials.get "PETG", heating = 60, mode = "transmission" }
    local choice = require("lamina.thermo.plan.heating_choice").compare(stated, o, 1.2)
    assert.near(376, choice.planned.peak, 4)
    assert.is_true(choice.planned.overheats)
    assert.is_true(choice.best.peak < 344 and choice.best.heating < 60)
  end)

  support.unsanitized(
    "advises no heating that scorches a material without a glass transition",
    function()
      local o = { thickness = 2, rate = 50, noise = 0.03, flux = 1e6 }
      local stated = { material = lamina.materials.get "CFRP", heating = 0.005 }
      local result = require("lamina.thermo.plan.heating_choice").compare(stated, o, 0.1)
      result.rig, result.detection = stated, {}
      assert.is_true(result.best.peak > 420 and not result.best.safe)
      assert.not_matches("Heating for", require("lamina.thermo.plan.report").summary(result))
    end
  )
end)
