-- What the terminal can do, and text laid out for it.
local runtime = require "lamina.runtime"

local EDITOR = "lamina.core.editor"

local terminal = {}

---The binding of libedit, which is built only where that is installed.
---@return table?
function terminal.editor() return package.searchpath(EDITOR, package.cpath) and require(EDITOR) end

---@return boolean
function terminal.is_interactive()
  return runtime.is_terminal(io.stdin) and runtime.is_terminal(io.stdout)
end

---@return boolean
function terminal.has_colour()
  local refused = (os.getenv "NO_COLOR" or "") ~= "" or os.getenv "TERM" == "dumb"
  return runtime.is_terminal(io.stdout) and not refused
end

---@return integer columns
---@return integer rows
function terminal.size()
  local editor = terminal.editor()
  if not editor then return 80, 24 end
  local columns, rows = editor.window()
  return columns or 80, rows or 24
end

---@param text string
---@return integer characters
function terminal.width(text) return utf8.len(text) or #text end

---@param text string
---@param width integer
---@return string
function terminal.pad(text, width) return text .. (" "):rep(width - terminal.width(text)) end

---Joins words into lines that fit the terminal.
---@param words string[]
---@param first string starts the first line; the others are indented as far
---@return string
function terminal.flow(words, first)
  local columns, lines = math.min(terminal.size(), 100), { first }
  for i, word in ipairs(words) do
    local longer = lines[#lines] .. (i > 1 and " " or "") .. word
    if i == 1 or terminal.width(longer) < columns then
      lines[#lines] = longer
    else
      lines[#lines + 1] = (" "):rep(terminal.width(first)) .. word
    end
  end
  return (table.concat(lines, "\n"):gsub(" +%f[\n\0]", ""))
end

return terminal
