---@meta lamina.core.scan

---The numbers of mesh files, between the bytes `first` and `last` of a string.
---@class lamina.core.scan
---@field max_bytes integer
local scan = {}

---Rows of any length.
---@class lamina.scanned_rows
---@field values lamina.array of all rows, one after another
---@field starts lamina.array the position of each row in `values`
---@field lengths lamina.array
---@field places lamina.array how many bytes after `first` each row begins

---Each line that is not blank is a row. Blanks separate its numbers, or else commas.
---@param text string
---@param first integer
---@param last integer
---@param commas? boolean
---@return lamina.scanned_rows? rows
---@return integer fault without rows: where something that is no number begins
---@return integer after and the byte after it
function scan.text(text, first, last, commas) end

---Records of little-endian fields, as [record, field], or nothing if the bytes are too few.
---@param bytes string
---@param first integer
---@param last integer
---@param layout string a letter for each field: i for 32-bit integers, l for 64-bit, d for doubles
---@param count integer
---@return lamina.array? records
---@return integer after
function scan.binary(bytes, first, last, layout, count) end

---The elements of a binary MSH 2 file, as the rows that its text form has.
---@param bytes string
---@param first integer
---@param last integer
---@param count integer
---@param nodes integer[] of each element type; 0 makes the type a fault
---@return lamina.scanned_rows? rows
---@return integer position after the rows, or of the fault
function scan.gmsh_elements(bytes, first, last, count, nodes) end

---For each integer of `wanted`, or each row of them, its first position in `known`, or 0.
---@param known lamina.array
---@param wanted lamina.array
---@return lamina.array
function scan.match(known, wanted) end

return scan
