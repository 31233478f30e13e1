---@meta lamina.core.npz

local npz = {}

---The file names of an archive's members.
---@param path string
---@return string[]
function npz.names(path) end

---Opens a member, unless it holds something other than real numbers.
---@param path string
---@param name string
---@return lamina.npy?
function npz.open(path, name) end

return npz
