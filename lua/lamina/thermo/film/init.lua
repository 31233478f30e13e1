-- A recording made ready for inspection: of bounded size, without gaps, and in kelvin if it holds
-- temperatures. One that cannot be inspected is refused, with the cause.
local array = require "lamina.array"
local faults = require "lamina.thermo.film.faults"
local options = require "lamina.options"
local read = require "lamina.io.read"
local reduction = require "lamina.thermo.film.reduction"
local sequence = require "lamina.io.sequence"
local stats = require "lamina.stats"

local FEWEST_FRAMES, SHORTEST_SIDE = 10, 8
local KELVIN, CELSIUS = { 200, 700 }, { -40, 200 } -- where the middle of a plate's frames may lie
local LEAST_HEATING, LEAST_SIGNAL = 0.1, 2 -- K, and times the noise

local film = {}

---@class lamina.film
---@field name string
---@field format string
---@field frames lamina.array f32 [frame, row, col]
---@field times lamina.array s from the file's first frame; frame numbers from 0 unless `timed`
---@field timed boolean
---@field rate? number the file's frames a second
---@field counts lamina.array how many of the file's frames each one averages
---@field kelvin boolean false for grey levels and counts
---@field rescaled boolean whether each frame seems to have its own scale
---@field noise number standard deviation of a pixel in one of the file's frames
---@field dead lamina.array u8 [row, col]: the pixels filled in from their neighbours

---@param self { name: string }
---@param problem string a format
---@param ... any
local function refuse(self, problem, ...) error(("'%s' " .. problem):format(self.name, ...), 0) end

---@param self { name: string }
---@param frames integer
local function check_length(self, frames)
  if frames >= FEWEST_FRAMES then return end
  refuse(self, "has too few frames: %d, and an inspection needs %d", frames, FEWEST_FRAMES)
end

---A given rate rescales the file's time stamps, so that dropped frames stay gaps.
---@param file lamina.sequence
---@param rate? number
---@return lamina.array times
local function clock(file, rate)
  local stamps = file.times
  if not (stamps and stamps:isfinite():all() and sequence.rises(stamps)) then
    return array.range(0, file.frames - 1) / (rate or file.rate or 1)
  end
  local usual = stats.median(stamps:slice { 2, -1 } - stamps:slice { 1, -2 })
  return (stamps - stamps[1]) / (rate and rate * usual or 1)
end

---Fills in NaN and infinity, and drops the frames that hold nothing else.
---@param self table
---@return lamina.array means of each frame
local function fill_missing(self)
  local frames = self.frames
  local means = frames:reshape({ #frames, -1 }):mean(2)
  for _, i in ipairs(means:isfinite():eq(0):find():totable()) do
    local missing = frames[i]:isfinite():eq(0)
    if not missing:all() then
      faults.fill(frames[i], missing)
      self.dead, means[i] = self.dead:maximum(missing), frames[i]:mean()
    end
  end
  local kept = means:isfinite():find()
  if #kept == #frames then return means end
  check_length(self, #kept)
  self.frames, self.times = frames:take(kept), self.times:take(kept)
  self.counts = self.counts:take(kept)
  return means:take(kept)
end

---@param self table
---@param dead lamina.array
local function fill_dead(self, dead)
  if not dead:any() then return end
  local support
  for i = 1, #self.frames do
    support = faults.fill(self.frames[i], dead, support)
  end
  self.dead = self.dead:maximum(dead)
end

---Whole numbers are grey levels or counts, and so are values from 0 to 1.
---@param file lamina.sequence
---@param sample lamina.array
---@return "K"|"C"|nil
local function guess_unit(file, sample)
  local raw = file:read(file.frames // 2, file.frames // 2)
  if not (raw - raw:round()):abs():gt(0):any() then return end
  local middles = stats.quantile(sample:reshape({ #sample, -1 }):slice({}, { 1, -1, 7 }), 0.5, 2)
  local function within(range) return middles:min() >= range[1] and middles:max() <= range[2] end
  if within(KELVIN) then return "K" end
  if within(CELSIUS) and not within { 0, 1 } then return "C" end
end

---@param self lamina.film
---@param sample lamina.array
local function check_signal(self, sample)
  local swing = faults.swing(sample)
  local noise = self.noise / math.sqrt(stats.median(self.counts))
  if swing <= math.max(LEAST_SIGNAL * noise, self.kelvin and LEAST_HEATING or 0) then
    local unit = self.kelvin and "K" or "levels"
    local problem = "shows no heating: it changes by %.2g %s, and its noise is %.2g %s"
    refuse(self, problem, swing, unit, self.noise, unit)
  end
  local stuck = faults.saturation(self.frames, self.noise)
  -- Automatic gain clips a few pixels of every frame, by design.
  if stuck and not (self.rescaled and stuck.frames == #self.frames) then
    local problem = "is saturated: up to %d pixels stay at %g in %d frames; "
      .. "heat less, or widen the camera's range"
    refuse(self, problem, stuck.pixels, stuck.value, stuck.frames)
  end
end

---@class lamina.film_options
---@field rate? number frames a second, in place of the file's
---@field reading? table the options of `io.read`
---@field quiet? boolean

---@param path string any file or folder that `io.read` opens as a sequence
---@param given? lamina.film_options
---@return lamina.film
function film.open(path, given)
  local o =
    options.read(given, { rate = { "positive" }, reading = { "table" }, quiet = { "boolean" } })
  local file <close> = read.open(path, o.reading)
  local self = { name = path, format = file.format }
  if file.kind ~= "sequence" then
    refuse(self, ("is a %s, not a thermal recording"):format(read.NOUNS[file.kind]))
  end
  ---@cast file lamina.sequence
  check_length(self, file.frames)
  if math.min(file.rows, file.columns) < SHORTEST_SIDE then
    local problem = "has frames of only %d x %d pixels, and an inspection needs %d each way"
    refuse(self, problem, file.rows, file.columns, SHORTEST_SIDE)
  end
  self.rate = o.rate or file.rate
  self.timed = self.rate ~= nil
  self.frames, self.times, self.counts = reduction.read(file, clock(file, o.rate), o.quiet)
  self.dead = array.zeros({ file.rows, file.columns }, "u8")
  local means = fill_missing(self)
  fill_dead(self, faults.dead(faults.sample(self.frames, means)))
  local sample = faults.sample(self.frames, means)
  local unit = file.unit == "unknown" and guess_unit(file, sample) or file.unit
  self.kelvin, self.rescaled = unit == "K" or unit == "C", faults.rescaled(sample)
  self.noise = faults.noise(self.frames, self.counts)
  check_signal(self, sample)
  if unit == "C" then self.frames = sequence.to_kelvin(self.frames, "C") end
  return self
end

return film
