-- MATLAB's files: version 5, which -v6 and -v7 also write, and version 7.3, which is HDF5.
local container = require "lamina.io.container"
local hdf5 = require "lamina.io.hdf5"
local mat5 = require "lamina.optional" "mat5"

local mat = { save = require "lamina.io.mat_save" }

---@param head string
---@return boolean
function mat.recognise(head) return head:find "^MATLAB %d%.%d MAT%-file" ~= nil end

---matio gives a nested variable only whole, so the last one is kept for the ranges that follow.
---@param path string
---@return lamina.fetch
local function whole_variables(path)
  local name, values
  return function(variable, axis, first, last, dtype)
    if name ~= variable.name then
      name, values = variable.name, mat5.read(path, variable, 1, 1, variable.shape[1])
    end
    local ranges = {}
    for i = 1, axis do
      ranges[i] = i == axis and { first, last } or {}
    end
    return values:slice(table.unpack(ranges)):astype(dtype or variable.dtype)
  end
end

---@param path string
---@param head string the file's first bytes
---@return lamina.container
function mat.container(path, head)
  local own = head:find "^MATLAB 5.0 MAT%-file, by lamina" ~= nil
  local self = { path = path, frames = own and "first" or "last", customary = own }
  if hdf5.recognise(head) or head:sub(125, 128) == "\0\2IM" then
    self.format = "MAT 7.3"
    return container.of_library(self, hdf5.library, true)
  end
  self.format, self.fetch = "MAT 5", whole_variables(path)
  return container.of_library(self, mat5, true)
end

return mat
