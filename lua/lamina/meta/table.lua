---@meta lamina.core.table

local core = {}

---The cells of a row, up to the last that is not empty.
---@class lamina.table_row
---@field [integer] string
---@field kinds string a letter for each cell: "n" for a number, "t" for text, "-" for missing
---@field count integer its cells, with the empty ones at the end
---@field line integer
---@field comment boolean whether the row begins with "#"

---@class lamina.table_request
---@field separator string
---@field decimal? string
---@field first_line integer
---@field width integer how many cells each row has
---@field columns integer[]
---@field matrix? boolean text without digits is missing, and so is an inner row of empty cells

---A delimited text file, held in memory.
---@class lamina.table_file
local File = {}

---The first rows that are not empty, split at `separator`; fewer if they are long.
---@param separator string
---@param count integer
---@param numbers_only? boolean leave out those without a number
---@return lamina.table_row[]
function File:head(separator, count, numbers_only) end

---Counts the cells in those rows of `head` that hold a number and are no comment.
---@param separator string
---@param count integer
---@param numbers_only? boolean
---@return integer numbers
---@return integer texts
function File:census(separator, count, numbers_only) end

---The numbers in the given columns, as f64 `[column, row]`.
---@param request lamina.table_request
---@return lamina.array values
---@return string last_label the first cell of the last row
---@return integer last_line
---@return integer before_gap the rows before the last empty line; 0 without one
function File:read(request) end

---Frees the text at once.
function File:close() end

---Loads a file.
---@param path string
---@return lamina.table_file
function core.open(path) end

---The rows as lines of CSV. An f32 reads back the same, other types get 14 digits; NaN is "nan".
---@param values lamina.array `[row, col]`
---@return string
function core.format(values) end

return core
