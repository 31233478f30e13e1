-- What the benchmarks share: timing, and running a peer.
local runtime = require "lamina.runtime"

local measure = { FOLDER = debug.getinfo(1, "S").source:match "^@(.*)/" }

-- Holds a peer's libraries to the instruction set that lamina is using. OpenBLAS is always told,
-- since it takes a processor newer than itself for a very old one.
local PEER_ENVIRONMENT = {
  baseline = "",
  avx2 = "OPENBLAS_CORETYPE=Haswell MKL_ENABLE_INSTRUCTIONS=AVX2 ATEN_CPU_CAPABILITY=avx2"
    .. " ONEDNN_MAX_CPU_ISA=AVX2",
  avx512 = "OPENBLAS_CORETYPE=SkylakeX",
}

local function quoted(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

local function read_file(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

---@return string
function measure.processor()
  return read_file("/proc/cpuinfo"):match "model name%s*: ([^\n]+)" or "unnamed processor"
end

---The most memory that this process has held, in MB, since the last call.
---@return number
function measure.peak_memory()
  local kilobytes = read_file("/proc/self/status"):match "VmHWM:%s*(%d+)"
  local reset <close> = assert(io.open("/proc/self/clear_refs", "w"))
  reset:write "5"
  return kilobytes * 1024 / 1e6
end

---The shortest time of `work`, which leaves out warming up and other programs' interruptions.
---@param repeats integer
---@param work fun()
---@return number seconds
function measure.best(repeats, work)
  local best = math.huge
  for _ = 1, repeats do
    local start = runtime.clock()
    work()
    best = math.min(best, runtime.clock() - start)
  end
  return best
end

---Runs a script of bench/peers and returns the time on each of its lines "NAME 1.23 ms".
---@param script string
---@return table<string, number> seconds
function measure.peer_figures(script)
  local peers = quoted(measure.FOLDER .. "/peers")
  local command = ("env -u OPENBLAS_L2_SIZE %s %s/python %s/%s"):format(
    PEER_ENVIRONMENT[runtime.isa()],
    peers,
    peers,
    script
  )
  local pipe <close> = assert(io.popen(command))
  local figures = {}
  for name, milliseconds in pipe:read("a"):gmatch "(%S+) (%S+) ms" do
    figures[name] = milliseconds / 1e3
  end
  assert(next(figures), "the peer failed: " .. command)
  return figures
end

---Times lamina and a peer on one thread each. A processor with AVX-512 gets a second row for AVX2.
---@param case table label, time (returns seconds), the peer's script and figure, target speedup
---@return table[] rows
function measure.beside_peer(case)
  local rows, best = {}, runtime.isa()
  runtime.threads(1)
  for i, isa in ipairs { best, best == "avx512" and "avx2" or nil } do
    runtime.isa(isa)
    rows[i] = {
      ("%s, %s"):format(case.label, isa),
      seconds = case.time(),
      against = measure.peer_figures(case.script)[case.figure],
      speedup = case.speedup,
    }
  end
  runtime.isa(best)
  return rows
end

return measure
