-- A user's Lua file that describes something: a plate, a material or a design problem.
local script = {}

---Runs the file, with `lamina` at hand, and returns its table. Its globals stay its own.
---@param path string
---@param example string of such a table, for the message
---@return table
function script.load(path, example)
  local globals = setmetatable({ lamina = require "lamina" }, { __index = _G })
  local chunk, problem = loadfile(path, "t", globals)
  if not chunk then error(problem, 0) end
  local described = chunk()
  if type(described) ~= "table" then
    error(("%s must return a table, such as %s"):format(path, example), 0)
  end
  return described
end

return script
