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

-- Those of strain fields, and the rate, which a command on recordings takes itself.
local NOT_FOR_SEQUENCES = { "length_unit", "pixel", "step", "strain_radius", "y_axis", "rate" }

local reading = {}

---Appends the flags to a command's own.
---@param own lamina.cli_option[]
---@param names? string[]|"sequence" all of them by default; or those that bear on a recording
---@return lamina.cli_option[] own
function reading.flags(own, names)
  local rules = read.rules()
  if names == "sequence" then
    for _, name in ipairs(NOT_FOR_SEQUENCES) do
      rules[name] = nil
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
