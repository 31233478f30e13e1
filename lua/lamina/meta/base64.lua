---@meta lamina.core.base64

local base64 = {}

---Returns the bytes as padded Base64.
---@param bytes string
---@return string
function base64.encode(bytes) end

return base64
