-- A container's variable as a sequence.
local choice = require "lamina.io.container_choice"
local errors = require "lamina.errors"
local runtime = require "lamina.runtime"
local sequence = require "lamina.io.sequence"
local temperature = require "lamina.io.temperature"

local PIXELS_AHEAD = 1 << 26

---@class lamina.container_layout
---@field format? string
---@field lookup? string the variable that gives each code's temperature
---@field time? string
---@field time_axis? "last"

---PyThermoNDT stores [row, col, frame], as temperatures or as codes with a table of kelvin.
---@param file lamina.container
---@param variable lamina.variable
---@return lamina.container_layout
local function layout_of(file, variable)
  local names = variable.name == "Data/Tdata"
      and { "MetaData/LookUpTable", "MetaData/DomainValues" }
    or variable.name == "SimResult/Tdata" and { "SimResult/LookUpTable", "SimResult/Time" }
  if not names then return {} end
  local coded = not variable.dtype:find "^f" and file:find(names[1])
  return {
    format = "PyThermoNDT " .. file.format,
    lookup = coded and names[1] or nil,
    time = names[2],
    time_axis = "last",
  }
end

---@param file lamina.container
---@param name string of the table
---@return fun(codes: lamina.array, first: integer): lamina.array
local function decoder(file, name)
  local lookup = file:read(name):astype("f32"):flatten()
  return function(codes, first)
    if codes:min() < 0 or codes:max() >= #lookup then
      local message = "%s: frames %d to %d hold a code outside the %d of %s"
      error(message:format(file.path, first, first + #codes - 1, #lookup, name), 0)
    end
    local positions = codes:flatten() + 1
    return lookup:take(positions):reshape(codes:shape())
  end
end

---@param file lamina.container
---@param variable lamina.variable of three axes
---@param o table
---@return "first"|"last"
local function time_axis_of(file, variable, o)
  local found = choice.time_axis(file, variable) or o.describe and file.frames
  local message = "%s: either end of %s (%s) could count the frames; pass time_axis (first or last)"
  return found
    or error(message:format(file.path, variable.name, table.concat(variable.shape, " x ")), 0)
end

---Where each pixel's frames lie together, any range of them costs a pass over the file. So a reader
---that goes through them in order gets them from a longer range.
---@param read fun(first: integer, last: integer): lamina.array
---@param shape integer[]
---@return fun(first: integer, last: integer): lamina.array
local function reading_ahead(read, shape)
  local ahead = math.min(PIXELS_AHEAD, runtime.memory_limit() // 32) // (shape[2] * shape[3])
  local held, from, served = {}, 1, nil
  return function(first, last)
    local follows = first - 1 == served
    served = last
    if first < from or last >= from + #held then
      held = {} -- so that the collector may take it before the next is made
      if not follows or last - first + 1 >= ahead then return read(first, last) end
      held, from = read(first, math.min(first + ahead - 1, shape[1])), first
    end
    return held:slice({ first - from + 1, last - from + 1 }):copy()
  end
end

---@param file lamina.container
---@param variable lamina.variable
---@param time_axis? "first"|"last" nil for a single frame
---@return fun(first: integer, last: integer): lamina.array read f32 [frame, row, col]
---@return integer[] shape
local function frames_of(file, variable, time_axis)
  local axes, sizes = choice.axes(variable)
  if not time_axis then
    local shape = { 1, sizes[1], sizes[2] }
    return function() return file:read(variable.name, 1, nil, nil, "f32"):reshape(shape) end, shape
  end
  local order = time_axis == "first" and { 1, 2, 3 } or { 3, 1, 2 }
  local axis = axes[order[1]]
  local function read(first, last)
    local label = ("frames %d to %d"):format(first, last)
    local part = errors.labelled(label, file.read, file, variable.name, axis, first, last, "f32")
    local shape = { table.unpack(sizes) }
    shape[order[1]] = -1
    return part:reshape(shape):transpose(order)
  end
  local shape = { sizes[order[1]], sizes[order[2]], sizes[order[3]] }
  local interleaved = time_axis == (variable.by_columns and "first" or "last")
  return interleaved and reading_ahead(read, shape) or read, shape
end

local recording = {}

---The sequence takes over the container.
---@param file lamina.container
---@param variable lamina.variable of two or three axes
---@param o table
---@return lamina.sequence
function recording.open(file, variable, o)
  local layout = layout_of(file, variable)
  local stacked = #choice.axes(variable) == 3
  local time_axis = stacked and (o.time_axis or layout.time_axis or time_axis_of(file, variable, o))
    or nil
  local read, shape = frames_of(file, variable, time_axis)
  local attribute = choice.unit(file:find(layout.lookup) or variable) or ""
  local stated = temperature.unit(attribute:match "^[^%d/]*$" or "") -- not "1/K"
  local unit = temperature.choose_unit(file.path, stated or layout.lookup and "K", o.unit)
  local decode = layout.lookup and decoder(file, layout.lookup)
  local times = choice.times(file, variable, shape[1], layout.time)
  return sequence.new {
    format = layout.format or file.format,
    frames = shape[1],
    rows = shape[2],
    columns = shape[3],
    unit = unit and "K" or variable.dtype:find "^f" and "unknown" or "counts",
    rate = not times and (choice.rate(file, variable) or o.rate) or nil,
    times = times,
    details = { variable = variable.name, dtype = variable.dtype, time_axis = time_axis },
    read = function(first, last)
      local values = read(first, last)
      if decode then values = decode(values, first) end
      return sequence.to_kelvin(values, unit or "K")
    end,
    close = function() file:close() end,
  }
end

return recording
