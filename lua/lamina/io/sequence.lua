-- A recording: frames of one size that are read from their file on demand, so that it may be larger
-- than memory.
local array = require "lamina.array"
local options = require "lamina.options"
local runtime = require "lamina.runtime"

local MOST_FRAMES, MOST_PIXELS = 1 << 24, 1 << 28
local PIXELS_AT_ONCE, PIXELS_IN_CACHE = 1 << 23, 1 << 19

---@class lamina.sequence
---@field kind "sequence"
---@field format string
---@field frames integer
---@field rows integer
---@field columns integer
---@field unit "K"|"counts"|"unknown"
---@field rate? number frames a second
---@field times? lamina.array s, of each frame; uneven where frames were dropped
---@field details table<string, any> what else the file states
---@field package cheap_reads? boolean whether reading many frames at once would gain nothing
---@field package source? { read: function, close?: function } as `sequence.new` took them
local Sequence = {}
Sequence.__index = Sequence

---Reads the frames from `first` to `last`.
---
---    local frames = recording:read(1, 10)
---@param first? integer 1 by default
---@param last? integer the last frame by default
---@return lamina.array frames f32 [frame, row, col]
function Sequence:read(first, last)
  local source = self.source or error("attempt to use a closed sequence", 2)
  local rules = { first = { "count", 1 }, last = { "count", self.frames } }
  local o = options.read({ first = first, last = last }, rules)
  if o.first > o.last or o.last > self.frames then
    error(
      ("frames %d to %d are not among the %d there are"):format(o.first, o.last, self.frames),
      2
    )
  end
  local frames = source.read(o.first, o.last)
  return frames:dtype() == "f32" and frames or frames:astype "f32"
end

---Goes through the frames in bounded memory.
---
---    for frames, first in recording:chunks() do print(first, frames:max()) end
---@return fun(): lamina.array?, integer?
function Sequence:chunks()
  local number = 0
  return function()
    number = number + 1
    return self:chunk(number)
  end
end

---One of the parts that `chunks` goes through, or nothing past the last.
---@param number integer from 1
---@return lamina.array? frames
---@return integer? first
function Sequence:chunk(number)
  local pixels = self.cheap_reads and PIXELS_IN_CACHE or PIXELS_AT_ONCE
  local size = math.max(1, pixels // (self.rows * self.columns))
  local first = (number - 1) * size + 1
  if first > self.frames then return end
  return self:read(first, math.min(first + size - 1, self.frames)), first
end

---Releases the file.
function Sequence:close()
  local source = self.source
  self.source = nil
  if source and source.close then source.close() end
end
Sequence.__close = Sequence.close

function Sequence:__tostring()
  local text = "lamina.sequence (%s, %d x %d x %d, %s)"
  return text:format(self.format, self.frames, self.rows, self.columns, self.unit)
end

local sequence = {}

local RULES = {
  format = { "string", required = true },
  frames = { "integer", required = true },
  rows = { "integer", required = true },
  columns = { "integer", required = true },
  unit = { { "K", "counts", "unknown" }, required = true },
  rate = { "positive" },
  times = { "array" },
  details = { "table" },
  read = { "function", required = true },
  close = { "function" },
  cheap_reads = { "boolean" },
}

---For readers. Without a rate, the usual interval between the time stamps gives it.
---@param given table
---@return lamina.sequence
function sequence.new(given)
  local self = options.read(given, RULES)
  if math.min(self.frames, self.rows, self.columns) < 1 then error("the recording is empty", 0) end
  if self.frames > MOST_FRAMES or self.rows * 1.0 * self.columns > MOST_PIXELS then
    local message = "%d frames of %d x %d are past the limits of %d frames and %d pixels in each"
    error(message:format(self.frames, self.rows, self.columns, MOST_FRAMES, MOST_PIXELS), 0)
  end
  self.times = self.times and array.from(self.times, "f64")
  if self.times and not self.rate and #self.times > 1 and self.times:isfinite():all() then
    local interval =
      require("lamina.stats").median(self.times:slice { 2, -1 } - self.times:slice { 1, -2 })
    self.rate = interval > 0 and 1 / interval or nil
  end
  self.kind, self.details = "sequence", self.details or {}
  self.source, self.read, self.close = { read = self.read, close = self.close }, nil, nil
  return setmetatable(self, Sequence)
end

---@param stamps lamina.array two or more
---@return boolean
function sequence.rises(stamps) return stamps:slice({ 2, -1 }):gt(stamps:slice { 1, -2 }):all() end

---@param values lamina.array
---@param unit "K"|"C"|"F"
---@return lamina.array kelvin
function sequence.to_kelvin(values, unit)
  runtime.check_name("unit", unit, { "K", "C", "F" })
  if unit == "K" then return values end
  return unit == "C" and values + 273.15 or (values + 459.67) * (5 / 9)
end

return sequence
