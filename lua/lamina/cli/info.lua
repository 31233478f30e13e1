-- lamina info: what a measurement file holds.
local json = require "lamina.json"
local options = require "lamina.options"
local values = require "lamina.cli.values"
local reading = require "lamina.cli.reading"

local KEYS = { "format", "field", "shape", "unit", "valid", "min", "mean", "max", "rate" }
local MESH_KEYS = { "format", "nodes", "elements", "area", "bounds" }
local GROUPS = { { "region", "elements" }, { "edge", "segments" }, { "point", "nodes" } }

---@param value any
---@return string
local function text_of(value)
  if type(value) == "table" then return (json.pretty(value):gsub("%s+", " ")) end
  return math.type(value) == "float" and ("%.9g"):format(value) or tostring(value):gsub("%c", " ")
end

---@param o table
---@return string
local function run(o)
  local path, as_json = o.file, o.json
  o.file, o.json = nil, nil
  local summary = require("lamina.io").info(path, o) --[[@as table]]
  if as_json then return (json.pretty(summary):gsub("\n$", "")) end
  local lines = {}
  local function add(key, value) lines[#lines + 1] = ("%-8s %s"):format(key, text_of(value)) end
  for _, key in ipairs(summary.area and MESH_KEYS or KEYS) do
    local value = key == "shape" and table.concat(summary.shape, " x ") or summary[key]
    if value then add(key, value) end
  end
  for _, group in ipairs(GROUPS) do
    local sizes = summary[group[1] .. "s"] or {}
    for _, name in ipairs(options.sorted_keys(sizes)) do
      local noun = sizes[name] == 1 and group[2]:sub(1, -2) or group[2]
      add(group[1], ("%s: %d %s"):format(name, sizes[name], noun))
    end
  end
  for _, key in ipairs(options.sorted_keys(summary.details)) do
    add("  " .. key, summary.details[key])
  end
  return table.concat(lines, "\n")
end

---@type lamina.cli_command
return {
  name = "info",
  summary = "Describe a strain field, a thermal recording or a mesh.",
  run = run,
  options = reading.flags {
    { "FILE", "A measurement file, or a folder of frames.", value = values.path },
    { "--json", "Print JSON." },
  },
}
