local array = require "lamina.array"
local mesh = require "lamina.mesh"
local meshes = require "spec.support.meshes"
local options = require "lamina.options"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local assert_near = support.assert_near

local function plate(regions)
  return mesh.rectangle { width = 6, height = 2, columns = 3, rows = 2, regions = regions }
end

describe("mesh.rectangle", function()
  it("numbers nodes and elements row by row from the bottom left", function()
    local m <close> = plate()
    assert.same({ 6, 12 }, { m:size() })
    assert.same({ 2, 3 }, m:shape())
    assert.same({ 0, 2, 4, 6, 0, 2, 4, 6, 0, 2, 4, 6 }, m:nodes():slice({}, 1):totable())
    assert.same({ 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2 }, m:nodes():slice({}, 2):totable())
    assert.same({ 1, 2, 6, 5 }, m:elements()[1]:totable())
    assert.same({ 7, 8, 12, 11 }, m:elements()[6]:totable())
    assert.same({ { 5, 0.5 }, { 1, 1.5 } }, m:centres():slice({ 3, 4 }):totable())
    assert.equal(
      "lamina.mesh (2 rows x 3 columns = 6 elements, 12 nodes; regions body)",
      tostring(m)
    )
  end)

  it("names its sides and corners", function()
    local m, edges = plate(), {}
    for _, name in ipairs(m:edges()) do
      edges[name] = m:edge(name):totable()
    end
    for _, name in ipairs(m:points()) do
      edges[name] = m:point(name):totable()
    end
    assert.same({
      bottom = { 1, 2, 3, 4 },
      top = { 9, 10, 11, 12 },
      left = { 1, 5, 9 },
      right = { 4, 8, 12 },
      bottom_left = { 1 },
      bottom_right = { 4 },
      top_left = { 9 },
      top_right = { 12 },
    }, edges)
  end)

  it("gives an element to the last box that holds its centre, or to the body", function()
    local m = plate { { name = "skin", y = { 1, 2 } }, { name = "rib", x = { 2, 4 } } }
    assert.same({ "skin", "rib", "body" }, m:regions())
    assert.same({ 4, 6 }, m:region("skin"):totable())
    assert.same({ 2, 5 }, m:region("rib"):totable())
    assert.same({ 1, 3 }, m:region("body"):totable())
    assert.same({ "all" }, plate({ { name = "all" } }):regions())
  end)

  it("joins boxes of one name", function()
    local m = plate {
      { name = "grip", x = { 0, 2 } },
      { name = "grip", x = { 4, 6 } },
      { name = "body", y = { 1, 2 } },
    }
    assert.same({ "grip", "body" }, m:regions())
    assert.same({ 1, 3 }, m:region("grip"):totable())
    assert.same({ 2, 4, 5, 6 }, m:region("body"):totable())
  end)
end)

describe("mesh.layered", function()
  it("makes the bulk elements square by default", function()
    local m = mesh.layered { width = 66.3, pairs = 50, bulk = 0.39, fusion = 0.13 }
    assert.same({ 100, 170 }, m:shape())
    assert.same({ "bulk", "fusion" }, m:regions())
    assert.same({ 8500, 8500 }, { #m:region "bulk", #m:region "fusion" })
    assert_near({ 66.3, 26 }, m:nodes()[101 * 171], 1e-12)
  end)

  it("splits each layer into equal rows", function()
    local m = mesh.layered { width = 1, pairs = 2, bulk = 6, fusion = 3, columns = 1, refine = 3 }
    local heights = m:nodes():take(m:edge "left"):slice({}, 2)
    assert_near({ 0, 2, 4, 6, 7, 8, 9, 11, 13, 15, 16, 17, 18 }, heights, 1e-14)
    assert.same({ 4, 5, 6, 10, 11, 12 }, m:region("fusion"):totable())
  end)
end)

describe("mesh.mapped", function()
  it("keeps the nodes that it is given", function()
    local m = mesh.mapped { nodes = { { { 0, 0 }, { 4, 1 } }, { { 1, 2 }, { 3, 5 } } } }
    assert.same({ { 0, 0 }, { 4, 1 }, { 1, 2 }, { 3, 5 } }, m:nodes():totable())
    assert.same({ { 2, 2 } }, m:centres():totable())
  end)
end)

describe("mesh.new", function()
  local NODES =
    { { 0, 0 }, { 2, 0 }, { 2, 2 }, { 0, 2 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { 0.5, 0.5 } }
  local function new(given)
    return mesh.new(options.join({ nodes = NODES, elements = { { { 1, 2, 3, 4 } } } }, given))
  end
  local function of(...) return new { elements = { ... } } end

  it("numbers on through its blocks, and turns clockwise elements", function()
    local m = meshes.mixed()
    assert.same({ 8, { 4, 2.5, 1.5 } }, { m:area(), m:areas():totable() })
    assert.same({ { 2, 3, 6 }, { 2, 6, 5 } }, m:blocks()[2]:totable())
    assert.same({ 1, 2, 4, 5, 6, 7 }, of({ { 1, 4, 2, 7, 6, 5 } }):elements()[1]:totable())
    assert.is_nil(m:shape())
  end)

  it("takes a point set as the boundary between its nodes", function()
    assert.same({ { 1, 2 }, { 2, 3 } }, meshes.mixed():segments("bottom"):totable())
    assert.equal(0, #meshes.mixed():segments "bottom_left")
  end)

  it("measures curved elements", function()
    for _, type in ipairs { 6, 8, 9 } do
      local m = meshes.mapped(type, 2, 2, function(s, t) return s, t + t * s * s end)
      assert.near(4 / 3, m:area(), 1e-14)
    end
  end)

  it("gives a value from the smallest region, or from the rest", function()
    local m = meshes.mixed()
    assert.same({ 1, 5, 6 }, m:assign({ all = 1, wedge = { 5, 6 } }):totable())
    assert.same({ 7, 2, 2 }, m:assign({ wedge = 2 }, 7):totable())
  end)

  it("names what is wrong", function()
    local mixed = meshes.mixed()
    support.assert_refusals {
      { "element 1, at %(0, 0%), is flat, tangled", of, { { 1, 2, 4, 3 } } },
      { "element 1, .* tangled", of, { { 1, 2, 4, 5, 8, 3 } } },
      { "elements 1 and 2 overlap", of, { { 1, 2, 3 }, { 2, 1, 4 } } },
      { "element 1 has node 3 twice", of, { { 1, 2, 3, 3 } } },
      { "only one is quadratic", of, { { 1, 2, 4, 5, 6, 7 } }, { { 2, 3, 4 } } },
      { "block 1 .* has node 0, but .* 1 to 8", of, { { 0, 1, 2 } } },
      { "has node 1.5", of, { { 1.5, 2, 3 } } },
      { "3, 4, 6, 8 or 9, got 1 x 5", of, { { 1, 2, 3, 4, 5 } } },
      { "has 1 to %d+ elements, got 0", of },
      { "region 'core' has element 2", new, { regions = { core = { 2 } } } },
      { "edge 'cut' joins nodes 1 and 3", new, { edges = { cut = { { 1, 3 } } } } },
      { "keys of 'points' must be names", new, { points = { { 1 } } } },
      { "several types", mixed.elements, mixed },
      { "not a grid", mixed.grid, mixed, { 1, 2, 3 } },
    }
  end)
end)

describe("mesh.named", function()
  it("adds groups by boxes, and keeps the others", function()
    local m = mesh.named(plate(), {
      regions = { rib = { x = { 2, 4 } } },
      edges = { grip = { x = { 1, 6 }, y = 2 } },
      points = { pin = { x = 2, y = 1 } },
    })
    assert.same({ 2, 5 }, m:region("rib"):totable())
    assert.same({ 10, 11, 12 }, m:edge("grip"):totable())
    assert.same({ 6 }, m:point("pin"):totable())
    assert.same({ { 2, 3 }, { 1, 5, 9 } }, { m:shape(), m:edge("left"):totable() })
    support.assert_refusals {
      { "'middle' holds no side", mesh.named, m, { edges = { middle = { y = 1 } } } },
      { "'far' is empty", mesh.named, m, { points = { far = { x = 9 } } } },
    }
  end)
end)

describe("values on a mesh", function()
  local m = plate { { name = "rib", x = { 2, 4 } } }

  it("come from a number or a list for each region", function()
    local values = m:assign { body = 1, rib = { 7, 8 } }
    assert.same({ 1, 7, 1, 1, 8, 1 }, values:totable())
  end)

  it("have samples if any region has", function()
    assert.same(
      { { 1, 7, 2, 3, 7, 4 }, { 1, 9, 2, 3, 9, 4 } },
      m:assign({ body = { 1, 2, 3, 4 }, rib = { { 7 }, { 9 } } }):totable()
    )
    local strided = array.from({ { 5, 6 }, { 7, 8 } }):transpose()
    assert.same(
      { { 0, 5, 0, 0, 7, 0 }, { 0, 6, 0, 0, 8, 0 } },
      m:assign({ body = 0, rib = strided }):totable()
    )
  end)

  it("are f32 only where that loses nothing", function()
    local rib = array.full({ 1, 2 }, 3, "f32")
    local narrow = m:assign { body = array.ones(4, "f32"), rib = rib }
    assert.same({ "f32", { { 1, 3, 1, 1, 3, 1 } } }, { narrow:dtype(), narrow:totable() })
    assert.equal(0.1, m:assign({ body = 0.1, rib = rib }):get(1, 1))
  end)

  it("are gathered alike on one thread and two #threads", function()
    local rib = array.range(1, 60000):reshape { -1, 2 }
    for threads = 1, 2 do
      local values = support.with(
        runtime.threads,
        threads,
        function() return m:assign { body = -1, rib = rib } end
      )
      assert.is_true(values:take(m:region "rib", 2):equals(rib))
      assert_near(-1, values:take(m:region "body", 2), 0)
    end
  end)

  it("can be viewed as rows and columns", function()
    local values = array.range(1, 12):reshape { 2, 6 }
    assert.same({ { 7, 8, 9 }, { 10, 11, 12 } }, m:grid(values)[2]:totable())
    assert.same({ { 6, 5, 4 }, { 3, 2, 1 } }, m:grid(values[1]:flip(1)):totable())
    m:grid(values):set(1, 2, 1, 0)
    assert.equal(0, values:get(1, 4))
  end)

  it(
    "are refused, with the cause, when they do not fit",
    function()
      support.assert_refusals {
        { "region 'rib' has no value", m.assign, m, { body = 1 } },
        { "unknown region 'ribs'.*'rib'", m.assign, m, { body = 1, ribs = 2 } },
        { "expected a name for the region", m.assign, m, { 1, 2 } },
        { "'rib' needs a number or an array, got string", m.assign, m, { body = 1, rib = "2" } },
        { "'rib' has 2 elements, but .* shape 3", m.assign, m, { body = 1, rib = { 1, 2, 3 } } },
        {
          "has 2 samples, but another has 1",
          m.assign,
          m,
          { body = { { 1 } }, rib = { { 1 }, { 2 } } },
        },
        { "each of 6 elements on the last axis, got 5", m.grid, m, array.zeros(5) },
      }
    end
  )
end)

describe("a mesh", function()
  it("names what is wrong with its options", function()
    local many = {}
    for i = 1, 257 do
      many[i] = { name = "strip" .. i, x = { i - 1, i } }
    end
    support.assert_refusals {
      { "unknown option 'colums'.*'columns'", mesh.rectangle, { colums = 2 } },
      { "option 'rows' is required", mesh.rectangle, { width = 1, height = 1, columns = 2 } },
      {
        "'width' must be a positive number, got NaN",
        mesh.layered,
        { width = 0 / 0, pairs = 1, bulk = 1, fusion = 1 },
      },
      {
        "at most 67108864 elements",
        mesh.rectangle,
        { width = 1, height = 1, columns = 1 << 40, rows = 1 << 40 },
      },
      {
        "at most 67108864 elements",
        mesh.layered,
        { width = 1e300, pairs = 1, bulk = 1e-300, fusion = 1 },
      },
      {
        "at most 256 regions",
        mesh.rectangle,
        { width = 257, height = 1, columns = 257, rows = 1, regions = many },
      },
      { "region 'far' is empty", plate, { { name = "far", x = { 7, 8 } } } },
      { "name has at most 127 bytes", plate, { { name = ("x"):rep(128) } } },
      { "regions is a list", plate, { rib = { x = { 2, 4 } } } },
    }
  end)

  it("names an element that is not convex, and nodes of the wrong shape", function()
    local function with_corner(corner)
      return mesh.mapped {
        nodes = { { { 0, 0 }, { 1, 0 }, { 2, 0 } }, { { 0, 1 }, { 1, 1 }, corner } },
      }
    end
    support.assert_refusals {
      { "row 1, column 2 is flat, tangled or not finite", with_corner, { 1.2, 0.2 } },
      { "row 1, column 2 is flat, tangled or not finite", with_corner, { 2, 0 } },
      { "row 1, column 2 is flat, tangled or not finite", with_corner, { 0 / 0, 1 } },
      { "nodes must have the shape .* got 4 x 2", mesh.mapped, { nodes = array.zeros { 4, 2 } } },
      {
        "nodes must have the shape .* got 2 x 2 x 3",
        mesh.mapped,
        { nodes = array.zeros { 2, 2, 3 } },
      },
    }
  end)

  it("refuses unknown names, and use after closing", function()
    local m, closed = plate(), plate()
    closed:close()
    assert.equal("lamina.mesh (closed)", tostring(closed))
    support.assert_refusals {
      { "unknown edge 'botom'.*'bottom'", m.edge, m, "botom" },
      { "unknown region 'bulk'", m.region, m, "bulk" },
      { "closed lamina.mesh", closed.nodes, closed },
    }
  end)

  it("leaks nothing when memory runs out", function()
    local elements = support.starve(
      1000,
      function() return (mesh.layered({ width = 12, pairs = 6, bulk = 1, fusion = 1 }):size()) end
    )
    assert.equal(144, elements)
  end)
end)
