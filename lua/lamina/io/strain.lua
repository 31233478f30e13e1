-- Strain fields exported as tables of points.
local FORMATS = require "lamina.io.formats"
local core = require "lamina.core.stats"
local names = require "lamina.io.names"
local options = require "lamina.options"
local tables = require "lamina.io.table"

local strain = {}

local PLAIN = FORMATS[#FORMATS] --[[@as table<string, string[]>]]

---@param reader lamina.table_reader
---@return lamina.strain_format
local function find_format(reader)
  for _, format in ipairs(FORMATS) do
    local held = true
    for _, name in ipairs(format.signature) do
      held = held and #reader:matches { name } > 0
    end
    if held and format.refusal then
      reader:fail("this looks like %s, which cannot be read: %s", format.name, format.refusal)
    end
    if held then return format end
  end
  return FORMATS[#FORMATS]
end

---The size of a column's unit, as the file or else the option states it; nil if neither does.
---@param reader lamina.table_reader
---@param column integer
---@param sizes table<string, any>
---@param option? string
---@return any
local function unit_size(reader, column, sizes, option)
  local unit, name = reader.layout.units[column], reader.layout.names[column]
  local size, asked = unit and sizes[names.key(unit)], option and sizes[option]
  if unit and not size and names.key(unit) ~= "" then
    reader:fail("column %d ('%s') has the unknown unit '%s'", column, name, unit)
  elseif size and asked and size ~= asked then
    reader:fail("'%s' has the unit '%s', but the options say '%s'", name, unit, option)
  end
  return size or asked
end

---@param reader lamina.table_reader
---@param format lamina.strain_format
---@param columns integer[]
---@param o table
---@return number x_factor
---@return number y_factor
---@return "mm"|"px" unit
local function length_factors(reader, format, columns, o)
  local assumed = names.LENGTHS[format.length_unit or o.pixel and "px" or "mm"]
  local x = unit_size(reader, columns[1], names.LENGTHS, o.length_unit)
  local y = unit_size(reader, columns[2], names.LENGTHS, o.length_unit)
  if not (x and y) and (x or y or assumed) ~= assumed then
    reader:fail "only one of x and y states its unit; pass length_unit"
  end
  x, y = x or assumed, y or assumed
  if (x == "px") ~= (y == "px") then reader:fail "only one of x and y is in pixels" end
  if x == "px" then return o.pixel or 1, o.pixel or 1, o.pixel and "mm" or "px" end
  if o.pixel then reader:fail "option 'pixel' is given, but x and y are not in pixels" end
  return x, --[[@as number]]
    y, --[[@as number]]
    "mm"
end

---@param reader lamina.table_reader
---@param columns integer[]
---@return lamina.array values
local function read_points(reader, columns)
  local values, label, line = reader:read(columns)
  if names.is_summary(label) then
    error(
      ("'%s' line %d: the row '%s' is not a point; remove it"):format(reader.path, line, label),
      0
    )
  end
  return values
end

---@param values lamina.array x, y and eyy, then the column of each mark
---@param marks lamina.validity_mark[]
---@return lamina.array mask
local function valid_rows(values, marks)
  local valid = values:isfinite():min(1)
  for i, mark in ipairs(marks) do
    local column = values[3 + i]
    valid = valid:minimum(mark.minimum and column:ge(mark.minimum) or column:ne(mark.invalid))
  end
  return valid
end

---@class lamina.strain_field
---@field format string
---@field x lamina.array
---@field y lamina.array
---@field eyy lamina.array plain strain
---@field length_unit "mm"|"px"
---@field skipped integer the number of invalid rows

---@class lamina.strain_options
---@field unit? "plain"|"percent"|"microstrain" of eyy, where the file states none
---@field length_unit? "mm"|"um"|"cm"|"m"|"in"|"px" of x and y, where the file states none
---@field pixel? number mm for each pixel
---@field separator? string
---@field decimal? "."|","

---Reads the valid points of a strain field, finding the columns x, y and eyy by name.
---@param path string
---@param given? lamina.strain_options
---@return lamina.strain_field
function strain.read(path, given)
  local rules = tables.with_text_options {
    unit = { { "plain", "percent", "microstrain" } },
    length_unit = { { "mm", "um", "cm", "m", "in", "px" } },
    pixel = { "positive" },
  }
  local o = options.read(given, rules)
  local reader <close> = tables.open(path, o)
  local format = find_format(reader)
  local marks = format.marks or {}
  local columns = {
    reader:find(format.x or PLAIN.x),
    reader:find(format.y or PLAIN.y),
    reader:find(format.eyy or PLAIN.eyy),
  }
  for i, mark in ipairs(marks) do
    columns[3 + i] = reader:find { mark.column }
  end
  local x_factor, y_factor, length_unit = length_factors(reader, format, columns, o)
  local strain_factor = unit_size(reader, columns[3], names.STRAINS, o.unit)
  local values = read_points(reader, columns)
  local valid = valid_rows(values, marks)
  local eyy = values[3]:select(valid)
  if #eyy == 0 then error(("'%s' has no valid point in %d rows"):format(path, #valid), 0) end
  if not strain_factor and eyy:abs():gt(1):mean() > 0.5 then
    reader:fail "eyy states no unit and is mostly above 1, too large for plain strain; pass unit"
  end
  return {
    format = format.name,
    x = values[1]:select(valid) * x_factor,
    y = values[2]:select(valid) * y_factor,
    eyy = eyy * (strain_factor or 1),
    length_unit = length_unit,
    skipped = #valid - #eyy,
  }
end

---@class lamina.strain_grid
---@field values lamina.array f64 `[row, col]`, with NaN where there is no point
---@field x lamina.array of each column, rising
---@field y lamina.array of each row, rising

---Places a field's points on their lattice, or returns nil and the reason why they have none.
---@param field { x: lamina.array|table, y: lamina.array|table, eyy: lamina.array|table }
---@return lamina.strain_grid?
---@return string? reason
function strain.grid(field)
  if type(field) ~= "table" or not (field.x and field.y and field.eyy) then
    error("a field is a table with x, y and eyy, as lamina.io.strain returns", 2)
  end
  local x, y, values = core.lattice(field.x, field.y, field.eyy)
  if not x then return nil, tostring(y) end
  return { values = values, x = x, y = y }
end

return strain
