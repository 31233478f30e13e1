---@meta lamina.core.editor

---Reads lines from the terminal, with editing keys and a history.
---@class lamina.editor
local Editor = {}

---Waits for a line. Tab gives `complete` the text before the cursor.
---@param prompt string
---@param complete fun(text: string): string?, string? what to insert, and what to print
---@return string|false|nil line with its line feed; false after Ctrl-C, and nil at the end
function Editor:read(prompt, complete) end

---Adds an entry to the history, and to its file if that can be written.
---@param entry string
---@param path? string
function Editor:remember(entry, path) end

---Gives the terminal back.
function Editor:close() end

local core = {}

---Starts an editor.
---@param path? string of the history, which need not exist
---@return lamina.editor
function core.open(path) end

---The size of the terminal on standard output; nothing if there is none.
---@return integer? columns
---@return integer? rows
function core.window() end

return core
