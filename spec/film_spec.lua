local array = require "lamina.array"
local film = require "lamina.thermo.film"
local films = require "spec.support.films"
local heat = require "lamina.heat"
local image = require "lamina.image"
local read = require "lamina.io.read"
local sequence = require "lamina.io.sequence"
local support = require "spec.support"

local DATA = os.getenv "LAMINA_DATA"
local on_real_data = DATA and it or pending

describe("film.open", function()
  local frames = films.record()
  local function refuses(values, cause)
    assert.error_matches(function() films.open(values) end, cause)
  end

  it("keeps a short recording as it is, and measures its noise", function()
    local opened = films.open(frames, 0.5)
    assert.is_true(opened.frames:equals(frames))
    assert.is_true(opened.times:equals(array.range(0, 238, 2)))
    assert.same({ true, true, false }, { opened.timed, opened.kelvin, opened.rescaled })
    assert.near(0.03, opened.noise, 0.002)
    assert.is_false(opened.dead:any())
    assert.is_false(films.open(frames).timed)
  end)

  it("tells temperatures from grey levels", function()
    local celsius = films.open(frames - 273.15)
    assert.is_true(celsius.kelvin)
    assert.near(0, (celsius.frames - frames):abs():max(), 1e-4)
    assert.is_false(films.open(((frames - 290) * 6):astype "u8").kelvin)
    assert.is_false(films.open((frames - 290) / 40).kelvin)
    assert.is_false(films.open(frames * 50).kelvin)
  end)

  it("keeps the gaps of dropped frames, also under another rate", function()
    local stamps = array.concat { array.range(10, 69), array.range(75, 134) }
    local opener = stub(read, "open").invokes(function()
      return sequence.new {
        format = "test",
        unit = "K",
        times = stamps,
        frames = #frames,
        rows = frames:size(2),
        columns = frames:size(3),
        read = function(first, last) return frames:slice({ first, last }):copy() end,
      }
    end)
    finally(function() opener:revert() end)
    assert.is_true(film.open("stamped").times:equals(stamps - 10))
    assert.is_true(film.open("stamped", { rate = 4 }).times:equals((stamps - 10) / 4))
  end)

  it("fills dead, stuck and missing pixels, and drops empty frames", function()
    local damaged = frames:copy()
    damaged:slice({}, 5, 7):fill(0)
    damaged:slice({}, 20, 30):fill(1000)
    damaged:slice({}, 30, 12):fill(0 / 0)
    damaged:set(50, 9, 9, math.huge)
    damaged[120]:fill(0 / 0)
    local opened = films.open(damaged)
    assert.equal(4, opened.dead:sum())
    assert.near(0, (opened.frames - frames:slice { 1, 119 }):abs():max(), 0.2)
  end)

  support.unsanitized("averages a long recording, but not just after a flash", function()
    local flash = films.record {
      thickness = 2,
      source = heat.flux(1e4, { face = "front" }),
      course = heat.pulse(0.01),
      rate = 100,
      frames = 3000,
    }
    local opened = films.open(flash, 100)
    assert.is_true(#opened.frames > 300 and #opened.frames <= 400)
    assert.equal(3000, opened.counts:sum())
    assert.is_true(opened.frames:slice({ 1, 20 }):equals(flash:slice { 1, 20 }))
    local last = math.floor(opened.counts[#opened.counts])
    assert.near(29.99 - (last - 1) / 200, opened.times[#opened.times], 1e-9)
    local mean = flash:slice({ -last, -1 }):mean(1)
    assert.near(0, (opened.frames[#opened.frames] - mean):abs():max(), 1e-4)
    assert.near(0.03, opened.noise, 0.002)
  end)

  it(
    "takes a recording of cooling alone",
    function() assert.equal(40, #films.open(frames:slice { 81, 120 }).frames) end
  )

  it("notices frames that each have their own scale", function()
    for _, method in ipairs { "range", "standard" } do
      assert.is_true(films.open(image.normalise(frames, { method = method })).rescaled)
    end
  end)

  it("names the cause when it refuses", function()
    refuses(films.record { source = heat.flux(0) }, "shows no heating")
    refuses(array.full({ 20, 16, 16 }, 7, "u8"), "shows no heating")
    refuses(frames:slice { 30, 34 }, "too few frames: 5")
    refuses(frames * (0 / 0), "too few frames: 0")
    refuses(frames:slice({}, { 1, 3 }), "only 3 x 48 pixels")
    refuses(frames:minimum(frames:max() - 1), "is saturated")
    refuses(((frames - 290) * 12):astype "u8", "is saturated: .* stay at 255")
  end)

  on_real_data("takes a real recording in grey levels (needs LAMINA_DATA)", function()
    local opened = film.open(DATA .. "/thermal/cfrp-pulsed/cfrp.npy")
    assert.same({ 73, 150, 220 }, opened.frames:shape())
    assert.is_false(opened.kelvin)
  end)
end)
