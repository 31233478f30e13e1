-- Gives one input after another to a target, and keeps those that lamina mishandles. Crashes and
-- hangs are libFuzzer's to catch. FUZZ_TARGET names the target, and FUZZ_DIR its folder.
local checksum = require("lamina.core.bytes").checksum
local mutate = require "fuzz.mutate"
local runtime = require "lamina.runtime"
local targets = require "fuzz.targets"

local MOST_SECONDS, MOST_BYTES = 3, 256 << 20 -- of processor time and native memory, for one input

-- Signs that an error does not come from a reader's own check.
-- stylua: ignore
local RAW = {
  "attempt to ", "bad argument", "integer representation", "stack overflow", "table index is",
  "invalid value %(", "too many results", "not enough memory",
}

local target, dir = targets[os.getenv "FUZZ_TARGET"], os.getenv "FUZZ_DIR"
local path = ("%s/work/%s"):format(dir, target.file)

local function write(name, bytes) assert(io.open(name, "wb")):write(bytes):close() end

-- One input is kept for each kind of fault, so that the run can go on to the next.
local function keep(bytes, fault)
  local kind = fault:match "[%w_]+%.lua:%d+:" or fault:gsub("%b''", ""):gsub("%d+", "")
  local name = ("%s/findings/fault-%016x"):format(dir, checksum(kind))
  write(name, bytes)
  write(name .. ".txt", fault .. "\n")
end

-- An error from inside lamina that does not name the file is some other module's. A message
-- may quote the input, so words that stand there prove nothing.
local function is_raw(problem, bytes)
  for _, pattern in ipairs(RAW) do
    if problem:find(pattern) and not bytes:find(pattern) then return true end
  end
  return problem:find "%.lua:%d+:" and not problem:find(dir, 1, true)
end

local function leaks(before)
  if runtime.memory() > before then collectgarbage() end
  return runtime.memory() > before
end

local harness = {}

function harness.try(bytes)
  write(path, bytes)
  local start, memory = os.clock(), runtime.memory()
  for _, read in ipairs(target) do
    local ok, problem = pcall(read, path, bytes)
    if not ok and is_raw(tostring(problem), bytes) then keep(bytes, tostring(problem)) end
  end
  if os.clock() - start > MOST_SECONDS then keep(bytes, "reading is slow") end
  if leaks(memory) then keep(bytes, "native memory leaks") end
end

-- Most inputs get their lengths put right, or they would end at the reader's first check.
function harness.mend(bytes, seed)
  return target.mend and seed // 2 % 8 > 0 and target.mend(bytes) or bytes
end

function harness.mutate(bytes, seed)
  math.randomseed(seed)
  return harness.mend(mutate(bytes), seed)
end

runtime.threads(1)
runtime.memory_limit(MOST_BYTES)

return harness
