---@meta lamina.core.mesh

---Four-node quadrilaterals, numbered row by row from the bottom left. A mesh never changes.
---@class lamina.mesh
local Mesh = {}

---A side, or a corner, which is an edge of one node.
---@alias lamina.edge
---| "bottom"
---| "top"
---| "left"
---| "right"
---| "bottom_left"
---| "bottom_right"
---| "top_left"
---| "top_right"

---What `lamina.mesh` builds on.
---@class lamina.core.mesh
---@field max_elements integer
local core = {}

---A mesh from its grid of nodes and the region of each element.
---@param nodes lamina.array [rows + 1, columns + 1, 2]
---@param region lamina.array for each element, a position in `names`
---@param names string[]
---@return lamina.mesh
function core.structured(nodes, region, names) end

---How many elements and nodes there are.
---@return integer elements
---@return integer nodes
function Mesh:size() end

---The rows and columns of elements.
---@return [integer, integer]
function Mesh:shape() end

---The coordinates of the nodes in mm, as [node, 2].
---@return lamina.array
function Mesh:nodes() end

---The coordinates of the elements' centres in mm, as [element, 2].
---@return lamina.array
function Mesh:centres() end

---The node numbers of each element, anticlockwise from its bottom left, as [element, 4].
---@return lamina.array
function Mesh:elements() end

---The names of the regions.
---@return string[]
function Mesh:regions() end

---The numbers of a region's elements, rising.
---@param name string
---@return lamina.array
function Mesh:region(name) end

---The names of the edges.
---@return lamina.edge[]
function Mesh:edges() end

---The numbers of an edge's nodes, from left to right or from bottom to top.
---@param name lamina.edge
---@return lamina.array
function Mesh:edge(name) end

---A view of [..., element] values as [..., row, column], with the bottom row first.
---@param values lamina.array|table
---@return lamina.array
function Mesh:grid(values) end

---Gathers the values of every region into [element], or into [sample, element] if any has samples.
---The result is f32 if every region gives an f32 array, and otherwise f64.
---A region gives a number, [member], [sample, member] or [sample, 1].
---@param by_region table<string, number|lamina.array|table>
---@return lamina.array
function Mesh:assign(by_region) end

---Releases the mesh. Fields and solvers made from it stay usable.
function Mesh:close() end

return core
