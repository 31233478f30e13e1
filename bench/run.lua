-- Times lamina beside its peers and prints each figure against its target.
--
--   make bench [BENCH=NAME]
--
-- A benchmark is a file in bench/cases that returns a function; the function returns its rows.
package.path = arg[0]:gsub("bench/run%.lua$", "?.lua;") .. package.path
local lfs = require "lfs"
local measure = require "bench.measure"
local runtime = require "lamina.runtime"

local LINE = "%-44s %11s %11s %8s %12s %11s  %s"

local function case_names()
  local names = {}
  for entry in lfs.dir(measure.FOLDER .. "/cases") do
    names[#names + 1] = entry:match "^(.+)%.lua$"
  end
  table.sort(names)
  return names
end

local function duration(seconds)
  if seconds < 1e-3 then return ("%.2f us"):format(1e6 * seconds) end
  if seconds < 10 then return ("%.2f ms"):format(1e3 * seconds) end
  return ("%.1f s"):format(seconds)
end

local limits = setmetatable({}, {
  __index = function(known, isa)
    local before = runtime.isa(isa)
    known[isa] = measure.peer_figures "limits_peer.py"
    runtime.isa(before)
    return known[isa]
  end,
})

-- A row's rate as a share of sgemm's, or of memcpy's on about as many bytes.
local function share_of_limit(row)
  if not (row.flops or row.bytes) then return "" end
  local limit = limits[row.isa or runtime.isa()]
  if row.flops then
    return ("%.0f%% sgemm"):format(limit.gigaflop * row.flops / row.seconds / 1e7)
  end
  local power = math.max(16, math.min(29, math.floor(math.log(row.bytes, 2) + 0.5)))
  return ("%.0f%% memcpy"):format(
    100 * limit["move_" .. power] * row.bytes / 2 ^ power / row.seconds
  )
end

---@param row bench.row
local function print_row(row)
  local ours, theirs, ratio, target, met = "", "", "", "", true
  if row.seconds then ours = duration(row.seconds) end
  if row.against then
    theirs, ratio = duration(row.against), ("%.2fx"):format(row.against / row.seconds)
    target, met = (">= %gx"):format(row.speedup), row.against / row.seconds >= row.speedup
  elseif row.value then
    ours = ("%.1f %s"):format(row.value, row.unit)
    if row.limit then
      target, met = ("< %.4g %s"):format(row.limit, row.unit), row.value < row.limit
    end
  end
  local label = row.isa and row[1] .. ", " .. row.isa or row[1]
  print(
    LINE:format(label, ours, theirs, ratio, share_of_limit(row), target, met and "" or "MISSED")
  )
  io.stdout:flush()
end

local known = case_names()
for _, name in ipairs(arg) do
  runtime.check_name("benchmark", name, known)
end

local isa, threads = runtime.isa(), runtime.threads()
print(("%s; %d cores; %s\n"):format(measure.processor(), threads, isa))
print(LINE:format("", "lamina", "against", "ratio", "of limit", "target", ""))
for _, name in ipairs(#arg > 0 and arg or known) do
  local rows = require("bench.cases." .. name)()
  runtime.isa(isa)
  runtime.threads(threads)
  print("\n" .. name)
  for _, row in ipairs(rows) do
    print_row(row)
  end
end
