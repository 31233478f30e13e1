-- What a camera does to a recording: noise, dead pixels, saturation and automatic gain.
local array = require "lamina.array"
local image = require "lamina.image"
local stats = require "lamina.stats"

local SAMPLED_FRAMES, NOISE_SAMPLES = 16, 7
local DEAD_RATIO = 5 -- between the swing of a pixel and that of its neighbours
local MANY_PIXELS, FEWEST_PIXELS = 0.002, 12 -- a share of the frame, and a count
local STUCK_FRAMES = 3 -- a flash may blind the camera for fewer
local STEADY = 0.02 -- of a frame's range

local faults = {}

---@param frames lamina.array
---@return lamina.array [frame, pixel]
local function flat(frames) return frames:reshape { #frames, -1 } end

---Some frames from all through the film, with the warmest and the coolest.
---@param frames lamina.array
---@param means lamina.array of each frame
---@return lamina.array
function faults.sample(frames, means)
  local spread = array.linspace(1, #frames, math.min(#frames, SAMPLED_FRAMES)):round()
  return frames:take(array.concat { spread, { means:argmax(), means:argmin() } })
end

---The pixels that swing far less or far more than those round them.
---@param sample lamina.array [frame, row, col], with the missing values filled in
---@return lamina.array u8 [row, col]
function faults.dead(sample)
  local swing = sample:std(1):astype "f32"
  local usual = image.median(swing, { radius = 2 })
  local wild = swing:gt(DEAD_RATIO * usual:maximum(stats.median(usual))):minimum(usual:gt(0))
  return swing:lt(usual / DEAD_RATIO):maximum(wild)
end

---Overwrites the bad pixels of a frame with the mean of the good ones near them, or of all.
---@param frame lamina.array
---@param bad lamina.array u8
---@param support? lamina.array what an earlier call with the same mask returned
---@return lamina.array support
function faults.fill(frame, bad, support)
  support = support or image.gaussian(bad:eq(0):astype "f32", { sigma = 0.8 }) + 1e-6
  local known <close> = array.where(bad, 0, frame)
  local level = known:sum() / (bad:size() - bad:sum())
  local near <close> = image.gaussian(known, { sigma = 0.8 })
  frame:assign(array.where(bad, (near + 1e-6 * level) / support, frame))
  return support
end

---The standard deviation of one raw pixel, from differences in time and space that leave no signal.
---@param frames lamina.array
---@param counts lamina.array of the raw frames behind each
---@return number
function faults.noise(frames, counts)
  local estimates = {}
  for n = 1, NOISE_SAMPLES do
    local i = 2 + n * (#frames - 3) // NOISE_SAMPLES
    local bend = (frames[i + 1] - frames[i]) - (frames[i] - frames[i - 1])
    local size = (bend:slice { 2, -1 } - bend:slice { 1, -2 }):abs()
    local gain = 2 * (1 / counts[i - 1] + 4 / counts[i] + 1 / counts[i + 1])
    estimates[n] = size:mean() * math.sqrt(math.pi / 2 / gain)
  end
  return stats.median(estimates)
end

---How far the liveliest part of the view swings, with the noise smoothed away.
---@param sample lamina.array
---@return number
function faults.swing(sample)
  local smooth = image.gaussian(sample, { sigma = 2 })
  return stats.quantile(smooth:max(1) - smooth:min(1), 0.99)
end

---Whether each frame has its own scale. Then the extremes stay put, or the mean does while the
---pixels move.
---@param sample lamina.array
---@return boolean
function faults.rescaled(sample)
  local pixels = flat(sample)
  local lows, highs = pixels:min(2), pixels:max(2)
  local steady = STEADY * stats.median(highs - lows)
  local function spread(values) return stats.median((values - stats.median(values)):abs()) end
  local together = pixels:mean(2):std() / math.sqrt(pixels:var(1):mean())
  local pinned = math.max(highs:max() - highs:min(), spread(lows)) < steady / 4
  local lopsided = highs:std() > 2 * lows:std() + steady -- a small plate in a wide, cold view
  return pinned or together < (lopsided and 0.1 or 0.4)
end

---Many pixels that stay at the top value, though noise or the rest of the plate should move them.
---@param frames lamina.array
---@param noise number
---@return { value: number, pixels: integer, frames: integer }?
function faults.saturation(frames, noise)
  local highs = flat(frames):max(2)
  local top, many = highs:max(), math.max(MANY_PIXELS * frames[1]:size(), FEWEST_PIXELS)
  local level = top - 1e-6 * math.abs(top) -- averaging rounds
  local most, means, below = 0, {}, -math.huge
  for _, i in ipairs(highs:ge(level):find():totable()) do
    local stuck = frames[i]:ge(level)
    if stuck:sum() >= many then
      most, means[#means + 1] = math.max(most, stuck:sum()), frames[i]:mean()
      below = math.max(below, array.where(stuck, -math.huge, frames[i]):max())
    end
  end
  if #means < STUCK_FRAMES then return end
  local step = top - math.max(below, array.where(highs:ge(level), -math.huge, highs):max())
  local drift = math.max(table.unpack(means)) - math.min(table.unpack(means))
  local noisy = noise > 0.5 * step or step == math.huge and noise > 0
  if noisy or drift > math.max(2 * step, STEADY * (top - frames:min())) then
    return { value = top, pixels = math.floor(most), frames = #means }
  end
end

return faults
