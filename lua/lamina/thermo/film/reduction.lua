-- Reads a recording of any length into a bounded number of frames, by averaging in time where
-- little happens.
local array = require "lamina.array"
local image = require "lamina.image"
local progress = require "lamina.progress"

local MOST_FRAMES, MOST_BYTES = 400, 300e6
local FEWEST_FRAMES, AT_ONCE = 16, 8
local EVEN_SHARE = 0.5 -- of the effort that goes by time, beside that which goes by change

local reduction = {}

---@param file lamina.sequence
---@param bar lamina.progress_bar
---@return lamina.array means of the finite pixels of each frame
local function mean_curve(file, bar)
  local parts = {}
  for frames in file:chunks() do
    parts[#parts + 1] = image.area_curve(frames, {})
    bar:advance(#frames / 2)
    frames:close()
  end
  local means = array.concat(parts):astype "f64"
  return array.where(means:isnan(), 0, means)
end

---The first frame of each group. The root of the change spaces the groups almost evenly in the
---logarithm of the time since a flash or a switch of the lamp.
---@param means lamina.array
---@param times lamina.array
---@param most integer
---@return lamina.array
local function group_starts(means, times, most)
  local change = (means:slice { 2, -1 } - means:slice { 1, -2 }):abs():sqrt()
  local gaps = times:slice { 2, -1 } - times:slice { 1, -2 }
  local need = change / (change:sum() + 1e-30) + EVEN_SHARE * gaps / gaps:sum()
  local scale = (most - 1) / need:sum()
  for _ = 1, 8 do -- a step can part two frames only once; the others get what it has to spare
    scale = scale * (most - 1) / (need * scale):minimum(1):sum()
  end
  local group = array.concat { { 0 }, (need * scale):minimum(1):cumsum():floor() }
  return array.concat({ { 1 }, group:slice({ 2, -1 }):gt(group:slice { 1, -2 }) }):find()
end

---@param file lamina.sequence
---@param starts lamina.array with one more, past the last frame
---@param bar lamina.progress_bar
---@return lamina.array frames
local function group_means(file, starts, bar)
  local means = array.zeros({ #starts - 1, file.rows, file.columns }, "f32")
  for group = 1, #means do
    local past, count, mean = starts[group + 1], starts[group + 1] - starts[group], nil
    for first = starts[group], past - 1, AT_ONCE do
      local frames <close> = file:read(first, math.min(first + AT_ONCE, past) - 1)
      local part = count == 1 and frames[1] or frames:sum(1) / count
      mean = mean and mean + part or part
      bar:advance(#frames / 2)
    end
    means[group]:assign(mean)
  end
  return means
end

---@param file lamina.sequence
---@param times lamina.array of its frames
---@param quiet? boolean
---@return lamina.array frames f32 [frame, row, col]
---@return lamina.array times the mean of those behind each frame
---@return lamina.array counts of the file's frames behind each
function reduction.read(file, times, quiet)
  local most = math.min(MOST_FRAMES, math.floor(MOST_BYTES / (4 * file.rows * file.columns)))
  if most < FEWEST_FRAMES then
    local message = "frames of %d x %d are past the limit of %d pixels for an inspection"
    error(message:format(file.rows, file.columns, MOST_BYTES // (4 * FEWEST_FRAMES)), 0)
  end
  if file.frames <= most then return file:read(), times, array.ones(file.frames) end
  local bar <close> = progress.start("frames read", file.frames, quiet)
  local starts = group_starts(mean_curve(file, bar), times, most)
  starts = array.concat({ starts, { file.frames + 1 } }):astype "i32"
  local frames = group_means(file, starts, bar)
  bar:update(file.frames)
  local counts = (starts:slice { 2, -1 } - starts:slice { 1, -2 }):astype "f64"
  local elapsed = array.concat({ { 0 }, times:cumsum() }):take(starts)
  return frames, (elapsed:slice { 2, -1 } - elapsed:slice { 1, -2 }) / counts, counts
end

return reduction
