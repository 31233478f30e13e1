---@meta lamina.core.mat5

---@class lamina.mat5_library: lamina.container_library
local library = {}

---The arrays of real numbers or characters in a file.
---@param path string
---@return lamina.variable[]
function library.list(path) end

---Reads a listed variable. Unlike in HDF5, `first` and `last` must span the whole axis.
---@param path string
---@param variable lamina.variable
---@param axis integer
---@param first integer
---@param last integer
---@return lamina.array
function library.read(path, variable, axis, first, last) end

return library
