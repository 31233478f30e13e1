-- A report's tables.
local html = require "lamina.report.html"

-- What may come before the first digit of a formatted number.
local SIGNS = { "\u{2212}", "±", "≈", "≤", "≥" }
local BLANKS = { [""] = true, ["-"] = true, ["\u{2013}"] = true, ["\u{2014}"] = true }

---@param cell any
local function looks_numeric(cell)
  if type(cell) ~= "string" then return type(cell) == "number" end
  for _, sign in ipairs(SIGNS) do
    cell = cell:gsub(sign, "")
  end
  local _, words = cell:gsub("%a%a+", "") -- a unit or a "to" is fine; a sentence is not
  return cell:find "^[-+<>~( ]*%.?%d" ~= nil and words <= 2
end

---@param rows any[][]
---@param column integer
local function is_numeric(rows, column)
  local balance = 0
  for _, row in ipairs(rows) do
    local cell = row[column]
    if cell ~= nil and not BLANKS[cell] then
      balance = balance + (looks_numeric(cell) and 1 or -1)
    end
  end
  return balance > 0
end

---@param columns? string[]
---@param rows any[][]
---@return integer
local function count_columns(columns, rows)
  local count = columns and #columns or 0
  for i, row in ipairs(rows) do
    if type(row) ~= "table" then
      error(("row %d must be a table, got %s"):format(i, type(row)), 0)
    end
    if columns and #row > count then
      error(("row %d has %d cells, but there are %d columns"):format(i, #row, count), 0)
    end
    count = math.max(count, #row)
  end
  return count
end

---@param columns? string[]
---@param rows any[][]
---@return string
return function(columns, rows)
  local classes = {}
  for column = 1, count_columns(columns, rows) do
    classes[column] = is_numeric(rows, column) and ' class="number"' or ""
  end
  local function render_row(tag, row)
    local cells = html.each(classes, function(class, column)
      local content = row[column] == nil and "" or html.escape(row[column])
      return ("<%s%s>%s</%s>"):format(tag, class, content, tag)
    end)
    return "<tr>" .. cells .. "</tr>"
  end
  local head = columns and "<thead>" .. render_row("th", columns) .. "</thead>" or ""
  local body = html.each(rows, function(row) return render_row("td", row) end)
  return ('<div class="scroll"><table>%s<tbody>%s</tbody></table></div>'):format(head, body)
end
