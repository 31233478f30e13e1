-- The camera that films a heated plate.
local array = require "lamina.array"
local courses = require "lamina.heat.courses"
local options = require "lamina.options"

local camera = {}

---@class lamina.thermal_camera_options
---@field rate number frames a second
---@field face? "front"|"rear" the front by default
---@field noise? number standard deviation, K
---@field seed? integer

camera.RULES = {
  rate = { "positive", required = true },
  face = { { "front", "rear" }, "front" },
  noise = { "nonnegative", 0 },
  seed = { "integer", 1 },
}

---@class lamina.camera
---@field private solver lamina.heat_solver
---@field private course lamina.heat_course
---@field private o lamina.thermal_camera_options
---@field private taken integer
local Camera = {}
Camera.__index = Camera

---Advances the plate by `count` frames and returns them. The first is one interval from now.
---@param count integer
---@return lamina.array kelvin f32 [frame, row, col]
function Camera:record(count)
  count = options.read({ count = count }, { count = { "count", required = true } }).count
  local solver, o = self.solver, self.o
  local frames, start, done = solver:blank(count), solver:time(), 0
  local function time_of(frame) return start + frame / o.rate end
  while done < count do
    local now = courses.follow(self.course, solver, time_of(count), o.face)
    local due = now == time_of(count) and count
      or math.min(math.floor((now - start) * o.rate), count - 1)
    if due > done then
      local exposure = { noise = o.noise, seed = o.seed, first = self.taken + done + 1 }
      solver:film(frames:slice { done + 1, due }, time_of(array.range(done + 1, due)), exposure)
      done = due
    end
  end
  self.taken = self.taken + count
  return frames
end

---@param solver lamina.heat_solver
---@param course lamina.heat_course
---@param o lamina.thermal_camera_options checked
---@return lamina.camera
function camera.new(solver, course, o)
  return setmetatable({ solver = solver, course = course, o = o, taken = 0 }, Camera)
end

return camera
