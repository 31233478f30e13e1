---@meta lamina.core.npy

---An open .npy file. Its axes are in the stored order: the last varies fastest.
---@class lamina.npy
local Npy = {}

---The shape and type, and whether NumPy shows the axes reversed.
---@return lamina.variable
function Npy:variable() end

---Reads the positions `first` to `last` along an axis.
---@param axis integer
---@param first integer
---@param last integer
---@param dtype? lamina.dtype the file's by default
---@return lamina.array
function Npy:read(axis, first, last, dtype) end

---Closes the file.
function Npy:close() end

local npy = {}

---Opens a file and checks its header against its size.
---@param path string
---@return lamina.npy
function npy.open(path) end

---The bytes that come before the items in a file of such an array.
---@param like { shape: integer[], dtype: lamina.dtype }
---@return string
function npy.header(like) end

return npy
