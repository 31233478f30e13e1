local array = require "lamina.array"
local text = require "lamina.core.table"
local lamina = require "lamina"
local measurement = require "lamina.modulus.measurement"
local photographs = require "lamina.modulus.measurement.photographs"
local points = require "lamina.io.points"
local shell = require "spec.support.shell"
local support = require "spec.support"
local virtual = require "bench.virtual"

local scratch
setup(function() scratch = shell.scratch() end)
teardown(function() scratch:remove() end)

local function load(o)
  o.quiet = true
  return measurement.load(o)
end

local finite = support.finite

describe("a measurement in strain files", function()
  local X, Y = 0.1 * array.range(0, 79), 0.065 * array.range(0, 95)

  local function noise(seed, std)
    return lamina.random.stream({ seed = seed }):normal({ #Y, #X }, 0, std)
  end

  -- Strain for 1 MPa: layers, tilted alike in every specimen, and a texture of its own.
  local function compliance(seed)
    local layers = (2 * math.pi / 0.52 * (Y:reshape { -1, 1 } + 0.02 * X)):cos()
    local texture = lamina.image.gaussian(noise(seed, 1), { sigma = 4 })
    return 1e-3 * (1 + 0.5 * layers + 0.2 * texture / texture:std())
  end

  local function write_columns(name, header, columns)
    scratch:write(name, header .. "\n" .. text.format(array.stack(columns):transpose()))
    return scratch:path(name)
  end

  local function write(name, values, x, y, header)
    x, y = points.of_lines(x or X, y or Y)
    return write_columns(name, header or "x,y,eyy", { x, y, values:flatten() })
  end

  it("makes holes of patches of zeros, and trims the border", function()
    local values = compliance(1)
    values:slice({ 1, 2 }):fill(0)
    values:slice({}, -1):fill(0 / 0)
    values:slice({ 11, 15 }, { 11, 14 }):fill(0)
    values:set(40, 40, 0)
    local found = load({ files = { write("a.csv", values) }, stress = { 3 } })[1]
    assert.same({ "a.csv", "table", 3, 1 }, { found.name, found.format, found.stress, found.steps })
    assert.equal(94 * 79 - 20, found.points)
    support.assert_near(Y:slice { 3, -1 }, found.grid.y, 1e-12)
    support.assert_near(values:slice(40, { 1, -2 }), found.grid.values[38], 1e-15)
    assert.is_nil(found.dic)
  end)

  it("turns a load along x, and scales pixels", function()
    local path = write("a.csv", compliance(1):transpose(), Y * 100, X * 100, "x [px],y [px],exx")
    local grid = load({ files = { path }, stress = 1, axis = "x", pixel = 0.01 })[1].grid
    support.assert_near(compliance(1), grid.values, 1e-15)
    support.assert_near(Y, grid.y, 1e-12)
    assert.error_matches(function() load { files = { path }, stress = 1, axis = "x" } end, "pixel")
    assert.error_matches(function() load { files = { path }, stress = 1 } end, "no eyy.*'axis'")
  end)

  it("resamples scattered points without their zeros", function()
    local stream = lamina.random.stream { seed = 2 }
    local x, y = stream:uniform(3000, 0, 5), stream:uniform(3000, 0, 5)
    local strain = array.where(x:gt(4), 0, 1e-3 * (1 + y))
    local path = write_columns("a.csv", "x,y,eyy", { x, y, strain })
    local grid = load({ files = { path }, stress = 1 })[1].grid
    assert.near(4, grid.x[#grid.x], 0.15)
    support.assert_near(0, finite(grid.values - 1e-3 * (1 + grid.y:reshape { -1, 1 })), 1e-4)
  end)

  it("gives mm where the lattice is the image's, whether or not the axes are turned", function()
    local column, row = points.of_lines(5 * array.range(0, 39), 5 * array.range(0, 49))
    for _, turn in ipairs { 0.001, 0.2 } do
      local x, y = 0.02 * (column - turn * row), -0.02 * (row + turn * column)
      local zero, header = 0 * x, '"X","Y","Z","U","V","W","eyy","sigma","x","y"'
      local columns = { x, y, zero, zero, zero, zero, 1e-3 * (1 - y), zero + 0.01, column, row }
      local grid = load({ files = { write_columns("a.csv", header, columns) }, stress = 1 })[1].grid
      support.assert_near(0, finite(grid.values - 1e-3 * (1 + grid.y:reshape { -1, 1 })), 1e-4)
      assert.equal(turn < 0.1, #grid.x == 40 and #grid.y == 50)
    end
  end)

  it("merges load steps by least squares, and scales the noise to match", function()
    local files = { write("1.csv", 1.1 * compliance(1)), write("2.csv", 2 * compliance(1)) }
    local found =
      load { files = files, stress = { 1, 2 }, unloaded = write("0.csv", noise(9, 1e-4)) }
    assert.same({ 1, 2, 2, files }, { #found, found[1].steps, found[1].stress, found[1].files })
    support.assert_near(2 * 1.02 * compliance(1), found[1].grid.values, 1e-15) -- (1.1 + 4) / 5
    assert.near(1.1 / 1.02 - 1, found[1].nonlinearity, 1e-9)
    local gain = math.sqrt((0.4 ^ 2 + 0.8 ^ 2 + 1.2 ^ 2) / 2) -- two frames, and their reference
    support.assert_near(gain * noise(9, 1e-4), found[1].unloaded.values, 1e-15)
  end)

  it("knows steps that are noisy, shifted or cut, among other specimens", function()
    local cut = (2 * compliance(1)):slice({ 4, -2 }, { 3, -3 })
    local found = load {
      files = {
        write("a1.csv", compliance(1) + noise(11, 3e-4), X + 0.73, Y - 2.2),
        write("b.csv", 5 * compliance(2)),
        write("a2.csv", cut, X:slice { 3, -3 }, Y:slice { 4, -2 }),
        write("a3.csv", 3 * compliance(1) + noise(12, 3e-4)),
      },
      stress = { 1, 5, 2, 3 },
    }
    assert.same(
      { "a3.csv", 3, "b.csv", 1 },
      { found[1].name, found[1].steps, found[2].name, found[2].steps }
    )
    local residual = found[1].grid.values - 1.5 * cut
    assert.near(3e-4 * 3 * math.sqrt(10) / 14, residual:std(), 1e-5)
  end)

  it("keeps apart specimens that share only their layers", function()
    local files = {}
    for seed = 1, 12 do
      files[seed] = write(seed .. ".csv", compliance(seed))
    end
    assert.equal(12, #load { files = files, stress = 1 })
  end)

  it("names what is wrong", function()
    local path = write("a.csv", compliance(1))
    scratch:write("other.json", '{ "estimate": 1 }')
    for message, o in pairs {
      ["2 stresses for 1 frames"] = { files = { path }, stress = { 1, 2 } },
      ["no frame is loaded"] = { files = { path }, stress = 0 },
      ["positive number of MPa"] = { files = { path }, stress = -1 },
      ["needs a strain file"] = { files = {}, stress = 1 },
      ["only to photographs"] = { files = { path }, stress = 1, roi = { 0, 0, 9, 9 } },
      ["0 everywhere"] = { files = { write("0.csv", 0 * compliance(1)) }, stress = 1 },
      ["not a result of"] = { files = { scratch:path "other.json" }, stress = 1 },
    } do
      assert.error_matches(function() load(o) end, message)
    end
  end)
end)

describe("photographs.settings", function()
  it("keeps a third of the layers' wave, with 8 to 12 rows in a pitch", function()
    for pitch = 16, 200 do
      local wave = photographs.settings { pitch = pitch, speckle = 5 }
      wave.period = pitch
      assert.is_true(lamina.dic.resolution(wave).strain >= 1 / 3)
      assert.near(10, pitch / wave.step, 2)
    end
  end)

  it("ignores ordinary speckle, and widens the subset for a coarse one", function()
    local function at(speckle) return photographs.settings { pitch = 25, speckle = speckle } end
    assert.same(at(3), at(7))
    assert.is_true(at(14).radius > 14)
  end)
end)

describe("a measurement in photographs", function()
  local PIXEL, UNIFORM =
    0.0125, { bulk_mean = 2000, fusion_mean = 800, bulk_std = 1, fusion_std = 1 }
  local specimen, pair, found

  local function save(name, picture)
    lamina.io.save_image(scratch:path(name), picture)
    return scratch:path(name)
  end

  setup(function()
    specimen = virtual.specimen { index = 1, width = 12, view = { 10, 3.5 }, truth = UNIFORM }
    pair = { scratch:path "before.tif", scratch:path "after.tif" }
    specimen:write_photographs(pair[1], pair[2], { noise = 1 })
    found = load({ files = pair, stress = specimen.stress, pixel = PIXEL })[1]
  end)

  it("starts from a virtual specimen that obeys the rule of mixtures", function()
    assert.near(1, specimen.stress / 0.005 * (0.75 / 2000 + 0.25 / 800), 0.03)
    assert.near(800, specimen.oracle.fusion_mean, 1)
  end)

  it("sees the exact strain's layers, weakened as theory says", function()
    local function wave(grid)
      local known = grid.values:isfinite()
      local profile = array.where(known, grid.values, 0):sum(2) / known:sum(2)
      local inside = grid.y:ge(0.7) * grid.y:lt(0.7 + 4 * 0.52)
      local phase = (2 * math.pi / 0.52 * grid.y):select(inside)
      profile = profile:select(inside)
      local centred = profile - profile:mean()
      return array.from {
        profile:mean(),
        (centred * phase:cos()):mean(),
        (centred * phase:sin()):mean(),
      }
    end
    specimen:write_exact(scratch:path "exact.csv", { step = 0.013 })
    local exact = wave(load({ files = { scratch:path "exact.csv" }, stress = 1 })[1].grid)
    local settings = photographs.settings { pitch = 0.52 / PIXEL, speckle = 5 }
    assert.same(settings, found.dic)
    settings.period = 0.52 / PIXEL
    local gain = lamina.dic.resolution(settings).strain
    support.assert_near(exact * { 1, gain, gain }, wave(found.grid), 6e-5)
  end)

  it("reads the folder of `lamina dic` alike", function()
    local o = { files = pair, out = scratch:path "dic", quiet = true }
    for key, value in pairs(found.dic) do
      o[key] = value
    end
    lamina.dic.run(o)
    for _, path in ipairs { o.out, o.out .. "/result.json" } do
      local again = load({ files = { path }, stress = 1, pixel = PIXEL })[1]
      assert.same({ "dic", found.dic, found.points }, { again.name, again.dic, again.points })
      support.assert_near(0, finite(again.grid.values - found.grid.values), 1e-9)
    end
  end)

  it("takes load steps, an unloaded frame and settings, and stays clear of the edges", function()
    local paint = lamina.dic.speckle { width = 400, height = 460 }
    paint:slice({ 1, 60 }):fill(10)
    local files = {}
    for i, strain in ipairs { 0, 0, 0.002, 0.004 } do
      local u = strain * array.range(0, 399)
      files[i] =
        save(i .. ".tif", lamina.dic.warp(paint, { u = u, noise = 1, seed = i }):astype "u8")
    end
    local settings = { radius = 12, step = 4, strain_radius = 3 }
    local o = { files = files, stress = { 0, 2, 4 }, pixel = 0.01, axis = "x", dic = settings }
    local merged = load(o)[1]
    assert.same({ 2, 4, "square" }, { merged.steps, merged.stress, merged.dic.subset })
    local strain = finite(merged.grid.values)
    assert.near(0.004, strain:mean(), 4e-5)
    assert.near(1, finite(merged.unloaded.values):std() / strain:std(), 0.2)
    local clearance = merged.grid.x[1] - 0.6 -- at least a subset and a strain window
    assert.is_true(clearance >= 0.24 and clearance < 0.36)
    o.roi = { 40, 100, 121, 121 }
    assert.near(1.28, load(o)[1].grid.x[1], 0.04)
  end)

  it("names what is wrong", function()
    local other = save("other.png", lamina.dic.speckle({ width = 90, height = 80 }):astype "u8")
    scratch:write("a.csv", "x,y,eyy\n")
    for message, o in pairs {
      ["need the option 'pixel'"] = { files = pair },
      ["check 'pixel'"] = { files = pair, pixel = 1.25e-5 },
      ["then those under load"] = { files = { pair[1] }, pixel = PIXEL },
      ["90 x 80 pixels"] = { files = { pair[1], other }, pixel = PIXEL },
      ["give one kind"] = { files = { pair[1], scratch:path "a.csv" }, pixel = PIXEL },
    } do
      o.stress = 1
      assert.error_matches(function() load(o) end, message)
    end
  end)
end)
