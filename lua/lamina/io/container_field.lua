-- Matrices in a container as a strain field.
local array = require "lamina.array"
local field = require "lamina.io.field"
local names = require "lamina.io.names"

local STRAINS = { eyy = true, exx = true, exy = true }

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
  local zeros = array.zeros { #y, #x }
  given.x, given.y = (zeros + x):flatten(), (zeros + y:reshape { #y, 1 }):flatten()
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
  return #variable.shape == 2 and (STRAINS[quantity_of(variable)] or o.step or unit) ~= nil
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

---@param file lamina.container
---@param variable lamina.variable of two axes
---@param o table
---@return lamina.strain_field
function matrices.open(file, variable, o)
  local scale, length_unit = matrices.scale(o.length_unit or o.pixel and "px" or "mm", o.pixel)
  if not scale then error(("unknown length_unit '%s'"):format(o.length_unit), 0) end
  local name, values = quantity_of(variable), file:read(variable.name):astype "f64"
  local size = scale
  if name ~= "u" and name ~= "v" then
    local unit = o.unit or variable.unit or "plain"
    name = STRAINS[name] and name or "eyy"
    size = names.STRAINS[names.key(unit)]
      or error(
        ("the unit of a strain must be plain, percent or microstrain, got '%s'"):format(unit),
        0
      )
    if
      not (o.unit or variable.unit or o.describe)
      and values:abs():gt(1):sum() > values:isfinite():sum() / 2
    then
      error(
        ("%s: %s is mostly above 1, too large for plain strain; pass unit"):format(
          file.path,
          variable.name
        ),
        0
      )
    end
  end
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
