-- lamina.help: what the annotations say about a function, a module or an object.
local runtime = require "lamina.runtime"
local sorted_keys = require("lamina.options").sorted_keys
local terminal = require "lamina.terminal"

-- The tree of the API holds this function too, so it is read on the first call.
local function api() return require "lamina.api" end

---@param text string
---@param first string
---@return string
local function paragraph(text, first)
  local words = {}
  for word in text:gmatch "%S+" do
    words[#words + 1] = word
  end
  return terminal.flow(words, first)
end

---@param rows [string, string][]
---@return string?
local function two_columns(rows)
  local width, lines = 0, {}
  for _, row in ipairs(rows) do
    width = math.max(width, terminal.width(row[1]))
  end
  for i, row in ipairs(rows) do
    lines[i] = paragraph(row[2], "  " .. terminal.pad(row[1], width + 2))
  end
  return lines[1] and table.concat(lines, "\n")
end

---@param entry lamina.api_entry
---@return string?
local function details(entry)
  local rows = {}
  for i, row in ipairs(api().details(entry)) do
    local alias = api().types[row.type]
    local type = alias and alias.type or row.type
    local remark = row.text ~= "" and ": " .. row.text or ""
    rows[i] = { (row.is_option and "  " or "") .. row.label, type .. remark }
  end
  return two_columns(rows)
end

---@param entry lamina.api_entry
---@return string?
local function members(entry)
  local rows = {}
  for i, name in ipairs(sorted_keys(entry.members)) do
    rows[i] = { (entry.kind == "class" and ":" or "") .. name, api().summary(entry.members[name]) }
  end
  return two_columns(rows)
end

---@param entry lamina.api_entry
---@return string
local function page(entry)
  local heading = entry.kind == "function" and api().signature(entry) or entry.name
  local parts = { heading .. (entry.type and " = " .. entry.type or "") }
  if entry.text ~= "" then parts[1] = parts[1] .. "\n" .. paragraph(entry.text, "  ") end
  parts[#parts + 1] = details(entry)
  parts[#parts + 1] = members(entry)
  local example = require("lamina.api.examples").of(entry)
  parts[#parts + 1] = example and "Example:\n  " .. example:gsub("\n", "\n  ")
  return table.concat(parts, "\n\n")
end

---A name may be both a module and a type, as "mesh" is; a method's own name may be in several.
---@param name string
---@return lamina.api_entry[]
local function named(name)
  local entries, short = api().entries, name:gsub("^lamina%.", "")
  local found = { entries[name] or entries["lamina." .. short] or entries[short] }
  found[#found + 1] = api().types["lamina." .. short]
  found[1] = found[1] or entries[short:gsub("%.", ":")]
  if found[1] then return found end
  local shorts = {}
  for i, full in ipairs(sorted_keys(entries)) do
    shorts[i] = full:gsub("^lamina%.", "")
    found[#found + 1] = full:match "[%w_]*$" == short and entries[full] or nil
  end
  if not found[1] then runtime.check_name("name", short, shorts) end
  return found
end

---A method from C is known only to its objects, whose metatables the registry holds by name.
---@param method function
---@return lamina.api_entry?
local function bound_method(method)
  for name, class in pairs(api().types) do
    local index = (debug.getregistry()[name] or {}).__index
    if name == "lamina.array" then index = require("lamina.array").zeros(1) end
    for key, entry in pairs(index and class.members or {}) do
      if index[key] == method then return entry end
    end
  end
end

---Prints the signature, options and an example of a function, or the contents of a module or of an
---object. Without a subject it lists the modules.
---
---    lamina.help "mesh.layered"
---@param subject? any a function, a module, an object, or a name such as "array:mean"
return function(subject)
  local entries = type(subject) == "string" and named(subject)
    or { subject == nil and api().root or api().of(subject) or bound_method(subject) }
  if not entries[1] then error(("there is no help on this %s value"):format(type(subject)), 2) end
  for i, entry in ipairs(entries) do
    print((i > 1 and "\n" or "") .. page(entry))
  end
end
