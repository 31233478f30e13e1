-- What the commands of both sides do round their own work: the options that all take, and the frame
-- of one that can be spread over machines.
local checkpoint = require "lamina.train.checkpoint"
local cluster = require "lamina.cluster"
local options = require "lamina.options"
local output = require "lamina.output"
local runtime = require "lamina.runtime"

---@class lamina.run_options
---@field seed? integer
---@field out? string the folder for the result, the report and the arrays
---@field quiet? boolean

local study = {
  RULES = { seed = { "integer", 1 }, out = { "string" }, quiet = { "boolean", false } },
}

---@class lamina.study_run
---@field role lamina.role
---@field private seed integer
---@field private folder? lamina.output_folder on the first rank, if there is to be one
---@field private started number
---@field private checkpoints string[]
local Run = {}
Run.__index = Run

---A file for one training to resume from. It stays until the results are written.
---@param name string
---@return string? path
function Run:checkpoint(name)
  local path = self.folder and self.folder:path(name .. ".checkpoint")
  self.checkpoints[#self.checkpoints + 1] = path
  return path
end

---Ends a report with the section on this run.
---@param page lamina.report
---@param facts [string, string|number][] its own; the seed, the threads and the time are added
function Run:describe(page, facts)
  table.insert(facts, { "Seed", self.seed })
  table.insert(facts, { "Threads", runtime.threads() })
  table.insert(facts, { "Time", ("%.0f s"):format(runtime.clock() - self.started) })
  page:section("This run"):facts(facts)
end

---Completes the result, and writes it if there is a folder.
---@param result table
---@param others fun(): { report: lamina.report, arrays: table?, files: table? } called only then
function Run:finish(result, others)
  result.ranks, result.seed = self.role.ranks, self.seed
  if not self.folder then return end
  self.folder:write(options.join(others(), { result = result }))
  for _, path in ipairs(self.checkpoints) do
    checkpoint.remove(path)
  end
end

---Joins the other ranks, if there are any, and opens the folder.
---@param o lamina.run_options|lamina.cluster_options
---@param inputs? string[] files that nothing written may replace
---@return lamina.study_run
function study.start(o, inputs)
  local role = cluster.role(o)
  return setmetatable({
    role = role,
    seed = o.seed,
    folder = role.leads and o.out and output.open(o.out, { inputs = inputs }) or nil,
    started = runtime.clock(),
    checkpoints = {},
  }, Run)
end

return study
