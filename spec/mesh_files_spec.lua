local array = require "lamina.array"
local base64 = require "lamina.core.base64"
local gmsh = require "spec.support.gmsh"
local json = require "lamina.json"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"

local function read(text, others)
  local scratch <close> = shell.scratch()
  scratch:write("model", text)
  for name, content in pairs(others or {}) do
    scratch:write(name, content)
  end
  local file = lamina.io.read(scratch:path "model")
  return file.mesh, file
end

local function with(text, old, new)
  local first, last = text:find(old, 1, true)
  return text:sub(1, assert(first) - 1) .. new .. text:sub(last + 1)
end

local function assert_refused(text, cases)
  for _, case in ipairs(cases) do
    assert.error_matches(function() read(with(text, case[1], case[2])) end, case[3])
  end
end

describe("a Gmsh file", function()
  for name, text in pairs {
    ["2.2 ASCII"] = gmsh.version2(false),
    ["2.2 binary"] = gmsh.version2(true),
    ["4.1 ASCII"] = "\xEF\xBB\xBF" .. gmsh.version4(false):gsub("\n", " \r\n"),
    ["4.1 binary"] = gmsh.version4(true),
  } do
    it("of version " .. name .. " gives its elements and groups", function()
      local mesh, file = read(text)
      assert.same({ "Gmsh " .. name, { unused_nodes = 1 } }, { file.format, file.details })
      assert.same({ 10, 7, 2000000, 3, 4 }, file.node_numbers:totable())
      assert.same({ 3, 4 }, file.element_numbers:totable())
      support.assert_near({ 1, 0.5 }, mesh:areas(), 1e-14)
      assert.same(
        { { 1, 2 }, { 2 } },
        { mesh:region("all"):totable(), mesh:region("wedge"):totable() }
      )
      assert.same({ { 4, 1 } }, mesh:segments("left side"):totable())
      assert.same({ 5 }, mesh:point("point_8"):totable())
    end)

    it("of version " .. name .. " names the place where it is cut or lacks bytes", function()
      local last = text:find "%$EndElements"
      for cut = 60, last, 17 do
        assert.error_matches(function() read(text:sub(1, cut)) end, "^[^:]*model[,: ]")
      end
      local gap = text:sub(1, last - 10) .. text:sub(last - 1)
      assert.error_matches(function() read(gap) end, "model, %a+ %d+: ")
    end)
  end

  it(
    "names the line of a fault",
    function()
      assert_refused(gmsh.version2(false), {
        { "2.2 0", "4.0 0", "line 2: MSH 4.0 is not supported" },
        { "7 1 0 0", "7 1,5 0 0", "line 13: expected a number, got '1,5'" },
        { "7 1 0 0", "7 1 0", "line 13: expected 4 numbers, got 3" },
        { "7 1 0 0", "7 1 0 1", "plane of constant z" },
        { "99 5", "7 5", "line 14: node 7 is defined twice" },
        { "3 3 2 1 1 10", "3 3 2 1 1 11", "line 23: node 11 is not defined" },
        { "3 3 2", "3 4 2", "line 23: element type 4 is three%-dimensional" },
        { "3 3 2", "3 21 2", "line 23: element type 21 is not supported" },
        { "10 7 2000000 3", "10 7 3 2000000", "line 23: element 3, .* tangled" },
        { "$Elements\n5", "$Elements\n4", "line 25: $Elements holds more than" },
        { "$Elements\n5", "$Elements\n9e15", "$Elements holds less than" },
      })
    end
  )
end)

local DECK = [[
*Heading
** *Node, in a comment
*Part, name="Tile, one"
*node
 1, 0., 0.
 20, 2.D0,
** a comment among the data
 30, 2., 1.
 40, , 1.
 5, 1., 0.
 6, 2., .5
 7, 1., 1.
 8, 0., .5
*Element, TYPE = cps8r,
  elset=Tile
 100, 1, 20, 30, 40,
 5, 6, 7, 8
*Nset, nset=Middles, generate
 5, 7, 2
*End Part
*Assembly, name=Rig
*Instance, name=A, part="tile, ONE"
*End Instance
*Instance, name=B, part="Tile, one"
 5., 0., 0.
 5., 0., 0., 5., 0., 1., 90.
*End Instance
*Elset, elset=_Top_S3, internal, instance=B
 100,
*Surface, type=ELEMENT, name=Top
_Top_S3, S3
*Surface, name=Outline
A.Tile
*Nset, nset=Mixed
 a.middles, Rig.B.20
*Nset, nset=Whole, elset=B.Tile
*End Assembly
*Material, name=PLA
]]

describe("an Abaqus file", function()
  it("places its instances, and gives their sets and surfaces", function()
    local mesh, file = read(DECK)
    local function at(numbers) return mesh:nodes():take(numbers) end
    support.assert_near({ { 1, 0.5 }, { 4.5, 1 } }, mesh:centres(), 1e-14)
    assert.same({ "A.Tile", "B.Tile" }, mesh:regions())
    support.assert_near({ { 4, 2 }, { 4, 0 } }, at(mesh:segments("Top")[1]), 1e-14)
    support.assert_near({ { 1, 0 }, { 1, 1 }, { 5, 2 } }, at(mesh:point "Mixed"), 1e-14)
    assert.same({ 4, 8 }, { #mesh:segments "Outline", #mesh:point "Whole" })
    assert.same({ skipped = { "*HEADING", "*MATERIAL" }, types = { "CPS8R" } }, file.details)
  end)

  it("includes files, and makes edges of line elements", function()
    local text = "*NODE\n*INCLUDE, INPUT=nodes\n*ELEMENT, TYPE=CPE3\n1,1,2,3\n2,2,4,3\n"
      .. "*ELEMENT, TYPE=T3D2, ELSET=base\n3,1,2\n*ELSET, ELSET=all, GENERATE\n1,2\n"
      .. "*SURFACE, NAME=rim\nall,\n"
    local mesh = read(text, { nodes = "1,0,0\r\n2,3,0\r\n3,0,2\r\n4,3,2" })
    assert.near(6, mesh:area(), 1e-14)
    assert.same({ { { 1, 2 } }, 4 }, { mesh:segments("base"):totable(), #mesh:segments "rim" })
    assert.error_matches(function() read(text, { nodes = "1,0,0\n2,x,0" }) end, "nodes, line 2: ")
  end)

  it(
    "names the line of a fault",
    function()
      assert_refused(DECK, {
        { "cps8r", "C3D8", "line 14: element type C3D8 is three%-dimensional" },
        { "cps8r", "COH2D4", "line 14: element type COH2D4 is not supported" },
        { "6, 7, 8", "6, 7", "line 16: expected an element's number and its 8 nodes" },
        { "6, 7, 8", "6, 7, 9", "line 16: node 9 is not defined" },
        { "5, 7, 2", "7, 5", "line 19: GENERATE takes" },
        { "5, 7, 2", "50, 70", "line 19: no node from 50 to 70" },
        { " 100,\n", " 100,\n101\n", "line 30: element 101 is not defined" },
        { "a.middles", "a.muddles", "line 35: there is no node set 'muddles'" },
        { ", S3", ", S5", "line 31: '_Top_S3' has no edge S5" },
        { "instance=B", "instance=C", "line 28: there is no instance 'C'" },
        { "tile, ONE", "brick", "line 22: there is no part 'brick'" },
        { "*End Assembly", "", "ends inside %*ASSEMBLY" },
        { "*Heading", "*Ngen", "line 1: %*NGEN is not supported" },
        { "*Heading", "*Include, input=absent", "line 1: %*INCLUDE needs the file .*absent" },
        { "*Heading", "*Include, input=model", "includes itself" },
      })
    end
  )
end)

local function encoded(values, dtype)
  return base64.encode(string.pack("<s8", array.from(values, dtype):bytes()))
end

describe("a mesh file", function()
  it("is described, scaled and converted", function()
    local scratch <close> = shell.scratch()
    scratch:write("a.msh", gmsh.version4(true))
    local text = scratch:run("lamina info a.msh").out
    assert.matches("nodes +5\nelements 2\narea +1.5\n.*edge +left side: 1 segment\n", text)
    local info = json.decode(scratch:run("lamina info a.msh --json --length-unit cm").out)
    assert.near(150, info.area, 1e-9)
    assert.same({ all = 2, wedge = 1 }, info.regions)
    scratch:check "lamina convert a.msh a.vtu"
    assert.matches('"region wedge"[^>]*>\n' .. encoded({ 0, 1 }, "u8"), scratch:read "a.vtu")
    assert.matches("only to .vtu", scratch:run("lamina convert a.msh a.png").err)
  end)

  it("is written with arrays on its nodes and elements", function()
    local scratch <close> = shell.scratch()
    local mesh, path = read(gmsh.version2(false)), scratch:path "a.vtu"
    lamina.io.save_vtu(path, mesh, { elements = { ['<"flux">'] = { { 1, 2 }, { 3, 4 } } } })
    for _, expected in ipairs {
      'NumberOfPoints="5" NumberOfCells="2"',
      'Name="&#60;&#34;flux&#34;&#62;" type="Float64" NumberOfComponents="3"',
      encoded({ 1, 2, 0, 3, 4, 0 }, "f64"),
      encoded({ 4, 7 }, "i32"),
      encoded({ 9, 5 }, "u8"),
    } do
      assert.matches(expected, scratch:read "a.vtu", 1, true)
    end
    support.assert_refusals {
      {
        "each of the 5 nodes, got 2",
        lamina.io.save_vtu,
        path,
        mesh,
        { nodes = { u = { 1, 2 } } },
      },
      { "then a lamina.mesh", lamina.io.save_vtu, path, {} },
      { "neither a Gmsh mesh nor", lamina.mesh.read, path },
    }
  end)
end)

describe("meshes that other programs wrote", function()
  local folder = os.getenv "LAMINA_DATA"
  if not folder then return pending "need LAMINA_DATA" end

  it("give scikit-fem's solution of Cook's membrane", function()
    local mesh, file = lamina.mesh.read(folder .. "/meshes/Cookstress_algo_stress.inp")
    local solver <close> = lamina.fem.elastic {
      mesh = lamina.mesh.named(mesh, { edges = { loaded = { x = 48 } } }),
      poisson = 1 / 3,
      fix = { clamped = "xy" },
      load = { loaded = { y = 1 } },
    }
    local solution <close> = solver:solve(1)
    local middle = file.node_numbers:eq(496):argmax()
    assert.near(23.796230, solution:displacement("y")[middle], 1e-6)
    assert.near(23.834762, solution:compliance(), 1e-6)
  end)

  -- Nodes, elements, area, and the size of a group.
  for name, expected in pairs {
    ["mesh2d_p2_v2.msh"] = { 307, 138, 2, "edges", "iface", 5 },
    ["mixedtriquad.msh"] = { 56, 52, 0.3864440765, "edges", "boundary", 22 },
    ["cylinder_stokes.msh"] = { 171, 293, 48.45047094, "regions", "body", 293 },
    ["compact_tension.inp"] = { 1098, 1046, 1604.128318, "regions", "CrackZone", 631 },
    ["Cookstress_algo_stress.inp"] = { 961, 1800, 1440, "points", "clamped", 31 },
  } do
    it("include " .. name, function()
      local info = lamina.io.info(folder .. "/meshes/" .. name)
      assert.same({ expected[1], expected[2] }, { info.nodes, info.elements })
      assert.near(1, info.area / expected[3], 1e-9)
      assert.equal(expected[6], info[expected[4]][expected[5]])
    end)
  end
end)
