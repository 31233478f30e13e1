-- 2,000 frames of a 640 x 512 FLIR camera through `lamina info` and `lamina convert`. The peer is
-- told where the counts lie, and its start-up is not timed.
local flir = require "spec.support.flir"
local lamina = require "lamina"
local measure = require "bench.measure"

local ROWS, COLUMNS, FRAMES = 512, 640, 2000
local PIXELS = ROWS * COLUMNS

---@return integer bytes of each frame's block
local function record(path, frames)
  local counts = lamina.random.stream():uniform(PIXELS, 17000, 19000):astype("u16"):bytes()
  local file <close> = assert(io.open(path, "wb"))
  for frame = 1, frames do
    local stamp = { seconds = 1363105883 + frame // 25, ms = frame % 25 * 40 }
    stamp.rows, stamp.cols, stamp.payload = ROWS, COLUMNS, counts
    file:write(flir.block(stamp))
  end
  return file:seek() // frames
end

return function()
  local scratch <close> = measure.scratch()
  local paths = { scratch / "short.seq", [10] = scratch / "long.seq" }
  record(paths[1], FRAMES // 10)
  local block = record(paths[10], FRAMES)
  local rows = {}
  for _, task in ipairs { "info", "convert" } do
    local target, last = task == "convert" and paths[10] .. ".npy" or nil, {}
    local function run(scale)
      last = { measure.command(task, "--threads", 1, paths[scale], target) }
      os.remove(paths[10] .. ".npy")
      return table.unpack(last)
    end
    local growth = measure.growth { task .. " of a recording", run = run, memory = 1 }
    local words = measure.shell(task, paths[10], block - 2 * PIXELS, block)
    local peer = measure.peer_figures("recording_peer.py " .. words)[task]
    os.remove(paths[10] .. ".npy")
    local label, bytes = task .. " of 2,000 frames", (target and 6 or 2) * PIXELS * FRAMES
    rows = measure.joined(rows, {
      { label, seconds = last[1], against = peer, speedup = 1, bytes = bytes },
      { label .. ", memory", value = last[2], unit = "MB" },
    }, growth)
  end
  return rows
end
