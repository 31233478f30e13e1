---@meta lamina.core.flir

local core = {}

---Looks up the temperature of each count of a frame.
---@param out lamina.array contiguous f32, with an item for each count
---@param counts string|{ file: file*, at: integer } two bytes each, or where they lie
---@param big_endian boolean
---@param kelvin lamina.array f32, the temperatures of the counts 0 to 65535
---@param low number the bottom of the calibrated range
---@param high number its top
---@return integer undefined how many pixels are NaN
---@return integer outside how many lie outside the range
function core.convert(out, counts, big_endian, kelvin, low, high) end

return core
