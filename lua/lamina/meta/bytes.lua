---@meta lamina.core.bytes

local bytes = {}

---Copies the bytes into an array with one axis.
---@param content string
---@param dtype string
---@return lamina.array
function bytes.to_array(content, dtype) end

---The 64-bit FNV-1a hash, which can go on from an earlier one.
---@param content string
---@param earlier? integer
---@return integer
function bytes.checksum(content, earlier) end

return bytes
