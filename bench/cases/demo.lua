-- `make demo`: both papers' studies, with their training and reports, on two threads.
local measure = require "bench.measure"

return function()
  local scratch <close> = measure.scratch()
  local rows, total = {}, 0
  for _, study in ipairs { { "modulus", 60 }, { "thermo", 180 } } do
    local name, limit = table.unpack(study)
    local seconds, megabytes =
      measure.command(name, "study", "--quiet", "--threads", 2, "--out", scratch / name)
    rows[#rows + 1] = { name .. " study", value = seconds, unit = "s", limit = limit }
    rows[#rows + 1] = { name .. " study, memory", value = megabytes, unit = "MB", limit = 1000 }
    total = total + seconds
  end
  rows[#rows + 1] = { "both", value = total, unit = "s", limit = 180 }
  return rows
end
