-- lamina merge: finishes the command whose shards have run in a folder.
local cluster = require "lamina.cli.cluster"
local lamina = require "lamina"
local values = require "lamina.cli.values"

---@param o { folder: string, silent?: boolean }
---@return string? summary
local function run(o)
  local typed, given = cluster.recall(o.folder)
  local family, name = typed:match "^(%a+) (%a+)$"
  lamina.runtime.isa(given.isa)
  given.out, given.merge, given.quiet, given.isa = o.folder, true, o.silent, nil
  local _, summary = lamina[family][name](given)
  if summary and not o.silent then
    return ("%s\nReport: %s/report.html"):format(summary, o.folder)
  end
end

---@type lamina.cli_command
return {
  name = "merge",
  summary = "Merge the shards of a job array into the command's results.",
  options = { { "[DIR]", "The shards' --out folder.", value = values.path } },
  prepare = function(o)
    if o.dir and o.out then return "give DIR or --out, not both" end
    if not (o.dir or o.out) then return "name the folder of the shards" end
    o.folder, o.silent = (o.dir or o.out):gsub("(.)/+$", "%1"), o.quiet
  end,
  run = run,
}
