---@meta lamina.core.file

local file = {}

---Writes under a temporary name and renames, so that the file appears whole or not at all.
---@param path string
---@param content string
function file.write(path, content) end

return file
