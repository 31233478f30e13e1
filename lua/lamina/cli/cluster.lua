-- The options of the commands that run on many machines, and the record that `lamina merge` reads.
local values = require "lamina.cli.values"

local FOLDER = "/blocks"
local RECORD = "^command%-%x+%.json$"
-- These say where and how a command runs, and not what it makes.
local INCIDENTAL = { out = true, shard = true, merge = true, threads = true, quiet = true }

local cluster = {}

local SHARD = {
  expected = "K/N with K from 1 to N, as in 2/8",
  read = function(text) return require("lamina.cluster.shards").read(text) end,
}

---@type lamina.cli_option[]
cluster.OPTIONS = {
  { "--shard K/N", "Do only part K of N, from 1; run without it to merge.", value = SHARD },
  { "--merge", "Only merge the shards, and fail if one is missing." },
  {
    "--isa SET",
    "On mixed machines: baseline, avx2 or avx512 (default: the best).",
    value = values.choice("baseline", "avx2", "avx512"),
  },
}

---Notes in a finished shard's folder which command it is a part of.
---@param typed string such as "modulus study"
---@param given table its options
---@return string summary
function cluster.record(typed, given)
  local out, kept = given.out, {}
  for key, value in pairs(given) do
    if not INCIDENTAL[key] then kept[key] = value end
  end
  kept.isa = require("lamina.runtime").isa()
  local text = require("lamina.json").pretty { command = typed, options = kept }
  local name = ("command-%016x.json"):format(require("lamina.core.bytes").checksum(text))
  require("lamina.core.file").write(require("lamina.output").open(out .. FOLDER):path(name), text)
  local index, count = table.unpack(given.shard)
  return ("Shard %d/%d is done. When all are: lamina merge %s"):format(index, count, out)
end

---The one command whose shards have run in a folder.
---@param out string
---@return string typed
---@return table options
function cluster.recall(out)
  local paths = {}
  for _, name in ipairs(require("lamina.folders").list(out .. FOLDER)) do
    if name:find(RECORD) then paths[#paths + 1] = out .. FOLDER .. "/" .. name end
  end
  if #paths == 0 then error(("no shard has finished in '%s'"):format(out), 0) end
  local advice = "run the shards' own command, with --merge in place of --shard"
  if #paths > 1 then
    error(("'%s' holds shards of %d commands: %s"):format(out, #paths, advice), 0)
  end
  local source <close> = assert(io.open(paths[1], "rb"))
  local text = source:read "a" or ""
  local sum = ("%016x"):format(require("lamina.core.bytes").checksum(text))
  local record = paths[1]:find(sum, 1, true) and require("lamina.json").decode(text)
  if not record then error(("'%s' is damaged: %s"):format(paths[1], advice), 0) end
  return record.command, record.options
end

return cluster
