local json = require "lamina.json"
local lamina = require "lamina"
local sequence = require "lamina.io.sequence"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array = lamina.array

local FIELD =
  "x [mm];y [mm];Eyy [%];v [mm]\n0;0;0,1;0\n2;0;0,2;0\n4;0;0,3;0\n0;1;0,4;0,5\n2;1;0,5;1\n"
local EYY = { { 1e-3, 2e-3, 3e-3 }, { 4e-3, 5e-3, 0 } } -- the last point is missing

local function video()
  local celsius = (array.range(1, 60) / 4):astype("f32"):reshape { 3, 4, 5 }
  celsius:set(1, 1, 1, 0 / 0)
  return celsius
end

local function filled(values) return array.where(values:isnan(), 0, values) end

describe("a sequence", function()
  it("reads ranges, and goes through a large recording in parts", function()
    local frame = array.zeros({ 1, 2048, 2048 }, "u8")
    local recording <close> = sequence.new {
      format = "made up",
      unit = "K",
      frames = 5,
      rows = 2048,
      columns = 2048,
      times = { 0, 0.1, 0.2, 0.5, 0.6 },
      read = function(first, last)
        return frame + array.range(first, last):astype("f32"):reshape { -1, 1, 1 }
      end,
    }
    local seen = {}
    for frames, first in recording:chunks() do
      seen[#seen + 1] = { first, #frames, frames:max() }
    end
    assert.same({ { 1, 2, 2 }, { 3, 2, 4 }, { 5, 1, 5 } }, seen)
    assert.near(10, recording.rate, 1e-9)
    assert.error_matches(function() recording:read(4, 6) end, "frames 4 to 6 are not among the 5")
  end)
end)

describe("a new format", function()
  it("needs only recognise and open, for files and for folders", function()
    local scratch <close> = shell.scratch()
    local flir = package.loaded["lamina.io.flir"]
    finally(function() package.loaded["lamina.io.flir"] = flir end)
    package.loaded["lamina.io.flir"] = { -- in the place of a listed reader
      OPTIONS = { gain = { "positive", help = "K for each count." } },
      recognise = function(head) return head:find "^DOT " end,
      open = function(path, o)
        local value = o.gain * require("lamina.io.read").head(path):match "%d+"
        local function read() return array.full({ 1, 1, 1 }, value) end
        return sequence.new {
          format = "dot",
          unit = "K",
          frames = 1,
          rows = 1,
          columns = 1,
          read = read,
        }
      end,
    }
    scratch:write("1.dot", "DOT 100")
    scratch:write("2.dot", "DOT 110")
    assert.equal(300, lamina.io.info(scratch:path "1.dot", { gain = 3 }).mean)
    assert.same(
      { { { 300 } }, { { 330 } } },
      lamina.io.read(scratch.dir, { gain = 3 }):read():totable()
    )
  end)
end)

describe("rows as CSV", function()
  local format = require("lamina.core.table").format

  it("are what %.14g writes, for any type and strides", function()
    local values =
      { 0, -0.0, 1e-5, 1e-4, 0.5, 100, 1e13, 1e14, 99999999999999.9, 5e-324, 1e308, 1 / 0 }
    for i = 1, 3000 do
      values[#values + 1] =
        tonumber(("%." .. i % 14 .. "e"):format(math.sin(i) * 10.0 ^ (i % 61 - 30)))
    end
    local expected = {}
    for i, value in ipairs(values) do
      expected[i] = ("%.14g\n"):format(value)
    end
    assert.equal(table.concat(expected), format(array.from({ values }):transpose()))
    assert.equal("nan,-inf\n", format { { -(0 / 0), -1 / 0 } })
    for _, dtype in ipairs { "f32", "i32", "u16", "u8" } do
      assert.equal("2,0\n255,7\n", format(array.from({ { 0, 2 }, { 7, 255 } }, dtype):flip(2)))
    end
  end)

  it("give back every f32, in few digits where those will do", function()
    assert.equal("293.15,0.1,16777216\n", format(array.from({ { 293.15, 0.1, 2 ^ 24 } }, "f32")))
    local values = (10 ^ array.linspace(-45, 38.5, 20011)):astype "f32"
    local back = {}
    for cell in format(values:reshape { -1, 1 }):gmatch "[^\n]+" do
      back[#back + 1] = tonumber(cell)
    end
    assert.is_true(array.from(back):astype("f32"):equals(values))
  end)
end)

describe("lamina info", function()
  it("describes a quantity of a strain field", function()
    local scratch <close> = shell.scratch()
    scratch:write("a.csv", FIELD)
    local eyy = json.decode(scratch:check "lamina info a.csv --json")
    assert.same({ { 2, 3 }, 5 }, { eyy.shape, eyy.valid })
    support.assert_near({ 1e-3, 3e-3, 5e-3 }, { eyy.min, eyy.mean, eyy.max }, 1e-15)
    assert.matches(
      "unit +mm\nvalid +5\nmin +0\nmean +0.3\nmax +1",
      scratch:check "lamina info a.csv --field v"
    )
  end)

  it("needs no unit for a recording, and leaves out what is missing", function()
    local scratch <close> = shell.scratch()
    video():save(scratch:path "a.npy")
    local found = lamina.io.info(scratch:path "a.npy")
    assert.same(
      { { 3, 4, 5 }, 59, 0.5, 7.75, 15 },
      { found.shape, found.valid, found.min, found.mean, found.max }
    )
  end)

  it("fails in one line", function()
    local scratch <close> = shell.scratch()
    scratch:write("empty.csv", "")
    scratch:write("a.csv", FIELD)
    for line, cause in pairs {
      ["absent.csv"] = "No such file",
      ["empty.csv"] = "is empty",
      ["a.csv --field exx"] = "exx",
      ["a.csv --emissivity 0.9"] = "%-%-emissivity does not apply",
    } do
      local run = scratch:run("lamina info " .. line)
      assert.are_not.equal(0, run.status)
      assert.matches("^[^\n]*" .. cause .. "[^\n]*\n$", run.err)
    end
  end)
end)

describe("lamina convert", function()
  it("writes a recording in K, in every format that it reads back", function()
    local scratch <close> = shell.scratch()
    video():save(scratch:path "a.npy")
    for _, name in ipairs { "b.npy", "b.TIF", "b.mat", "b.csv" } do
      assert.equal(
        "",
        scratch:check("lamina convert a.npy " .. name .. " --unit C --time-axis first")
      )
      local back <close> = lamina.io.read(scratch:path(name), { unit = "K", time_axis = "first" })
      support.assert_near(filled(video() + 273.15), filled(back:read()), 1e-4, name)
      assert.equal(1, back:read():isnan():sum())
    end
  end)

  it("streams a recording, and keeps the earlier file if a late frame is damaged", function()
    local scratch <close> = shell.scratch()
    local frames = array.range(1, 9):reshape { 9, 1, 1 } + array.zeros({ 1000, 1000 }, "u8")
    frames:astype("u8"):save(scratch:path "a.npy")
    scratch:check "zip -q a.npz a.npy"
    for _, name in ipairs { "b.npy", "b.tif", "b.csv" } do
      lamina.io.convert(scratch:path "a.npz", scratch:path(name), { unit = "K" })
      assert.is_true(lamina.io.read(scratch:path(name)):read():equals(frames), name)
    end
    local bytes = scratch:read "a.npz"
    local checksum = bytes:find("PK\1\2", 1, true) + 16
    scratch:write("a.npz", bytes:sub(1, checksum - 1) .. "sum?" .. bytes:sub(checksum + 4))
    for _, name in ipairs { "b.npy", "b.tif", "b.csv" } do
      scratch:write(name, "earlier")
      local function convert() lamina.io.convert(scratch:path "a.npz", scratch:path(name)) end
      assert.error_matches(convert, "^frames 9 to 9: .*CRC error")
      assert.equal("earlier", scratch:read(name))
    end
    assert.same({ "a.npy", "a.npz", "b.csv", "b.npy", "b.tif" }, shell.list(scratch.dir))
  end)

  it("keeps the unit in TIFF and CSV, and the rate in TIFF", function()
    local scratch <close> = shell.scratch()
    video():save(scratch:path "a.npy")
    for _, name in ipairs { "b.tif", "b.csv" } do
      scratch:check("lamina convert a.npy " .. name .. " --unit C --rate 25 --time-axis first")
      assert.equal("K", lamina.io.read(scratch:path(name)).unit)
    end
    assert.equal(25, lamina.io.read(scratch:path "b.tif").rate)
    assert.matches("^# Temperature %(K%)\n# Frame 1\nnan,", scratch:read "b.csv")
  end)

  it("says that a picture has no temperatures, and spares a folder's frames", function()
    local scratch <close> = shell.scratch()
    lamina.io.save_image(scratch:path "1.png", array.zeros({ 2, 2 }, "u8"))
    assert.matches("would replace the input", scratch:run("lamina convert . 1.png").err)
    assert.matches("picture without temperatures", scratch:run("lamina convert 1.png a.npy").err)
  end)

  it("writes a field as plain strain", function()
    local scratch <close> = shell.scratch()
    scratch:write("a.csv", FIELD)
    scratch:check "for e in npy csv vtu png mat tif; do lamina convert a.csv b.$e || exit; done"
    support.assert_near(EYY, filled(array.load(scratch:path "b.npy")), 1e-15)
    support.assert_near(EYY, filled(lamina.io.image(scratch:path "b.tif")), 1e-9)
    support.assert_near(EYY, filled(lamina.io.read(scratch:path "b.csv"):grid("eyy").values), 1e-15)
    local corners = array.from({ 0, 1, 4, 3, 1, 2, 5, 4 }, "i32")
    for _, values in ipairs { corners, array.load(scratch:path "b.npy") } do
      local encoded = require("lamina.core.base64").encode(string.pack("<s8", values:bytes()))
      assert.matches(encoded, scratch:read "b.vtu", 1, true)
    end
    assert.matches("^\137PNG", scratch:read "b.png")
  end)

  it("asks for the time axis where the frames may well come last", function()
    local scratch <close> = shell.scratch()
    array.zeros({ 24, 32, 41 }, "u8"):save(scratch:path "a.npy")
    assert.matches("pass %-%-time%-axis", scratch:run("lamina convert a.npy b.npy").err)
  end)

  it("never replaces its input, and names an unknown format", function()
    local scratch <close> = shell.scratch()
    scratch:write("a.csv", FIELD)
    assert.matches("would replace the input", scratch:run("lamina convert a.csv ./a.csv").err)
    assert.matches("did you mean 'npy'", scratch:run("lamina convert a.csv a.npz").err)
    assert.equal(FIELD, scratch:read "a.csv")
  end)
end)
