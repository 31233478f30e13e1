-- lamina convert: a measurement in a common format.
local values = require "lamina.cli.values"
local reading = require "lamina.cli.reading"

---@param o table
local function run(o)
  local source, target = o.source, o.target
  o.source, o.target = nil, nil
  local format = require("lamina.io").convert(source, target, o)
  if format:find "without temperatures" then
    local note = "lamina: %s is a %s; %s holds its grey values\n"
    io.stderr:write(note:format(source, format, target))
  end
end

---@type lamina.cli_command
return {
  name = "convert",
  summary = "Write a measurement as .npy, .csv, .png, .tif, .mat or .vtu.",
  run = run,
  options = reading.flags {
    { "SOURCE", "A measurement file, or a folder of frames.", value = values.path },
    { "TARGET", "The file to write. Its extension names the format.", value = values.path },
  },
}
