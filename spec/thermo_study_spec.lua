local curves = require "lamina.thermo.study.curves"
local database = require "lamina.thermo.study.database"
local detection = require "lamina.thermo.study.detection"
local json = require "lamina.json"
local lamina = require "lamina"
local lfs = require "lfs"
local read_recording = require "lamina.thermo.study.recording"
local shell = require "spec.support.shell"
local support = require "spec.support"
local sweep = require "lamina.thermo.study.sweep"

local array, thermo = lamina.array, lamina.thermo

-- Three holes of 4, 9 and 25 pixels, that warm by 11 K in 8 frames while the rest warms by 10 K.
local function small_plate()
  local holes = array.zeros({ 40, 40 }, "i32")
  holes:slice({ 3, 4 }, { 3, 4 }):fill(1)
  holes:slice({ 11, 13 }, { 11, 13 }):fill(2)
  holes:slice({ 21, 25 }, { 21, 25 }):fill(3)
  return (array.linspace(0, 1, 8):reshape { 8, 1, 1 } * (10 + holes:gt(0)) + 293):astype "f32",
    holes
end

describe("the network's inputs", function()
  it("do not depend on the lamp's power or the room's temperature", function()
    local sequence, pixels = small_plate(), array.range(1, 1600)
    local inputs = curves.new(sequence):inputs(pixels)
    assert.is_true(inputs:max() > 10)
    support.assert_near(inputs, curves.new((sequence - 293) * 2 + 280):inputs(pixels), 0.05)
  end)
end)

describe("the database of curves", function()
  local sequence, holes = small_plate()
  local data = database.new(sequence, holes, 1)

  it("keeps every pixel and its copies in one part", function()
    local owner = {}
    for _, part in ipairs { "training", "validation", "test" } do
      for round = 1, 2 do
        for _, pixel in ipairs(data:draw(part, round).pixels:totable()) do
          assert.equal(part, owner[pixel] or part)
          owner[pixel] = part
        end
      end
    end
    support.assert_near(0.7, { #data.pixels.training / 1600 }, 0.001)
  end)

  it("balances the classes, and the holes within theirs", function()
    local set = data:draw "training"
    local groups = holes:flatten():take(set.pixels)
    for group, count in pairs { [0] = 357, 119, 119, 119 } do
      assert.equal(count, groups:eq(group):sum())
    end
    assert.is_true(set.defect:equals(groups:gt(0)))
    assert.is_true(set.defect:equals(data:draw("training", 2).defect))
  end)

  it("gives both classes the camera's noise, new in each round", function()
    local set = data:draw "test"
    local first = set.x:slice({}, 1) -- the first frame holds nothing else
    local filmed = lamina.stats.add_noise(sequence, curves.NOISE)
    local expected = curves.new(filmed):inputs(array.range(1, 1600)):slice({}, 1):std()
    for class = 0, 1 do
      assert.near(1, first:select(set.defect:eq(class)):std() / expected, 0.2)
    end
    assert.is_true(set.x:equals(data:draw("test").x))
    assert.is_false(set.x:equals(data:draw("test", 2).x))
  end)
end)

describe("the scores of a map", function()
  local _, holes = small_plate()

  it("count holes that are half marked, and regions that touch no hole", function()
    local marked = array.zeros({ 40, 40 }, "u8")
    marked:slice(3, { 3, 6 }):fill(1) -- half of hole 1, and two pixels beside it
    marked:slice(21, { 21, 25 }):fill(1) -- a fifth of hole 3
    marked:slice({ 35, 36 }, 5):fill(1)
    marked:set(1, 40, 1)
    local scores = detection(marked, holes)
    assert.same({ 3, 1, 2 }, { scores.holes, scores.found, scores.false_calls })
    assert.near(7 / (38 + 5), scores.iou, 1e-12)
  end)

  it("are zero for an empty map", function()
    local scores = detection(holes:lt(0), holes)
    assert.same({ 0, 0, 0 }, { scores.iou, scores.found, scores.false_calls })
  end)
end)

describe("the sweep", function()
  local alone = require("lamina.cluster").role { quiet = true }
  local sequence, holes = small_plate()
  local data = database.new(sequence, holes, 1)
  local function grid(epochs)
    return {
      units = { 2, 8 },
      layers = { 2 },
      dropout = { 0.2 },
      repeats = 2,
      epochs = epochs,
      seed = 1,
    }
  end

  it("chooses by validation, and never draws the test set", function()
    local scratch <close> = shell.scratch()
    local guarded = setmetatable({
      draw = function(_, part, round)
        assert.not_equal("test", part)
        return data:draw(part, round)
      end,
    }, { __index = data })
    local best, runs = sweep.run(guarded, grid(12), lamina.output.open(scratch.dir), alone)
    assert.equal(4, #runs)
    for _, run in ipairs(runs) do
      assert.is_true(run.validation_accuracy <= best.validation.accuracy)
    end
    local test = data:draw "test"
    assert.is_true(best:probability(test.x):ge(best.threshold):eq(test.defect):mean() > 0.99)
  end)

  it("trains only the runs whose record is missing, damaged or of other settings", function()
    local scratch <close> = shell.scratch()
    local folder = lamina.output.open(scratch.dir)
    local _, runs = sweep.run(data, grid(1), folder, alone)
    local names = shell.list(scratch.dir)
    os.remove(scratch:path(names[1]))
    scratch:write(names[2], "cut short")
    lfs.touch(scratch:path(names[3]), 1000)
    assert.same(runs, (select(2, sweep.run(data, grid(1), folder, alone))))
    assert.equal(1000, lfs.attributes(scratch:path(names[3]), "modification"))
    assert.same(names, shell.list(scratch.dir))
    sweep.run(data, grid(2), folder, alone)
    sweep.run(database.new(sequence, holes, 2), grid(1), folder, alone)
    assert.equal(12, #shell.list(scratch.dir))
  end)

  it(
    "merges shards into the same runs, and does not take one run's record for another's",
    function()
      local scratch <close> = shell.scratch()
      local function run(name, o)
        o.out, o.quiet = scratch:path(name), true
        local role = require("lamina.cluster").role(o)
        return (select(2, sweep.run(data, grid(1), lamina.output.open(o.out), role)))
      end
      assert.is_nil(run("parts", { shard = "1/2" }))
      local function merge() return run("parts", { merge = true }) end
      assert.error_matches(merge, "shard 2/2 is missing or damaged %(2 of 4 runs")
      run("parts", { shard = "2/2" })
      assert.same(run("whole", {}), merge())
      local names = shell.list(scratch:path "parts", "safetensors")
      scratch:write("parts/" .. names[1], scratch:read("parts/" .. names[2]))
      assert.error_matches(merge, "1 of 4 runs")
    end
  )
end)

describe("a recording", function()
  it("is refused unless it has the right size, finite values and kelvin", function()
    local scratch <close> = shell.scratch()
    local function read(sequence)
      sequence:save(scratch:path "a.npy")
      return read_recording(
        scratch:path "a.npy",
        { camera = { frames = 8, rate = 1 }, pixels = { 40, 40 } },
        { time_axis = "first" }
      )
    end
    local good = small_plate()
    local holed = good:copy()
    holed:set(5, 2, 2, 0 / 0)
    assert.is_true(read(good:astype "f64"):equals(good))
    support.assert_refusals {
      { "shape 40 x 40 x 8, but the study needs 8 x 40 x 40", read, good:transpose() },
      { "NaN or infinity, first in frame 5", read, holed },
      { "must hold kelvin, 200 to 600, but its values span 20 to 31", read, good - 273 },
      { "must show the whole plate warming", read, good * 0 + 300 },
    }
  end)
end)

describe("thermo study", function()
  it("names a bad option before it starts", function()
    support.assert_refusals {
      { "'epochs' must be at most 200, got 201", thermo.study, { epochs = 201 } },
      { "'layers' must be at most 2, got 3", thermo.study, { layers = 3 } },
      { "'units' must be a positive integer, got 2.5", thermo.study, { units = { 2.5 } } },
      { "'dropout' has several values", thermo.study, { dropout = { 0.2, 0.5 } } },
      { "'repeats' needs option 'sweep'", thermo.study, { repeats = 2 } },
      { "'shard' needs option 'sweep'", thermo.study, { shard = "1/2", out = "unused" } },
      { "'sweep' needs option 'out'", thermo.study, { sweep = true } },
      { "missing.npy", thermo.study, { measured = "missing.npy" } },
    }
    local scratch <close> = shell.scratch()
    local run = scratch:run "lamina thermo study --units 30,,60"
    assert.matches("--units must be positive integers", run.err, 1, true)
    assert.equal(2, run.status)
  end)

  -- Under the sanitizers, the plates of the study take minutes.
  local whole = support.unsanitized

  whole("writes its result, report and network, and compares a recording", function()
    local scratch <close> = shell.scratch()
    thermo.plates.record(thermo.plates.paper()):save(scratch:path "<plate>.npy")
    local out = scratch:check "lamina thermo study --out . --measured '<plate>.npy' --epochs 3 \z
      --sweep --units 8 --layers 1 --dropout 0.2 --repeats 1"
    assert.matches("Simulated test curves +accuracy %d", out)
    local result = json.decode(scratch:read "result.json")
    local test = result.test
    assert.same({ 6000, 6000 }, { test.tp + test.fn, test.tn + test.fp })
    assert.is_true(test.accuracy > 0.7)
    assert.is_true(result.measured.correlation.min > 0.99) -- it differs only by radiosity
    assert.equal(result.validation.accuracy, result.sweep[1].validation_accuracy)

    local _, extras = lamina.nn.load(scratch:path "network.safetensors")
    assert.equal(result.threshold, extras.metadata.threshold)
    local marked = array.load(scratch:path "second_probability.npy"):ge(result.threshold)
    local holes =
      require("lamina.thermo.study.specimens").other_holes(thermo.plates.paper().holes, 1)
    local second = thermo.plates.paper()
    second.holes = holes
    assert.same(result.second_plate, detection(marked, thermo.plates.hole_map(second)))

    local page = scratch:read "report.html"
    for figure = 4, 12 do
      assert.matches("Figure " .. figure .. "[,)]", page)
    end
    assert.matches("All data but your recording are simulated.*&lt;plate&gt;", page)
  end)
end)
