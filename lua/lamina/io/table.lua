-- Tables of numbers in delimited text.
local core = require "lamina.core.table"
local layout = require "lamina.io.layout"
local names = require "lamina.io.names"
local options = require "lamina.options"

local tables = {}

local RULES = { columns = { "table" }, separator = { "string" }, decimal = { { ".", "," } } }

---Passes on the results of pcall. A fault in a file names its own place, so it needs no prefix.
---@param ok boolean
---@param ... any
---@return any ...
local function unprefixed(ok, ...)
  if not ok then error(..., 0) end
  return ...
end

---A table whose header is known and whose numbers are still to be read.
---@class lamina.table_reader
---@field path string
---@field file lamina.table_file
---@field layout lamina.table_layout
---@field decimal? string
---@field keys table<string, string> `names.key` of any name, worked out once
local Reader = {}
Reader.__index = Reader

function Reader:__close() self.file:close() end

---Raises an error about the header.
---@param message string a format
---@param ... any
function Reader:fail(message, ...)
  local line = self.layout.header_line or self.layout.first_line
  error(("'%s' line %d: " .. message):format(self.path, line, ...), 0)
end

---The columns whose name or whole heading is a spelling of one of `wanted`.
---@param wanted string[]
---@return integer[]
function Reader:matches(wanted)
  local keys, found, key_of = {}, {}, self.keys
  for _, name in ipairs(wanted) do
    keys[key_of[name]] = true
  end
  for column, heading in ipairs(self.layout.headings) do
    if keys[key_of[self.layout.names[column]]] or keys[key_of[heading]] then
      found[#found + 1] = column
    end
  end
  return found
end

---The one column that matches. Raises if there is none, or more than one.
---@param wanted string[]
---@param cased? boolean whether letter case decides between two that match
---@return integer
function Reader:find(wanted, cased)
  local found, headings = self:matches(wanted), self.layout.headings
  if cased and #found == 2 then
    local a, b = self.layout.names[found[1]] == wanted[1], self.layout.names[found[2]] == wanted[1]
    if a ~= b then return found[a and 1 or 2] end
  end
  if #headings == 0 then
    self:fail("there is no header above the numbers to name the column '%s'", wanted[1])
  elseif #found == 0 then
    local listed = table.concat(headings, "', '", 1, math.min(#headings, 40))
    self:fail("no column is named '%s'; the header has '%s'", wanted[1], listed)
  elseif #found > 1 then
    local a, b = found[1], found[2]
    local message = "columns %d ('%s') and %d ('%s') both match '%s'"
    self:fail(message, a, headings[a], b, headings[b], wanted[1])
  end
  return found[1]
end

---@param columns integer[]
---@return lamina.array values f64 `[column, row]`
---@return string last_label the first cell of the last row
---@return integer last_line
---@return integer before_gap the rows before the last empty line; 0 without one
function Reader:read(columns)
  local request = {
    columns = columns,
    decimal = self.decimal,
    separator = self.layout.separator,
    first_line = self.layout.first_line,
    width = self.layout.width,
    matrix = self.layout.matrix,
  }
  return unprefixed(pcall(self.file.read, self.file, request))
end

---The same, for rows that must all be data.
---@param columns integer[]
---@return lamina.array values
---@return integer before_gap
function Reader:read_points(columns)
  local values, label, line, before_gap = self:read(columns)
  if names.is_summary(label) then
    error(
      ("'%s' line %d: the row '%s' is not a point; remove it"):format(self.path, line, label),
      0
    )
  end
  return values, before_gap
end

---The lines above the numbers, with single spaces between their words.
---@return string
function Reader:preamble()
  local lines = {}
  for _, row in ipairs(self.file:head(" ", self.layout.first_line - 1)) do
    if row.line < self.layout.first_line then lines[#lines + 1] = table.concat(row, " ") end
  end
  return table.concat(lines, "\n")
end

---@param keys table<string, string>
---@param name string
---@return string
local function remember_key(keys, name)
  keys[name] = names.key(name)
  return keys[name]
end

---@param path string
---@param o { separator: string?, decimal: string? }
---@return lamina.table_reader
function tables.open(path, o)
  local file = unprefixed(pcall(core.open, path))
  local found = layout.find(file, path, o.separator)
  local keys = setmetatable({}, { __index = remember_key })
  local reader = { path = path, file = file, layout = found, decimal = o.decimal, keys = keys }
  return setmetatable(reader, Reader)
end

---@param reader lamina.table_reader
---@param wanted? (string|integer)[]
---@return integer[]
local function choose_columns(reader, wanted)
  local columns = {}
  for column = 1, wanted and 0 or reader.layout.width do
    if not reader.layout.is_text[column] then columns[#columns + 1] = column end
  end
  for i, name in ipairs(wanted or {}) do
    columns[i] = type(name) == "string" and reader:find { name } or math.tointeger(name)
    if not columns[i] then error("a column is a name or an integer, got " .. tostring(name), 3) end
  end
  if wanted and #columns == 0 then error("option 'columns' must list at least one column", 3) end
  if #columns == 0 then reader:fail "every column is mostly text" end
  return columns
end

---@class lamina.table
---@field rows integer
---@field columns lamina.array[] f64, with NaN for missing cells
---@field names string[] without units; empty if the file has no header
---@field units table<integer, string> for the columns that state one

---Reads the columns given by name or number, or else every column that is not text.
---@param path string
---@param given? { columns: (string|integer)[]?, separator: string?, decimal: string? }
---@return lamina.table
function tables.read(path, given)
  local o = options.read(given, RULES)
  local reader <close> = tables.open(path, o)
  local columns = choose_columns(reader, o.columns)
  local values = reader:read(columns)
  local result = { rows = values:size(2), columns = {}, names = {}, units = {} }
  for i, column in ipairs(columns) do
    result.columns[i] = values[i]
    result.names[i], result.units[i] = reader.layout.names[column], reader.layout.units[column]
  end
  return result
end

return tables
