-- Plane meshes: from nodes and elements, as grids, or from files.
local array = require "lamina.array"
local core = require "lamina.core.mesh"
local grid = require "lamina.mesh.grid"
local options = require "lamina.options"
local within = require "lamina.mesh.within"

---Makes and reads plane meshes.
---@class lamina.meshes
local mesh = {
  rectangle = grid.rectangle,
  mapped = grid.mapped,
  layered = grid.layered,
  read = require("lamina.io.meshes").read,
}

---@param groups table<string, any>
---@param option string
---@return table[] list pairs of a name and its value, sorted by name
local function listed(groups, option)
  local list = {}
  for name, value in pairs(groups) do
    if type(name) ~= "string" then error(("the keys of '%s' must be names"):format(option), 0) end
    list[#list + 1] = { name, value }
  end
  table.sort(list, function(a, b) return a[1] < b[1] end)
  return list
end

local GROUPS = { regions = { "table", {} }, edges = { "table", {} }, points = { "table", {} } }

---@class lamina.mesh_options
---@field nodes lamina.array|number[][] [node, 2], in mm
---@field elements (lamina.array|integer[][])[] blocks of [element, 3, 4, 6, 8 or 9] node numbers
---@field regions? table<string, lamina.array|integer[]> element numbers; one "body" by default
---@field edges? table<string, lamina.array|integer[][]> [segment, 2 or 3] node numbers, ends first
---@field points? table<string, lamina.array|integer[]> node numbers

---Any mesh of triangles and quadrilaterals. An element lists its corners, then the middle of the
---side after each corner, then its centre. Elements are numbered on through the blocks.
---@param given lamina.mesh_options
---@return lamina.mesh
function mesh.new(given)
  local o = options.read(
    given,
    options.join(GROUPS, {
      nodes = { "array", required = true },
      elements = { "table", required = true },
    })
  )
  for key in pairs(GROUPS) do
    o[key] = listed(o[key], key)
  end
  local count = 0
  for _, block in ipairs(o.elements) do
    count = count + ((type(block) == "table" or array.is(block)) and #block or 0)
  end
  if #o.regions == 0 and count > 0 then o.regions = { { "body", array.range(1, count) } } end
  return core.create(o)
end

---@class lamina.mesh_names
---@field regions? table<string, lamina.mesh_box> the elements whose centres lie in the box
---@field edges? table<string, lamina.mesh_box> the sides of the boundary that lie in it
---@field points? table<string, lamina.mesh_box> the nodes in it

---A copy of a mesh with more named groups. A name that it has already is replaced.
---@param source lamina.mesh
---@param given lamina.mesh_names
---@return lamina.mesh
function mesh.named(source, given)
  if options.class_of(source) ~= "lamina.mesh" then
    error("expected a lamina.mesh, got " .. type(source), 2)
  end
  local o, nodes = options.read(given, GROUPS), source:nodes()
  local slack = 1e-7 * (nodes - nodes[1]):abs():max() -- mesh files round their coordinates
  local parts = { nodes = nodes, elements = source:blocks(), shape = source:shape() }
  for key, members in pairs { regions = "region", edges = "segments", points = "point" } do
    local groups, places = {}, key == "regions" and source:centres() or nodes
    for _, name in ipairs(source[key](source)) do
      local numbers = source[members](source, name, true) -- as given, so nodes keep their order
      if not o[key][name] then groups[#groups + 1] = { name, numbers } end
    end
    for _, entry in ipairs(listed(o[key], key)) do
      local box = options.read(entry[2], { x = { "number|range" }, y = { "number|range" } })
      groups[#groups + 1] = { entry[1], within(places, box, slack):find() }
    end
    parts[key] = groups
  end
  return core.create(parts)
end

return mesh
