-- Times lamina beside its peers and prints each figure against its target.
--
--   make bench [BENCH=NAME]
--
-- A benchmark is a file in bench/cases that returns a function; the function returns its rows.
package.path = arg[0]:gsub("bench/run%.lua$", "?.lua;") .. package.path
local lfs = require "lfs"
local measure = require "bench.measure"
local runtime = require "lamina.runtime"

local LINE = "%-34s %10s %10s %9s %11s  %s"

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
  return ("%.2f ms"):format(1e3 * seconds)
end

-- A row is { label, seconds =, against =, speedup = } or { label, value =, unit =, limit = }.
local function print_row(row)
  local cells, met
  if row.against then
    local ratio = row.against / row.seconds
    met = ratio >= row.speedup
    cells = {
      duration(row.seconds),
      duration(row.against),
      ("%.2fx"):format(ratio),
      (">= %gx"):format(row.speedup),
    }
  else
    met = row.value < row.limit
    cells =
      { ("%.1f %s"):format(row.value, row.unit), "", "", ("< %g %s"):format(row.limit, row.unit) }
  end
  cells[#cells + 1] = met and "met" or "MISSED"
  print(LINE:format(row[1], table.unpack(cells)))
  io.stdout:flush()
end

local known = case_names()
for _, name in ipairs(arg) do
  runtime.check_name("benchmark", name, known)
end

local isa, threads = runtime.isa(), runtime.threads()
print(("%s; %d cores; %s\n"):format(measure.processor(), threads, isa))
print(LINE:format("", "lamina", "against", "ratio", "target", ""))
for _, name in ipairs(#arg > 0 and arg or known) do
  for _, row in ipairs(require("bench.cases." .. name)()) do
    print_row(row)
  end
  runtime.isa(isa)
  runtime.threads(threads)
end
