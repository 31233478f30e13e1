-- The interactive prompt.
local failure = require "lamina.cli.failure"
local script = require "lamina.cli.script"

local repl = {}

---@param prompt string
---@return string? line nil at the end of the input
local function read_line(prompt)
  io.stdout:write(prompt):flush()
  return io.stdin:read "l"
end

---Compiles an expression or statements, reading more lines while either is unfinished.
---@param source string
---@return function? chunk
---@return string? problem
local function compile(source)
  local expression, as_expression = load("return " .. source, "=stdin")
  if expression then return expression end
  local statements, as_statements = load(source, "=stdin")
  if statements then return statements end
  local unfinished = tostring(as_expression):find "<eof>$" or tostring(as_statements):find "<eof>$"
  local more = unfinished and read_line ">> "
  if not more then return nil, as_statements end
  return compile(source .. "\n" .. more)
end

---@param line string
local function evaluate(line)
  local chunk, problem = compile(line)
  if chunk then problem = select(2, xpcall(script.printing(chunk), failure.describe)) end
  if problem then failure.report(problem) end
end

---Reads and evaluates until the input ends.
---@return integer status
function repl.run()
  script.provide_global()
  print(("lamina %s on %s. Ctrl-D leaves."):format(require("lamina").version, _VERSION))
  for line in read_line, "> " do
    evaluate(line)
  end
  print()
  return 0
end

return repl
