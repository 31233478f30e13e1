-- VTK's unstructured grids, for ParaView. Arrays are written in binary, so they keep every bit.
local array = require "lamina.array"
local base64 = require "lamina.core.base64"
local file = require "lamina.core.file"
local options = require "lamina.options"

local TYPES = { f32 = "Float32", f64 = "Float64", i32 = "Int32", u16 = "UInt16", u8 = "UInt8" }
local CELL_TYPES = { [3] = 5, [4] = 9, [6] = 22, [8] = 23, [9] = 28 } -- in Gmsh's order of nodes

local vtu = {}

---@param name string
---@param values lamina.array [item] or [item, component]
---@return string
local function data_array(name, values)
  if not utf8.len(name) then error(("the name '%s' is not UTF-8"):format(name), 0) end
  local function entity(character) return ("&#%d;"):format(character:byte()) end
  local escaped = name:gsub("%c", " "):gsub('[<>&"]', entity)
  local components = values:rank() == 2 and (' NumberOfComponents="%d"'):format(values:size(2))
  local opening = '<DataArray Name="%s" type="%s"%s format="binary">\n'
  return opening:format(escaped, TYPES[values:dtype()], components or "")
    .. base64.encode(string.pack("<s8", values:bytes()))
    .. "\n</DataArray>\n"
end

---ParaView takes only triples for points and vectors.
---@param values lamina.array
---@return lamina.array
local function spatial(values)
  if values:rank() == 1 or values:size(2) ~= 2 then return values end
  return array.concat({ values, array.zeros({ #values, 1 }, values:dtype()) }, 2)
end

---@param named table<string, lamina.array|table>
---@param count integer
---@param what "node"|"element"
---@return string
local function data_arrays(named, count, what)
  for name in pairs(named) do
    if type(name) ~= "string" then error(what .. "s must be arrays by name", 0) end
  end
  local parts = {}
  for i, name in ipairs(options.sorted_keys(named)) do
    local given = named[name]
    local values = array.is(given) and given or array.from(type(given) == "table" and given or {})
    if values:rank() > 2 or #values ~= count or values:size() == 0 then
      local message = "'%s' must have a value or a row for each of the %d %ss, got %s"
      error(message:format(name, count, what, table.concat(values:shape(), " x ")), 0)
    end
    parts[i] = data_array(name, spatial(values))
  end
  return table.concat(parts)
end

---@param nodes lamina.array [node, 2]
---@param blocks lamina.array[] [element, node], from 1
---@param data lamina.vtu_data
---@return string
local function document(nodes, blocks, data)
  local joined, sizes, types = {}, {}, {}
  for i, block in ipairs(blocks) do
    joined[i] = (block - 1):astype("i32"):flatten()
    sizes[i] = array.full(#block, block:size(2))
    types[i] = array.full(#block, CELL_TYPES[block:size(2)], "u8")
  end
  local offsets = array.concat(sizes):cumsum():astype "i32"
  return table.concat {
    '<?xml version="1.0"?>\n<VTKFile type="UnstructuredGrid" version="1.0" ',
    'byte_order="LittleEndian" header_type="UInt64">\n<UnstructuredGrid>\n',
    ('<Piece NumberOfPoints="%d" NumberOfCells="%d">\n<Points>\n'):format(#nodes, #offsets),
    data_array("Points", spatial(nodes)),
    "</Points>\n<Cells>\n",
    data_array("connectivity", array.concat(joined)),
    data_array("offsets", offsets),
    data_array("types", array.concat(types)),
    "</Cells>\n<PointData>\n",
    data_arrays(data.nodes or {}, #nodes, "node"),
    "</PointData>\n<CellData>\n",
    data_arrays(data.elements or {}, #offsets, "element"),
    "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n",
  }
end

---Arrays by name, each [item] or [item, component]. Two components become a vector with z = 0.
---@class lamina.vtu_data
---@field nodes? table<string, lamina.array|table>
---@field elements? table<string, lamina.array|table>

---Writes a mesh, with values on its nodes and elements.
---@param path string
---@param mesh lamina.mesh
---@param given? lamina.vtu_data
function vtu.save(path, mesh, given)
  if options.class_of(mesh) ~= "lamina.mesh" then
    error("expected a file name, then a lamina.mesh; got " .. type(mesh), 2)
  end
  local data = options.read(given, { nodes = { "table" }, elements = { "table" } })
  file.write(path, document(mesh:nodes(), mesh:blocks(), data))
end

---Writes quantities at the points of a grid.
---@param path string
---@param x lamina.array of each column
---@param y lamina.array of each row
---@param quantities table<string, lamina.array> [row, col]
function vtu.save_grid(path, x, y, quantities)
  local rows, columns = #y, #x
  if math.min(rows, columns) < 2 then error("a .vtu file needs at least 2 x 2 points", 0) end
  local points, flat = array.zeros { rows, columns, 2 }, {}
  points:slice({}, {}, 1):assign(x)
  points:slice({}, {}, 2):assign(y:reshape { -1, 1 })
  local numbers = array.range(1, rows * columns):reshape { rows, columns, 1 }
  local corners = numbers:slice({ 1, -2 }, { 1, -2 }) + { 0, 1, columns + 1, columns }
  for name, values in pairs(quantities) do
    flat[name] = values:flatten()
  end
  local blocks = { corners:reshape { -1, 4 } }
  file.write(path, document(points:reshape { -1, 2 }, blocks, { nodes = flat }))
end

return vtu
