-- Strain fields in text: the reader for any file that no other has claimed.
local columns = require "lamina.io.strain_columns"
local field = require "lamina.io.field"
local matrix = require "lamina.io.strain_matrix"
local points = require "lamina.io.points"
local tables = require "lamina.io.table"
local temperature = require "lamina.io.temperature"
local thermal_text = require "lamina.io.thermal_text"

local strain = { series = thermal_text.series } -- in a folder, bare matrices are frames

local UNITS = {
  unit = { "plain", "percent", "microstrain" },
  length_unit = { "mm", "um", "cm", "m", "in", "px" },
}

strain.OPTIONS = {
  y_axis = {
    { "up", "down" },
    help = "Where y and v point in a strain table or matrix.",
    of_fields = true,
  },
}

---Text has no zero bytes. UTF-16 is claimed too, so that its refusal can name the remedy.
---@param head string
---@return boolean
function strain.recognise(head)
  return not head:find "\0" or head:find "^[\xFF\xFE][\xFF\xFE]" ~= nil
end

---@param path string
---@param o table
---@return table? description for `field.new`; nil for the frames of a recording
local function describe(path, o)
  local reader <close> = tables.open(path, o)
  local job = columns.identify(reader, o)
  local plain = job.format.name == "table"
  if plain and temperature.unit(o.unit or "") and #reader:matches { "x", "y" } == 0 then return end
  local bare = plain and matrix.is_bare(reader)
  for option, known in pairs(UNITS) do
    local listed = o[option] == nil
    for _, unit in ipairs(known) do
      listed = listed or unit == o[option]
    end
    if not listed then
      local message = "for strain, option '%s' is one of %s; got '%s'"
      reader:fail(message, option, table.concat(known, ", "), o[option])
    end
  end
  if not bare then return columns.read(job) end
  local kind = reader:preamble():match "^DaVis [^ ]+ ([^ ]+)"
  if kind and kind ~= "2D-image" then reader:fail("DaVis's '%s' export cannot be read", kind) end
  return matrix.read(reader, o)
end

---@param path string
---@param o table the checked options of `io.read`
---@return lamina.measurement
function strain.open(path, o)
  local description = describe(path, o)
  if not description then return thermal_text.open(path, o) end
  local made, reason = field.try(description)
  return made or error(("'%s' has %s"):format(path, reason), 0)
end

---Opens a strain field of any format, and keeps the points at which eyy is valid.
---@param path string
---@param given? lamina.read_options
---@return lamina.strain_field
function strain.read(path, given)
  local opened = require("lamina.io.read").open(path, given) --[[@as any]]
  if opened.kind ~= "field" then
    opened:close()
    error(("'%s' is not a strain field, but %s"):format(path, opened.format), 0)
  elseif not (opened.eyy and opened.eyy:isfinite():any()) then
    local message = "'%s' has no eyy, only %s; eyy follows from v where that has the unit of x and "
      .. "y (else pass pixel) and, in a matrix, a known direction (pass y_axis)"
    error(message:format(path, table.concat(opened.names, ", ")), 0)
  end
  opened:keep_valid "eyy"
  return opened
end

---Places the points of eyy on their lattice, or returns nil and the reason why they have none.
---@param given { x: lamina.array|table, y: lamina.array|table, eyy: lamina.array|table }
---@return lamina.strain_grid?
---@return string? reason
function strain.grid(given)
  if type(given) ~= "table" or not (given.x and given.y and given.eyy) then
    error("a field is a table with x, y and eyy, as lamina.io.strain returns", 2)
  end
  return points.lattice(given.x, given.y, given.eyy)
end

return strain
