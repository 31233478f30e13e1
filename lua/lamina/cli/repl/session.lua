-- What the prompt keeps from one input to the next: its lines, and its top-level locals.
local syntax = require "lamina.api.syntax"

local CHUNK = "=stdin"

-- A tail call would take the user's line off the stack, and a pending close rules one out.
local RETURN = "local _no_tail_call <close> = nil; return "

local NESTING =
  { ["function"] = 1, ["do"] = 1, ["if"] = 1, ["repeat"] = 1, ["end"] = -1, ["until"] = -1 }

---@class lamina.session
---@field scope table the kept locals, in front of the globals
---@field package kept table<string, boolean>
---@field package lines string[]
local Session = {}
Session.__index = Session

---Reads `a, b <const>` or `function f` after the word `local`.
---@param code string masked
---@param at integer
---@return string[] names
---@return string replacement an assignment's start
---@return integer after the first position that is not replaced
local function read_declaration(code, at)
  local defined = code:match("^%s*function%s+([%w_]+)", at)
  if defined then return { defined }, "", at end
  local names = {}
  local after
  repeat
    names[#names + 1], after = code:match("^%s*([%w_]+)()", at)
    after = code:match("^%s*<%s*%a+%s*>()", after) or after
    at = code:match("^%s*,()", after)
  until not at
  return names, table.concat(names, ", ") .. (code:find("^%s*=", after) and "" or " = nil;"), after
end

---Turns each top-level `local` of valid source into an assignment, on the same line.
---@param source string
---@param kept table<string, boolean> gains the names
---@return string
local function hoist_locals(source, kept)
  local code, parts, depth, copied = syntax.mask(source), {}, 0, 1
  for start, word, at in code:gmatch "()([%w_]+)()" do
    ---@cast start any
    depth = depth + (NESTING[word] or 0)
    if word == "local" and depth == 0 then
      local names, replacement, after = read_declaration(code, at)
      for _, name in ipairs(names) do
        kept[name] = true
      end
      local line_feeds = code:sub(start, after - 1):gsub("[^\n]", "")
      parts[#parts + 1] = source:sub(copied, start - 1) .. ";" .. replacement .. line_feeds
      copied = after
    end
  end
  return table.concat(parts) .. source:sub(copied)
end

---Compiles an expression or statements. Lines count from the start of the session, so that an
---error in a function from an earlier input can be traced.
---@param source string
---@return function? chunk
---@return string? problem
function Session:compile(source)
  local earlier = ("\n"):rep(#self.lines)
  for line in (source .. "\n"):gmatch "(.-)\n" do
    table.insert(self.lines, line)
  end
  local expression = load(earlier .. RETURN .. source, CHUNK, "t", self.scope)
  if expression then return expression end
  local valid, problem = load(earlier .. source, CHUNK, "t")
  if not valid then return nil, problem end
  return load(earlier .. hoist_locals(source, self.kept), CHUNK, "t", self.scope)
end

---The typed line that a message points to.
---@param message string
---@return string?
function Session:line_of(message) return self.lines[tonumber(message:match "^stdin:(%d+):")] end

local session = {}

---Whether more lines could make the source whole.
---@param source string
---@return boolean
function session.is_unfinished(source)
  local expression, as_expression = load("return " .. source, CHUNK, "t")
  local statements, as_statements = load(source, CHUNK, "t")
  if expression or statements then return false end
  return (tostring(as_expression):find "<eof>$" or tostring(as_statements):find "<eof>$") ~= nil
end

---Kept locals stay out of the globals, so that `local io = lamina.io` breaks no module.
---@return lamina.session
function session.new()
  local kept = {}
  local scope = setmetatable({}, {
    __index = _G,
    __newindex = function(self, name, value) rawset(kept[name] and self or _G, name, value) end,
  })
  return setmetatable({ scope = scope, kept = kept, lines = {} }, Session)
end

return session
