local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, read = lamina.array, lamina.io.read
local VALUES = array.from { { 20.5, 21.25, 22 }, { 23.5, -4.75, 25.5 } }
local ROWS = "20.5,21.25,22\n23.5,-4.75,25.5\n"
local EUROPEAN = ROWS:gsub(",", ";"):gsub("%.", ",")

describe("frames", function()
  local folder
  before_each(function() folder = shell.scratch() end)
  after_each(function() folder:remove() end)

  local function text(bytes, options)
    folder:write("frame", bytes)
    return read(folder:path "frame", options)
  end

  it("come from text as people save it", function()
    for _, case in ipairs {
      { "Temperature (°C)\n" .. ROWS },
      { "\xEF\xBB\xBFTEMPERATURE [\xB0C]\r\n\r\n" .. EUROPEAN:gsub("\n", ";\r\n") },
      { "Unit: Celsius\n,0,1,2\n0,20.5,21.25,22\n1,23.5,-4.75,25.5\n" },
      { "3,2\n" .. ROWS },
      { "Ambient temperature [F]\nT [°C]\n" .. ROWS },
      { "°C\n" .. ROWS },
      { "V1,V2,V3\n" .. ROWS, { unit = "celsius" } },
      { "Frame 1" .. ("\n" .. ROWS):gsub("\n(.)", "\n,%1"):gsub(",", "\t"):sub(2), { unit = "C" } },
      { "[Settings]\n" .. ("Key=0\n"):rep(900) .. "TempUnit=C\nImageWidth=3\n[Data]\n" .. ROWS },
      { "[Settings]\nTempUnit=\xB0C\nImageWidth=3\nImageHeight=2\n[Data]\n" .. EUROPEAN },
      { "Filename = a.ats\nUnits = Temperature (C)\nFrameNumber = 1\n\n" .. ROWS },
    } do
      support.assert_near(VALUES + 273.15, text(case[1], case[2]):read(), 1e-4, case[1])
    end
  end)

  it("lose the coordinates that a spreadsheet puts round them", function()
    local labelled = "Unit: K\n,10,10.5,11\n50,1,8,3\n51,4,5,9\n52,7,2,6\n"
    assert.same({ { { 1, 8, 3 }, { 4, 5, 9 }, { 7, 2, 6 } } }, text(labelled):read():totable())
  end)

  it("take no offset if they are differences", function()
    local recording = text("Temperature rise (°C)\n" .. ROWS)
    assert.equal("unknown", recording.unit)
    support.assert_near(VALUES, recording:read(), 0)
  end)

  it("keep the numbers that FLIR Tools gives them", function()
    local rows = "," .. ROWS:gsub("\n(.)", "\n,%1")
    local recording = text("Frame 1" .. rows .. "\nFrame 4" .. rows, { unit = "K", rate = 2 })
    assert.same({ 0, 1.5 }, recording.times:totable())
    support.assert_near(VALUES, recording:read(2, 2), 0)
  end)

  it("take their times from their own headers", function()
    local frame = "Filename = a.ats\nUnits = Temperature (C)\nTime = 123:10:%s\n\n" .. ROWS
    local recording = text("\xEF\xBB\xBF" .. frame:rep(3):format("11:59.5", "12:00.0", "12:01.0"))
    assert.same({ 0, 0.5, 1.5 }, recording.times:totable())
  end)

  it("name the place of a fault in text", function()
    local wide, kelvin = ("20.5,"):rep(19) .. "21.5\n", { unit = "K" }
    local saturated = wide:gsub("20.5", ">150", 12)
    local block = ROWS:rep(4) .. "\n"
    support.assert_refusals {
      { "pass unit", text, "Frame 1,1.5,2.5\n,3.5,4.5\n" },
      { "line 4, column 2: 'x' is not a number", text, "Unit: K\n" .. ROWS .. "1,x,3\n" },
      { "line 4: expected 3 cells", text, "Unit: K\n" .. ROWS .. "1,2" },
      { "line 3: the frame ends with 2 rows", text, "3,5\n" .. ROWS },
      { "line 2, column 1: '>150' is not", text, "Unit: K\n" .. saturated .. wide:rep(3) },
      { "line 2, column 1: '---'", text, wide .. wide:gsub("[%d.]+", "---") .. wide, kelvin },
      { "line 10: frame 2 does not have", text, block .. ROWS .. "\n" .. block, kelvin },
      { "zero bytes on line 202", text, "Unit: K\n" .. wide:rep(200) .. "\0" },
      { "frame 2 is in C, not K", text, "Unit: K\n" .. ROWS .. "Unit: C\n" .. ROWS },
      { "states the unit F", text, "T [°F]\n" .. ROWS, kelvin },
      { "states the unit K", text, "Unit: K\n" .. ROWS, { unit = "C" } },
    }
  end)

  it("are not one frame where the second, without a label, is cut at a line end", function()
    local block, kelvin = ROWS:rep(5), { unit = "K" }
    local cut, cause = block .. "\n" .. ROWS:rep(3), "line 12: an empty line parts 10 rows from 6"
    local function info(bytes)
      folder:write("frame", bytes)
      return lamina.io.info(folder:path "frame")
    end
    support.assert_refusals {
      { cause, text, cut, kelvin },
      { cause, info, cut },
      { "parts 10 rows from 10", text, ROWS .. "\n" .. ROWS:rep(4) .. "\n" .. block, kelvin },
      { "parts matrices of 10 rows", text, block .. "\n" .. block, { step = 1 } },
    }
    assert.same({ 2, 10, 3 }, info(block .. "\n" .. block).shape)
    assert.same({ 1, 22, 3 }, text(block .. "\n" .. block .. ROWS, kelvin):read():shape())
    assert.same({ 1, 21, 3 }, text((ROWS .. "\n"):rep(10) .. "1,2,3.5\n", kelvin):read():shape())
    local stated = "[Settings]\nTempUnit=K\nImageWidth=3\nImageHeight=16\n[Data]\n"
    for _, header in ipairs { "3,16\n", stated } do
      assert.same({ 1, 16, 3 }, text(header .. cut):read():shape())
    end
  end)

  it("come from the pages of a TIFF file", function()
    local stack, path = array.range(1, 60):reshape { 3, 4, 5 }, folder:path "stack.tif"
    lamina.io.save_image(path, stack:astype "f32", { unit = "K", rate = 12.5 })
    assert.same({ "K", 12.5 }, { read(path).unit, read(path).rate })
    support.assert_near(stack:slice { 2, 3 }, read(path):read(2, 3), 0)
    lamina.io.save_image(path, stack:astype "u16")
    local scaled = read(path, { unit = "C", scale = 0.5, offset = -10 })
    support.assert_near(stack / 2 + 263.15, scaled:read(), 1e-4)
    folder:write("stack.tif", folder:read("stack.tif"):sub(1, -60))
    assert.error_matches(function() read(path):read() end, "frame 3")
  end)

  it("take as long from the last pages of a long TIFF file as from a short one", function()
    local function seconds(pages)
      local stack = array.range(1, pages):astype("u16"):reshape { -1, 1, 1 }
      lamina.io.save_image(folder:path "stack.tif", stack)
      local recording, start = read(folder:path "stack.tif"), os.clock()
      support.assert_near(stack:slice { -100, -1 }, recording:read(pages - 99, pages), 0)
      return os.clock() - start
    end
    assert.is_true(seconds(5000) < 10 * seconds(100) + 0.1)
  end)

  it("come from a folder in natural order, with gaps", function()
    for _, number in ipairs { 1, 2, 10 } do
      folder:write(("f%d.csv"):format(number), ("%d.5,0\n0,0\n"):format(number))
    end
    folder:write("README.txt", "Notes")
    local recording = read(folder.dir, { unit = "K", rate = 2 })
    assert.same({ 1.5, 2.5, 10.5 }, recording:read():reshape({ 3, 4 }):sum(2):totable())
    assert.same({ 0, 0.5, 4.5 }, recording.times:totable())
    folder:write("f3.csv", ROWS)
    assert.error_matches(function() read(folder.dir, { unit = "K" }):read() end, "f3.csv' is 2 x 3")
    lamina.io.save_image(folder:path "f4.png", array.zeros({ 2, 2 }, "u8"))
    assert.error_matches(function() read(folder.dir) end, "'f4.png' are different kinds")
  end)

  ---A folder whose frames hold 1.5, 2.5, ... in the order of `names`.
  local function series(names, options)
    folder:remove()
    folder = shell.scratch()
    for i, name in ipairs(names) do
      folder:write(name, ("Unit: K\n%d.5,0\n0,0\n"):format(i))
    end
    if names.times then folder:write("times.csv", names.times) end
    return read(folder.dir, options)
  end

  it("follow their names, or the times listed for them", function()
    for _, names in ipairs {
      { "é f.csv", "é f (2).csv", "é f (10).csv" },
      { "run1.2.csv", "run1.10.csv", "run1.11.csv" },
      { "t0.50.csv", "t0.75.csv", "t1.00.csv" },
      { "cam2_run7_8.csv", "cam2_run7_9.csv", "cam2_run7_10.csv" },
      { "f1_t0_0.csv", "f2_t0_5.csv", "f3_t1_0.csv" },
      { "2021-10-12_23-59-58.csv", "2021-10-12_23-59-59.csv", "2021-10-13_00-00-00.csv" },
      { "ir_20211012_134849_300.csv", "ir_20211012_134849_800.csv", "ir_20211012_134850_300.csv" },
      { "13h48m58s.csv", "13h48m59s.csv", "13h49m00s.csv" },
      { "r1_1.csv", "r1_2.csv", "r2_1.csv", times = "r1_1.csv,0\nr1_2.csv,1\nr2_1.csv,2\n" },
      { "cold.csv", "b2.csv", "a.csv", times = "file;t\na.csv;2,5\nb2.csv;1\ncold.csv;0\n" },
    } do
      assert.same({ 1.5, 2.5, 3.5 }, series(names):read():slice({}, 1, 1):totable())
    end
  end)

  it("do not take milliseconds in their names for dropped frames", function()
    local recording = series({ "t0.csv", "t33.csv", "t67.csv" }, { rate = 30 })
    assert.same({ 30 }, { recording.rate, recording.times })
  end)

  it(
    "are refused where their names leave the order in doubt",
    function()
      support.assert_refusals {
        { "could come before or after", series, { "t0.25.csv", "t0.5.csv" } },
        { "could come before or after", series, { "t_-1.csv", "t_0.csv" } },
        { "could come before or after", series, { "31.01.2021.csv", "01.02.2021.csv" } },
        { "not of one series", series, { "f1.csv", "f2.csv", "f2 (1).csv" } },
        { "the same time", series, { "1.csv", "2.csv", times = "1.csv,0\n2.csv,0\n" } },
      }
    end
  )

  it("are refused where a folder holds two recordings", function()
    for _, names in ipairs {
      { "run1_1.csv", "run1_2.csv", "run2_1.csv", "run2_2.csv" },
      { "run1_001.csv", "run2_001.csv", "run2_002.csv" },
      { "f1_cam1.csv", "f1_cam2.csv", "f2_cam1.csv", "f2_cam2.csv" },
      { "20211012_0001.csv", "20211012_0002.csv", "20211013_0001.csv" },
      { "13-48-49_001.csv", "13-48-49_002.csv", "14-02-10_001.csv" },
    } do
      assert.error_matches(function() series(names) end, "seem to be of different recordings")
    end
  end)

  it("must be pictures of one depth", function()
    lamina.io.save_image(folder:path "1.png", array.zeros({ 2, 2 }, "u8"))
    lamina.io.save_image(folder:path "2.png", array.zeros({ 2, 2 }, "u16"))
    assert.error_matches(function() read(folder.dir):read() end, "2.png' is 16%-bit grey, but")
  end)

  it("have the listed values in public files", function()
    local data = os.getenv "LAMINA_DATA"
    if not data then return pending "needs LAMINA_DATA" end
    for name, case in pairs {
      ["optris/pi450.csv"] = { 17.749 + 273.15, 18.1 + 273.15 },
      ["infratec/amplitude.txt"] = { 27.0864, 1.673 },
      ["infratec/phase.txt"] = { 18.5467, -157.767 },
      ["tiff-series"] = { 37.314 + 273.15, 44.530 + 273.15, { unit = "C" } },
    } do
      local frames = read(data .. "/thermal/" .. name, case[3]):read()
      local found = { frames:mean(), frames:get(1, 31, 51) }
      support.assert_near({ case[1], case[2] }, found, 1e-3, name)
    end
    assert.near(7135.829, read(data .. "/thermal/tiff-series").times[24], 1e-9)
  end)
end)
