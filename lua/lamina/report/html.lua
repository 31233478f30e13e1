-- Users' values as HTML text.
local text = require "lamina.plot.text"

local html = {}

local ENTITIES = {
  ["&"] = "&amp;",
  ["<"] = "&lt;",
  [">"] = "&gt;",
  ['"'] = "&quot;",
  ["'"] = "&#39;",
}
local DASH = "\u{2013}"

---Formats a number for reading. An integer is exact unless digits are asked for.
---@param value number
---@param digits? integer significant digits; by default 4, or all those of a whole part
---@return string
function html.number(value, digits)
  if type(value) ~= "number" then error("expected a number, got " .. type(value), 2) end
  if digits ~= nil and (math.type(digits) ~= "integer" or digits < 1 or digits > 17) then
    error(("digits must be an integer from 1 to 17, got %s"):format(digits), 2)
  end
  if value ~= value then return DASH end
  if math.abs(value) == math.huge then return value > 0 and "∞" or "\u{2212}∞" end
  if digits then return text.significant(value, digits) end
  if math.type(value) == "integer" then return (tostring(value):gsub("-", "\u{2212}")) end
  local size = math.abs(value)
  return size >= 1e4 and size < 1e6 and text.fixed(value, 0) or text.significant(value, 4)
end

---Shows a string, a number or a boolean as text that is safe in elements and in attributes.
---@param value any
---@return string
function html.escape(value)
  if type(value) == "number" then return html.number(value) end
  if type(value) == "boolean" then return value and "yes" or "no" end
  if type(value) ~= "string" then
    error("a report shows strings, numbers and booleans, got " .. type(value), 0)
  end
  return (text.clean(value):gsub("[&<>\"']", ENTITIES))
end

---An element that holds a value as text, or nothing if the value is nil or empty.
---@param tag string a name, with any attributes after it
---@param value any
---@return string
function html.element(tag, value)
  if value == nil or value == "" then return "" end
  return ("<%s>%s</%s>"):format(tag, html.escape(value), tag:match "^%w+")
end

---Joins what `render` makes of each item.
---@generic T
---@param items T[]
---@param render fun(item: T, index: integer): string
---@return string
function html.each(items, render)
  local parts = {}
  for i = 1, #items do
    parts[i] = render(items[i], i)
  end
  return table.concat(parts, "\n")
end

---@param items any[]
---@return string
function html.list(items)
  if #items == 0 then return "" end
  return "<ul>" .. html.each(items, function(item) return html.element("li", item) end) .. "</ul>"
end

return html
