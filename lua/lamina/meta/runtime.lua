---@meta lamina.runtime

---Threads, instruction set, memory and clock of this Lua state.
---@class lamina.runtime
local runtime = {}

---Returns the thread count in force, and sets a new one if given. The default is every usable core.
---Results do not depend on it.
---@param count? integer 1 to 256
---@return integer before
function runtime.threads(count) end

---Returns the instruction set in force, and sets another if given. The default is the best one.
---@param name? "baseline"|"avx2"|"avx512"
---@return string before
function runtime.isa(name) end

---Bytes held by meshes, solvers, networks and other objects. Arrays count as Lua's own memory.
---@return integer
function runtime.memory() end

---Returns the size past which a request for memory is refused, and sets a new one if given.
---The default is the least of the machine's memory, the limit of the process's control group, and
---what `ulimit -v` and `ulimit -d` leave.
---@param bytes? integer
---@return integer before
function runtime.memory_limit(bytes) end

---Wall-clock seconds since an arbitrary moment.
---@return number
function runtime.clock() end

---Whether the file is a terminal.
---@param file file*
---@return boolean
function runtime.is_terminal(file) end

---The position of `name` in `known`. Otherwise raises an error that suggests the nearest name.
---@param what string what the name stands for, such as "option"
---@param name string
---@param known string[]
---@return integer
function runtime.check_name(what, name, known) end

return runtime
