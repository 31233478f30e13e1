---@meta lamina.core.heat

local core = {}

---The conduction solver under a `lamina.heated_plate`.
---@class lamina.heat_solver
local Solver = {}

---Takes one step with the source at `level` times its power, ending at `limit` or before.
---@param level number
---@param limit number s
---@param filmed? "front"|"rear" the face that `film` will then give
---@return number time
function Solver:step(level, limit, filmed) end

---@return number s
function Solver:time() end

---Frames for `film`, whose items are not cleared.
---@param count integer
---@return lamina.array f32 [frame, row, col]
function Solver:blank(count) end

---Fills `out` with the filmed face at each of `times`, which lie within the last step.
---@param out lamina.array contiguous f32 [frame, row, col]
---@param times lamina.array|number[]
---@param options { noise?: number, seed?: integer, first?: integer }
function Solver:film(out, times, options) end

---@param face "front"|"rear"
---@return lamina.array kelvin [row, col]
function Solver:face(face) end

---@return lamina.array kelvin [node, row, col], NaN inside holes
function Solver:volume() end

---@return number joules stored above ambient
function Solver:energy() end

function Solver:close() end

---@param plate table as `lamina.heat.plate` completes it
---@return lamina.heat_solver
function core.new(plate) end

---@param plate table as for `new`
---@return lamina.array numbers i32 [row, col] of the defect under each pixel's centre, or 0
function core.defect_map(plate) end

return core
