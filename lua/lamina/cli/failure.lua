-- Turns an error into one line for the user: its cause, and its place in the user's own code.
local OWN_FILE = "/5%.4/lamina/[%w_/]+%.lua"

local failure = { FAILED = 1, WRONG_USAGE = 2 }

---@param raised any
---@return string
local function text_of(raised)
  if type(raised) == "string" or type(raised) == "number" then return tostring(raised) end
  if (getmetatable(raised) or {}).__tostring then return tostring(raised) end
  return ("the error is a %s value, not a message"):format(type(raised))
end

---The innermost line on the stack that is not lamina's, as "file:line: ".
---@return string?
local function user_position()
  for level = 1, math.maxinteger do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.currentline > 0 and not frame.source:find(OWN_FILE) then
      return ("%s:%d: "):format(frame.short_src, frame.currentline)
    end
  end
end

---A message handler for xpcall.
---@param raised any
---@return string
function failure.describe(raised)
  local text = text_of(raised):gsub("%f[^:\0]( ?)[^:]*" .. OWN_FILE .. ":%d+: ", "%1")
  text = text:gsub("\n\tno field package%.preload.*", " check its name and LUA_PATH")
  return text:find "^[^:]+:%d+: " and text or (user_position() or "") .. text
end

---Prints the message as one line on standard error.
---@param message string
---@param status? integer
---@return integer status
function failure.report(message, status)
  io.stdout:flush()
  io.stderr:write("lamina: ", (message:gsub("%s*\n%s*", " ")), "\n")
  return status or failure.FAILED
end

return failure
