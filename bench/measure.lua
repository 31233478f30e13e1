-- What the benchmarks share: timing Lua, commands and peers, and the rows that compare them.
local runtime = require "lamina.runtime"

local measure = { FOLDER = debug.getinfo(1, "S").source:match "^@(.*)/" }

---@class bench.row
---@field [1] string label
---@field seconds? number lamina's time, with `against` and `speedup`
---@field against? number the other side's time
---@field speedup? number the least ratio that meets the target
---@field value? number a plain figure, with `unit` and `limit`
---@field unit? string
---@field limit? number
---@field flops? number operations in `seconds`, where one in f64 counts twice
---@field bytes? number the least that is read and written in `seconds`
---@field isa? string the instruction set, unless it is the best

-- Holds a peer's libraries to the instruction set that lamina is using. OpenBLAS is always told,
-- since it takes a processor newer than itself for a very old one.
local PEER_ENVIRONMENT = {
  baseline = "",
  avx2 = "OPENBLAS_CORETYPE=Haswell MKL_ENABLE_INSTRUCTIONS=AVX2 ATEN_CPU_CAPABILITY=avx2"
    .. " ONEDNN_MAX_CPU_ISA=AVX2 NPY_DISABLE_CPU_FEATURES='X86_V4 AVX512_ICL AVX512_SPR'",
  avx512 = "OPENBLAS_CORETYPE=SkylakeX",
}
local SHORTEST_TURN = 0.002

---Words as one command for the shell.
---@param ... string|number
---@return string
function measure.shell(...)
  local words = {}
  for i, word in ipairs { ... } do
    words[i] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
  end
  return table.concat(words, " ")
end

local function read_file(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

---@return string
function measure.processor()
  return read_file("/proc/cpuinfo"):match "model name%s*: ([^\n]+)" or "unnamed processor"
end

---A folder that goes when it is closed. `scratch.path` names it, and `scratch / "a.npy"` a file.
function measure.scratch()
  local pipe <close> = assert(io.popen "mktemp -d")
  local path = assert(pipe:read "l")
  return setmetatable({ path = path }, {
    __div = function(_, name) return path .. "/" .. name end,
    __close = function() os.execute(measure.shell("rm", "-r", path)) end,
  })
end

local function seconds_of(work, calls)
  local start = runtime.clock()
  for _ = 1, calls do
    work()
  end
  return (runtime.clock() - start) / calls
end

---The shortest time of `work`, which leaves out warming up and other programs' interruptions.
---Quick work is called many times in each turn.
---@param repeats integer
---@param work fun()
---@return number seconds
function measure.best(repeats, work)
  local best = seconds_of(work, 1)
  local calls = math.ceil(SHORTEST_TURN / math.max(best, 1e-7))
  if calls > 1 then best = math.huge end
  for _ = calls > 1 and 1 or 2, repeats do
    best = math.min(best, seconds_of(work, calls))
  end
  return best
end

---The most memory that `work` adds to this process, in MB.
---@param work fun()
---@return number
function measure.memory(work)
  local function peak()
    local kilobytes = read_file("/proc/self/status"):match "VmHWM:%s*(%d+)"
    return kilobytes * 1024 / 1e6
  end
  collectgarbage()
  do
    local reset <close> = assert(io.open("/proc/self/clear_refs", "w"))
    reset:write "5"
  end
  local before = peak()
  work()
  return peak() - before
end

---Runs `lamina WORDS` once, and discards what it prints.
---@param ... string|number
---@return number seconds
---@return number megabytes the most that it held
function measure.command(...)
  local scratch <close> = measure.scratch()
  local command = measure.shell("/usr/bin/time", "-f", "%M", "-o", scratch / "peak", arg[-1], ...)
  local seconds = seconds_of(
    function() assert(os.execute(command .. " >/dev/null"), command) end,
    1
  )
  return seconds, read_file(scratch / "peak") * 1024 / 1e6
end

---Runs a script of bench/peers and returns the time on each of its lines "NAME 1.23 ms".
---@param script string with its arguments
---@return table<string, number> seconds
function measure.peer_figures(script)
  local peers = measure.shell(measure.FOLDER .. "/peers")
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

---@class bench.task
---@field [1] string the name of the peer's figure
---@field [2]? fun() the work
---@field time? fun(): number in place of the work: measures it, and returns its seconds
---@field label? string
---@field repeats? integer 7
---@field speedup? number 1
---@field flops? number
---@field bytes? number

---Times tasks and their peer on one thread each. A processor with AVX-512 does it again with AVX2.
---With `named`, the script gets the tasks' names as its arguments.
---@param case { script: string, tasks: bench.task[], named: boolean? }
---@return bench.row[]
function measure.beside_peer(case)
  local rows, best, threads = {}, runtime.isa(), runtime.threads(1)
  local script = case.script
  for _, task in ipairs(case.named and case.tasks or {}) do
    script = script .. " " .. task[1]
  end
  for _, isa in ipairs { best, best == "avx512" and "avx2" or nil } do
    runtime.isa(isa)
    local figures = measure.peer_figures(script)
    for _, task in ipairs(case.tasks) do
      rows[#rows + 1] = {
        task.label or task[1],
        seconds = task.time and task.time() or measure.best(task.repeats or 7, task[2]),
        against = assert(figures[task[1]], "the peer has no figure " .. task[1]),
        speedup = task.speedup or 1,
        flops = task.flops,
        bytes = task.bytes,
        isa = isa ~= best and isa or nil,
      }
      collectgarbage()
    end
  end
  runtime.isa(best)
  runtime.threads(threads)
  return rows
end

---What a second thread gains, unless there is only one core. The two are timed in turns, so that a
---slow spell of the machine falls on both.
---@param case { [1]: string, time: (fun(): number), speedup: number }
---@return bench.row[]
function measure.second_thread(case)
  local threads, best = runtime.threads(), { math.huge, math.huge }
  if threads == 1 then return {} end
  for _, count in ipairs { 2, 1, 2, 1 } do
    runtime.threads(count)
    best[count] = math.min(best[count], case.time())
  end
  runtime.threads(threads)
  local label = case[1] .. ", two threads against one"
  return { { label, seconds = best[2], against = best[1], speedup = case.speedup } }
end

---@class bench.growth
---@field [1] string label
---@field run fun(scale: 1|10): number, number returns seconds and MB
---@field time? number the factor that the algorithm gives; 10
---@field memory? number likewise

---How time and memory grow at ten times the size. The limit is half as much again as the
---algorithm's own growth, since the larger job leaves the cache.
---@param case bench.growth
---@return bench.row[]
function measure.growth(case)
  local seconds, megabytes = case.run(1)
  local more_seconds, more_megabytes = case.run(10)
  local function row(what, factor)
    local label = ("%s, %s at 10x"):format(case[1], what)
    return { label, value = factor, unit = "x", limit = 1.5 * (case[what] or 10) }
  end
  return { row("time", more_seconds / seconds), row("memory", more_megabytes / megabytes) }
end

---Lists of rows as one.
---@param ... bench.row[]
---@return bench.row[]
function measure.joined(...)
  local rows = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #rows + 1, rows)
  end
  return rows
end

return measure
