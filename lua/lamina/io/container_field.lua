-- Matrices in a container as a strain field.
local array = require "lamina.array"
local field = require "lamina.io.field"
local names = require "lamina.io.names"
local points = require "lamina.io.points"
local units = require "lamina.io.strain_units"

local matrices = {}

---@param unit string of a length, or a name for pixels
---@param pixel? number mm
---@return number? scale nil for an unknown unit
---@return "mm"|"px" unit
function matrices.scale(unit, pixel)
  local size = names.LENGTHS[names.key(unit)]
  if size == "px" then return pixel or 1, pixel and "mm" or "px" end
  return tonumber(size), "mm"
end

---@param x lamina.array of the columns
---@param y lamina.array of the rows
---@param grids table<string, lamina.array> [row, col] by quantity
---@param given table the other options of `field.new`
---@return lamina.strain_field
function matrices.field(x, y, grids, given)
  given.x, given.y = points.of_lines(x, y)
  given.quantities = {}
  for name, values in pairs(grids) do
    given.quantities[name] = values:flatten()
  end
  return field.new(given)
end

---@param variable lamina.variable
---@return string
local function quantity_of(variable) return variable.name:match("[^/]*$"):lower() end

---A matrix is a strain field if its name or the options say so.
---@param variable lamina.variable
---@param o table
---@return boolean
function matrices.recognise(variable, o)
  local unit = o.unit and names.STRAINS[names.key(o.unit)]
  return #variable.shape == 2
    and (field.KINDS[quantity_of(variable)] == "strain" or (o.step or unit) ~= nil)
end

---The places along one axis: by `step`, or from the vector beside the matrix.
---@param file lamina.container
---@param variable lamina.variable
---@param axis integer
---@param o table
---@return lamina.array
local function places(file, variable, axis, o)
  local count = variable.shape[axis]
  local vector = file:find(variable.name:gsub("[^/]*$", "") .. (axis == 1 and "y" or "x"))
  if not o.step and vector and math.max(table.unpack(vector.shape)) == count then
    local stored = file:read(vector.name):astype("f64"):flatten()
    if #stored == count then return stored end
  end
  local step = o.step or o.describe and 1
  if not step then
    error(("%s: %s is a matrix without coordinates; pass step"):format(file.path, variable.name), 0)
  end
  return array.range(0, count - 1) * step
end

---The factor that makes a matrix plain strain.
---@param file lamina.container
---@param variable lamina.variable
---@param values lamina.array
---@param o table
---@return number
local function strain_size(file, variable, values, o)
  local unit = o.unit or variable.unit
  if not (unit or o.describe) and units.too_large(values) then
    local message = "%s: %s is mostly above 1, too large for plain strain; pass unit"
    error(message:format(file.path, variable.name), 0)
  end
  local message = "the unit of a strain must be plain, percent or microstrain, got '%s'"
  return names.STRAINS[names.key(unit or "plain")] or error(message:format(unit), 0)
end

---@param file lamina.container
---@param variable lamina.variable of two axes
---@param o table
---@return lamina.strain_field
function matrices.open(file, variable, o)
  local scale, length_unit = matrices.scale(o.length_unit or o.pixel and "px" or "mm", o.pixel)
  if not scale then error(("unknown length_unit '%s'"):format(o.length_unit), 0) end
  local name = field.KINDS[quantity_of(variable)] and quantity_of(variable) or "eyy"
  local values = file:read(variable.name, 1, nil, nil, "f64")
  local size = field.KINDS[name] == "length" and scale or strain_size(file, variable, values, o)
  return matrices.field(
    places(file, variable, 2, o) * scale,
    places(file, variable, 1, o) * scale,
    { [name] = values * size },
    {
      format = file.format,
      length_unit = length_unit,
      derive = false,
      details = { variable = variable.name },
    }
  )
end

return matrices
