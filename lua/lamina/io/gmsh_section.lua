-- Steps through the numbers of one section of a Gmsh file, alike for text and binary.
local array = require "lamina.array"
local scan = require "lamina.core.scan"
local Source = require "lamina.io.mesh_source"

---@class lamina.gmsh_section
---@field source lamina.mesh_source
---@field name string
---@field at integer the next byte; in text, the start of the line last read
---@field last integer the section's last byte
---@field private rows? lamina.mesh_rows of a text
---@field private row integer how many of them are read
---@field private pending number[] the rest of the line that `number` is reading
local Section = {}
Section.__index = Section

---@param source lamina.mesh_source
---@param name string
---@param first integer
---@param last integer
---@return lamina.gmsh_section
function Section.new(source, name, first, last)
  local section = { source = source, name = name, at = first, last = last, row = 0, pending = {} }
  section.rows = not source.binary and source:rows(first, last) or nil
  return setmetatable(section, Section)
end

function Section:cut_short()
  self.source:fail(self.last + 1, "$%s holds less than it announces", self.name)
end

---The next `count` lines of a text.
---@param count integer positive
---@return lamina.mesh_rows
function Section:lines(count)
  local rows, range = assert(self.rows), { self.row + 1, self.row + count }
  if range[2] > #rows.starts then self:cut_short() end
  self.row, self.at = range[2], rows.places[range[1]]
  local part = { source = self.source, values = rows.values, starts = rows.starts:slice(range) }
  part.lengths, part.places = rows.lengths:slice(range), rows.places:slice(range)
  return part
end

---@param layout string as for `scan.binary`
---@param count integer positive
---@return lamina.array records [record, field]
---@return lamina.mesh_origin
function Section:records(layout, count)
  if self.rows then
    local rows = self:lines(count)
    local message = ("expected %d numbers, got %%d"):format(#layout)
    Source.refuse(rows, rows.lengths:ne(#layout), message, rows.lengths)
    local values = rows.values:slice { rows.starts[1], rows.starts[1] + count * #layout - 1 }
    return values:reshape { count, #layout }, rows
  end
  local records, after = scan.binary(self.source.text, self.at, self.last, layout, count)
  if not records then self:cut_short() end
  local places = self.at + array.range(0, count - 1) * ((after - self.at) // count)
  self.at = after
  return assert(records), { source = self.source, places = places }
end

---One number of a heading.
---@param letter "i"|"l"|"d"
---@return number
function Section:number(letter)
  if not self.rows then return self:records(letter, 1):get(1, 1) end
  if #self.pending == 0 then
    local line = self:lines(1)
    local range = { line.starts[1], line.starts[1] + line.lengths[1] - 1 }
    self.pending = line.values:slice(range):flip(1):totable()
  end
  return table.remove(self.pending)
end

---@param letter "i"|"l"
---@return integer
function Section:integer(letter)
  local value = self:number(letter)
  if not math.tointeger(value) or math.abs(value) >= 2 ^ 53 then
    self.source:fail(self.at, "expected a whole number, got %g", value)
  end
  return math.floor(value)
end

---@param letter? "l" without it, the count is a line of text even in a binary file
---@return integer
function Section:count(letter)
  local count
  if letter or self.rows then
    count = self:integer "l"
  else
    local digits, after = self.source.text:match("^%s*(%d+)\r?\n()", self.at)
    count, self.at = math.tointeger(tonumber(digits)) or -1, after or self.at
  end
  if count < 0 then self.source:fail(self.at, "expected a count") end
  return count
end

---Whatever is left would be lost without a word.
function Section:finish()
  local left
  if self.rows then
    left = self.row < #self.rows.starts and self.rows.places[self.row + 1]
  else
    left = self.source.text:find("%S", self.at)
  end
  if left and left <= self.last then
    self.source:fail(left, "$%s holds more than it announces", self.name)
  end
end

return Section
