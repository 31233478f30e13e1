-- Counts the epochs or the steps of a training, shows them, and lets a killed one go on.
local checkpoint = require "lamina.train.checkpoint"
local progress = require "lamina.progress"

local loop = {}

---@class lamina.loop
---@field done integer turns, with those of the run that it goes on from
---@field private bar lamina.progress_bar
---@field private saved? lamina.checkpoint
---@field private attempt fun(save: function, ...)
local Loop = {}
Loop.__index = Loop

---Ends a turn, and saves if it is time to.
---@param note string for the progress bar
---@param save? boolean even if it is not
function Loop:advance(note, save)
  local saved = self.saved
  self.done = self.done + 1
  self.bar:update(self.done, note)
  if saved and (save or saved:due()) then self.attempt(saved.save, saved, self.done) end
end

---@param failure? any
function Loop:__close(failure) self.bar:close(failure) end

---@class lamina.loop_options: lamina.checkpoint_options
---@field path? string of the checkpoint; without one, nothing is saved
---@field label string what a turn is, in the plural
---@field count integer
---@field quiet boolean
---@field attempt? fun(save: function, ...) calls a save, whose failure is otherwise an error

---Puts back what the checkpoint holds. Call it before the first turn, and hold it with `<close>`.
---@param o lamina.loop_options
---@return lamina.loop
function loop.start(o)
  local saved = o.path and checkpoint.open(o)
  local done = saved and saved:resume() or 0
  local bar = progress.start(o.label, o.count, o.quiet)
  if done > 0 then bar:update(done, "kept from before") end
  local attempt = o.attempt or function(save, ...) save(...) end
  return setmetatable({ done = done, bar = bar, saved = saved, attempt = attempt }, Loop)
end

return loop
