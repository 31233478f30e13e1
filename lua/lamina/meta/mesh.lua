---@meta lamina.core.mesh

---Triangles and quadrilaterals in the plane, with named groups. A mesh never changes.
---@class lamina.mesh
local Mesh = {}

---The name of an edge or of a point set.
---@alias lamina.edge string

---What `lamina.mesh` builds on.
---@class lamina.core.mesh
---@field max_elements integer
local core = {}

---A mesh from the options of `mesh.new`, with each kind of group as a list of { name, numbers },
---and for a grid its `shape`. An edge of single nodes is the boundary between them.
---@param parts table
---@return lamina.mesh
function core.create(parts) end

---How many elements and nodes there are.
---@return integer elements
---@return integer nodes
function Mesh:size() end

---The rows and columns of a grid of quadrilaterals; nil for any other mesh.
---@return [integer, integer]
function Mesh:shape() end

---The coordinates of the nodes in mm, as [node, 2].
---@return lamina.array
function Mesh:nodes() end

---The coordinates of the elements' centres in mm, as [element, 2].
---@return lamina.array
function Mesh:centres() end

---The node numbers of each element, anticlockwise, as [element, node]. The mesh must have one type.
---@return lamina.array
function Mesh:elements() end

---The node numbers of the elements, as one [element, node] array for each run of one type.
---@return lamina.array[]
function Mesh:blocks() end

---The area of the mesh in mm².
---@return number
function Mesh:area() end

---The area of each element in mm².
---@return lamina.array
function Mesh:areas() end

---The names of the point sets.
---@return string[]
function Mesh:points() end

---The numbers of a point set's nodes.
---@param name string
---@return lamina.array
function Mesh:point(name) end

---The end nodes of an edge's sides, as [segment, 2], each running with its element on the left.
---@param name lamina.edge
---@param as_given? boolean to keep the directions that the mesh was made with instead
---@return lamina.array
function Mesh:segments(name, as_given) end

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

---The numbers of an edge's nodes; on a grid, from left to right or from bottom to top.
---@param name lamina.edge
---@return lamina.array
function Mesh:edge(name) end

---A view of [..., element] values as [..., row, column], with the bottom row first.
---@param values lamina.array|table
---@return lamina.array
function Mesh:grid(values) end

---Gathers the values of regions into [element], or into [sample, element] if any has samples.
---The result is f32 if every region gives an f32 array, and otherwise f64.
---A region gives a number, [member], [sample, member] or [sample, 1]. Where regions overlap, the
---smaller one wins.
---@param by_region table<string, number|lamina.array|table>
---@param rest? number|lamina.array|table for the elements that those regions leave out
---@return lamina.array
function Mesh:assign(by_region, rest) end

---Releases the mesh. Fields and solvers made from it stay usable.
function Mesh:close() end

return core
