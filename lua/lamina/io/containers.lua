-- The reader of files of named arrays: it opens the container, then finds the measurement in it.
local choice = require "lamina.io.container_choice"
local field = require "lamina.io.field"
local matrices = require "lamina.io.container_field"
local ncorr = require "lamina.io.ncorr"
local read = require "lamina.io.read"
local recording = require "lamina.io.container_recording"

local FORMATS = { require "lamina.io.numpy", require "lamina.io.mat", (require "lamina.io.hdf5") }

local containers = { OPTIONS = ncorr.OPTIONS }

---@param head string
---@return { container: fun(path: string, head: string): lamina.container }?
local function format_of(head)
  for _, format in ipairs(FORMATS) do
    if format.recognise(head) then return format end
  end
end

---@param head string
---@return boolean
function containers.recognise(head) return format_of(head) ~= nil end

---Opens a .npy, .npz, MAT or HDF5 file for its arrays as they are.
---@param path string
---@return lamina.container
function containers.variables(path)
  local head = read.head(path) or ""
  local format = format_of(head) or error(path .. " is not a .npy, .npz, MAT or HDF5 file", 0)
  return format.container(path, head)
end

---@param path string
---@param o table
---@return lamina.measurement
function containers.open(path, o)
  local file = containers.variables(path)
  if ncorr.recognise(file) and field.KINDS[(o.field or "eyy"):lower()] then
    return ncorr.open(file, o)
  end
  for name in pairs(ncorr.OPTIONS) do
    if o[name] then
      error(("option '%s' is for the data_dic_save of Ncorr, not for %s"):format(name, path), 0)
    end
  end
  local variable = not o.field and file:find "eyy" or choice.variable(file, o.field)
  local axes = #choice.axes(variable)
  if variable.text or axes < 2 or axes > 3 then
    local held = variable.text and "text" or "of shape " .. table.concat(variable.shape, " x ")
    error(("%s: %s is %s, not a matrix or a stack of them"):format(path, variable.name, held), 0)
  end
  if not matrices.recognise(variable, o) then return recording.open(file, variable, o) end
  local _ <close> = file
  return matrices.open(file, variable, o)
end

return containers
