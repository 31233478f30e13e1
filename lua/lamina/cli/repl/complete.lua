-- Tab: completes names, methods, and the keys in a call's table of options.
local script = require "lamina.cli.script"
local syntax = require "lamina.api.syntax"
local terminal = require "lamina.terminal"

-- These read every module, so they wait for the first Tab.
local function api() return require "lamina.api" end
local function declarations() return require "lamina.api.declarations" end

---@param value any
---@param names table<string, string> gains the keys, each with what follows it
---@param only_functions? boolean
local function add_keys(value, names, only_functions)
  local seen = {}
  while value ~= nil and not seen[value] do
    seen[value] = true
    for key, item in next, type(value) == "table" and value or {} do
      local is_name = type(key) == "string" and key:find "^[%a_][%w_]*$" and not key:find "^__"
      if is_name and (type(item) == "function" or not only_functions) then names[key] = "" end
    end
    local metatable = getmetatable(value)
    value = type(metatable) == "table" and rawget(metatable, "__index") or nil
  end
end

---@param code string up to the dot or colon
---@param scope table
---@param is_method boolean
---@return table<string, string>
local function members(code, scope, is_method)
  local entry, value = api().follow(code, scope)
  local names = {}
  if not entry then
    add_keys(value, names, is_method)
  elseif entry.kind == "class" and not is_method then
    for _, field in ipairs(declarations().fields(entry.name)) do
      names[field.name] = ""
    end
  else
    for name in pairs(entry.members) do
      names[name] = ""
    end
  end
  return names
end

---The declared type of a table, from the call or the outer table that it is written in.
---@param code string up to its opening brace
---@param scope table
---@return string?
local function table_type(code, scope)
  local at, commas = syntax.open_bracket(code)
  local key = code:match "([%w_]+)%s*=%s*$"
  if key then
    local outer = at and table_type(code:sub(1, at - 1), scope)
    for _, option in ipairs(declarations().options(outer or "")) do
      if option.name == key then return option.type end
    end
    return outer and outer:match "^table<.-, (.*)>"
  end
  if at and code:find "[(,]%s*$" then
    if code:sub(at, at) == "{" then return table_type(code:sub(1, at - 1), scope) end
    code = code:sub(1, at - 1)
  else
    commas = 0
  end
  local callee = api().follow(code, scope)
  local param = callee and callee.params[commas + 1]
  return param and param.type
end

---@param code string up to the word that is being typed
---@param scope table
---@return table<string, string> names each with what follows it
local function candidates(code, scope)
  if code:find "[^.][.:]$" then return members(code:sub(1, -2), scope, code:sub(-1) == ":") end
  local names, at = {}, syntax.open_bracket(code)
  if at and code:sub(at, at) == "{" and code:find "[{,]%s*$" then
    local written = code:sub(at + 1):gsub("%b{}", "")
    local options = declarations().options(table_type(code:sub(1, at - 1), scope) or "")
    for _, option in ipairs(options) do
      if not written:find("%f[%w_]" .. option.name .. "%s*=") then names[option.name] = " = " end
    end
    if #options > 0 then return names end
  end
  add_keys(scope, names)
  add_keys(script.TOOLS, names)
  return names
end

---@param sorted string[]
---@return string
local function common_start(sorted)
  local start = sorted[1]
  while sorted[#sorted]:sub(1, #start) ~= start do
    start = start:sub(1, -2)
  end
  return start
end

---@param names string[]
---@return string
local function in_columns(names)
  local width, cells = 0, {}
  for _, name in ipairs(names) do
    width = math.max(width, #name + 1)
  end
  for i, name in ipairs(names) do
    cells[i] = terminal.pad(name, width)
  end
  return terminal.flow(cells, "")
end

---@param source string the whole input up to the cursor
---@param scope table
---@return string? insertion
---@return string? listing of the choices, if they have no more letters in common
return function(source, scope)
  local code, open = syntax.mask(source)
  if open then return nil end
  if ("\n" .. code):find "\n *$" then return "  " end -- Pasted code may be indented with tabs.
  local word = code:reverse():match("^[%w_]*"):reverse()
  local names, matches = candidates(code:sub(1, #code - #word), scope), {}
  for name in pairs(names) do
    matches[#matches + 1] = name:sub(1, #word) == word and name or nil
  end
  table.sort(matches)
  if #matches == 0 then return nil end
  if #matches == 1 then return matches[1]:sub(#word + 1) .. names[matches[1]] end
  local start = common_start(matches)
  if #start > #word then return start:sub(#word + 1) end
  return nil, in_columns(matches)
end
