local lamina = require "lamina"

local function read(text, options, ending)
  local stem = os.tmpname()
  local path = stem .. (ending or ".csv")
  assert(io.open(path, "wb")):write(text):close()
  local ok, result = pcall(lamina.io.read, path, options)
  os.remove(path)
  os.remove(stem)
  return ok and result or error(result, 0)
end

local function refuses(message, ...)
  local arguments = table.pack(...)
  assert.error_matches(function() read(table.unpack(arguments, 1, 3)) end, message, 1, true)
end

local function nodes(field, name)
  local values = field:grid(name).values
  return lamina.array.where(values:isnan(), -9, values):totable()
end

local function assert_all(expected, values, tolerance)
  assert.near(0, (values - expected):select(values:isfinite()):abs():max(), tolerance or 1e-9)
end

-- Every program writes this one motion, given with y down, in its own way.
local EXX, EYY, EXY = -0.001, 0.004, 0.0015
local function motion(x, y) return EXX * x + 0.001 * y + 0.3, 0.002 * x + EYY * y + 0.5 end

---Rows for 6 x 5 points. `cells(x, y, u, v, failed)` returns a row's cells, or nothing.
local function export(header, separator, cells)
  local lines = { header }
  for y = 10, 50, 10 do
    for x = 10, 60, 10 do
      local u, v = motion(x, y)
      lines[#lines + 1] = table.concat({ cells(x, y, u, v, x == 60 and y == 10) }, separator)
    end
  end
  return table.concat(lines, "\r\n") .. "\r\n"
end

local GOM = "# Units: length:mm angle:deg time:s\n# Stage: Stufe 3\n"
  .. "stage;index;relative_time;date\n3;3;1.5;2020-01-01T10:00:00\n# Name : Fl\u{E4}che 1\n"
  .. "id;x;y;z;displacement_x;displacement_y;displacement_z;epsilon_x;epsilon_y;epsilon_xy"
local function gom(scale)
  return export(GOM, ";", function(x, y, u, v, failed)
    if not failed then return 1, x + u, -y - v, 0, u, -v, 0, scale * EXX, scale * EYY, -EXY end
  end)
end

local DAVIS = '#DaVis 8.4.0 2D-vector 10 5 6 "position" "%s" "position" "%s" "displacement" "%s"'
local function davis(unit, sign)
  return export(
    DAVIS:format(unit, unit, unit),
    "\t",
    function(x, y, u, v, failed) return x, sign * y, failed and 0 or u, failed and 0 or sign * v end
  )
end

describe("a strain export", function()
  -- stylua: ignore
  for _, case in ipairs {
    { "VIC-2D", "px", export(' "exx", "eyy", "exy", "sigma", "x", "y", "u", "v"', ",",
      function(x, y, u, v, failed)
        if failed then return 0, 0, 0, -1, x, y, 0, 0 end
        return EXX, EYY, -EXY, 0.01, x, y, u, v
      end) },
    { "VIC-3D", "mm", export("X,Y,Z,U,V,W,exx,eyy,exy,sigma,x,y,u,v", ",",
      function(x, y, u, v, failed)
        if failed then return 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 7 * x, 7 * y, 0, 0 end
        return x, -y, 1, u, -v, 0, EXX, EYY, -EXY, 0.01, 7 * x, 7 * y, 7 * u, 7 * v
      end) },
    { "VIC-3D", "mm", export("X,Y,Z,U,V,W,sigma", ",", function(x, y, u, v, failed)
        if failed then return 0, 0, 0, 0, 0, 0, -1 end
        return x, -y, 1, u, -v, 0, 0.01
      end) },
    { "MatchID", "mm", export("x_pic,y_pic,x,y,z,u,v,w,exx,eyy,exy", ",",
      function(x, y, u, v, failed)
        if not failed then return 7 * x, 7 * y, x + u, y + v, 0, u, v, 0, EXX, EYY, EXY end
      end) },
    { "DaVis 8", "px", davis("pixel", 1) },
    { "DaVis 8", "mm", davis("mm", -1) },
    { "DaVis 10", "mm", export("x [mm];y [mm];X-displacement [\xB5m];Y-displacement [mm];Exx [S];"
      .. "Eyy [S];Exy [S];Poisson's ratio -Exx/Eyy", ";", function(x, y, u, v, failed)
        if not failed then return x, -y, 1000 * u, -v, EXX, EYY, -EXY, 0.25 end
      end) },
    { "GOM", "mm", gom(1) },
    { "GOM", "mm", gom(100) },
    { "CrackPy nodemap", "mm", export("# force: 3\n####\n#  ID; x_undef [mm]; y_undef [mm];"
      .. " u [mm]; v [mm]; epsx [%]; epsy [%]; epsxy [1]", ";  ",
      function(x, y, u, v, failed)
        if not failed then return 1, x, -y, u, -v, 100 * EXX, 100 * EYY, -EXY end
      end) },
    { "DICe", "px", export("***\n*** Subset size: 27\n***\nCOORDINATE_X COORDINATE_Y "
      .. "DISPLACEMENT_X DISPLACEMENT_Y SIGMA VSG_STRAIN_XX VSG_STRAIN_YY VSG_STRAIN_XY", " ",
      function(x, y, u, v, failed) return x, y, u, v, failed and -1 or 0.01, 0, 0, 0 end) },
    { "OpenCorr", "px", export("x,y,u,v,ZNCC,exx,eyy,exy", ",",
      function(x, y, u, v, failed) return x, y, u, v, failed and 0.89 or 0.9, EXX, EYY, EXY end) },
  } do
    it(("of %s in %s gives the one motion"):format(case[1], case[2]), function()
      local field = read(case[3])
      assert.same({ case[1], case[2], 29 }, { field.format, field.length_unit, #field.x })
      assert_all(0, lamina.array.stack { field.x:round() - field.x, field.y:round() - field.y })
      local u, v = motion(field.x, field.y)
      for name, expected in pairs { u = u, v = v, exx = EXX, eyy = EYY, exy = EXY } do
        assert_all(expected, field[name])
      end
      local grid = field:grid "v"
      assert.same({ 5, 6 }, grid.values:shape())
      assert.same({ 6 }, grid.values:isnan():flatten():find():totable())
    end)
  end

  it("says when it reverses y", function()
    assert.matches("y, v and exy have the opposite sign", read(gom(1)).details.y_axis)
    assert.same({ -2 }, read("x,y,v\n0,1,2\n", { y_axis = "up" }).v:totable())
  end)

  it("asks for the unit where displacements do not tell it", function()
    refuses("pass unit", gom(-1))
    refuses("option 'unit' is one of plain, percent, microstrain; got 'C'", gom(1), { unit = "C" })
    assert.equal("unknown", read(gom(-1), { describe = true }).units.eyy)
    assert_all(-EYY / 100, read(gom(-1), { unit = "percent" }).eyy)
  end)

  it("counts the rows that DaVis 8 promises", function()
    refuses("promises 30 points, but 29 follow", (davis("mm", 1):gsub("[^\n]*\n$", "")))
    refuses("'3D-vector' export cannot be read", "#DaVis 8.4.0 3D-vector 8 1 1\n1\t2\t3\t4\t5\t6\n")
  end)

  it("keeps the empty lines of its lattice, and refuses a repeated point", function()
    local field = read "x,y,eyy\n0,0,0.1\n1,0,0.2\n2,0,0.3\n4,0,0.4\n"
    assert.same({ { 0.1, 0.2, 0.3, -9, 0.4 } }, nodes(field))
    assert.error_matches(function() field:grid "u" end, "has no 'u', only eyy")
    assert.error_matches(function() read("x,y,eyy\n0,0,0\n0,0,0\n"):grid() end, "the same x and y")
  end)
end)

describe("scattered points", function()
  -- A sunflower's seeds are evenly dense and on no lattice. They fill a ring from 10 to 30.
  local seeds = lamina.array.range(300, 2700)
  local radius, angle = (seeds / 3):sqrt(), seeds * math.pi * (3 - math.sqrt(5))
  local x, y = radius * angle:cos(), radius * angle:sin()
  local u, v = motion(x, y)
  local field = require("lamina.io.field").new {
    format = "seeds",
    x = x,
    y = y,
    quantities = { u = u, v = v },
    length_unit = "mm",
  }

  it("give the strain of their displacements", function()
    assert.is_true(field.eyy:isfinite():all())
    assert_all(EYY, field.eyy)
    assert_all(EXY, field.exy)
  end)

  it("are resampled where they are, and not in the hole", function()
    local grid = field:grid "v"
    local rows = grid.y:reshape { #grid.y, 1 }
    local distance = (grid.x * grid.x + rows * rows):sqrt()
    assert_all(select(2, motion(grid.x, rows)), grid.values)
    local valid, missing = distance:select(grid.values:isfinite()), grid.values:isnan()
    assert.is_true(grid.resampled and valid:min() > 9.5 and valid:max() <= 30)
    assert.is_true((distance:select(missing) - 20):abs():min() > 9)
    assert.near(#x, #valid, 0.3 * #x)
  end)
end)

describe("a strain matrix", function()
  local ITALIAN = ("N;N;N;\r\nN;0,5;N;\r\n0,25;0,75;1;\r\n\r\n"):gsub("N", "Non un numero reale")

  it("takes quantity and unit from MatchID's file name", function()
    local field = read(ITALIAN, { step = 0.5 }, ".tif_Eyy[%].csv")
    assert.same({ "MatchID matrix", "mm" }, { field.format, field.length_unit })
    assert.same({ { -9, -9, -9 }, { -9, 0.005, -9 }, { 0.0025, 0.0075, 0.01 } }, nodes(field))
    assert.same({ 0, 0.5, 1 }, field:grid().y:totable())
    local described = read(ITALIAN, { describe = true }, "_U[mm].csv")
    assert.same({ u = "mm" }, described.units)
  end)

  it("gives eyy from v once the direction is known", function()
    local text = "0.3,0.3\n0.2,0.2\n0.1,0.1\n"
    assert.is_nil(read(text, { step = 2 }, "_V[mm].csv").eyy)
    assert_all(0.05, read(text, { step = 2, y_axis = "up" }, "_V[mm].csv").eyy)
    assert_all(-0.05, read(text, { step = 2, y_axis = "down" }, "_V[mm].csv").eyy)
  end)

  it("keeps masked rows in their places", function()
    local expected = { { 0.1, -9, 0.2 }, { -9, -9, -9 }, { 0.3, 0.4, 0.5 } }
    assert.same(expected, nodes(read("Run 2,,\n0.1,,0.2\n,,\n0.3,0.4,0.5\n,,\n", { step = 1 })))
    local late = read(("NaN NaN\n"):rep(300) .. "0.1 0.2\n", { step = 1 })
    assert.same({ 301, 2 }, late:grid().values:shape())
  end)

  it("is described as stored, and asks for what it lacks", function()
    local text = "20,21\n22,23\n"
    local stored = read(text, { describe = true })
    assert.same({ "unknown", 23 }, { stored.units.eyy, stored.eyy:max() })
    refuses("pass step", text)
    refuses("pass unit", text, { step = 1 })
    refuses("says 'W'", text, { step = 1 }, "_W[mm].csv")
    refuses("line 2, column 2: '0.2o' is not a number", "0,0\n0,0.2o\n", { step = 1 })
    refuses("line 2, column 2: '\u{ff12}' is not a number", "0,0\n0,\u{ff12}\n", { step = 1 })
    refuses("line 1, column 3: 'ca. 1' is not", ",0,ca. 1,0\n0,0,0,0\n0,0,0,0\n", { step = 1 })
    refuses("line 3: expected 3 cells, found 2", "0,0,0\n0,0,0\n0,0", { step = 1 })
    refuses("numbers the columns", ",0,1,2\n0,.1,.2,.3\n1,.1,.2,.3\n", { step = 1 })
  end)
end)

describe("other programs' own exports", function()
  local data = os.getenv "LAMINA_DATA"
  -- File, format, rows, columns, valid points, mean eyy, then x, y and eyy of one node.
  -- stylua: ignore
  for _, case in ipairs {
    { "export-davis10/B0010.csv", "DaVis 10", 140, 29, 3855, 0.00306247,
      0.569178, 1.008435, 0.010508 },
    { "export-davis8/testDataDIC.txt", "DaVis 8", 200, 300, 59400, 0.00584466,
      1806, 1206, 0.00109583 },
    { "export-vic2d/img0-08312022144853-100.csv", "VIC-2D", 218, 217, 7252, 0.00280355,
      1826, 820, -0.00226805 },
    { "export-matchid/B0010_0.tif.csv", "MatchID", 176, 56, 4064, -0.000459221,
      766, 849, 0.000330688 },
    { "export-matchid/Image_0007_0.tiff.csv", "MatchID", 76, 18, 886, 1.30528e-5,
      1196, 1130, 5.60642e-5 },
    { "open-hole/opencorr-result-4.csv", "OpenCorr", 300, 100, 29150, 0.00340595,
      130, 200, 0.00312969 },
    { "open-hole/dice-result-04.txt", "DICe", 27, 9, 230, 0.00265348, 201, 271, 0.0025068 },
  } do
    local file, format, rows, columns, valid, mean, x, y, eyy = table.unpack(case)
    local run = data and it or pending
    run("reads " .. file, function()
      local field = lamina.io.strain(data .. "/dic/" .. file)
      local grid = field:grid()
      assert.same({ format, valid }, { field.format, #field.x })
      assert.same({ rows, columns }, grid.values:shape())
      assert.near(mean, field.eyy:mean(), 1e-8)
      assert.near(eyy, grid.values[grid.y:eq(y):find()[1]][grid.x:eq(x):find()[1]], 1e-8)
    end)
  end
end)
