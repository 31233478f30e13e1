---@meta lamina.core.scatter

local core = {}

---Points in a plane, each with a value.
---@class lamina.point_cloud
local Scatter = {}

---The side of the square that a typical point has to itself.
---@return number
function Scatter:spacing() end

---The value and its slopes along x and y, as f64 `[3, place]`; NaN outside the points and in holes.
---@param x lamina.array
---@param y lamina.array
---@return lamina.array
function Scatter:sample(x, y) end

---Frees the points at once.
function Scatter:close() end

---Keeps the points whose three numbers are finite.
---@param x lamina.array
---@param y lamina.array
---@param values lamina.array
---@return lamina.point_cloud
function core.new(x, y, values) end

return core
