-- Passes an error on under a better heading than the line that raised it.
local errors = {}

---Raises a formatted message, with no line of lamina's before it.
---@param message string a format
---@param ... any
function errors.fail(message, ...) error(message:format(...), 0) end

---The message of an error, without the "file.lua:12: " that Lua put before it.
---@param raised any
---@return string
function errors.cause(raised)
  local text = tostring(raised)
  local place, cause = text:match "^([^\n]-): (.*)"
  return place and place:find "%.lua:%d+$" and cause or text
end

---Returns the first result of `work(...)`, or raises its error as "label: cause".
---@param label string
---@param work function
---@param ... any
---@return any
function errors.labelled(label, work, ...)
  local ok, result = pcall(work, ...)
  if not ok then error(("%s: %s"):format(label, errors.cause(result)), 0) end
  return result
end

return errors
