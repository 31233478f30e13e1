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
---@param dtype? lamina.dtype the variable's by default
---@return lamina.array
function library.read(path, variable, axis, first, last, dtype) end

---Opens a listed variable that has an `extent`, to read it in this process.
---@param path string
---@param variable lamina.variable
---@return lamina.npy
function library.open(path, variable) end

return library
