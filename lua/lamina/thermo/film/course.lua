-- The course of a recording, read from its frames alone: when it warms, and stages of its time.
local array = require "lamina.array"
local image = require "lamina.image"
local temporal = require "lamina.core.temporal"

local course = {}

---@class lamina.thermo_course
---@field first integer the first frame after the heating began
---@field start number on the film's clock
---@field stop number the end of the heating, or of the warming if that is not known
---@field mean lamina.array [frame]
---@field baseline? lamina.array [row, col] the mean of the frames before the start

local ONSET = 0.01 -- of the rise: a mean that has moved less is still at rest

---The last frame at rest; nil if the recording begins with the part already warm.
---@param mean lamina.array
---@return integer?
local function last_at_rest(mean)
  local peak = mean:argmax()
  local rise = mean[peak] - mean[1]
  if rise <= 0.5 * (mean[peak] - mean:min()) then return nil end
  return mean:gt(mean[1] + ONSET * rise):argmax() - 1
end

---@param film lamina.film
---@param start? number
---@param heating? number
---@return lamina.thermo_course
function course.of(film, start, heating)
  local times, mean = film.times, image.area_curve(film.frames, {})
  if #times < 3 then error(("at least 3 frames are needed, got %d"):format(#times), 0) end
  if not start then
    local rest = last_at_rest(mean)
    start = rest and times[math.min(rest, #times - 2)] or 2 * times[1] - times[2]
  end
  local before = math.tointeger(times:le(start):sum())
  if #times - before < 2 then error("the recording ends as the heating begins", 0) end
  return {
    first = before + 1,
    start = start,
    stop = heating and start + heating or times[mean:argmax()],
    mean = mean,
    baseline = before > 0 and film.frames:slice({ 1, before }):mean(1):astype "f32" or nil,
  }
end

---The mean frames of consecutive stages. Heat spreads with the root of time, so stages are even in
---the root of the time since each switch of the heating; the frames at rest are one stage.
---@param film lamina.film
---@param found lamina.thermo_course
---@param count integer stages after the start, at most
---@return lamina.array means [stage, row, col]
---@return lamina.array times [stage]
function course.stages(film, found, count)
  local times = film.times
  local age = (times - found.start):maximum(0):sqrt() + (times - found.stop):maximum(0):sqrt()
  local youngest = age[found.first]
  local stage = ((age - youngest) * (count - 1e-6) / (age[#age] - youngest)):floor():maximum(-1)
  local rows = {}
  for number = -1, count - 1 do
    local weights = stage:eq(number) * array.from(film.counts or { 1 }, "f64")
    if weights:any() then rows[#rows + 1] = weights / weights:sum() end
  end
  local weights = array.stack(rows)
  return temporal.project(film.frames, weights, "rise") + film.frames[1], weights:matmul(times)
end

return course
