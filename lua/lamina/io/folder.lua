-- A folder of files, one for each frame, as a recording.
local array = require "lamina.array"
local names = require "lamina.io.folder_names"
local read = require "lamina.io.read"
local sequence = require "lamina.io.sequence"
local thermal_header = require "lamina.io.thermal_header"

---@param path string
---@param o table
---@return lamina.sequence
local function open_frame(path, o)
  local frame = read.open(path, o) --[[@as any]]
  if frame.kind ~= "sequence" then error(("'%s' is not a frame"):format(path), 0) end
  return frame
end

---The `series` of a reader that has none: it opens one file at a time.
---@param paths string[]
---@param o table
---@return table given for `sequence.new`
---@return number[] stamps s, of the files that have one
local function open_each(paths, o)
  local model <close> = open_frame(paths[1], o)
  local stamps = {}
  for _, path in ipairs(paths) do
    local frame <close> = open_frame(path, o)
    if tostring(frame) ~= tostring(model) then
      error(("'%s' is a %s, but '%s' is a %s"):format(path, frame, paths[1], model), 0)
    end
    stamps[#stamps + 1] = thermal_header.seconds(frame.details.recorded)
  end
  local given = { format = model.format, frames = model.frames, unit = model.unit, rate = o.rate }
  given.rows, given.columns, given.details = model.rows, model.columns, {}
  function given.read(first, last)
    local frames = array.zeros({ last - first + 1, given.rows, given.columns }, "f32")
    for i = first, last do
      local frame <close> = open_frame(paths[i], o)
      frames[i - first + 1]:assign(frame:read()[1])
    end
    return frames
  end
  return given, stamps
end

---The stamps in a `times.csv` beside the frames, whose rows are a file's name and its time in s.
---Puts `list` in their order.
---@param path string
---@param list string[]
---@return number[]?
local function listed_stamps(path, list)
  local file <close> = io.open(path .. "/times.csv", "rb")
  if not file then return end
  local by_name, stamps = {}, {}
  for line in (file:read "a" or ""):gsub("^\xEF\xBB\xBF", ""):gsub('"', ""):gmatch "[^\r\n]+" do
    local name, time = line:match "^([^,;\t]+)[,;\t]%s*([%d.,eE+-]+)[%s;]*$"
    if name and not tonumber(name) then by_name[name] = tonumber((time:gsub(",", "."))) end
  end
  if not next(by_name) then return end
  for _, name in ipairs(list) do
    if not by_name[name] then
      local message = "%s/times.csv has no time for '%s'; each row is a file's name and its time"
      error(message:format(path, name), 0)
    end
  end
  table.sort(list, function(a, b) return by_name[a] < by_name[b] end)
  for i, name in ipairs(list) do
    stamps[i] = by_name[name]
    if stamps[i] == stamps[i - 1] then
      error(("%s/times.csv gives '%s' and '%s' the same time"):format(path, list[i - 1], name), 0)
    end
  end
  return stamps
end

---@param given table
---@param list string[]
---@param stamps number[]
local function add_times(given, list, stamps)
  if #list == 1 then return end
  local times = #stamps == #list and array.from(stamps, "f64")
  if times and sequence.rises(times) then
    given.times, given.rate = times - stamps[1], nil
    return
  end
  if times then given.details.time_stamps = "left out, since they do not rise with the names" end
  local places = given.rate and names.places(list)
  if not places then return end
  given.times = array.from(places, "f64") / given.rate
  given.details.dropped_frames = places[#places] + 1 - #places
end

---@param path string
---@param o table
---@return lamina.sequence
return function(path, o)
  local list, paths = names.frames(path), {}
  if #list == 0 then error(("the folder '%s' holds no frames"):format(path), 0) end
  local reader, variety = read.reader_of(path .. "/" .. list[1])
  local listed = listed_stamps(path, list)
  for i, name in ipairs(list) do
    paths[i] = path:gsub("/$", "") .. "/" .. name
    local own, own_variety = read.reader_of(paths[i])
    if own.series ~= reader.series or own_variety ~= variety then
      error(("%s: '%s' and '%s' are different kinds of file"):format(path, list[1], name), 0)
    end
  end
  if not listed then
    names.check_series(path, list)
    names.check_order(path, list)
  end
  local given, stamps = (reader.series or open_each)(paths, o)
  if given.frames > 1 then
    error(("'%s' has %d frames, not one"):format(paths[1], given.frames), 0)
  end
  given.format, given.frames = "folder of " .. given.format, #list
  given.details.first_file, given.details.last_file = list[1], list[#list]
  add_times(given, list, listed or stamps or {})
  return sequence.new(given)
end
