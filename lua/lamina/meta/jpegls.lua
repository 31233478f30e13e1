---@meta lamina.core.jpegls

local core = {}

---Decodes grey JPEG-LS pictures of one size, several at a time.
---@param streams string[]
---@param rows integer
---@param columns integer
---@return lamina.array? frames `[frame, row, col]` of u16, or nil if one is damaged
---@return string? problem
---@return integer? which the first damaged one
function core.decode(streams, rows, columns) end

return core
