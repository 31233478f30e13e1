-- Every annotation in lamina's own files, and the way from a value to its declaration.
local annotations = require "lamina.api.annotations"
local folders = require "lamina.folders"
local lfs = require "lfs"

local declarations = {}

---The folder of the Lua modules.
declarations.ROOT = assert(package.searchpath("lamina", package.path)):match "^(.*)/init%.lua$"

---Classes and aliases, by name.
---@type table<string, lamina.api_entry>
declarations.types = {}

---The functions, but not the methods, that each C module declares.
---@type table<string, lamina.api_entry[]>
declarations.bindings = {}

local by_place = {} ---@type table<string, lamina.api_entry> by "@file:line"

---Several files may add to one class.
---@param entry lamina.api_entry
local function add_type(entry)
  local known = declarations.types[entry.name]
  declarations.types[entry.name] = known or entry
  if not known then return end
  if known.text == "" then known.text = entry.text end
  table.move(entry.fields, 1, #entry.fields, #known.fields + 1, known.fields)
  table.move(entry.parents, 1, #entry.parents, #known.parents + 1, known.parents)
end

---@param path string
local function add_file(path)
  local entries, module = annotations.read(path)
  if module then declarations.bindings[module] = {} end
  for _, entry in ipairs(entries) do
    if entry.kind ~= "function" then
      add_type(entry)
    elseif entry.is_method and entry.class and not entry.hidden and not entry.name:find "^__" then
      declarations.types[entry.class].members[entry.name] = entry
      declarations.types[entry.class].is_native = module ~= nil
    elseif module then
      table.insert(declarations.bindings[module], entry)
    end
    by_place[("@%s:%d"):format(path, entry.line)] = entry
  end
end

---@param folder string
local function add_folder(folder)
  for _, name in ipairs(folders.list(folder)) do
    local path = folder .. "/" .. name
    if name:find "%.lua$" then add_file(path) end
    if not name:find "%." and lfs.attributes(path, "mode") == "directory" then add_folder(path) end
  end
end

---The function that a loaded C module has for a declaration.
---@param module string
---@param entry lamina.api_entry
---@return function?
function declarations.bound(module, entry)
  local loaded = package.loaded[module]
  if type(loaded) ~= "table" then return loaded end
  local holder = type(loaded[entry.owner]) == "table" and loaded[entry.owner] or loaded
  return holder[entry.name]
end

---@param value function
---@return lamina.api_entry?
function declarations.of_function(value)
  local info = debug.getinfo(value, "S")
  if info.what ~= "C" then return by_place[info.source .. ":" .. info.linedefined] end
  for module, entries in pairs(declarations.bindings) do
    for _, entry in ipairs(entries) do
      if declarations.bound(module, entry) == value then return entry end
    end
  end
end

---@param object any
---@return lamina.api_entry? class
function declarations.of_object(object)
  local metatable = getmetatable(object)
  if type(metatable) ~= "table" then return nil end
  if declarations.types[metatable.__name] then return declarations.types[metatable.__name] end
  for _, value in pairs(metatable) do
    local method = type(value) == "function" and declarations.of_function(value)
    if method and method.class then return declarations.types[method.class] end
  end
end

---The classes and aliases that a type mentions.
---@param type string
---@return lamina.api_entry[]
function declarations.named_in(type)
  local named = {}
  for name in type:gmatch "lamina%.[%w_]+" do
    named[#named + 1] = declarations.types[name]
  end
  return named
end

---The keys of a table of this type, with those that it inherits.
---@param type string
---@return lamina.api_item[]
function declarations.fields(type)
  local fields, seen = {}, {}
  local function add(list)
    for _, field in ipairs(list) do
      fields[#fields + 1] = not seen[field.name] and field or nil
      seen[field.name] = true
    end
  end
  add(annotations.inline_fields(type))
  local outermost = type:gsub("%b{}", ""):gsub("%b<>", ""):gsub("fun%(.*", "")
  for _, named in ipairs(declarations.named_in(outermost)) do
    add(named.fields)
    add(declarations.fields(named.type or table.concat(named.parents, "|")))
  end
  return fields
end

---The keys that a user writes in a table of this type; an object has none.
---@param type string
---@return lamina.api_item[]
function declarations.options(type)
  for _, named in ipairs(declarations.named_in(type:match "^[%w_.]*")) do
    if next(named.members) then return {} end
  end
  return declarations.fields(type)
end

add_folder(declarations.ROOT)

for _, class in pairs(declarations.types) do
  for _, parent in ipairs(declarations.named_in(table.concat(class.parents, "|"))) do
    for name, method in pairs(parent.members) do
      class.members[name] = class.members[name] or method
    end
  end
end

return declarations
