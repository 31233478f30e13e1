-- Shard K of N: the part of a job that one task of a job array does.
local file = require "lamina.core.file"
local lfs = require "lfs"

local NOTE = "shards.txt"
local MOST = 1000000
local MOST_NAMED = 12

local shards = {}

---@alias lamina.shard [integer, integer]

---@param given string|lamina.shard "2/8" or { 2, 8 }
---@return lamina.shard? shard nil if it is not one
function shards.read(given)
  local pair = type(given) == "string" and { given:match "^(%d+)/(%d+)$" } or given
  local index, count = math.tointeger(tonumber(pair[1])), math.tointeger(tonumber(pair[2]))
  local valid = index and count and index >= 1 and index <= count and count <= MOST
  return valid and { index, count } or nil
end

---@param job lamina.job
---@param piece integer
---@param count integer of shards
---@return integer shard
function shards.owner(job, piece, count)
  if job.together then return (piece - 1) * count // job.pieces + 1 end
  return (piece - 1) % count + 1
end

---Leaves the count of shards with the pieces, so that a merge can tell whose are missing.
---@param folder lamina.output_folder
---@param count integer
function shards.note(folder, count) file.write(folder:path(NOTE), count .. "\n") end

---@param folder lamina.output_folder
---@return integer? count
local function noted(folder)
  if lfs.attributes(folder:path(NOTE), "mode") ~= "file" then return end
  local note <close> = io.open(folder:path(NOTE))
  local last = note and shards.read { 1, note:read "n" }
  return last and last[2]
end

---Names the shards that the pieces belong to.
---@param job lamina.job
---@param pieces integer[] not empty
---@return string? sentence nil if no shard has run
function shards.name_missing(job, pieces)
  local count = job.folder and noted(job.folder)
  if not count then return end
  local owners, seen, names = {}, {}, {}
  for _, piece in ipairs(pieces) do
    local owner = shards.owner(job, piece, count)
    if not seen[owner] then owners[#owners + 1] = owner end
    seen[owner] = true
  end
  table.sort(owners)
  for i = 1, math.min(#owners, MOST_NAMED) do
    names[i] = ("%d/%d"):format(owners[i], count)
  end
  local list = table.concat(names, ", ")
  if #owners > #names then list = ("%s and %d more"):format(list, #owners - #names) end
  return (#owners == 1 and "shard %s is" or "shards %s are"):format(list) .. " missing or damaged"
end

return shards
