-- The readers' options as flags, for every command that opens a measurement.
local options = require "lamina.options"
local read = require "lamina.io.read"
local values = require "lamina.cli.values"

local TEXT = { expected = "a word", read = values.path.read }

---@param name string
---@param kind string|string[] as in an option's rule
---@return lamina.cli_value?
local function value_for(name, kind)
  if type(kind) == "table" then return values.choice(table.unpack(kind)) end
  if name == "separator" then return values.character end
  if kind == "boolean" then return end
  if kind == "string" then return TEXT end
  return values[kind] --[[@as lamina.cli_value?]] or values.number
end

local reading = {}

---Appends the flags to a command's own.
---@param own lamina.cli_option[]
---@param names? string[]|"sequence" all of them by default; or those that bear on a recording
---@return lamina.cli_option[] own
function reading.flags(own, names)
  local rules = read.rules()
  if names == "sequence" then
    for name, rule in pairs(rules) do
      if rule.of_fields or name == "rate" then rules[name] = nil end -- the command has its own rate
    end
    names = nil
  end
  for _, name in
    ipairs(names --[=[@as string[]?]=] or options.sorted_keys(rules))
  do
    local rule = rules[name]
    local value, flag = value_for(name, rule[1]), "--" .. name:gsub("_", "-")
    own[#own + 1] = { value and flag .. " VALUE" or flag, rule.help or "", value = value }
  end
  return own
end

---Moves their values from a command's options into its option `reading`.
---@param o table
---@param kept? table<string, boolean> the names that the command takes itself
function reading.gather(o, kept)
  o.reading = {}
  for name in pairs(read.rules()) do
    if not (kept and kept[name]) then
      o.reading[name], o[name] = o[name], nil
    end
  end
end

return reading
