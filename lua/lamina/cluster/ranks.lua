-- This process's place in an MPI job. MPI is loaded only if a launcher has started several ranks.
local runtime = require "lamina.runtime"

local ranks = {}

---@class lamina.rank
---@field rank integer from 0
---@field count integer
local place ---@type lamina.rank?

---MPICH's mpirun and Slurm's srun set the first variable, and Open MPI's mpirun the second.
---@return integer
local function launched()
  return math.tointeger(tonumber(os.getenv "PMI_SIZE" or os.getenv "OMPI_COMM_WORLD_SIZE")) or 1
end

---@return lamina.rank
local function start()
  if launched() <= 1 then return { rank = 0, count = 1 } end
  if not package.searchpath("lamina.core.mpi", package.cpath) then
    error("several ranks need the package libmpich-dev: install it and build lamina again", 0)
  end
  local rank, count, cores = require("lamina.core.mpi").start()
  if count ~= launched() then
    error("this launcher is not MPICH's: use mpirun.mpich, or srun --mpi=pmi2", 0)
  end
  runtime.threads(math.min(runtime.threads(), cores))
  return { rank = rank, count = count }
end

---Joins the job on the first call, and keeps to this rank's share of the machine's cores.
---@return lamina.rank
function ranks.join()
  place = place or start()
  return place
end

---Stays out of any job: a program that embeds lamina may use MPI for ends of its own.
function ranks.stay_alone() place = { rank = 0, count = 1 } end

---@param rank integer
---@param message string
function ranks.send(rank, message) require("lamina.core.mpi").send(rank, message) end

---@param rank integer
---@return string
function ranks.receive(rank) return require("lamina.core.mpi").receive(rank) end

return ranks
