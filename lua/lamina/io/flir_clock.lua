-- The times and the rate of a FLIR recording. The stamps decide: the rate that the camera states is
-- its sensor's, whatever share of the frames was kept.
local array = require "lamina.array"
local stats = require "lamina.stats"

local TICK = 1 -- ms, to which the stamps are rounded
local RATE_TOLERANCE = 0.02

---The mean over the intervals in which no frame was dropped; their median would keep the rounding.
---@param intervals lamina.array ms
---@param nominal number Hz, or 0
---@return number? rate nil if the clock is too coarse to tell
---@return integer dropped
local function measure(intervals, nominal)
  local regular = intervals:le(1.5 * stats.median(intervals) + TICK)
  local count, span = regular:sum(), intervals:select(regular):sum()
  if span == 0 then return nil, 0 end
  local gaps = intervals:select(regular:eq(0))
  local rounding = TICK * (#gaps + 1) -- once for each unbroken run of frames
  local rate = math.abs(span - 1000 * count / nominal) <= rounding and nominal
    or 1000 * count / span
  return rate, math.floor((gaps * (rate / 1000)):round():sum()) - #gaps
end

---@param frames lamina.flir_frame[]
---@param o table
---@return lamina.array? stamps ms from the first frame; nil unless all have one, in order
local function stamps_of(frames, o)
  local stamps = {}
  for i, frame in ipairs(frames) do
    if not frame.time then return end
    stamps[i] = frame.time - frames[1].time
    if i > 1 and stamps[i] < stamps[i - 1] then
      if o.rate or o.describe then return end
      local message =
        "frame %d: its time stamp is before that of frame %d; pass rate to ignore the stamps"
      error(message:format(i, i - 1), 0)
    end
  end
  return array.from(stamps, "f64")
end

---@param frames lamina.flir_frame[]
---@param o table
---@return { rate: number?, times: lamina.array?, dropped: integer? }
return function(frames, o)
  if #frames == 1 then return { rate = o.rate } end
  local nominal, stamps = frames[1].camera.rate, stamps_of(frames, o)
  local rate, dropped
  if stamps then
    rate, dropped = measure(stamps:slice { 2, -1 } - stamps:slice { 1, -2 }, nominal)
  end
  if not rate then return { rate = o.rate or nominal > 0 and nominal or nil } end
  if o.rate and math.abs(o.rate / rate - 1) > RATE_TOLERANCE then
    error(("option 'rate' is %g, but the time stamps give %g Hz"):format(o.rate, rate), 0)
  end
  return { rate = rate, times = stamps / 1000, dropped = dropped }
end
