-- Writes the man page from the commands' own descriptions: lamina tools/man-page.lua FILE
local cli = require "lamina.cli"
local commands = require "lamina.cli.commands"
local file = require "lamina.core.file"
local lamina = require "lamina"

local lines = {}

local function escaped(text)
  return "\\&" .. text:gsub("[\\-]", { ["\\"] = "\\e", ["-"] = "\\-" }):gsub("\n", "\n\\&")
end

local function add(request, text)
  lines[#lines + 1] = request
  lines[#lines + 1] = text and escaped(text)
end

local function add_items(items)
  for _, item in ipairs(items) do
    add(".TP\n.B", item[1])
    lines[#lines + 1] = escaped(item[2])
  end
end

add(('.TH LAMINA 1 "" "lamina %s"'):format(lamina.version))
add ".SH NAME\nlamina \\- measure what is inside a 3D print without cutting it open"
add(".SH SYNOPSIS\n.nf", (commands.USAGE:gsub("Usage: ", ""):gsub("\n +", "\n")))
add(
  ".fi\n.SH DESCRIPTION",
  "lamina simulates your experiment, trains a network on the simulations, reads your measurement, \z
    and says how far to trust the answer. A study writes result.json, report.html and its arrays \z
    to one folder. Units are mm, N, MPa, s and K."
)
add ".SH OPTIONS OF EVERY COMMAND"
add_items(commands.COMMON)
add ".SH COMMANDS"
for _, name in ipairs(cli.FAMILIES) do
  local family = require("lamina.cli." .. name)
  for _, command in ipairs(family.commands or { family }) do
    add((".SS lamina %s %s"):format(name, family.commands and command.name or ""), command.summary)
    add_items(command.options)
  end
end
add(".SH EXIT STATUS", "0 when done, 1 on a failure, and 2 on wrong usage.")
add ".SH ENVIRONMENT"
add_items { { "LAMINA_CACHE", "The folder for trained networks; ~/.cache/lamina by default." } }
file.write(arg[1], table.concat(lines, "\n") .. "\n")
