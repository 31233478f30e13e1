---@meta lamina.fem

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

---@class lamina.elastic_options
---@field mesh lamina.mesh
---@field poisson number above -1 and below 0.5
---@field plane? "stress"|"strain" "stress" by default
---@field thickness? number mm; 1 by default
---@field fix? table<lamina.edge, "x"|"y"|"xy"> the directions in which an edge is held
---@field move? table<lamina.edge, lamina.edge_motion>
---@field load? table<lamina.edge, { x?: number, y?: number }> the total force in N, spread evenly

---A solver for small strains in an isotropic material. The supports must stop every rigid motion.
---@param options lamina.elastic_options
---@return lamina.elastic
function fem.elastic(options) end

---Solves for each sample of Young's moduli. A batch is f32 by default, and a single system f64.
---@param moduli number|lamina.array|table MPa: one number, [element] or [sample, element]
---@param options? { precision?: "f32"|"f64" }
---@return lamina.solution
function Elastic:solve(moduli, options) end

---Releases the solver and its working memory. Its solutions stay usable.
function Elastic:close() end

---The displacements in mm, as f64: [node, 2], or [node] along one axis.
---@param axis? "x"|"y"
---@return lamina.array
function Solution:displacement(axis) end

---A strain at the centre of each element. "xy" is the tensor's: half the engineering shear strain.
---@param component lamina.component
---@return lamina.array
function Solution:strain(component) end

---A stress in MPa at the centre of each element.
---@param component lamina.component
---@return lamina.array
function Solution:stress(component) end

---The total force in N that supports apply to the nodes of an edge, its two ends included.
---@param edge lamina.edge
---@param axis "x"|"y"
---@return any force a number, or for a batch an array with one for each sample
function Solution:reaction(edge, axis) end

---Releases the solution.
function Solution:close() end

return fem
