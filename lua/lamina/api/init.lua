-- The public API as a tree: the modules of `lamina`, their functions, and the objects that those
-- return. Help, completion and the reference all read it.
local annotations = require "lamina.api.annotations"
local declarations = require "lamina.api.declarations"
local lamina = require "lamina"
local options = require "lamina.options"
local syntax = require "lamina.api.syntax"

-- Public objects hold these, but a user never handles one.
local INTERNAL = { ["lamina.mark"] = true, ["lamina.layout"] = true }

local api = {}

---Public functions that have no annotations.
---@type string[]
api.undeclared = {}

---Modules, functions, types and methods, by names such as "lamina.mesh.new" and "array:mean".
---@type table<string, lamina.api_entry>
api.entries = {}

---The classes and aliases that public functions take or return.
---@type table<string, lamina.api_entry>
api.types = {}

local by_value = {} ---@type table<any, lamina.api_entry>

---@param entry lamina.api_entry
---@param name string
---@return lamina.api_entry
local function publish(entry, name)
  api.entries[name] = setmetatable({ name = name }, { __index = entry })
  return api.entries[name]
end

---@param entry lamina.api_entry
local function add_types_of(entry)
  local mentions = { entry.type }
  local fields = entry.kind == "class" and declarations.fields(entry.name) or {}
  for _, items in ipairs { entry.params, entry.returns, fields } do
    for _, item in ipairs(items) do
      mentions[#mentions + 1] = item.type
    end
  end
  for _, named in ipairs(declarations.named_in(table.concat(mentions, " "))) do
    if not api.types[named.name] and not INTERNAL[named.name] then
      local public = setmetatable({ members = {} }, { __index = named })
      api.types[named.name] = public
      for name, method in pairs(named.members) do
        public.members[name] = publish(method, named.name:match "[^.]*$" .. ":" .. name)
        add_types_of(method)
      end
      add_types_of(named)
    end
  end
end

---A module that loads its parts on first use lists them as the fields of its class.
---@param module table
---@param class? lamina.api_entry
---@return string[]
local function member_names(module, class)
  local names = {}
  for name in pairs(module) do
    names[name] = not tostring(name):find "^%u" or nil
  end
  for _, field in ipairs(class and class.fields or {}) do
    names[field.name] = true
  end
  return options.sorted_keys(names)
end

---@param value any
---@param name string
---@param class? lamina.api_entry of a module
---@return lamina.api_entry?
local function add(value, name, class)
  if type(value) == "function" then
    local declared = declarations.of_function(value)
    if not declared then return table.insert(api.undeclared, name) end
    add_types_of(declared)
    by_value[value] = publish(declared, name)
  elseif type(value) == "table" then
    local module = annotations.entry("module", name)
    module.text, by_value[value], api.entries[name] = class and class.text or "", module, module
    local classes = {}
    for _, field in ipairs(class and class.fields or {}) do
      classes[field.name] = declarations.types[field.type]
    end
    for _, key in ipairs(member_names(value, class)) do
      -- A module whose library is absent is left out.
      local loaded, member = pcall(function() return value[key] end)
      module.members[key] = loaded and add(member, name .. "." .. key, classes[key]) or nil
    end
  end
  return by_value[value]
end

api.root = assert(add(lamina, "lamina", declarations.types.lamina))

---The entry of a module, of a function, or of an object's class.
---@param value any
---@return lamina.api_entry?
function api.of(value)
  if by_value[value] then return by_value[value] end
  local declared = type(value) == "function" and declarations.of_function(value)
  if declared and declared.class and api.types[declared.class] then
    return api.types[declared.class].members[declared.name]
  end
  local class = declarations.of_object(value)
  return class and api.types[class.name]
end

---@param type? string
---@return lamina.api_entry?
local function class_of(type) return type and api.types[type:match "^([%w_.]*)%f[|?\0]"] end

---What is declared about one step from an entry.
---@param entry lamina.api_entry
---@param step string
---@return lamina.api_entry?
local function declared_step(entry, step)
  if step == syntax.CALL then return class_of(entry.returns[1] and entry.returns[1].type) end
  for _, field in ipairs(entry.kind == "class" and declarations.fields(entry.name) or {}) do
    if field.name == step and not entry.members[step] then return class_of(field.type) end
  end
  return entry.members[step]
end

---Follows the expression that ends the code, and calls nothing: past a call only types are known.
---@param code string masked
---@param scope table values by name
---@param known? table<string, lamina.api_entry> for names that have no value
---@return lamina.api_entry? entry
---@return any value
function api.follow(code, scope, known)
  local value, entry = scope, nil ---@type any, lamina.api_entry?
  for i, step in ipairs(syntax.last_chain(code)) do
    if type(value) == "table" and step ~= syntax.CALL then
      value = value[step]
    else
      value = nil
    end
    entry = api.of(value)
      or entry and declared_step(entry, step)
      or i == 1 and (known or {})[step]
      or nil
  end
  return entry, value ~= scope and value or nil
end

---As in "lamina.mesh.layered(options) -> lamina.mesh".
---@param entry lamina.api_entry
---@return string
function api.signature(entry)
  local params, results = {}, {}
  for i, param in ipairs(entry.params) do
    params[i] = api.label(param)
  end
  for i, result in ipairs(entry.returns) do
    results[i] = result.type
  end
  local arrow = #results > 0 and " -> " .. table.concat(results, ", ") or ""
  return ("%s(%s)%s"):format(entry.name, table.concat(params, ", "), arrow)
end

---The first sentence about an entry.
---@param entry lamina.api_entry
---@return string
function api.summary(entry) return entry.text:match "^(.-%.) [%u`]" or entry.text end

---The source calls a table of options `given`, since `options` is the module that checks it.
---@param item lamina.api_item
---@return string
function api.label(item)
  local is_options = item.name == "given" and not item.type:find "^string"
  return (is_options and "options" or item.name) .. (item.optional and "?" or "")
end

---A function's parameters, each followed by its options, and then the results that have a remark.
---@param entry lamina.api_entry
---@return { label: string, type: string, text: string, is_option: boolean? }[]
function api.details(entry)
  local rows = {}
  local function add_row(label, item, is_option)
    rows[#rows + 1] = { label = label, type = item.type, text = item.text, is_option = is_option }
  end
  for _, param in ipairs(entry.params) do
    local keys = declarations.options(param.type)
    local is_spelt_out = #keys > 0 and param.type:find "^%b{}$"
    add_row(api.label(param), is_spelt_out and { type = "table", text = param.text } or param)
    for _, option in ipairs(keys) do
      add_row(api.label(option), option, true)
    end
  end
  for _, field in ipairs(entry.kind == "class" and declarations.fields(entry.name) or {}) do
    if not entry.members[field.name] then add_row(api.label(field), field) end
  end
  for _, result in ipairs(entry.returns) do
    if result.text ~= "" then add_row("-> " .. result.name, result) end
  end
  return rows
end

return api
