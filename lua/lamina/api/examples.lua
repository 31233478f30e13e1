-- An example for each function: the one in its annotations, or else a statement from the manual.
-- An installed lamina has no manual, so `make reference` keeps those in a file.
local api = require "lamina.api"
local declarations = require "lamina.api.declarations"
local json = require "lamina.json"
local syntax = require "lamina.api.syntax"

local examples = {}

local stored ---@type table<string, string>?

---@param entry lamina.api_entry
---@return string?
function examples.of(entry)
  if not stored then
    local file <close> = assert(io.open(declarations.ROOT .. "/api/examples.json"))
    stored = assert(json.decode(file:read "a"))
  end
  return entry.example or entry.kind == "function" and stored[entry.name] or nil
end

---@param page string Markdown
---@return string[]
local function statements_of(page)
  local statements = {}
  for block in page:gmatch "```lua\n(.-)```" do
    local pending = ""
    for line in block:gmatch "[^\n]+" do
      if pending == "" and line:find "^%s+[:.]" then pending = table.remove(statements) .. "\n" end
      pending = pending .. line .. "\n"
      if load(pending) then
        statements[#statements + 1], pending = pending:sub(1, -2), ""
      end
    end
  end
  return statements
end

---Adds the statements of a page to `found`, by the functions that they call. The shortest wins.
---A module goes by its own name unless a local has taken that.
---@param page string Markdown
---@param found table<string, string>
function examples.gather(page, found)
  local known = setmetatable({ lamina = api.root }, { __index = api.root.members })
  for _, statement in ipairs(statements_of(page)) do
    local code = syntax.mask(statement)
    for after in code:gmatch '[%w_]()%s*[({"]' do
      local callee = api.follow(code:sub(1, after - 1), {}, known)
      if callee and callee.kind == "function" then
        local best = found[callee.name]
        if not best or #statement < #best then found[callee.name] = statement end
      end
    end
    local name = code:match "^local ([%w_]+)[^,=]*="
    if name and name ~= "lamina" then known[name] = api.follow(code, {}, known) end
  end
end

return examples
