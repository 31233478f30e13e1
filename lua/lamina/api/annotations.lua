-- Reads the LuaLS annotations of a file. Lines that it does not understand are passed over.

---A parameter, a result or a field.
---@class lamina.api_item
---@field name string
---@field type string
---@field text string
---@field optional? boolean

---A module, a function, a class or an alias.
---@class lamina.api_entry
---@field kind "module"|"function"|"class"|"alias"
---@field name string
---@field text string
---@field params lamina.api_item[]
---@field returns lamina.api_item[]
---@field fields lamina.api_item[]
---@field members table<string, lamina.api_entry> a module's functions, or a class's methods
---@field parents string[]
---@field example? string
---@field type? string what an alias stands for
---@field line? integer
---@field owner? string the variable that holds a function
---@field class? string of that variable
---@field is_method? boolean
---@field is_native? boolean whether a class is written in C
---@field hidden? boolean private, or marked `@nodoc`

local annotations = {}

---@param kind string
---@param name string
---@return lamina.api_entry
function annotations.entry(kind, name)
  return {
    kind = kind,
    name = name,
    text = "",
    params = {},
    returns = {},
    fields = {},
    members = {},
    parents = {},
  }
end

local BRACKETS = { ["("] = "^%b()", ["{"] = "^%b{}", ["["] = "^%b[]", ["<"] = "^%b<>" }

---A type ends at the first space outside brackets, except after the colon of a function's results.
---@param text string
---@return string type
---@return string rest
local function split_type(text)
  local at = 1
  while at <= #text do
    local character = text:sub(at, at)
    local goes_on = text:sub(1, at - 1):find "^fun.*[:,]$"
    if character == " " and not goes_on then break end
    at = (BRACKETS[character] and select(2, text:find(BRACKETS[character], at)) or at) + 1
  end
  return text:sub(1, at - 1), text:sub(at + 1)
end

---@param text string as in "width? number in mm"
---@return lamina.api_item
local function named_item(text)
  local name, mark, rest = text:match "^([^%s?]*)(%??)%s*(.*)"
  local type, remark = split_type(rest)
  return { name = name, type = type, text = remark, optional = mark == "?" }
end

---The fields of a type that is written out, as in "{ seed?: integer }".
---@param type string
---@return lamina.api_item[]
function annotations.inline_fields(type)
  local fields = {}
  local rest = (type:match "^%b{}" or "{}"):sub(2, -2):gsub("^%s*%b[]: %S+", "") -- past a list part
  while rest:find "^%s*[%w_]+%??:" do
    local name, mark, after = rest:match "^%s*([%w_]+)(%??):%s*(.*)"
    local field_type
    field_type, rest = split_type(after)
    local optional = mark == "?" or field_type:find "%?,?$" ~= nil
    field_type = field_type:gsub("%??,?$", "")
    fields[#fields + 1] = { name = name, type = field_type, text = "", optional = optional }
  end
  return fields
end

---@type table<string, fun(entry: lamina.api_entry, text: string)>
local TAGS = {
  param = function(entry, text) table.insert(entry.params, named_item(text)) end,
  nodoc = function(entry) entry.hidden = true end,
  private = function(entry) entry.hidden = true end,
  package = function(entry) entry.hidden = true end,
}

-- After a result's name and a comma, these start another result and not a remark.
local TYPE_STARTS = { lamina = true, number = true, integer = true, string = true, table = true }

TAGS["return"] = function(entry, text)
  local type, rest = split_type(text)
  local name, remark = rest:match "^([%w_]*),?%s*(.*)"
  local more = rest:match "^[%w_]+, (.*)"
  if more and not TYPE_STARTS[more:match "^%l*"] then more = nil end
  table.insert(entry.returns, { name = name, type = type, text = more and "" or remark })
  if more then TAGS["return"](entry, more) end
end

function TAGS.field(entry, text)
  if text:find "^private " or text:find "^package " or text:find "^%[" then return end
  table.insert(entry.fields, named_item(text))
end

function TAGS.class(entry, text)
  entry.kind, entry.name = "class", text:match "^[%w_.]*"
  for parent in text:gmatch "[:,] (lamina%.[%w_]+)" do
    table.insert(entry.parents, parent)
  end
end

function TAGS.alias(entry, text)
  local item = named_item(text)
  entry.kind, entry.name, entry.type = "alias", item.name, item.type
  if entry.text == "" then entry.text = item.text end
end

---@param entry lamina.api_entry
---@param comment string without its dashes
local function add_comment(entry, comment)
  local tag, text = comment:match "^@(%a+)%s*(.*)"
  if tag then
    if TAGS[tag] then TAGS[tag](entry, text) end
  elseif entry.kind == "alias" and comment:find "^|" then
    entry.type = (entry.type .. "|" .. (comment:match "^|%s*(%S*)")):gsub("^|", "")
    if comment:find "#" then entry.text = entry.text .. comment:gsub("^|(.-) #(.*)", "%1,%2;") end
  elseif comment:find "^    " then
    entry.example = (entry.example and entry.example .. "\n" or "") .. comment:sub(5)
  elseif comment ~= "" then
    entry.text = entry.text .. (entry.text == "" and "" or " ") .. comment:match "^%s*(.*)"
  end
end

---@param entry lamina.api_entry
---@param line string the code below the comments
---@param classes table<string, string> by variable
---@return boolean
local function read_function(entry, line, classes)
  local path = line:match "^function ([%w_.:]+)%("
    or line:match "^local function ([%w_]+)%("
    or line:match "^return function%(" and ""
  if not path then return false end
  entry.owner, entry.name = path:match "^(.-)[.:]?([%w_]*)$"
  entry.class, entry.is_method = classes[entry.owner], path:find ":" ~= nil
  if entry.params[1] and entry.params[1].name == "self" then
    entry.is_method = table.remove(entry.params, 1) ~= nil
  end
  return true
end

---@param path string
---@return lamina.api_entry[] entries
---@return string? module that a file of declarations stands for
function annotations.read(path)
  local entries, classes, module, number = {}, {}, nil, 0
  local entry ---@type lamina.api_entry?
  for line in io.lines(path) do
    number = number + 1
    if line:find "^%-%-%-" then
      module = module or line:match "^%-%-%-@meta (%S+)"
      entry = entry or annotations.entry("function", "")
      add_comment(entry, line:sub(4))
    elseif entry or line:find "^function " then
      entry = entry or annotations.entry("function", "")
      entry.line = number
      if entry.kind == "class" then classes[line:match "^local ([%w_]+) =" or 0] = entry.name end
      if entry.kind ~= "function" or read_function(entry, line, classes) then
        entries[#entries + 1] = entry
      end
      entry = nil
    end
  end
  return entries, module
end

return annotations
