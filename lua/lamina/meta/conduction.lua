---@meta lamina.core.conduction

---The equations behind `fem.thermal`. Its tables of temperatures are [sample, node].
---@class lamina.conduction
local Conduction = {}

---@class lamina.core.conduction
local core = {}

---@class lamina.conduction_options
---@field mesh lamina.mesh
---@field conductivity lamina.array [sample, element]
---@field capacity? lamina.array [sample, element], J/(m³ K)
---@field batched? boolean whether the readings of a single sample keep their sample axis
---@field held? table<lamina.edge, any> the edges of fixed temperature
---@field film? table<lamina.edge, number> an edge loses this times T
---@field emission? table<lamina.edge, number> an edge loses this times T⁴

---A body without loads.
---@param options lamina.conduction_options
---@return lamina.conduction
function core.new(options) end

---Sets the `temperature` of the held edges and the `source`. The options `flux`, `convection` and
---`radiation` are all heat that enters by edges.
---@param conditions table
function Conduction:apply(conditions) end

---The temperatures at which the body stores rate x capacity x (T - history).
---@param rate number 1/s; 0 for a steady state
---@param history lamina.array
---@param guess lamina.array about which emission is linearised
---@return lamina.array
function Conduction:solve(rate, history, guess) end

---The temperature at places, or with an axis the heat flux.
---@param temperature lamina.array
---@param where lamina.places
---@param axis? string
---@return any values
function Conduction:read(temperature, where, axis) end

---Releases the problem.
function Conduction:close() end

return core
