-- Runs the user's Lua: a file, standard input or a line of code. Each returns an exit status.
local failure = require "lamina.cli.failure"

local script = {}

---The functions of lamina that typed code has as globals.
script.TOOLS = { help = true, show = true, save = true }

---@param ok boolean
---@param ... any the chunk's results, or the message
---@return integer status
local function finish(ok, ...)
  if not ok then return failure.report(...) end
  return 0
end

---Calls a chunk as `load` returned it, with the words after argv[last] as its arguments.
---@param argv string[]
---@param last integer
---@param chunk? function
---@param problem? string
---@return integer status
local function run(argv, last, chunk, problem)
  if not chunk then return failure.report(tostring(problem)) end
  _G.arg = table.move(argv, 0, #argv, -last, {})
  return finish(xpcall(chunk, failure.describe, table.unpack(argv, last + 1)))
end

---Code that is typed rather than kept in a file need not require lamina.
function script.provide_globals()
  local lamina = require "lamina"
  rawset(_G, "lamina", lamina)
  -- These load on first use, like the modules.
  local function load_tool(_, name) return script.TOOLS[name] and lamina[name] end
  setmetatable(_G, { __index = load_tool })
end

---Wraps a chunk so that it prints what it returns.
---@param chunk function
---@param print function
---@return function
function script.printing(chunk, print)
  return function(...)
    local results = table.pack(chunk(...))
    if results.n > 0 then print(table.unpack(results, 1, results.n)) end
  end
end

---@param argv string[] the file, then its arguments
---@return integer status
function script.run_file(argv) return run(argv, 1, loadfile(argv[1])) end

---@param argv string[]
---@return integer status
function script.run_input(argv)
  script.provide_globals()
  return run(argv, 0, loadfile())
end

---@param argv string[] "-e", the code, then its arguments
---@return integer status
function script.run_code(argv)
  script.provide_globals()
  local chunk, problem = load(argv[2], "=(command line)")
  return run(argv, 2, chunk and script.printing(chunk, print), problem)
end

return script
