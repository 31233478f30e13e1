-- Builds the parser from the families' descriptions, and calls the function that a command names.
local argparse = require "argparse"
local cluster = require "lamina.cli.cluster"
local failure = require "lamina.cli.failure"
local lamina = require "lamina"
local values = require "lamina.cli.values"

---@class lamina.cli_option
---@field [1] string "--name VALUE", "--name" for a flag, "NAME", "[NAME]" or "NAME..." by position
---@field [2] string help
---@field value? lamina.cli_value
---@field required? boolean

---A call of `lamina[family][name]`, which returns a result and its summary.
---@class lamina.cli_command
---@field name string
---@field summary string
---@field options lamina.cli_option[]
---@field divisible? boolean it runs under mpirun and in shards, where most processes get no result
---@field prepare? fun(options: table): string? adapts them to the call, or says what is wrong
---@field run? fun(options: table): string? in place of that call, for a tool that writes no report

---A family of one command is described by that command alone, whose name is then not typed.
---@class lamina.cli_family
---@field summary string
---@field commands lamina.cli_command[]

local USAGE = [[
Usage: lamina                        start a Lua prompt, or run piped input
       lamina SCRIPT.lua [ARGS]      run a script
       lamina -e CODE                run code and print what it returns
       lamina COMMAND ... [--help]   run a study or a tool]]

---@type lamina.cli_option[]
local COMMON = {
  { "--out DIR", "Folder for the results (default: out/COMMAND).", value = values.path },
  { "--seed N", "Seed of the random numbers (default: 1).", value = values.integer },
  { "--threads N", "Threads to use (default: every core).", value = values.count_up_to(256) },
  { "--quiet", "Print nothing but errors." },
}

---@param command lamina.cli_command
---@return lamina.cli_option[]
local function options_of(command)
  local all = table.move(command.options, 1, #command.options, 1, {})
  if command.divisible then table.move(cluster.OPTIONS, 1, #cluster.OPTIONS, #all + 1, all) end
  return table.move(COMMON, 1, #COMMON, #all + 1, all)
end

---The option's name in Lua: length_unit for "--length-unit UNIT".
---@param option lamina.cli_option
---@return string
local function key_of(option) return (option[1]:match("%a[%a-]*"):lower():gsub("-", "_")) end

---@param parser table
---@param option lamina.cli_option
local function declare(parser, option)
  local name, placeholder = option[1]:match "^(%S+) ?(.*)$"
  local value = option.value
  if not value then return parser:flag(name, option[2]) end
  local optional, several = name:match "^%[(.*)%]$", name:match "^(.*)%.%.%.$"
  name = optional or several or name
  local element = placeholder == ""
      and parser
        :argument(name, option[2])
        :argname(name)
        :args(optional and "?" or several and "+" or 1)
    or parser:option(name, option[2]):argname(placeholder):count(option.required and 1 or "0-1")
  element:target(key_of(option)):convert(
    function(text)
      return value.read(text), ("%s must be %s, got '%s'"):format(name, value.expected, text)
    end
  )
end

---@return table parser
local function new_parser()
  local parser = argparse "lamina"
  parser:usage(USAGE):description "Measures what is inside a 3D print without cutting it open."
  parser:help_max_width(100):option("-e"):hidden(true) -- gets here only when its code is missing
  parser:flag("--version", "Show the version and exit."):action(function()
    print("lamina " .. lamina.version)
    os.exit(0, true)
  end)
  return parser
end

---argparse takes -300 for an option, so "--stress -300" becomes "--stress=-300".
---@param argv string[]
---@return string[]
local function with_negatives_joined(argv)
  local words = {}
  for _, word in ipairs(argv) do
    if word:find "^%-[%d.]" and (words[#words] or ""):find "^%-%-[%a-]+$" then
      words[#words] = words[#words] .. "=" .. word
    else
      words[#words + 1] = word
    end
  end
  return words
end

---Library messages name options as Lua does: "option 'pixel'", "pass length_unit".
---@param message string
---@param command lamina.cli_command
---@return string
local function with_flag_names(message, command)
  local flags = {}
  for _, option in ipairs(options_of(command)) do
    flags[key_of(option)] = option[1]:match "^%-%S+"
  end
  local function advice(key) return flags[key] and "pass " .. flags[key] end
  message = message:gsub("the option '([%a_]+)'", flags):gsub("option '([%a_]+)'", flags)
  return (message:gsub("pass ([%a_]+)", advice))
end

---@param message string
---@param words string the command whose help applies
---@return integer status
local function wrong_usage(message, words)
  message = message:gsub("\nD(id you mean)", "; d%1")
  return failure.report(("%s (see '%s --help')"):format(message, words), failure.WRONG_USAGE)
end

---@param family string
---@param command lamina.cli_command
---@param typed string the command as it is typed, such as "modulus infer"
---@param parsed table
---@return integer status
local function call(family, command, typed, parsed)
  local words, given = "lamina " .. typed, {}
  for _, option in ipairs(options_of(command)) do
    given[key_of(option)] = parsed[key_of(option)]
  end
  local problem = command.prepare and command.prepare(given)
  if problem then return wrong_usage(problem, words) end
  local out, quiet = given.out or ("out/" .. typed:gsub(" ", "-")), given.quiet
  local rank = 0
  local ok, text = xpcall(function()
    rank = command.divisible and require("lamina.cluster.ranks").join().rank or 0
    lamina.runtime.threads(given.threads)
    lamina.runtime.isa(given.isa)
    given.out, given.threads, given.isa = out, nil, nil
    if command.run then
      given.out, given.seed, given.quiet = nil, nil, nil
      return command.run(given)
    end
    local _, summary = lamina[family][command.name](given)
    if summary then return ("%s\nReport: %s/report.html"):format(summary, (out:gsub("/+$", ""))) end
    if given.shard and rank == 0 then return cluster.record(typed, given) end
  end, failure.describe)
  if not ok then
    text = with_flag_names(text, command)
    if rank > 0 then return failure.report(("rank %d: %s"):format(rank, text)) end
    return text:find "^%-%-" and wrong_usage(text, words) or failure.report(text)
  end
  if text and (command.run or not quiet) then print(text) end
  return 0
end

local commands = { USAGE = USAGE, COMMON = COMMON }

---@param families string[]
---@param argv string[]
---@return integer status
function commands.run(families, argv)
  local parser, known = new_parser(), {}
  parser:command_target "family"
  local function add(typed, command, command_parser)
    known[typed] = command
    for _, option in ipairs(options_of(command)) do
      declare(command_parser, option)
    end
  end
  for _, name in ipairs(families) do
    local family = require("lamina.cli." .. name) --[[@as lamina.cli_family|lamina.cli_command]]
    local family_parser = parser:command(name, family.summary):command_target "command"
    if not family.commands then add(name, family, family_parser) end
    for _, command in ipairs(family.commands or {}) do
      add(
        name .. " " .. command.name,
        command,
        family_parser:command(command.name, command.summary)
      )
    end
  end
  function parser.error(failed, message) -- argparse's own prints many lines and exits with 1
    os.exit(wrong_usage(message, failed:_get_fullname()), true)
  end
  local parsed = parser:parse(with_negatives_joined(argv))
  local typed = table.concat({ parsed.family, parsed.command }, " ")
  return call(parsed.family, known[typed], typed, parsed)
end

return commands
