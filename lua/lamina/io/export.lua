-- Grids of numbers as text: CSV, and VTK's unstructured grid for ParaView.
local array = require "lamina.array"

local export = {}

---Fourteen digits, with a decimal point whatever the locale's is, and NaN as "nan".
---@param values lamina.array [row, col]
---@param separator string
---@return string
function export.rows(values, separator)
  local lines = {}
  for i = 1, #values do
    lines[i] = table.concat(values[i]:totable(), " ")
  end
  lines[#lines + 1] = ""
  return (table.concat(lines, "\n"):gsub(",", "."):gsub("%-nan", "nan"):gsub(" ", separator))
end

---@param name string
---@param kind string
---@param values lamina.array
---@return string
local function data_array(name, kind, values)
  local components = name == "Points" and 3 or 1
  local opening = '<DataArray Name="%s" type="%s" NumberOfComponents="%d" format="ascii">\n'
  return opening:format(name, kind, components) .. export.rows(values, " ") .. "</DataArray>\n"
end

---@param x lamina.array of each column
---@param y lamina.array of each row
---@param quantities table<string, lamina.array> [row, col], by names of lamina's own
---@return string
function export.vtu(x, y, quantities)
  local rows, columns = #y, #x
  if math.min(rows, columns) < 2 then error("a .vtu file needs at least 2 x 2 points", 0) end
  local points = array.zeros { rows, columns, 3 }
  points:slice({}, {}, 1):assign(x)
  points:slice({}, {}, 2):assign(y:reshape { -1, 1 })
  local first = array
    .range(0, rows * columns - 1)
    :reshape({ rows, columns, 1 })
    :slice({ 1, -2 }, { 1, -2 })
  local corners = (first + { 0, 1, columns + 1, columns }):astype "i32"
  local cells = (rows - 1) * (columns - 1)
  local parts = {
    '<?xml version="1.0"?>\n<VTKFile type="UnstructuredGrid" version="0.1">\n<UnstructuredGrid>\n',
    ('<Piece NumberOfPoints="%d" NumberOfCells="%d">\n<Points>\n'):format(rows * columns, cells),
    data_array("Points", "Float64", points:reshape { rows, -1 }),
    "</Points>\n<Cells>\n",
    data_array("connectivity", "Int32", corners:reshape { rows - 1, -1 }),
    data_array(
      "offsets",
      "Int32",
      (4 * array.range(1, cells)):astype("i32"):reshape { rows - 1, -1 }
    ),
    data_array("types", "UInt8", array.full({ rows - 1, columns - 1 }, 9, "u8")), -- quadrilaterals
    "</Cells>\n<PointData>\n",
  }
  for _, name in ipairs(require("lamina.json").sorted_keys(quantities)) do
    parts[#parts + 1] = data_array(name, "Float64", quantities[name])
  end
  return table.concat(parts) .. "</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n"
end

return export
