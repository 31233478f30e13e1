---@meta lamina.core.mpi

local mpi = {}

---Joins the job, once in a process. From then on, an exit with a failure ends every rank.
---@return integer rank from 0
---@return integer count of ranks
---@return integer cores this rank's share of its machine
function mpi.start() end

---@param rank integer
---@param message string
function mpi.send(rank, message) end

---Waits for the rank's next message.
---@param rank integer
---@return string
function mpi.receive(rank) end

return mpi
