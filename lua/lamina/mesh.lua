-- Meshes of four-node quadrilaterals. Elements are numbered row by row from the bottom left.
local array = require "lamina.array"
local core = require "lamina.core.mesh"
local options = require "lamina.options"

---@class lamina.meshes
local mesh = {}

---@param rows number
---@param columns number
local function check_size(rows, columns)
  if (rows + 0.0) * columns > core.max_elements then
    error(
      ("a mesh has at most %d elements, got %g x %g"):format(core.max_elements, rows, columns),
      3
    )
  end
end

---@param x lamina.array
---@param y lamina.array
---@return lamina.array nodes [row, column, 2]
local function lattice(x, y)
  local nodes = array.zeros { #y, #x, 2 }
  nodes:slice({}, {}, 1):assign(x)
  nodes:slice({}, {}, 2):assign(y:reshape { -1, 1 })
  return nodes
end

---A box that claims the elements whose centres lie in it. A missing range has no bounds, and boxes
---of one name make one region.
---@class lamina.region_box
---@field name string
---@field x? [number, number]
---@field y? [number, number]

---@param nodes lamina.array
---@param boxes lamina.region_box[]
---@return lamina.mesh
local function with_regions(nodes, boxes)
  local rows, columns = nodes:size(1) - 1, nodes:size(2) - 1
  local region = array.ones(rows * columns, "i32")
  local whole = core.structured(nodes, region, { "body" })
  if next(boxes) == nil then return whole end
  if #boxes == 0 then error('regions is a list, such as { { name = "core", x = { 1, 2 } } }', 0) end
  local centres = whole:centres()
  whole:close()
  local names, numbers = {}, {}
  local function number_of(name)
    if not numbers[name] then
      names[#names + 1] = name
      numbers[name] = #names
    end
    return numbers[name]
  end
  region:fill(0)
  for _, given in ipairs(boxes) do
    local box = options.read(given, {
      name = { "string", required = true },
      x = { "range", { -math.huge, math.huge } },
      y = { "range", { -math.huge, math.huge } },
    })
    local x, y = centres:slice({}, 1), centres:slice({}, 2)
    local inside = x:ge(box.x[1]) * x:le(box.x[2]) * y:ge(box.y[1]) * y:le(box.y[2])
    region = array.where(inside, number_of(box.name), region)
  end
  if region:min() == 0 then region = array.where(region:eq(0), number_of "body", region) end
  return core.structured(nodes, region, names)
end

---@class lamina.rectangle_mesh_options
---@field width number mm
---@field height number mm
---@field columns integer
---@field rows integer
---@field regions? lamina.region_box[] a later box wins; what is left is the region "body"

---A rectangle of equal elements, with its lower left corner at the origin.
---@param given lamina.rectangle_mesh_options
---@return lamina.mesh
function mesh.rectangle(given)
  local o = options.read(given, {
    width = { "positive", required = true },
    height = { "positive", required = true },
    columns = { "count", required = true },
    rows = { "count", required = true },
    regions = { "table", {} },
  })
  check_size(o.rows, o.columns)
  local x, y = array.linspace(0, o.width, o.columns + 1), array.linspace(0, o.height, o.rows + 1)
  return with_regions(lattice(x, y), o.regions)
end

---A grid of any convex quadrilaterals, from its nodes: [row, column, 2], the bottom row first.
---@param given { nodes: lamina.array|number[][][], regions?: lamina.region_box[] }
---@return lamina.mesh
function mesh.mapped(given)
  local o = options.read(given, { nodes = { "array", required = true }, regions = { "table", {} } })
  local nodes = array.from(o.nodes, "f64")
  if nodes:rank() ~= 3 or nodes:size(1) < 2 or nodes:size(2) < 2 then
    local shape = table.concat(nodes:shape(), " x ")
    error("nodes must have the shape (rows + 1) x (columns + 1) x 2, got " .. shape, 2)
  end
  return with_regions(nodes, o.regions)
end

---@class lamina.layered_options
---@field width number mm
---@field pairs integer how many bulk layers there are, each with a fusion layer on top of it
---@field bulk number thickness of a bulk layer, mm
---@field fusion number thickness of a fusion layer, mm
---@field columns? integer by default, as many as make the bulk elements square
---@field refine? integer|[integer, integer] rows of elements in a layer, or in bulk and in fusion

---A printed wall: horizontal layers that alternate between the regions "bulk" and "fusion".
---@param given lamina.layered_options
---@return lamina.mesh
function mesh.layered(given)
  local o = options.read(given, {
    width = { "positive", required = true },
    pairs = { "count", required = true },
    bulk = { "positive", required = true },
    fusion = { "positive", required = true },
    columns = { "count" },
    refine = { "count|counts", 1 },
  })
  local rows = type(o.refine) == "table" and o.refine or { o.refine, o.refine }
  local period = rows[1] + 0.0 + rows[2]
  local columns = o.columns or math.max(1, math.floor(o.width / o.bulk * rows[1] + 0.5))
  check_size(o.pairs * period, columns)
  local row = array.range(0, o.pairs * period)
  local within = row % period
  local y = (row / period):floor() * (o.bulk + o.fusion)
    + (within / rows[1]):minimum(1) * o.bulk
    + (within - rows[1]):maximum(0) / rows[2] * o.fusion
  local region = array.zeros({ #row - 1, columns }, "i32")
  region:assign((within:ge(rows[1]) + 1):slice({ 1, -2 }):reshape { -1, 1 })
  return core.structured(
    lattice(array.linspace(0, o.width, columns + 1), y),
    region,
    { "bulk", "fusion" }
  )
end

return mesh
