-- A progress bar on standard error. A log file gets one line, when the work is done.
local runtime = require "lamina.runtime"

local WIDTH = 24
local REDRAW_SECONDS = 0.1

---Where a host takes what would go to standard error.
---@class lamina.progress_sink
---@field progress fun(label: string, done: number, total: number)
---@field log fun(line: string)

---@type lamina.progress_sink?
local host

local progress = {}

---Tells the user one line.
---@param line string
function progress.note(line)
  if host then return host.log(line) end
  io.stderr:write(line, "\n")
end

---@class lamina.progress_bar
---@field private label string
---@field private total number
---@field private visible boolean
---@field private live boolean
---@field private started number
---@field private drawn number
---@field private done number
---@field private note string
local Bar = {}
Bar.__index = Bar

---Records how much is done, with a few words on the state of the work.
---@param done number
---@param note? string
function Bar:update(done, note)
  self.done, self.note = done, note or ""
  if host and self.visible then host.progress(self.label, done, self.total) end
  local now = runtime.clock()
  if not self.live or now - self.drawn < REDRAW_SECONDS then return end
  self.drawn = now
  local share = math.min(done / math.max(self.total, 1), 1)
  local filled = math.floor(share * WIDTH)
  local left = share > 0 and ("%.0f s left"):format((now - self.started) * (1 / share - 1)) or ""
  local bar = ("━"):rep(filled) .. ("·"):rep(WIDTH - filled)
  io.stderr:write(
    ("\r\27[K%s %s %3.0f%%  %s  %s"):format(self.label, bar, 100 * share, left, self.note)
  )
end

---Sets the total, where it is known only after the start.
---@param total number
function Bar:expect(total) self.total = total end

---Adds to what is done.
---@param count number
function Bar:advance(count) self:update(self.done + count, self.note) end

---Replaces the bar by a line with the time taken. After an error it only clears the bar.
---@param failure? any
function Bar:close(failure)
  if self.live then io.stderr:write "\r\27[K" end
  if self.visible and not failure then
    local line = ("%s: %s in %.1f s"):format(self.label, self.done, runtime.clock() - self.started)
    progress.note(line .. (self.note ~= "" and ", " .. self.note or ""))
  end
  self.visible, self.live = false, false
end
Bar.__close = Bar.close

---Sends all progress and notes to two functions.
---@param sink? lamina.progress_sink
function progress.redirect(sink) host = sink end

---Starts a bar; hold it with `<close>`.
---@param label string what is counted, such as "training epochs"
---@param total number
---@param quiet? boolean show nothing
---@return lamina.progress_bar
function progress.start(label, total, quiet)
  return setmetatable({
    label = label,
    total = total,
    visible = not quiet,
    live = not (quiet or host) and runtime.is_terminal(io.stderr),
    started = runtime.clock(),
    drawn = 0,
    done = 0,
    note = "",
  }, Bar)
end

return progress
