---@meta lamina.core.fem

---A plane elasticity problem with everything settled but the modulus of each element.
---@class lamina.elastic
local Elastic = {}

---The result of a solve. Each of its arrays has a leading sample axis if the moduli had one.
---@class lamina.solution
local Solution = {}

---Finite-element solvers.
---@class lamina.fem
local fem = {}

---@alias lamina.component "xx"|"yy"|"xy"|"zz"

---A displacement in mm: one number for the whole edge, or one for each of its nodes.
---@class lamina.edge_motion
---@field x? number|number[]|lamina.array
---@field y? number|number[]|lamina.array

---A number, or a function of the arrays x and y of Gauss points, and on an edge also of the two
---components of the outward normal.
---@alias lamina.density number|fun(x: lamina.array, y: lamina.array, ...: lamina.array): any

---A density along each axis, or one function that returns both.
---@alias lamina.vector_density { x?: lamina.density, y?: lamina.density }|function

---@class lamina.load_case
---@field load? table<lamina.edge, { x?: number, y?: number }>|lamina.array N, in all or [node, 2]
---@field traction? table<lamina.edge, lamina.vector_density> MPa
---@field pressure? table<lamina.edge, lamina.density> MPa, pushing inwards
---@field body? lamina.vector_density|table<string, lamina.vector_density> N/mm³, or that by region

---Orthotropic with `along`, `across` and `shear`, and otherwise isotropic. The moduli that `solve`
---takes multiply these.
---@class lamina.elastic_material
---@field poisson number the contraction across under a load along
---@field modulus? number MPa, of an isotropic material; 1 by default
---@field along? number MPa
---@field across? number MPa
---@field shear? number MPa
---@field angle? number degrees from x to the "along" axis, anticlockwise

---Where to read a result: at all nodes or centres, at one point { x, y }, or at [point, 2].
---@alias lamina.places "nodes"|"centres"|number[]|number[][]|lamina.array

---@class lamina.elastic_options: lamina.load_case
---@field mesh lamina.mesh
---@field poisson? number above -1 and below 0.5
---@field material? lamina.elastic_material|table<string, lamina.elastic_material> for `poisson`
---@field plane? "stress"|"strain" "stress" by default
---@field thickness? number mm; 1 by default
---@field fix? table<lamina.edge, "x"|"y"|"xy"> the directions in which an edge is held
---@field move? table<lamina.edge, lamina.edge_motion>
---@field cases? lamina.load_case[] each is added to the loads above

---A solver for small strains. The supports must stop every rigid motion.
---@param options lamina.elastic_options
---@return lamina.elastic
function fem.elastic(options) end

---Solves for each sample of Young's moduli. A batch is f32 by default, and a single system f64.
---With `cases` it returns a list, with one solution for each.
---@param moduli number|lamina.array|table MPa: one number, [element] or [sample, element]
---@param options? { precision?: "f32"|"f64" }
---@return lamina.solution|lamina.solution[]
function Elastic:solve(moduli, options) end

---An element's stiffness matrix in N/mm for a modulus of 1, by x and y of each of its nodes.
---@param element integer
---@return lamina.array
function Elastic:matrix(element) end

---Releases the solver and its working memory. Its solutions stay usable.
function Elastic:close() end

---The displacements in mm, as f64: [node, 2], or [node] along one axis.
---@param axis? "x"|"y"
---@param where? lamina.places needs an axis
---@return any values
function Solution:displacement(axis, where) end

---A strain, by default at the centres. "xy" is the tensor's: half the engineering shear strain.
---@param component lamina.component
---@param where? lamina.places
---@return any values
function Solution:strain(component, where) end

---A stress in MPa, by default at the centres. Where elements meet, it is the mean of theirs.
---@param component lamina.component
---@param where? lamina.places
---@return any values
function Solution:stress(component, where) end

---Twice the strain energy of each element in N mm, as f64.
---Without `move`, these sum to the compliance.
---@return lamina.array
function Solution:energy() end

---The loads times the displacements in N mm.
---@return any compliance a number, or for a batch an array with one for each sample
function Solution:compliance() end

---The total force in N that supports apply to the nodes of an edge, its two ends included.
---@param edge lamina.edge
---@param axis "x"|"y"
---@return any force a number, or for a batch an array with one for each sample
function Solution:reaction(edge, axis) end

---Releases the solution.
function Solution:close() end

return fem
