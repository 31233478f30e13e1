---@meta lamina.core.stl

local stl = {}

---The part of a map above a level, extruded into a watertight solid, as a binary STL file.
---@param values lamina.array [row, col] at the nodes of an even grid, the bottom row first
---@param options { level: number, spacing: number, thickness: number } the last two in mm
---@return string bytes
function stl.extrude(values, options) end

return stl
