---@meta lamina.core.topopt

---The elastic analysis of a changing design, by conjugate gradients with multigrid.
---@class lamina.design_grid
local Grid = {}

---@class lamina.cone_filter
local Filter = {}

---The state of the method of moving asymptotes.
---@class lamina.mma
local Mma = {}

---The solves, filters and updates of topology optimisation.
---Elements and nodes run row by row from the bottom left.
---@class lamina.core.topopt
local topopt = {}

---@class lamina.design_grid_options
---@field columns integer
---@field rows integer
---@field matrix lamina.array_like [8, 8] at unit stiffness; corners anticlockwise from bottom left
---@field fixed lamina.array_like [node, 2], not zero where a node is held along x or y
---@field loads lamina.array_like [case, node, 2]

---A grid of equal four-node elements. The supports must stop every rigid motion.
---@param options lamina.design_grid_options
---@return lamina.design_grid
function topopt.grid(options) end

---Solves every load case, starting from the last solutions. Raises if it does not converge.
---The tolerance is the estimated relative error in the energy norm, 1e-5 by default.
---@param stiffness lamina.array_like [element], the positive factors of the matrix
---@param options? { tolerance?: number }
---@return lamina.array energies [case, element]: u.ku with the unit matrix
---@return lamina.array compliances [case]
---@return integer iterations of all cases together
function Grid:solve(stiffness, options) end

---The displacements of the last solve, [node, 2].
---@param case? integer 1 by default
---@return lamina.array
function Grid:displacement(case) end

---Releases the grid.
function Grid:close() end

---A filter whose radius, in elements, must exceed 1.
---@param options { columns: integer, rows: integer, radius: number }
---@return lamina.cone_filter
function topopt.filter(options) end

---For each element, the sum of max(0, radius - distance) times the values of all elements.
---@param values lamina.array_like [element]
---@return lamina.array
function Filter:apply(values) end

---Releases the filter.
function Filter:close() end

---@class lamina.optimality_options
---@field volume number the target of sum(volume_slope * x)
---@field move? number the largest change, 0.2 by default
---@field low lamina.array_like
---@field high lamina.array_like

---The next design by optimality criteria. A volume out of reach is approached by a full move.
---@param x lamina.array_like
---@param gain lamina.array_like minus the gradient of the objective, in any unit
---@param volume_slope lamina.array_like
---@param options lamina.optimality_options
---@return lamina.array
function topopt.optimality(x, gain, volume_slope, options) end

---An optimiser for 1 (the default) to 32 constraints.
---`move` is the largest change as a share of high - low, 0.2 by default.
---@param options { count: integer, constraints?: integer, move?: number }
---@return lamina.mma
function topopt.mma(options) end

---The next design, towards the least objective with every value at most 0. Units do not matter.
---@param x lamina.array_like [count]
---@param gradient lamina.array_like [count], of the objective
---@param values lamina.array_like [constraint]
---@param gradients lamina.array_like [constraint, count]
---@param low lamina.array_like [count]
---@param high lamina.array_like [count]
---@return lamina.array
function Mma:step(x, gradient, values, gradients, low, high) end

---Releases the optimiser.
function Mma:close() end

return topopt
