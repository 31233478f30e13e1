---@meta lamina.core.mat5

---The same functions as lamina.core.hdf5 has, but `read` takes only whole variables.
---@type lamina.container_library
local library

return library
