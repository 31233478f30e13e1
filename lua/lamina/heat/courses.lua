-- How a source's power goes with time. The solver takes a staircase: each stair has the mean level
-- of its span, so the energy is exact.
local options = require "lamina.options"

local courses = {}

local LARGEST_STAIR = 0.01 -- of the peak level, on a ramp
local MOST_STAIRS = 1000000

---@class lamina.heat_course
---@field ends number[] when each stair ends, s; after the last one the source is off
---@field levels number[] multiples of the source's power
local Course = {}
Course.__index = Course

---@return lamina.heat_course
local function empty() return setmetatable({ ends = {}, levels = {} }, Course) end

---@param course lamina.heat_course
---@param time number
---@param level number
local function extend(course, time, level)
  if not (type(level) == "number" and level >= 0 and level < math.huge) then
    error(("the level before %g s must be finite and not negative, got %s"):format(time, level), 3)
  elseif #course.ends >= MOST_STAIRS then
    error(("a course has at most %d stairs"):format(MOST_STAIRS), 3)
  end
  local at = level == course.levels[#course.levels] and #course.ends or #course.ends + 1
  course.ends[at], course.levels[at] = time, level
end

---The level just after `time`, and when it next changes.
---@param time number
---@return number level
---@return number change
function Course:after(time)
  local low, high = 1, #self.ends + 1
  while low < high do
    local middle = (low + high) // 2
    if self.ends[middle] > time then
      high = middle
    else
      low = middle + 1
    end
  end
  return self.levels[low] or 0, self.ends[low] or math.huge
end

---The time that the energy would take at the peak level: a flash's length.
---@return number s
function Course:duration()
  local energy, peak = 0, 0
  for i, level in ipairs(self.levels) do
    energy = energy + (level > 0 and level * (self.ends[i] - (self.ends[i - 1] or 0)) or 0)
    peak = math.max(peak, level)
  end
  return peak > 0 and energy / peak or math.huge
end

---@param value any
---@return boolean
function courses.is(value) return getmetatable(value) == Course end

---Takes one step of a solver at the course's level. It ends by `limit`, and by the next change.
---@param course lamina.heat_course
---@param solver lamina.heat_solver
---@param limit number s
---@param filmed? "front"|"rear"
---@return number time
function courses.follow(course, solver, limit, filmed)
  local level, change = course:after(solver:time())
  return solver:step(level, math.min(change, limit), filmed)
end

---Full power from time 0, for `duration` seconds or for ever.
---@param duration? number
---@return lamina.heat_course
function courses.step(duration)
  local course = empty()
  extend(
    course,
    options.read({ duration = duration }, { duration = { "positive", math.huge } }).duration,
    1
  )
  return course
end

---A flash. The source's W and W/m² then count as the J and J/m² of the whole pulse.
---@param duration number s
---@return lamina.heat_course
function courses.pulse(duration)
  options.read({ duration = duration }, { duration = { "positive", required = true } })
  local course = empty()
  extend(course, duration, 1 / duration)
  return course
end

---Straight lines between `{ time, level }` knots; two knots at one time make a jump. The source is
---off before the first and after the last.
---@param knots [number, number][]
---@return lamina.heat_course
function courses.ramps(knots)
  local peak, course = 0, empty()
  for i, knot in
    ipairs(options.read({ knots = knots }, { knots = { "table", required = true } }).knots)
  do
    options.read({ knot = knot }, { knot = { "pair" } })
    if knot[1] < (i > 1 and knots[i - 1][1] or 0) or knot[2] < 0 then
      error(("knot %d: times must not fall or be negative, nor levels be negative"):format(i), 2)
    end
    peak = math.max(peak, knot[2])
  end
  if #knots < 2 then error("a course needs at least two { time, level } knots", 2) end
  if knots[1][1] > 0 then extend(course, knots[1][1], 0) end
  for i = 2, #knots do
    local from, to = knots[i - 1], knots[i]
    local stairs = to[2] == from[2] and 1
      or math.ceil(math.abs(to[2] - from[2]) / peak / LARGEST_STAIR)
    for s = 1, to[1] > from[1] and stairs or 0 do
      extend(
        course,
        from[1] + (to[1] - from[1]) * s / stairs,
        from[2] + (to[2] - from[2]) * (s - 0.5) / stairs
      )
    end
  end
  return course
end

---Any function of time, such as a lock-in sine, read at the middles of equal stairs.
---@param level_at fun(time: number): number
---@param given { duration: number, stairs?: integer } 1000 stairs by default
---@return lamina.heat_course
function courses.curve(level_at, given)
  options.read({ level_at = level_at }, { level_at = { "function", required = true } })
  local o =
    options.read(given, { duration = { "positive", required = true }, stairs = { "count", 1000 } })
  if o.stairs > MOST_STAIRS then
    error(("a course has at most %d stairs"):format(MOST_STAIRS), 2)
  end
  local course = empty()
  for s = 1, o.stairs do
    extend(course, o.duration * s / o.stairs, level_at(o.duration * (s - 0.5) / o.stairs))
  end
  return course
end

return courses
