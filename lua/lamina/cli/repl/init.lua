-- The interactive prompt: reads, evaluates and prints.
local complete = require "lamina.cli.repl.complete"
local coroutines = require "lamina.cli.repl.coroutines"
local failure = require "lamina.cli.failure"
local input = require "lamina.cli.repl.input"
local interrupt = require "lamina.core.interrupt"
local pretty = require "lamina.cli.repl.pretty"
local script = require "lamina.cli.script"
local session = require "lamina.cli.repl.session"

local GREETING = "lamina %s on %s. Try help() and Tab. Ctrl-C interrupts, Ctrl-D leaves."

local repl = {}

---Reads lines until they make a whole chunk or a mistake.
---@param reader lamina.line_reader
---@param state lamina.session
---@return string|false|nil source false after Ctrl-C, and nil at the end of the input
local function read_source(reader, state)
  local source = ""
  local function completer(text) return complete(source .. text, state.scope) end
  while true do
    local line = reader.read(source == "" and "> " or ">> ", completer)
    if line == nil and source ~= "" then return source:sub(1, -2) end
    if not line then return line end
    if not session.is_unfinished(source .. line) then return source .. line end
    source = source .. line .. "\n"
  end
end

---@param state lamina.session
---@param source string
local function evaluate(state, source)
  local chunk, problem = state:compile(source)
  if chunk then problem = interrupt.call(script.printing(chunk, pretty.print), failure.describe) end
  if not problem then return end
  failure.report(problem)
  local line = state:line_of(problem)
  if line and line ~= source then io.stderr:write("  ", line:match "^%s*(.*)", "\n") end
end

---Reads and evaluates until the input ends.
---@return integer status
function repl.run()
  script.provide_globals()
  interrupt.catch()
  coroutines.make_interruptible()
  print(GREETING:format(require("lamina").version, _VERSION))
  local reader, state = input.open(), session.new()
  repeat
    local source = read_source(reader, state)
    if not source then
      print()
    elseif source:find "%S" then
      reader.remember(source)
      evaluate(state, source)
    end
  until source == nil
  return 0
end

return repl
