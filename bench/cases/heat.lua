-- The paper's plate: 360 frames of 220 x 220, alone and as the whole command.
local measure = require "bench.measure"
local plates = require "lamina.thermo.plates"
local runtime = require "lamina.runtime"

local function plate_seconds()
  return measure.best(5, function()
    plates.record(plates.paper()):close()
    collectgarbage()
  end)
end

local function command_seconds()
  local out = os.tmpname()
  local command = "/proc/$PPID/exe thermo simulate --quiet --threads 1 --out %s.d"
  local seconds = measure.best(5, function() assert(os.execute(command:format(out))) end)
  os.execute(("rm -r %s %s.d"):format(out, out))
  return seconds
end

return function()
  local cores, isa = runtime.threads(), runtime.isa()
  local rows = measure.beside_peer {
    label = "plate against numba",
    time = plate_seconds,
    script = "thermal_peer.py",
    figure = "thermal_sequence",
    speedup = 3,
  }
  local one = rows[1]
  rows[#rows + 1] = {
    "thermo simulate against numba",
    seconds = command_seconds(),
    against = one.against,
    speedup = 2,
  }
  if cores == 1 then return rows end
  runtime.isa(isa)
  runtime.threads(2)
  rows[#rows + 1] = {
    "plate, two threads against one",
    seconds = plate_seconds(),
    against = one.seconds,
    speedup = 1.5,
  }
  return rows
end
