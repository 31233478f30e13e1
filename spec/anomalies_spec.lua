local anomalies = require "lamina.thermo.anomalies"
local array = require "lamina.array"
local film = require "lamina.thermo.film"
local heated = require "spec.support.heated"
local findings = require "lamina.thermo.findings"
local stats = require "lamina.stats"

local function search(recording, ...) return findings.of(anomalies.find(recording, ...)) end

local function overlap(labels, truth)
  local found, real = labels:gt(0), truth:gt(0)
  return found:minimum(real):sum() / found:maximum(real):sum()
end

-- Every defect is found once, and nothing else, in kelvin and in grey levels.
local function assert_outlined(setup, defects)
  local recording, truth = heated.film(setup, defects)
  for _, seen in ipairs { recording, heated.in_grey(recording) } do
    local labels, found = search(seen)
    assert.equal(truth:max(), #found)
    if #found > 0 then assert.is_true(overlap(labels, truth) > 0.6) end
  end
end

describe("anomalies.find", function()
  for setup in pairs(heated.SETUPS) do
    it(
      "outlines small holes in a " .. setup,
      function()
        assert_outlined(setup, {
          holes = {
            { x = -8, y = -7, diameter = 2.8, depth = 2.2 },
            { x = 7, y = -4, diameter = 4, depth = 2 },
            { x = -3, y = 8, diameter = 5.6, depth = 1.6 },
          },
        })
      end
    )

    it(
      "outlines a hole of a sixth of the view in a " .. setup,
      function()
        assert_outlined(setup, { holes = { { x = 2, y = -1, diameter = 15, depth = 1.5 } } })
      end
    )

    it("finds nothing on a sound plate in a " .. setup, function() assert_outlined(setup, {}) end)
  end

  it("outlines a delamination, which is cooler in transmission", function()
    local outline = { { -10, -3 }, { 5, 11 }, { 10, 6 }, { -5, -8 } }
    local voids = { { outline = outline, depth = 1, height = 0.2 } }
    assert_outlined("transmission step", { voids = voids })
  end)

  it("takes neither a narrow beam nor the plate's own outline for a defect", function()
    local frames, offsets = heated.film("reflection step", {}).frames, array.range(-32, 31) ^ 2
    local beam = (-(offsets + offsets:reshape { -1, 1 }) / 400):exp():astype "f32"
    local room = array.full({ #frames, 104, 104 }, 293.15, "f32")
    room:slice({}, { 21, 84 }, { 21, 84 }):assign(frames)
    for _, seen in ipairs { 293.15 + (frames - 293.15) * beam, room } do
      assert.same({}, (select(2, search(heated.film_of(stats.add_noise(seen, 0.03), 1)))))
    end
  end)

  it("takes the smallest film, and one without noise", function()
    for _, side in ipairs { 8, 40 } do
      local rise = array.range(1, 10):astype "f32"
      local frames = rise:reshape { -1, 1, 1 } + array.zeros({ side, 40 }, "f32")
      assert.equal(0, anomalies.find(heated.film_of(frames, 1)):max())
      assert.equal(0, anomalies.find(heated.film_of(stats.add_noise(frames, 0.03), 1), 2, 4):max())
    end
  end)

  it("refuses a start after the last frame", function()
    local recording = heated.film_of(array.zeros({ 10, 8, 8 }, "f32"), 1)
    assert.error_matches(function() anomalies.find(recording, 20) end, "ends as the heating begins")
  end)
end)

describe("anomalies in outside recordings (need LAMINA_DATA)", function()
  local DATA = os.getenv "LAMINA_DATA"
  local on_real_data = DATA and it or pending
  local function path(name) return DATA .. "/thermal/" .. name end
  local function inspect(name) return search(film.open(path(name), { quiet = true })) end

  on_real_data("are the three inserts of a carbon-fibre plate", function()
    local labels, found = inspect "cfrp-pulsed/cfrp.npy"
    for _, insert in ipairs { { 22, 52 }, { 86, 96 }, { 138, 135 } } do -- model-labelled
      local defect = found[labels:get(insert[1] + 1, insert[2] + 1)]
      assert.is_true((defect.row - insert[1]) ^ 2 + (defect.col - insert[2]) ^ 2 < 4 ^ 2)
    end
    assert.is_true(#found <= 4)
  end)

  on_real_data("are COMSOL's one inclusion, and nothing on its sound plate", function()
    local labels, found = inspect "comsol/data0.npy"
    assert.equal(1, #found)
    assert.is_true(overlap(labels, array.load(path "comsol/data0-mask.npy")) > 0.6)
    assert.same({}, (select(2, inspect "comsol/source1.mat")))
  end)
end)
