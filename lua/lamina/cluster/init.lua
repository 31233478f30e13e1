-- Divides a job of independent pieces between the shards of a job array and the ranks of MPI.
-- Rank 0 alone knows what is finished and keeps what is made, so the others need no files.
local bytes = require "lamina.core.bytes"
local json = require "lamina.json"
local progress = require "lamina.progress"
local ranks = require "lamina.cluster.ranks"
local runtime = require "lamina.runtime"
local shards = require "lamina.cluster.shards"

local cluster = {}

---@class lamina.cluster_options
---@field shard? string|lamina.shard do only this part, as "2/8" or { 2, 8 }, and keep it on disk
---@field merge? boolean make nothing: a missing part is an error that names its shard

cluster.RULES = { shard = { "string|counts" }, merge = { "boolean", false } }

---What this process has to do with a job.
---@class lamina.role
---@field ranks integer
---@field leads boolean it is rank 0, which prints and writes
---@field finishes boolean it gets the whole job's results
---@field shard? lamina.shard
---@field merge boolean
---@field quiet boolean

---Checks a function's options, and joins the MPI job if there is one.
---@param o { shard?: string|lamina.shard, merge?: boolean, out?: string, quiet?: boolean }
---@return lamina.role
function cluster.role(o)
  local shard = o.shard and shards.read(o.shard)
  if o.shard and not shard then error("option 'shard' must be K/N with K from 1 to N", 0) end
  if shard and o.merge then error("option 'shard' and option 'merge' exclude each other", 0) end
  if (shard or o.merge) and not o.out then
    error(("option '%s' needs option 'out'"):format(shard and "shard" or "merge"), 0)
  end
  local place = ranks.join()
  local leads = place.rank == 0
  return {
    ranks = place.count,
    leads = leads,
    finishes = leads and not shard,
    shard = shard,
    merge = o.merge or false,
    quiet = o.quiet or not leads,
  }
end

---@class lamina.job
---@field name string what the pieces are, in the plural
---@field key string everything that they depend on
---@field pieces integer how many
---@field together? integer the most consecutive pieces in one call of `make`; 1 by default
---@field folder? lamina.output_folder where they are kept
---@field recall fun(piece: integer): boolean whether a sound one is kept already
---@field begin fun(pending: integer[]) told what is left to do
---@field make fun(first: integer, last: integer): string on any rank
---@field keep fun(first: integer, last: integer, made: string)

---@alias lamina.task [integer, integer] a first and a last piece

---@param job lamina.job
---@param shard? lamina.shard
---@return integer[]
local function pending_pieces(job, shard)
  local pending = {}
  for piece = 1, job.pieces do
    local is_own = not shard or shards.owner(job, piece, shard[2]) == shard[1]
    if is_own and not job.recall(piece) then pending[#pending + 1] = piece end
  end
  return pending
end

---Refuses a merge that lacks pieces, and tells any other run which shards it stands in for.
---@param job lamina.job
---@param role lamina.role
---@param pending integer[]
local function report_missing(job, role, pending)
  local missing = shards.name_missing(job, pending)
  local amount = ("%d of %d %s"):format(#pending, job.pieces, job.name)
  if role.merge and missing then
    error(("%s (%s): run that part again, then merge"):format(missing, amount), 0)
  elseif role.merge then
    local problem = "%s are missing: no shard has run here with these options and %s instructions"
    error(problem:format(amount, runtime.isa()), 0)
  elseif missing and not role.quiet then
    progress.note(("%s; making the %s here"):format(missing, amount))
  end
end

---@param pending integer[]
---@param together integer
---@return lamina.task[]
local function tasks_of(pending, together)
  local tasks = {}
  for _, piece in ipairs(pending) do
    local task = tasks[#tasks]
    if task and task[2] == piece - 1 and piece - task[1] < together then
      task[2] = piece
    else
      tasks[#tasks + 1] = { piece, piece }
    end
  end
  return tasks
end

---Rank 0 raises unless the two have the same job. Both send first, so that a rank which has left
---the job gets a message, and ends the wait.
---@param job lamina.job
---@param role lamina.role
---@param other integer
local function agree(job, role, other)
  local signature = ("%016x"):format(bytes.checksum(job.key .. json.encode(role.shard or {})))
  ranks.send(other, signature)
  if ranks.receive(other) ~= signature and role.leads then
    error(("rank %d has other options or another instruction set than rank 0"):format(other), 0)
  end
end

---@param job lamina.job
---@param role lamina.role
local function lead(job, role)
  if role.shard then shards.note(job.folder, role.shard[2]) end
  local pending = pending_pieces(job, role.shard)
  if #pending > 0 and not role.shard then report_missing(job, role, pending) end
  local tasks = tasks_of(pending, job.together or 1)
  for rank = 1, role.ranks - 1 do
    local its_own = {}
    for i = rank + 1, #tasks, role.ranks do
      its_own[#its_own + 1] = tasks[i]
    end
    agree(job, role, rank)
    ranks.send(rank, json.encode(its_own))
  end
  job.begin(pending)
  for i, task in ipairs(tasks) do
    local rank = (i - 1) % role.ranks
    job.keep(task[1], task[2], rank == 0 and job.make(task[1], task[2]) or ranks.receive(rank))
  end
end

---@param job lamina.job
---@param role lamina.role
local function follow(job, role)
  agree(job, role, 0)
  for _, task in ipairs(json.decode(ranks.receive(0)) or {}) do
    ranks.send(0, job.make(task[1], task[2]))
  end
end

---Makes the pieces that are not kept yet. Every rank calls it; all but rank 0 only `make`.
---@param job lamina.job
---@param role lamina.role
function cluster.run(job, role)
  if role.leads then return lead(job, role) end
  follow(job, role)
end

return cluster
