-- The API reference as Markdown: a page for each module, and one of all types.
local api = require "lamina.api"
local sorted_keys = require("lamina.options").sorted_keys

local NOTICE = "<!-- Written by `make reference` from the annotations in lua/lamina. -->"

---@param text string
---@return string
local function cell(text) return (text:gsub("|", "\\|")) end

---A type as code, with a link if it is one name.
---@param type string
---@return string
local function linked(type)
  if not api.types[type] then return ("`%s`"):format(cell(type)) end
  return ("[`%s`](types.md#%s)"):format(type, (type:gsub("%.", "")))
end

---@param entry lamina.api_entry
---@return string?
local function details(entry)
  local lines = { "| Name | Type | Meaning |", "|---|---|---|" }
  for _, row in ipairs(api.details(entry)) do
    local label = (row.is_option and "&emsp;`%s`" or "`%s`"):format(row.label)
    lines[#lines + 1] = ("| %s | %s | %s |"):format(label, linked(row.type), cell(row.text))
  end
  return lines[3] and table.concat(lines, "\n")
end

---@param parts string[] gains the entry's paragraphs, and those of its members
---@param entry lamina.api_entry
---@param level integer of its heading
---@param examples table<string, string>
local function add_entry(parts, entry, level, examples)
  local function add(paragraph) parts[#parts + 1] = paragraph ~= "" and paragraph or nil end
  add(("#"):rep(level) .. " " .. entry.name)
  if entry.kind == "function" then add("`" .. api.signature(entry) .. "`") end
  add(entry.type and "`" .. entry.type .. "`")
  add(entry.text)
  add(details(entry))
  local example = entry.example or entry.kind == "function" and examples[entry.name] or nil
  add(example and "    " .. example:gsub("\n", "\n    "))
  for _, name in ipairs(sorted_keys(entry.members)) do
    add_entry(parts, entry.members[name], level + 1, examples)
  end
end

---@param examples table<string, string>
---@return string[]
local function types_page(examples)
  local parts = { "# Types", "The objects and tables that functions take and return." }
  for _, name in ipairs(sorted_keys(api.types)) do
    add_entry(parts, api.types[name], 2, examples)
  end
  return parts
end

---@param examples table<string, string> by function
---@return table<string, string> pages by file name
return function(examples)
  local pages, rows = { ["types.md"] = types_page(examples) }, { "| Name | Job |", "|---|---|" }
  for _, name in ipairs(sorted_keys(api.root.members)) do
    local entry = api.root.members[name]
    pages[name .. ".md"] = {}
    add_entry(pages[name .. ".md"], entry, 1, examples)
    rows[#rows + 1] = ("| [%s](%s.md) | %s |"):format(entry.name, name, cell(api.summary(entry)))
  end
  pages["README.md"] = {
    "# API reference",
    "A `?` marks what may be left out. Indented names are the keys of the table above them. "
      .. "The methods of objects are under [Types](types.md). Examples are excerpts of the manual.",
    table.concat(rows, "\n"),
  }
  local texts = {}
  for name, parts in pairs(pages) do
    texts[name] = NOTICE .. "\n\n" .. table.concat(parts, "\n\n") .. "\n"
  end
  return texts
end
