-- A hook stops only the coroutine that it is set on, so Ctrl-C must know which one is running.
local interrupt = require "lamina.core.interrupt"

local coroutines = {}

local function back_in(thread, ok, ...)
  interrupt.follow(thread)
  if not ok then error(..., 0) end
  return ...
end

---@param enter function `coroutine.resume` or `coroutine.close`
---@return function
local function followed(enter)
  return function(thread, ...)
    if type(thread) ~= "thread" then error("coroutine expected, got " .. type(thread), 2) end
    interrupt.follow(thread)
    return back_in(coroutine.running(), pcall(enter, thread, ...))
  end
end

---Replaces the functions of `coroutine` that pass control by ones that say where it goes.
function coroutines.make_interruptible()
  local resume, close = followed(coroutine.resume), followed(coroutine.close)
  local function results(thread, ok, ...)
    if ok then return ... end
    if coroutine.status(thread) == "dead" then close(thread) end
    error(..., 0)
  end
  rawset(coroutine, "resume", resume)
  rawset(coroutine, "close", close)
  rawset(coroutine, "wrap", function(body)
    local thread = coroutine.create(body)
    return function(...) return results(thread, resume(thread, ...)) end
  end)
end

return coroutines
