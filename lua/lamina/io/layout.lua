-- Finds a table's separator, header and units from its first rows.
local names = require "lamina.io.names"

local layout = {}

local SEPARATORS = { ";", "\t", ",", "|", " " }
local HEAD_ROWS = 200
local MOST_MASKED_ROWS = 8192
local LONGEST_HEADING = 256 -- or brackets that never close would join a whole row, slowly

---@param row lamina.table_row
---@param kind string
---@return integer
local function count(row, kind)
  if not row.kinds:find(kind, 1, true) then return 0 end
  return row.kinds:find("^" .. kind .. "*$") and #row or select(2, row.kinds:gsub(kind, ""))
end

---@param row lamina.table_row
---@param column integer
---@return string
local function kind_of(row, column) return row.kinds:sub(column, column) end

---The right separator sets the most numbers free, and of two that tie it leaves less text.
---@param file lamina.table_file
---@param ... any which rows, as for `file:head`
---@return string
local function find_separator(file, ...)
  local best, scores = ";", {}
  for _, separator in ipairs(SEPARATORS) do
    local numbers, texts = file:census(separator, ...)
    scores[separator] = numbers - texts / 1e4
    if scores[separator] > scores[best] then best = separator end
  end
  -- Blanks split wherever tabs do, and also inside a label such as "Point 5".
  return best == " " and 2 * scores["\t"] > scores[" "] and "\t" or best
end

---A row with the pattern of numbers and text that accounts for the most numbers.
---@param rows lamina.table_row[]
---@return lamina.table_row?
local function typical_row(rows)
  local typical, most, numbers = nil, 1, {}
  for _, row in ipairs(rows) do
    if not row.comment then
      numbers[row.kinds] = (numbers[row.kinds] or 0) + count(row, "n")
      if numbers[row.kinds] >= most then
        typical, most = row, numbers[row.kinds]
      end
    end
  end
  return typical
end

---Tells data from a title such as "Width;66.3".
---@param row lamina.table_row
---@param typical lamina.table_row
---@return boolean
local function is_data(row, typical)
  for column in row.kinds:gmatch "()t" do
    if
      kind_of(typical, column --[[@as integer]]) == "n"
    then
      return false
    end
  end
  return not row.comment and 2 * count(row, "n") > count(typical, "n")
end

---@param row lamina.table_row
---@return boolean
local function is_units(row)
  local units = 0
  for column, cell in ipairs(row) do
    local kind = kind_of(row, column)
    if kind == "n" and cell ~= "1" then return false end
    if kind == "t" and (names.is_unit(cell) or names.split(cell) == "") then units = units + 1 end
  end
  return units > 0 and 2 * units >= count(row, "t") or not table.concat(row):find "[^-]"
end

---Rejoins what the separator cut apart in headings such as "F[0,1]" and "x (mm)".
---@param row lamina.table_row
---@param separator string
---@return string[]
local function headings(row, separator)
  local joined = {}
  for _, cell in ipairs(row) do
    local last = joined[#joined]
    local has_room = last and #last < LONGEST_HEADING
    if has_room and (last:find "[[(][^])]*$" or separator == " " and cell:find "^[[(]") then
      joined[#joined] = last .. separator .. cell
    else
      joined[#joined + 1] = cell:gsub('""', '"')
    end
  end
  return joined
end

---The position of the header among the rows above `first`: the nearest row of text that spans the
---table, else a comment that does so exactly, else the nearest of any width above one.
---@param rows lamina.table_row[]
---@param first integer
---@param width integer
---@param separator string
---@return integer?
local function find_header(rows, first, width, separator)
  local comment, narrow
  for index = first - 1, 1, -1 do
    local row = rows[index]
    local under_names = index > 1 and #rows[index - 1] >= #row and is_units(row)
    if count(row, "t") > 0 and count(row, "n") == 0 and not under_names then
      if row.comment then
        comment = comment or #headings(row, separator) == width and index or nil
      elseif #row >= width then
        return index
      elseif #row > 1 then
        narrow = narrow or index
      end
    end
  end
  return comment or narrow
end

---The columns that hold more text than numbers, from the row at `first` on.
---@param rows lamina.table_row[]
---@param first integer
---@return table<integer, boolean>
local function text_columns(rows, first)
  local rows_like, excess, is_text = {}, {}, {}
  for index = first, #rows do
    local kinds = rows[index].comment and "" or rows[index].kinds
    rows_like[kinds] = (rows_like[kinds] or 0) + 1
  end
  for kinds, times in pairs(rows_like) do
    for column, kind in kinds:gmatch "()([nt])" do
      excess[column] = (excess[column] or 0) + (kind == "t" and times or -times)
      is_text[column] = excess[column] > 0
    end
  end
  return is_text
end

---@class lamina.table_layout
---@field separator string
---@field header_line? integer
---@field first_line integer where the data begin
---@field width integer
---@field typical lamina.table_row a row of the data
---@field head? lamina.table_row[] the first rows
---@field headings string[] as written; empty without a header
---@field names string[] the headings without their units
---@field units table<integer, string> by column, for those that state one
---@field matrix? boolean
---@field is_text table<integer, boolean> by column

---Takes a cell of the row of units. Returns whether it agrees with the heading.
---@param found lamina.table_layout
---@param column integer
---@param cell string
---@return boolean
local function add_unit(found, column, cell)
  local unit, stated = cell:match "^[[(](.*)[])]$" or cell, found.units[column]
  if cell == "" or stated and names.key(unit) == "" then return true end
  if stated and names.key(stated) == names.key(unit) then return true end
  if stated and names.is_unit(stated) then return false end
  -- What the heading has in brackets is then part of the name, as in "Strain (gauge 2)".
  found.names[column], found.units[column] = found.headings[column], unit
  return true
end

---@param found lamina.table_layout
---@param header lamina.table_row
---@param below lamina.table_row
---@param path string
local function read_header(found, header, below, path)
  found.headings = headings(header, found.separator)
  found.header_line, found.first_line, found.width = header.line, header.line + 1, #found.headings
  for column, heading in ipairs(found.headings) do
    found.names[column], found.units[column] = names.split(heading)
  end
  if not is_units(below) then return end
  found.first_line = below.line + 1
  if found.separator == " " and #below ~= found.width then
    error(
      ("'%s' line %d: %d units for %d columns"):format(path, below.line, #below, found.width),
      0
    )
  end
  for column = 1, math.min(#below, found.width) do
    if not add_unit(found, column, below[column]) then
      local message = "'%s' line %d: the unit '%s' contradicts the heading '%s'"
      error(message:format(path, below.line, below[column], found.headings[column]), 0)
    end
  end
end

---Whether rows without numbers end in one that repeats a word for "not a number".
---@param head fun(separator: string): lamina.table_row[]
---@return boolean
local function ends_masked(head)
  for _, separator in ipairs(SEPARATORS) do
    local row = table.remove(head(separator))
    if not row or count(row, "t") == 0 then return true end
    if not row.comment and row[#row - 1] == row[#row] then return true end
  end
  return false
end

---A matrix may begin with a great many masked rows, so the second look goes past them. Going past
---titles would lose the header.
---@param file lamina.table_file
---@param path string
---@param given? string
---@return string separator
---@return lamina.table_row[] rows
---@return lamina.table_row typical
---@return boolean whole whether no row was passed over
local function first_rows(file, path, given)
  for _, most in ipairs { HEAD_ROWS, MOST_MASKED_ROWS } do
    local function head(separator) return file:head(separator, most, most > HEAD_ROWS) end
    local separator = given or find_separator(file, most, most > HEAD_ROWS)
    local rows = head(separator)
    local typical = typical_row(rows)
    if typical then return separator, rows, typical, most == HEAD_ROWS end
    if most == HEAD_ROWS and not ends_masked(head) then break end
  end
  error(("'%s' has no rows of numbers near its top, within %d rows"):format(path, HEAD_ROWS), 0)
end

---Lays out a matrix, which has no header and may spell "not a number" in any language.
---@param found lamina.table_layout
---@param file lamina.table_file
function layout.as_matrix(found, file)
  local first, width, count_of_cells = nil, #found.typical, found.typical.count
  for _, row in ipairs(found.head or file:head(found.separator, HEAD_ROWS)) do
    -- A title has too few cells, or a spreadsheet has padded it with empty ones.
    local whole = #row >= count_of_cells - 1 and not row.kinds:find "-" and #row > 1
    local data = whole or count(row, "t") == 0 or count(row, "n") > count(row, "t")
    first = first or not row.comment and data and row.line or nil
    if first and not row.comment then width = math.max(width, #row) end
  end
  found.matrix, found.header_line, found.first_line = true, nil, first or found.typical.line
  found.width = width >= count_of_cells and count_of_cells or count_of_cells - 1
end

---@param file lamina.table_file
---@param path string
---@param given? string the separator
---@return lamina.table_layout
function layout.find(file, path, given)
  local separator, rows, typical, whole = first_rows(file, path, given == "tab" and "\t" or given)
  local first = 1
  while not is_data(rows[first], typical) or is_units(rows[first]) and rows[first] ~= typical do
    first = first + 1
  end
  local found = { separator = separator, headings = {}, names = {}, units = {} }
  found.typical, found.head = typical, whole and rows or nil
  found.is_text = text_columns(rows, first)
  local header = find_header(rows, first, #typical, separator)
  if header then
    read_header(found, rows[header], rows[header + 1], path)
    return found
  end
  -- Without a header, a faulty first row must not pass for a title.
  while first > 1 and count(rows[first - 1], "n") > 0 and not rows[first - 1].comment do
    first = first - 1
  end
  found.first_line, found.width = rows[first].line, #typical
  return found
end

return layout
