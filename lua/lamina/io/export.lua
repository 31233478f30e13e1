-- Grids of numbers as CSV.
local export = {}

---Fourteen digits, with a decimal point whatever the locale's is, and NaN as "nan".
---@param values lamina.array [row, col]
---@param separator string
---@return string
function export.rows(values, separator)
  local lines = {}
  for i = 1, #values do
    lines[i] = table.concat(values[i]:totable(), " ")
  end
  lines[#lines + 1] = ""
  return (table.concat(lines, "\n"):gsub(",", "."):gsub("%-nan", "nan"):gsub(" ", separator))
end

return export
