-- Meshes of every element type, for the specs of the solvers.
local array = require "lamina.array"
local mesh = require "lamina.mesh"

local meshes = {}

---Nodes in an element, for each type.
meshes.TYPES = { 3, 4, 6, 8, 9 }

---The image of the unit square under `map`, which takes and returns two arrays. The edges and
---corners have the names of a grid's. Eight-node elements leave the nodes at their centres unused.
function meshes.mapped(type, columns, rows, map)
  local order = type > 4 and 2 or 1
  local nodes = array.zeros { order * rows + 1, order * columns + 1, 2 }
  local s = nodes:slice({}, {}, 1) + array.linspace(0, 1, nodes:size(2))
  local t = nodes:slice({}, {}, 2) + array.linspace(0, 1, #nodes):reshape { -1, 1 }
  for axis, values in ipairs { map(s, t) } do
    nodes:slice({}, {}, axis):assign(values)
  end
  local grid = mesh.mapped { nodes = nodes, order = order, triangles = type == 3 or type == 6 }
  if type ~= 8 then return grid end
  local edges, points = {}, {}
  for _, name in ipairs(grid:edges()) do
    edges[name] = grid:segments(name)
  end
  for _, name in ipairs(grid:points()) do
    points[name] = grid:point(name)
  end
  local elements = { grid:elements():slice({}, { 1, 8 }) }
  return mesh.new { nodes = grid:nodes(), elements = elements, edges = edges, points = points }
end

---The rectangle 4 x 2, cut into uneven elements.
function meshes.patch(type)
  return meshes.mapped(type, 2, 2, function(s, t)
    local bump = (1 - (2 * s - 1):abs()) * (1 - (2 * t - 1):abs())
    return 4 * s + 0.7 * bump, 2 * t - 0.3 * bump
  end)
end

---A quadrilateral and two triangles, one of them clockwise, over the rectangle 4 x 2.
function meshes.mixed()
  return mesh.new {
    nodes = { { 0, 0 }, { 1.5, 0 }, { 4, 0 }, { 0, 2 }, { 2.5, 2 }, { 4, 2 }, { 9, 9 } },
    elements = { { { 1, 2, 5, 4 } }, { { 2, 3, 6 }, { 2, 5, 6 } } },
    regions = { all = { 1, 2, 3 }, wedge = { 3, 2 } },
    edges = { left = { { 1, 4 } }, right = { { 6, 3 } } },
    points = { bottom = { 1, 2, 3 }, top = { 4, 5, 6 }, bottom_left = { 1 }, stray = { 7 } },
  }
end

---The order at which three results converge, each from elements half as large as the last.
function meshes.order(coarse, middle, fine)
  return math.log(math.abs((coarse - middle) / (middle - fine)), 2)
end

return meshes
