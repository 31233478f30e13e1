-- One quantity as a matrix of numbers, with no header and no coordinates. MatchID puts the quantity
-- and its unit into the file's name.
local FORMATS = require "lamina.io.formats"
local array = require "lamina.array"
local layout = require "lamina.io.layout"
local names = require "lamina.io.names"
local points = require "lamina.io.points"
local units = require "lamina.io.strain_units"

local LEAST_FRAME = 8 -- rows that an empty line parts from the next frame, as in thermal text

local matrix = {}

---Whether what passes for the header is none, a title, or a row of "not a number".
---@param reader lamina.table_reader
---@return boolean
function matrix.is_bare(reader)
  local headings = reader.layout.headings
  if #reader:matches { "x", "y" } > 0 then return false end
  if #headings > 2 and 2 * #headings < #reader.layout.typical then return true end
  if #headings == 2 and #reader.layout.typical > 3 then return true end
  for _, heading in ipairs(headings) do
    if heading ~= headings[1] then return false end
  end
  return true
end

---@param word? string
---@return string? quantity
local function quantity_of(word)
  for quantity, spellings in pairs(FORMATS[#FORMATS].columns or {}) do
    for _, spelling in ipairs(quantity ~= "x" and quantity ~= "y" and spellings or {}) do
      if names.key(spelling) == names.key(word or "") then return quantity end
    end
  end
end

---@param reader lamina.table_reader
---@param o table
---@return string quantity
---@return string? unit
local function named_in_path(reader, o)
  local stem = reader.path:match("[^/]*$"):gsub("%.[A-Za-z]+$", "")
  local word, unit = stem:match "([^_]-) *%[([^][]*)%]$"
  local named, asked = quantity_of(word or stem:match "[^_]*$"), quantity_of(o.field)
  if o.field and not asked then
    reader:fail("option 'field' must be eyy, exx, exy, u or v, got '%s'", o.field)
  elseif word and not (named or asked) then
    reader:fail("the file's name says '%s', which is none of eyy, exx, exy, u and v", word)
  end
  return named or asked or "eyy", unit
end

---@param reader lamina.table_reader
---@return lamina.array values [row, col]
---@return integer? block the rows of the last frame, if there seem to be several
local function read_values(reader)
  layout.as_matrix(reader.layout, reader.file)
  local columns = array.range(1, reader.layout.width)
  local values, before = reader:read_points(columns:totable())
  values = values:transpose()
  local top = #columns > 3 and values[1]:slice { 2, -1 } - columns:slice { 2, -1 }
  local first = top and top[1]
  if top and top:eq(first):all() and first >= -2 and first <= 0 and first % 1 == 0 then
    reader:fail "the first row numbers the columns; save the matrix without labels"
  end
  local block = #values - before
  return values, before >= math.max(LEAST_FRAME, block) and block > 1 and block or nil
end

---@param reader lamina.table_reader
---@param o table
---@return table? description for `field.new`; nil for what may be the frames of a recording
function matrix.read(reader, o)
  if not (o.step or o.describe) then
    reader:fail(
      "there is no header above the numbers; if they are a matrix, pass step, the distance "
        .. "between its points, or for temperatures pass unit"
    )
  end
  local quantity, stated = named_in_path(reader, o)
  local nodes, block = read_values(reader)
  if block and not o.step then return end
  if block and block >= LEAST_FRAME and #nodes % block == 0 then
    reader:fail("an empty line parts matrices of %d rows; a strain file holds one", block)
  end
  reader.layout.names, reader.layout.units = { quantity }, { stated }
  local step_size = names.LENGTHS[o.length_unit or (o.pixel or not o.step) and "px" or "mm"]
  local counts = array.range(0, math.max(#nodes, nodes:size(2)) - 1)
  local lines, length_unit = units.length(counts * (o.step or 1), step_size, o.pixel)
  local x, y = points.of_lines(lines:slice { 1, nodes:size(2) }, lines:slice { 1, #nodes })
  local values, unit = nodes:flatten(), "plain"
  if quantity == "u" or quantity == "v" then
    local size = units.size(reader, 1, names.LENGTHS)
    values, unit = units.length(values, size or step_size, o.pixel)
    if not (size or o.step) then unit = "unknown" end
  else
    local size = units.size(reader, 1, names.STRAINS, o.unit)
    if size or o.describe then
      values, unit = units.scaled(values, size or 1), size and "plain" or "unknown"
    elseif units.too_large(values) then
      reader:fail "the values are mostly above 1, too large for plain strain; pass unit"
    end
  end
  return {
    format = stated and "MatchID matrix" or "matrix",
    x = x,
    y = o.y_axis == "up" and 0 - y or y, -- the first row is the top one either way
    y_up = o.y_axis == "up",
    length_unit = length_unit,
    quantities = { [quantity] = values },
    units = { [quantity] = unit },
    derive = o.step ~= nil and o.y_axis ~= nil, -- the sign of dv/dy is open without y_axis
  }
end

return matrix
