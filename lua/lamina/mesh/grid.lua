-- Meshes of rows and columns, numbered row by row from the bottom left.
local array = require "lamina.array"
local core = require "lamina.core.mesh"
local options = require "lamina.options"
local within = require "lamina.mesh.within"

local grid = {}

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

---The nodes of the elements in one cell of a grid, each as two digits: steps across, and steps up.
local CELLS = {
  quadrilaterals = { { "00 10 11 01" }, { "00 20 22 02 10 21 12 01 11" } },
  triangles = { { "00 10 11", "00 11 01" }, { "00 20 22 10 21 11", "00 22 02 11 12 01" } },
}

---@param line lamina.array the nodes along a side of the grid
---@param order integer
---@return lamina.array
local function segments_of(line, order)
  local corners = line:take(array.range(1, #line, order))
  return array.stack({ corners:slice { 1, -2 }, corners:slice { 2, -1 } }):transpose()
end

---What `core.create` needs for a grid, but for its regions.
---@param nodes lamina.array [row, column, 2]
---@param order integer
---@param triangles? boolean
---@return table
local function grid_parts(nodes, order, triangles)
  local up, across = nodes:size(1), nodes:size(2)
  local numbers = array.range(1, up * across):reshape { up, across }
  local first = numbers:take(array.range(1, up - 1, order))
  first = first:take(array.range(1, across - 1, order), 2)
  local offsets = {}
  for i, element in ipairs(CELLS[triangles and "triangles" or "quadrilaterals"][order]) do
    offsets[i] = {}
    for x, y in element:gmatch "(%d)(%d)" do
      table.insert(offsets[i], tonumber(x) + tonumber(y) * across)
    end
  end
  local elements = first:reshape { -1, 1, 1 } + array.from(offsets)
  return {
    nodes = nodes:copy():reshape { -1, 2 },
    elements = { elements:reshape { -1, #offsets[1] } },
    shape = not triangles and first:shape() or nil,
    regions = { { "body", array.range(1, #elements * #offsets) } },
    edges = {
      { "bottom", segments_of(numbers[1], order) },
      { "top", segments_of(numbers[up], order) },
      { "left", segments_of(numbers:slice({}, 1), order) },
      { "right", segments_of(numbers:slice({}, across), order) },
    },
    points = {
      { "bottom_left", { 1 } },
      { "bottom_right", { across } },
      { "top_left", { (up - 1) * across + 1 } },
      { "top_right", { up * across } },
    },
  }
end

---@param region lamina.array for each element, a position in `names`
---@param names string[]
---@return table[]
local function regions_of(region, names)
  local regions = {}
  for number, name in ipairs(names) do
    regions[number] = { name, region:eq(number):find() }
  end
  return regions
end

---A box that claims the elements whose centres lie in it. A missing range has no bounds, and boxes
---of one name make one region.
---@class lamina.region_box
---@field name string
---@field x? [number, number]
---@field y? [number, number]

---@param nodes lamina.array
---@param o { regions: lamina.region_box[], order: integer, triangles: boolean }
---@return lamina.mesh
local function grid_mesh(nodes, o)
  local parts, boxes = grid_parts(nodes, o.order, o.triangles), o.regions
  local whole = core.create(parts)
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
  local region = array.zeros(#centres, "i32")
  for _, given in ipairs(boxes) do
    local box = options.read(given, {
      name = { "string", required = true },
      x = { "range" },
      y = { "range" },
    })
    region = array.where(within(centres, box, 0), number_of(box.name), region)
  end
  if region:min() == 0 then region = array.where(region:eq(0), number_of "body", region) end
  parts.regions = regions_of(region, names)
  return core.create(parts)
end

local GRID = { regions = { "table", {} }, order = { "count", 1 }, triangles = { "boolean", false } }

---@param order integer
local function check_order(order)
  if order > 2 then error("option 'order' must be 1 or 2, got " .. order, 3) end
end

---@class lamina.grid_options
---@field regions? lamina.region_box[] a later box wins; what is left is the region "body"
---@field order? 1|2 linear elements by default; 2 gives nine nodes, or six to a triangle
---@field triangles? boolean whether to cut each cell in two

---@class lamina.rectangle_mesh_options: lamina.grid_options
---@field width number mm
---@field height number mm
---@field columns integer
---@field rows integer

---A rectangle of equal elements, with its lower left corner at the origin.
---@param given lamina.rectangle_mesh_options
---@return lamina.mesh
function grid.rectangle(given)
  local o = options.read(
    given,
    options.join(GRID, {
      width = { "positive", required = true },
      height = { "positive", required = true },
      columns = { "count", required = true },
      rows = { "count", required = true },
    })
  )
  check_order(o.order)
  check_size(o.rows, o.columns)
  local x = array.linspace(0, o.width, o.order * o.columns + 1)
  return grid_mesh(lattice(x, array.linspace(0, o.height, o.order * o.rows + 1)), o)
end

---@class lamina.mapped_options: lamina.grid_options
---@field nodes lamina.array|number[][][] [row, column, 2], the bottom row first

---A grid of any shape. With `order = 2` an element takes 3 x 3 of the nodes, so its sides may
---curve.
---@param given lamina.mapped_options
---@return lamina.mesh
function grid.mapped(given)
  local o = options.read(given, options.join(GRID, { nodes = { "array", required = true } }))
  check_order(o.order)
  local nodes = array.from(o.nodes, "f64")
  local shape = nodes:shape()
  local function spans(count) return count > 1 and (count - 1) % o.order == 0 end
  if #shape ~= 3 or shape[3] ~= 2 or not spans(shape[1]) or not spans(shape[2]) then
    local times = o.order == 2 and "2 " or ""
    local rule = "nodes must have the shape (%srows + 1) x (%scolumns + 1) x 2, got %s"
    error(rule:format(times, times, table.concat(shape, " x ")), 2)
  end
  return grid_mesh(nodes, o)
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
function grid.layered(given)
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
  local place = row % period
  local y = (row / period):floor() * (o.bulk + o.fusion)
    + (place / rows[1]):minimum(1) * o.bulk
    + (place - rows[1]):maximum(0) / rows[2] * o.fusion
  local region = array.zeros({ #row - 1, columns }, "i32")
  region:assign((place:ge(rows[1]) + 1):slice({ 1, -2 }):reshape { -1, 1 })
  local parts = grid_parts(lattice(array.linspace(0, o.width, columns + 1), y), 1)
  parts.regions = regions_of(region:flatten(), { "bulk", "fusion" })
  return core.create(parts)
end

return grid
