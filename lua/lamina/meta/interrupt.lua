---@meta lamina.core.interrupt

-- Only the lamina executable has this module.
local interrupt = {}

---From now on Ctrl-C ends the work under `call`, and otherwise only a read that is waiting.
function interrupt.catch() end

---Runs the work. Ctrl-C raises an error in it that no `pcall` stops; a second one ends the process
---if no Lua code has run since the first.
---@param work function
---@param handler fun(raised: any): string
---@return string? problem
function interrupt.call(work, handler) end

---Names the coroutine that runs next.
---@param thread thread
function interrupt.follow(thread) end

return interrupt
