-- A strain field as a table with a row for each point, read as its entry in formats.lua describes.
local FORMATS = require "lamina.io.formats"
local array = require "lamina.array"
local field = require "lamina.io.field"
local names = require "lamina.io.names"
local units = require "lamina.io.strain_units"

local PLAIN = FORMATS[#FORMATS].columns --[[@as table<string, string[]>]]
local QUANTITIES = field.QUANTITIES
local PLACED = { "x", "y", table.unpack(QUANTITIES) }
local ROLES = { "x", "y", "column", "row", table.unpack(QUANTITIES) }

---One file on its way to a field.
---@class lamina.strain_reading
---@field reader lamina.table_reader
---@field format lamina.strain_format
---@field o table
---@field columns table<string, integer> by role: x, y, column, row and the quantities
---@field found table<string, lamina.array> by role
---@field units table<string, string> by role
---@field details table<string, string?>
---@field nodes? number how many rows a banner promises
---@field in_image? boolean whether column and row take the place of x and y

---Makes a header of a banner, which quotes a label and a unit for x, for y and for the vectors.
---@param job lamina.strain_reading
---@return boolean matched
local function read_banner(job)
  local rows, columns, labels = job.reader:preamble():gsub("[,;]", " "):match(job.format.banner)
  if not rows then return false end
  local x, y, vectors = labels:match(('"[^"]*" "([^"]*)" ?'):rep(3))
  if not x then job.reader:fail "the line above does not give the three units" end
  local layout, order = job.reader.layout, job.format.order --[[@as string[] ]]
  layout.headings, layout.names, layout.width = order, order, #order
  layout.units, job.nodes = { x, y, vectors, vectors }, (rows + 0.0) * columns
  return true
end

---@param job lamina.strain_reading
---@return boolean
local function has_format(job)
  for _, signature in ipairs(job.format.signatures) do
    local held = true
    for _, name in ipairs(signature) do
      held = held and #job.reader:matches { name } > 0
    end
    if held then return true end
  end
  return job.format.banner ~= nil and read_banner(job)
end

---@param job lamina.strain_reading
local function find_columns(job)
  local reader, format, columns = job.reader, job.format, job.columns
  local function spellings(role) return (format.columns or {})[role] or PLAIN[role] or {} end
  for _, role in ipairs(ROLES) do
    if #reader:matches(spellings(role)) > 0 then
      columns[role] = reader:find(spellings(role), format.cased)
    end
  end
  if not (columns.column and columns.row) or columns.column == columns.x then
    columns.column, columns.row = nil, nil
  end
  -- The image's coordinates stand in where the others are missing, or cannot be undeformed.
  local usable = columns.x and columns.y and (not format.deformed or columns.u and columns.v)
  if columns.column and (job.o.pixel or not usable) then
    job.in_image = true
  else
    columns.x, columns.y =
      columns.x or reader:find(spellings "x"), columns.y or reader:find(spellings "y")
  end
  if not (columns.eyy or columns.exx or columns.exy or columns.u or columns.v) then
    reader:find(spellings "eyy")
  end
end

---Reads the columns, and makes NaN what the program marks as invalid.
---@param job lamina.strain_reading
local function read_columns(job)
  local wanted, place, marks = {}, {}, {}
  for _, role in ipairs(ROLES) do
    if job.columns[role] then
      wanted[#wanted + 1], place[role] = job.columns[role], #wanted + 1
    end
  end
  for _, mark in ipairs(job.format.marks or {}) do
    if #job.reader:matches { mark.column } > 0 then
      wanted[#wanted + 1], marks[mark] = job.reader:find { mark.column }, #wanted + 1
    end
  end
  local values = job.reader:read_points(wanted)
  if job.nodes and values:size(2) ~= job.nodes then
    local message = "the line above promises %.0f points, but %d follow; the file may be cut short"
    job.reader:fail(message, job.nodes, values:size(2))
  end
  for role, index in pairs(place) do
    job.found[role] = values[index]
  end
  for mark, index in pairs(marks) do
    local valid = mark.minimum and values[index]:ge(mark.minimum) or values[index]:ne(mark.invalid)
    for _, name in ipairs(mark.misplaced and PLACED or QUANTITIES) do
      job.found[name] = job.found[name] and array.where(valid, job.found[name], 0 / 0)
    end
  end
end

---Quantities that are 0 together are missing. If that is so everywhere, the file lacks them.
---@param job lamina.strain_reading
local function drop_zeros(job)
  local marked, filled = job.format.zero_marks or {}, nil
  for _, name in ipairs(marked) do
    local nonzero = job.found[name] and job.found[name]:abs():gt(0)
    filled = filled and nonzero and filled:maximum(nonzero) or filled or nonzero
  end
  for _, name in ipairs(filled and marked or {}) do
    local values = job.found[name]
    job.found[name] = values and filled:any() and array.where(filled, values, 0 / 0) or nil
  end
end

---The size of the unit of x and y.
---@param job lamina.strain_reading
---@return table<string, number|"px"> sizes
local function position_sizes(job)
  local reader, o, format = job.reader, job.o, job.format
  local stated = format.stated_unit and reader:preamble():match(format.stated_unit)
  local sizes = {}
  for _, role in ipairs { "x", "y" } do
    local column = job.columns[role]
    if column then
      reader.layout.units[column] = reader.layout.units[column] or stated
      sizes[role] = units.size(reader, column, names.LENGTHS, o.length_unit)
    end
  end
  local open = format.name == "table" and o.pixel and "px" or "mm"
  local assumed = names.LENGTHS[o.length_unit or format.length_unit or open]
  if not (sizes.x and sizes.y) and (sizes.x or sizes.y or assumed) ~= assumed then
    reader:fail "only one of x and y states its unit; pass length_unit"
  end
  sizes.x, sizes.y = sizes.x or assumed, sizes.y or assumed
  if (sizes.x == "px") ~= (sizes.y == "px") then reader:fail "only one of x and y is in pixels" end
  if o.pixel and sizes.x ~= "px" and not job.in_image then
    reader:fail "option 'pixel' is given, but x and y are not in pixels"
  end
  return sizes
end

---Brings lengths to mm or px, and positions to those before the load.
---@param job lamina.strain_reading
---@param y_up boolean
local function convert_lengths(job, y_up)
  local found, sizes = job.found, position_sizes(job)
  for position, displacement in pairs { x = "u", y = "v" } do
    if found[displacement] then
      local size = units.size(job.reader, job.columns[displacement], names.LENGTHS)
      found[displacement], job.units[displacement] =
        units.length(found[displacement], size or sizes[position], job.o.pixel)
    end
    if not job.in_image then
      found[position], job.units[position] =
        units.length(found[position], sizes[position], job.o.pixel)
    end
  end
  if job.in_image then
    found.x, job.units.x = units.length(found.column, "px", job.o.pixel)
    found.y = units.length(y_up and 0 - found.row or found.row, "px", job.o.pixel)
    found.column, found.row = nil, nil
  elseif job.format.deformed and job.units.u == job.units.x and job.units.v == job.units.y then
    found.x, found.y = found.x - found.u, found.y - found.v
  elseif job.format.deformed then
    job.details.positions = "deformed, for want of displacements to subtract"
  end
end

---@param job lamina.strain_reading
local function convert_strains(job)
  local found, o, by_gradient = job.found, job.o, nil
  for _, name in ipairs { "eyy", "exx", "exy" } do
    -- ARAMIS keeps its shear strain plain while the normal strains are in percent.
    local either = job.format.percent_or_plain and name ~= "exy"
    local asked = (either or not job.format.percent_or_plain) and o.unit or nil
    local column, stated = job.columns[name], job.reader.layout.units
    if either and column and names.key(stated[column] or "") == "" then
      stated[column] = nil -- a dash in a row of units may be a mere placeholder
    end
    local size = found[name] and units.size(job.reader, column, names.STRAINS, asked)
    if found[name] and not size and either then
      by_gradient = by_gradient or units.by_gradient(found)
      size = by_gradient
      job.details.strain_unit = size
        and (size == 1 and "plain" or "percent") .. ", by the displacements"
    end
    if size then
      found[name] = units.scaled(found[name], size)
    elseif found[name] and (either or units.too_large(found[name])) then
      local cause = either and "no displacements tell percent from plain strain"
        or "is mostly above 1, too large for plain strain"
      if not o.describe then job.reader:fail("%s states no unit and %s; pass unit", name, cause) end
      job.units[name] = "unknown"
    end
  end
end

---@param job lamina.strain_reading
---@return boolean
local function points_up(job)
  if job.o.y_axis then return job.o.y_axis == "up" end
  local y = job.found.y -- under a banner, the rows run from the top of the image down
  return job.nodes and y[1] > y[#y] or job.format.y_up or false
end

local columns = {}

---The file's format and the work of reading it, which has not begun.
---@param reader lamina.table_reader
---@param o table
---@return lamina.strain_reading
function columns.identify(reader, o)
  local job = { reader = reader, o = o, columns = {}, found = {}, units = {}, details = {} }
  for _, format in ipairs(FORMATS) do
    job.format = format
    if has_format(job) then break end
  end
  return job
end

---@param job lamina.strain_reading
---@return table description for `field.new`
function columns.read(job)
  find_columns(job)
  read_columns(job)
  drop_zeros(job)
  local found, y_up = job.found, points_up(job)
  convert_lengths(job, y_up)
  convert_strains(job)
  if job.format.shear_up and found.exy and not y_up then
    found.exy = 0 - found.exy
    job.details.y_axis = "exy has the opposite sign in the file, where it belongs to y pointing up"
  end
  return {
    format = job.format.name,
    x = found.x,
    y = found.y,
    pixels = found.column and { x = found.column, y = found.row },
    quantities = found,
    length_unit = job.units.x,
    units = job.units,
    y_up = y_up,
    details = job.details,
  }
end

return columns
