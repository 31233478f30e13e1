local dkjson = require "dkjson"
local gauge = require "lamina.dic.gauge"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, dic = lamina.array, lamina.dic

local WIDTH, HEIGHT = 200, 160
local ROI = "--roi 20,20,160,120 "

local finite = support.finite

describe("lamina dic", function()
  local scratch
  local function photograph(name, picture)
    lamina.io.save_image(scratch:path(name), picture:astype "u8")
  end

  -- In frame k, u = 2 k - 0.001 k x and v = 0.004 k y.
  setup(function()
    scratch = shell.scratch()
    local paint = dic.speckle { width = WIDTH, height = HEIGHT }
    local x, y = array.range(0, WIDTH - 1), array.range(0, HEIGHT - 1):reshape { HEIGHT, 1 }
    for k = 0, 3 do
      local motion = { u = k * (2 - 0.001 * x), v = k * 0.004 * y, noise = 1, seed = k }
      photograph(k .. ".png", dic.warp(paint, motion))
    end
    photograph("other.png", dic.speckle { width = WIDTH, height = HEIGHT, seed = 9 })
    photograph("narrow.png", paint:slice({}, { 1, 100 }))
    photograph("white.png", array.full({ HEIGHT, WIDTH }, 255))
    photograph("left.png", x:lt(100) * y:ge(0))
  end)
  teardown(function() scratch:remove() end)

  local function run(words)
    local printed = scratch:check("lamina dic " .. words)
    return dkjson.decode(scratch:read "out/dic/result.json"), printed
  end
  local function written(name) return array.load(scratch:path("out/dic/" .. name .. ".npy")) end

  it("writes a pair's fields on the grid, in pixels from 0", function()
    local result, printed = run(ROI .. "0.png 1.png")
    assert.equal(
      "correlation.npy exx.npy exy.npy eyy.npy reason.npy report.html result.json u.npy \z
        v.npy x.npy y.npy",
      table.concat(shell.list(scratch:path "out/dic"), " ")
    )
    local x, y, u = written "x", written "y", written "u"
    assert.same(result.grid, u:shape())
    assert.equal(u:size(), result.points)
    support.assert_near(2 - 0.001 * x, u, 0.05)
    support.assert_near(0.004 * y, written "v", 0.05)
    local frame = result.frames[1]
    support.assert_near(
      { -0.001, 0.004, 0 },
      { frame.mean.exx, frame.mean.eyy, frame.mean.exy },
      5e-5
    )
    assert.near(written("eyy"):mean(), frame.mean.eyy, 1e-12)
    assert.matches("valid %(100%%%).*eyy 0%.[34]%d*%%.*\nReport: out/dic/report.html\n$", printed)
  end)

  it("measures a region too thin to show its speckle", function()
    assert.equal("good", run("--roi 20,70,160,10 --step 2 0.png 1.png").speckle.quality)
    local y = array.range(0, HEIGHT - 1):reshape { HEIGHT, 1 }
    photograph("band.png", y:ge(70) * y:lt(84) * array.ones(WIDTH))
    local result = run "--mask band.png --radius 10 --step 2 0.png 1.png"
    assert.is_nil(result.speckle)
    assert.near(0.004, result.frames[1].mean.eyy, 1e-3)
  end)

  it("gives lengths in mm and leaves strains alone with --pixel", function()
    local plain = run(ROI .. "0.png 1.png --paper --step 5")
    assert.same(
      { 20, 5, 5 },
      { plain.settings.radius, plain.settings.step, plain.settings.strain_radius }
    )
    assert.equal(91, plain.gauge_length)
    local before = { x = written "x", y = written "y", u = written "u", v = written "v" }
    local eyy = written "eyy"
    local scaled = run(ROI .. "0.png 1.png --paper --step 5 --pixel 0.25")
    for name, values in pairs(before) do
      support.assert_near(0.25 * values, written(name), 1e-6, name)
    end
    assert.is_true(eyy:equals(written "eyy"))
    assert.same({ "mm", 22.75 }, { scaled.unit, scaled.gauge_length })
    assert.equal(plain.frames[1].strain_noise, scaled.frames[1].strain_noise)
  end)

  it("passes on the other options", function()
    local result = run "0.png 1.png --radius 12 --step 6 --strain-radius 1.5 --shape quadratic \z
      --subset square --measure green_lagrange --mask left.png --search 9 --least-correlation 0.5"
    assert.same({
      radius = 12,
      step = 6,
      strain_radius = 1.5,
      shape = "quadratic",
      subset = "square",
      measure = "green_lagrange",
    }, result.settings)
    assert.equal(written("x"):lt(100):sum(), result.attempted)
    assert.is_true(written("x"):select(written("u"):isfinite()):max() < 100)
  end)

  it("gives a series a frame axis, and counts the last frame's points", function()
    local result = run(ROI .. "0.png 1.png 2.png 3.png")
    assert.same(result.grid, written("x"):shape())
    for _, name in ipairs { "u", "v", "exx", "eyy", "exy", "correlation", "reason" } do
      assert.same({ 3, table.unpack(result.grid) }, written(name):shape())
    end
    for k, frame in ipairs(result.frames) do
      assert.equal(k .. ".png", frame.file)
      assert.near(0.004 * k, frame.mean.eyy, 5e-5)
      support.assert_near(0.004 * k * written "y", written("v")[k], 0.05)
    end
    assert.equal(result.frames[3].points, result.points)
  end)

  it("keeps the frames before the specimen is lost, and says why points fail", function()
    local result, printed = run(ROI .. "0.png 1.png other.png")
    assert.equal(0, result.points)
    assert.same({ 1, 0 }, { result.frames[1].valid_share, result.frames[2].valid_share })
    assert.is_false(written("u")[2]:isfinite():any())
    local failed = 0
    for code, reason in ipairs(result.reasons) do
      local count = result.frames[2].failures[reason.name] or 0
      assert.equal(written("reason")[2]:eq(code):sum(), count)
      failed = failed + count
    end
    assert.equal(result.attempted, failed)
    assert.matches("^Frame 1: .*No point is valid after frame 1 of 2", printed)
  end)

  it("reports the answer first, then what is needed to read it, with names as text", function()
    scratch:check "cp 1.png '<b>.png'"
    run "0.png '<b>.png' 3.png --paper --pixel 0.01 --roi 20,20,180,120"
    local page = scratch:read "out/dic/report.html"
    assert.matches(
      "The mean strain in frame 2 is −0%.[23]%d*%% along x and 1%.2",
      page:match "<h2>(.-)</h2>"
    )
    for _, text in ipairs {
      "y down",
      "small strain",
      "<b>0.81</b> <span>mm</span>",
      "Strain noise",
      "Speckle",
      "keep 90% of a strain wave",
      'alt="Strain along y',
      'alt="Displacement along x',
      'alt="Correlation',
      'alt="Why points fail',
      "<td>&lt;b&gt;.png</td>",
    } do
      assert.is_truthy(page:find(text, 1, true), text)
    end
  end)

  it("names the cause of a failure, and writes no result", function()
    scratch:check "mkdir -p taken && cp 1.png taken/u.npy"
    for words, expected in pairs {
      ["0.png"] = { 2, "missing argument 'DEF' (see 'lamina dic --help')" },
      ["0.png 1.png --roi 1,2,3"] = { 2, "--roi must be four integers" },
      ["0.png 1.png --shape cubic"] = { 2, "--shape must be one of 'affine', 'quadratic'" },
      ["0.png 1.png --least-correlation 2"] = {
        2,
        "--least-correlation must be a number from 0 to 1",
      },
      ["0.png 1.png none.png"] = { 1, "cannot read 'none.png'" },
      ["0.png 1.png narrow.png"] = {
        1,
        "'narrow.png' has 100 x 160 pixels, but the reference has 200 x 160",
      },
      ["0.png 1.png white.png"] = { 1, "'white.png' is blank or saturated" },
      ["0.png other.png"] = { 1, "no point of 'other.png' matches the reference" },
      ["0.png 1.png --step 100"] = { 1, "too few points" },
      ["0.png taken/u.npy"] = { 1, "would replace the input" },
      ["0.png 1.png --mask taken/u.npy"] = { 1, "would replace the input" },
    } do
      local failed = scratch:run("lamina dic --quiet --out taken " .. words)
      assert.matches("^lamina: [^\n]+\n$", failed.err)
      assert.matches(expected[2], failed.err, 1, true)
      assert.equal(expected[1], failed.status)
    end
    assert.same({ "u.npy" }, shell.list(scratch:path "taken"))
    assert.is_true(scratch:read "1.png" == scratch:read "taken/u.npy")
  end)

  it("is a Lua function, which needs no folder and two files", function()
    local files = { scratch:path "0.png", scratch:path "2.png" }
    local result, summary = dic.run { files = files, quiet = true }
    assert.near(0.008, result.frames[1].mean.eyy, 1e-4)
    assert.matches(result.points .. " of " .. result.attempted, summary)
    assert.error_matches(function() dic.run { files = { files[1] } } end, "at least one deformed")
    assert.error_matches(function() dic.run { files = files, steps = 3 } end, "did you mean 'step'")
  end)

  for _, shape in ipairs { "affine", "quadratic" } do
    it("states the noise that unloaded photographs show, for " .. shape .. " subsets", function()
      local paint = dic.speckle { width = 500, height = 500 }
      photograph("a.png", lamina.stats.add_noise(paint, 3, { seed = 1 }))
      photograph("b.png", lamina.stats.add_noise(paint, 3, { seed = 2 }))
      local frame =
        run("a.png b.png --radius 12 --step 4 --strain-radius 3 --shape " .. shape).frames[1]
      local function inner(name) return finite(written(name):slice({ 8, -8 }, { 8, -8 })) end
      assert.near(1, frame.displacement_noise / inner("v"):std(), 0.15)
      assert.near(1, frame.strain_noise / inner("eyy"):std(), 0.15)
    end)
  end
end)

describe("a gauge of subsets that do not overlap", function()
  it("has the noise of a central difference", function()
    local settings =
      { radius = 5, step = 40, strain_radius = 1, shape = "affine", subset = "circle" }
    assert.near(math.sqrt(2) / 80, gauge.noise_gain(settings), 1e-12)
  end)
end)
