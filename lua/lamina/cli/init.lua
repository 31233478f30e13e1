-- The `lamina` executable: tells code to run from a command, and loads only what that needs.
local script = require "lamina.cli.script"

-- Each is a file in this folder.
local FAMILIES = { "modulus", "thermo", "dic", "design", "info", "convert", "merge" }

local cli = { FAMILIES = FAMILIES }

---A missing NAME.lua counts too, so that it is reported as a file and not as a command.
---@param word string
---@return boolean
local function is_script(word)
  for _, family in ipairs(FAMILIES) do
    if word == family then return false end
  end
  if word:find "^%-" then return false end
  local mode = require("lfs").attributes(word, "mode")
  return mode and mode ~= "directory" or word:find "%.lua$" ~= nil
end

---@param argv string[] with the program's name at 0
---@return integer status 0 done, 1 failed, 2 wrong usage
function cli.main(argv)
  local first = argv[1]
  if first == "-e" and argv[2] then return script.run_code(argv) end
  if first and is_script(first) then return script.run_file(argv) end
  if first then return require("lamina.cli.commands").run(FAMILIES, argv) end
  if not require("lamina.runtime").is_terminal(io.stdin) then return script.run_input(argv) end
  return require("lamina.cli.repl").run()
end

return cli
