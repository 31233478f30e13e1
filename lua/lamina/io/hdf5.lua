-- HDF5 files.
local container = require "lamina.io.container"

local SIGNATURE = "\x89HDF\r\n\26\n"

local hdf5 = { library = require "lamina.optional" "hdf5" }

---A block of the user's own may come before the signature.
---@param head string
---@return boolean
function hdf5.recognise(head)
  for _, start in ipairs { 0, 512, 1024, 2048 } do
    if head:sub(start + 1, start + #SIGNATURE) == SIGNATURE then return true end
  end
  return false
end

---@param path string
---@return lamina.container
function hdf5.container(path)
  local self = { path = path, format = "HDF5", frames = "first", customary = false }
  return container.of_library(self, hdf5.library)
end

return hdf5
