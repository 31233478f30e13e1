---@meta lamina.core.file

---@class lamina.lock
---@field close fun(self: lamina.lock) lets go of it

local file = {}

---Writes under a temporary name and renames, so that the file appears whole or not at all.
---@param path string
---@param ... string|lamina.array|fun(part: integer): any an array gives its
---items' bytes, and a function is called with 1, 2, ... until it returns nil
function file.write(path, ...) end

---Waits until nobody else holds the folder's lock, and takes it; hold it with `<close>`.
---@param folder string
---@return lamina.lock? lock nil where the file system has no locks
function file.lock(folder) end

return file
