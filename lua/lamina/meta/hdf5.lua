---@meta lamina.core.hdf5

---A library that runs in a process of its own. Axes are in the stored order.
---@class lamina.container_library
local library = {}

---The arrays of real numbers or characters in a file.
---@param path string
---@return lamina.variable[]
function library.list(path) end

---Reads the positions `first` to `last` along an axis of a listed variable.
---@param path string
---@param variable lamina.variable
---@param axis integer
---@param first integer
---@param last integer
---@return lamina.array
function library.read(path, variable, axis, first, last) end

return library
