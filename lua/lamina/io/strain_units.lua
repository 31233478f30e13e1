-- Brings the columns of a strain file to mm and plain strain.
local names = require "lamina.io.names"
local points = require "lamina.io.points"

local units = {}

---The size of a unit, as the file or else the option states it; nil if neither does.
---@param reader lamina.table_reader
---@param column integer
---@param sizes table<string, any>
---@param option? string
---@return any
function units.size(reader, column, sizes, option)
  local unit, name = reader.layout.units[column], reader.layout.names[column]
  local size, asked = unit and sizes[names.key(unit)], option and sizes[option]
  if unit and not size and names.key(unit) ~= "" then
    reader:fail("column %d ('%s') has the unknown unit '%s'", column, name, unit)
  elseif size and asked and size ~= asked then
    reader:fail("'%s' has the unit '%s', but the options say '%s'", name, unit, option)
  end
  return size or asked
end

---@param values lamina.array
---@param factor number
---@return lamina.array
function units.scaled(values, factor) return factor == 1 and values or values * factor end

---@param values lamina.array
---@param size number|"px" of their unit
---@param pixel? number mm
---@return lamina.array values
---@return "mm"|"px" unit
function units.length(values, size, pixel)
  local factor = size == "px" and pixel or size
  if type(factor) == "number" then return units.scaled(values, factor), "mm" end
  return values, "px"
end

---Whether values that state no unit are too large to be plain strain.
---@param values lamina.array
---@return boolean
function units.too_large(values) return 2 * values:abs():gt(1):sum() > values:isfinite():sum() end

---Tells percent from plain strain by the slopes of the displacements. Regressing the slopes on the
---strains, not the reverse, keeps their noise from biasing the ratio.
---@param found table<string, lamina.array> x, y and the quantities
---@return number? size
function units.by_gradient(found)
  if not (found.x + found.y):isfinite():all() then
    local placed, kept = (found.x + found.y):isfinite(), {}
    for role, values in pairs(found) do
      kept[role] = values:select(placed)
    end
    found = kept
  end
  if #found.x == 0 then return nil end
  local squares, products, slopes = 0, 0, points.slopes(found.x, found.y)
  for axis, pair in ipairs { { "exx", "u" }, { "eyy", "v" } } do
    local strain, displacement = found[pair[1]], found[pair[2]]
    if strain and displacement then
      local product = strain * select(axis, slopes(displacement))
      local valid = product:isfinite()
      squares = squares + (strain * strain):select(valid):sum()
      products = products + product:select(valid):sum()
    end
  end
  for _, size in ipairs { 1, 0.01 } do
    if products > squares * size / 5 and products < squares * size * 5 then return size end
  end
end

return units
