-- Where the prompt's lines come from: libedit on a terminal, and otherwise plain reads.
local output = require "lamina.output"
local terminal = require "lamina.terminal"

local EINTR = 4

---@class lamina.line_reader
---@field read fun(prompt: string, complete: function): string|false|nil false after Ctrl-C
---@field remember fun(entry: string)

local input = {}

---@param prompt string
---@return string|false|nil
local function read_plainly(prompt)
  io.stdout:write(prompt):flush()
  local line, _, code = io.stdin:read "l"
  if code == EINTR then return false end
  return line
end

---Follows the XDG Base Directory Specification, which ignores relative paths.
---@return string? path nil if there is no folder to write in
local function history_path()
  local state, home = (os.getenv "XDG_STATE_HOME" or ""):match "^/.*", os.getenv "HOME"
  state = state or home and home .. "/.local/state"
  if not state then return nil end
  local opened, folder = pcall(output.open, state .. "/lamina")
  return opened and folder:path "history" or nil
end

---@return lamina.line_reader
function input.open()
  local core = terminal.is_interactive() and terminal.editor()
  if not core then
    if terminal.is_interactive() then
      print "For history and completion, install the package libedit-dev and build lamina again."
    end
    return { read = read_plainly, remember = function() end }
  end
  -- In the C locale libedit drops every character that is not ASCII.
  if (os.setlocale("", "ctype") or "C") == "C" then os.setlocale("C.UTF-8", "ctype") end
  local path = history_path()
  local editor = core.open(path)
  return {
    read = function(prompt, complete)
      local line = editor:read(prompt, complete)
      return line and (line:gsub("\n$", ""))
    end,
    remember = function(entry) editor:remember(entry, path) end,
  }
end

return input
