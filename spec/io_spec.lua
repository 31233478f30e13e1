local lamina = require "lamina"
local read = lamina.io

local function reading(reader)
  return function(text, options)
    local path = os.tmpname()
    assert(io.open(path, "wb")):write(text):close()
    local ok, result = pcall(reader, path, options)
    os.remove(path)
    return ok and result or error(result, 0)
  end
end
local read_table, read_strain = reading(read.table), reading(read.strain)

describe("io.table", function()
  it("reads the columns of numbers, or the chosen ones", function()
    local text = "id,Time [s],load,note\nA,0,1.5,\nB,1,,slip\nC,2,-inf,\n"
    local all = read_table(text)
    assert.same({ 3, { "Time", "load" }, { "s" } }, { all.rows, all.names, all.units })
    assert.same({ 0, 1, 0 }, all.columns[2]:isnan():totable())
    local chosen = read_table(text, { columns = { "LOAD", 2 } })
    assert.equal(-math.huge, chosen.columns[1][3])
    assert.same({ 0, 1, 2 }, chosen.columns[2]:totable())
    assert.error_matches(
      function() read_table(text, { columns = { 5 } }) end,
      "columns 1..4, not 5"
    )
  end)

  it("reads a table without a header, and does not skip a faulty first row", function()
    assert.same({ 2, 4 }, read_table("Run A\n1 2\n3 4").columns[2]:totable())
    assert.error_matches(function() read_table "1,2x\n3,4\n5,6\n" end, "line 1, column 2: '2x'")
  end)

  it("takes units from the row under the header", function()
    local found = read_table "Strain (gauge 2);Load\nS;kN\n0.1;2\n"
    assert.same({ { "Strain (gauge 2)", "Load" }, { "S", "kN" } }, { found.names, found.units })
  end)

  it("gives the nearest double", function()
    local cells = {
      "0.1",
      "9007199254740993.0",
      "1e23",
      "9007199254740993",
      "4503599627370497.5",
      "9999999999999999999e27",
      "1.000000000000000111",
      "2.2250738585072011e-308",
      "4.9e-324",
      ".5",
      "3.30688E-004",
      "1.7976931348623157e308",
      "0.000000000000000000000000123456789012345678901",
    }
    for i = 1, 20000 do
      cells[#cells + 1] = ("%." .. i % 20 .. "e"):format(math.sin(i) * 10.0 ^ (i % 61 - 30))
    end
    local values = read_table(table.concat(cells, "\n") .. "\n").columns[1]
    for i, cell in ipairs(cells) do
      assert(tonumber(cell) + 0.0 == values[i], cell)
    end
  end)

  it("refuses a missing file and one past the limits", function()
    assert.error_matches(function() read.table "/no/such.csv" end, "cannot read '/no/such.csv'")
    assert.error_matches(function() read_table(("1,"):rep(5000)) end, "the limit is 4096")
    assert.error_matches(function() read_table "PK\3\4\0\0" end, "is not a text table")
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    local sparse = assert(io.open(path, "wb"))
    sparse:seek("set", 1 << 30)
    sparse:write("1"):close()
    assert.error_matches(function() read.table(path) end, "the limit for a table is 1 GiB")
  end)
end)

describe("io.strain", function()
  for form, text in pairs {
    ["a clean file"] = "x,y,eyy\n0,1.5,0.002\n2,1.5,-0.004\n",
    ["decimal commas"] = "x;y;eyy\n0;1,5;0,002\n2;1,5;-0,004\n",
    ["quotes"] = '"x","y","eyy","a ""b"",\nc"\n"0","1,5","0,002",z\n"2","1,5","-0,004",z\n',
    ["tabs and labels"] = "name\tx\ty\teyy\nPoint 1\t0\t1.5\t0.002\nPoint 2\t2\t1.5\t-0.004",
    ["aligned columns"] = "  X (mm)  Y (mm)  E_yy [%]\n  0  1,5  0,2\n  2\t1,5  -0,4 \n",
    ["a BOM and CRLF"] = "\xEF\xBB\xBFx,y,eyy\r\n0,1.5,0.002\r\n2,1.5,-0.004\r\n",
    ["CR"] = "x,y,eyy\r0,1.5,0.002\r2,1.5,-0.004\r",
    ["titles"] = "Test, run A, 2 mm\nWidth,66.3\n\nx,y,eyy\n# a, b, c\n0,1.5,0.002\n2,1.5,-0.004\n",
    ["a commented header"] = "# made today\n# x y epsyy\n0 1.5 2e-3\n2 1.5 -4E-003\n",
    ["empty rows and cells"] = ";;;\n;x;y;eyy;\n;0;1.5;0.002;\n;;;;\n\n;2;1.5;-0.004;;\n",
    ["a units row"] = "EPS_YY,x,y\n\u{B5}\u{3B5},m,\xB5m\n2000,0,1500\n-4000,0.002,1500\n",
    ["a units row with 1"] = "x,y,eyy\nmm,mm,1\n0,1.5,0.002\n2,1.5,\u{2212}0.004\n",
    ["a units row of dashes"] = "x [mm],y,eyy\n-,-,-\n0,1.5,0.002\n2,1.5,-0.004\n",
    ["a column of stress"] = "x,y,eyy,sigma\n0,1.5,0.002,12\n2,1.5,-0.004,-1\n",
    ["a third axis and stress"] = "x,y,z,eyy,sigma\n0,1.5,0,0.002,12\n2,1.5,0,-0.004,9\n",
    ["a percent sign"] = "x,y,eyy%\n0,1.5,0.2\n2,1.5,-0.4\n",
    ["unit suffixes"] = "x_mm,y / cm,\u{3B5}yy microstrain\n0,0.15,2000\n2,0.15,-4000\n",
    ["a comma in brackets"] = "F[0,1] [-],x,y,Eyy [ ]\n7,0,1.5,0.002\n7,2,1.5,-0.004\n",
  } do
    it("reads " .. form, function()
      local field = read_strain(text)
      assert.same({ "table", "mm", 0 }, { field.format, field.length_unit, field.skipped })
      local points = lamina.array.stack { field.x, field.y, field.eyy }
      assert.near(0, (points - { { 0, 2 }, { 1.5, 1.5 }, { 0.002, -0.004 } }):abs():max(), 1e-15)
    end)
  end

  it("skips and counts invalid rows", function()
    local field = read_strain "x,y,eyy\n0,0,NaN\n1,0,\n#N/A,0,0\n3,0,-1.#IND\n4,0,0.5\n5,0,inf\n"
    assert.same({ { 4 }, 5 }, { field.x:totable(), field.skipped })
  end)

  it("takes units from the options", function()
    local field = read_strain("x,y,eyy\n10,20,50\n", { unit = "percent", pixel = 0.5 })
    assert.same({ 5, 10, 0.5, "mm" }, { field.x[1], field.y[1], field.eyy[1], field.length_unit })
    assert.equal("px", read_strain("x [px],y [px],eyy\n1,2,0\n").length_unit)
    assert.equal(1.25, read_strain("x;y;eyy\n1,250;2;0\n", { decimal = "," }).x[1])
  end)

  for _, case in ipairs {
    { "x,y,eyy\n0,0,0.1\n1,0", "line 3: expected 3 cells, found 2; the file may be cut short" },
    { "x,y,eyy\n" .. ("0,0,1.5E-03\n"):rep(9) .. "0,0,1.5", "line 11, column 3: '1.5' looks cut" },
    { "x,y,eyy\n0,0,0.1o\n1,0,0.1\n2,0,0.1\n", "line 2, column 3: '0.1o' is not a number" },
    { "x,y,eyy\n0,0,0.1\nx,y,eyy\n1,0,0.1\n", "line 3, column 1: 'x' is not a number" },
    { "x,y,eyy\n0,5,1,5,0,1\n", "line 2: expected 3 cells, found 6" },
    { "x;y;eyy\n0.5;0;0.1\n1,5;0;0.1\n", "line 3, column 1: '1,5' has a comma" },
    { "x;y;eyy\n1,250;2;0\n", "line 2, column 1: '1,250' is ambiguous" },
    { "x;y;eyy\n1.250;2;0\n", "line 2, column 1: '1.250' is ambiguous" },
    { "id,x,y,eyy\nA,0,0,0.1\nMean:,0,0,0.1\n", "line 3: the row 'Mean:' is not a point" },
    { "x,y,eyy,E_yy\n0,0,0,0\n", "line 1: columns 3 ('eyy') and 4 ('E_yy') both match" },
    { "x,y,e1\n0,0,0\n", "no column is named 'eyy'; the header has 'x', 'y', 'e1'" },
    { "x,y,exx\n0,0,0\n", "has no eyy, only exx" },
    { "0,0,0\n", "there is no header" },
    { "x [ft],y,eyy\n0,0,0\n", "column 1 ('x') has the unknown unit 'ft'" },
    { "x [um],y,eyy\n0,0,0\n", "only one of x and y states its unit" },
    { "x,y,eyy [%]\nmm,mm,ue\n0,0,0\n", "line 2: the unit 'ue' contradicts" },
    { "x,y,eyy [%]\n0,0,0\n", "the options say 'plain'", { unit = "plain" } },
    { "x_mm,y_mm,eyy\n0,0,0\n", "are not in pixels", { pixel = 0.1 } },
    { "x,y,eyy\n0,0,2000\n", "too large for plain strain" },
    { "x,y,eyy\n0,0,nan\n", "no valid point in 1 rows" },
    { "x,y,eyy\n", "has no rows of numbers" },
    { "\xFF\xFEx\0", "is UTF-16 text" },
  } do
    it("reports: " .. case[2], function()
      assert.error_matches(function() read_strain(case[1], case[3]) end, case[2], 1, true)
    end)
  end
end)

describe("io.grid", function()
  it("orders rounded points on uneven rows, with NaN for missing nodes", function()
    local grid = assert(read.grid {
      x = { 0.6667, 0, 0.33333, 0.66667, 1e-17, 0.3333, 0, 0.6667 },
      y = { 0.71, 0.195, 0.195, 0.195, 0.455, 0.455, 0.71, 0.455 },
      eyy = { 9, 1, 2, 3, 4, 5, 7, 6 },
    })
    assert.same({ 0.195, 0.455, 0.71 }, grid.y:totable())
    local values = lamina.array.where(grid.values:isnan(), 0, grid.values)
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 }, { 7, 0, 9 } }, values:totable())
  end)

  it("gives the reason when there is no lattice", function()
    for _, count in ipairs { 12, 3000 } do
      local t = lamina.array.linspace(1, count, count)
      local grid, reason = read.grid { x = (t * t):sin(), y = (t * t * 3):cos(), eyy = t }
      assert.is_nil(grid)
      assert.matches("the points are scattered", reason)
    end
    local _, reason = read.grid { x = { 0, 1, 0 }, y = { 0, 0, 0 }, eyy = { 1, 2, 3 } }
    assert.equal("point 3 has the same x and y as an earlier one", reason)
  end)
end)
