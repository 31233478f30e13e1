-- Temperatures saved as text: InfraTec ASCII, Optris and FLIR CSV, and bare matrices.
local array = require "lamina.array"
local core = require "lamina.core.matrix"
local header = require "lamina.io.thermal_header"
local sequence = require "lamina.io.sequence"
local temperature = require "lamina.io.temperature"

local thermal_text = {}

---@param head string
---@param path string
---@return boolean
function thermal_text.recognise(head, path)
  return not head:find "\0" and header.read(path).format ~= nil
end

---@param path string
---@param stated lamina.thermal_header
---@param o table
---@return string unit "K", "C", "F", "counts" or "unknown"
local function unit_of(path, stated, o)
  local unit = stated.unit
  if unit and not temperature.unit(unit) then
    if o.unit then error(("%s holds %s, not temperatures"):format(path, unit), 0) end
    stated.details.content = unit
    return unit == "counts" and unit or "unknown"
  end
  return temperature.choose_unit(path, unit, o.unit)
    or stated.usual_unit
    or o.describe and "unknown"
    or error(path .. " does not state the unit of its temperatures: pass unit (K, C or F)", 0)
end

---@param path string
---@param stated lamina.thermal_header
---@param frames lamina.array
local function check_size(path, stated, frames)
  local rows, columns = frames:size(2), frames:size(3)
  if (stated.rows or rows) ~= rows or (stated.columns or columns) ~= columns then
    local message = "%s: the data end after row %d, with %d columns, but the header states %s x %s"
    error(message:format(path, rows, columns, stated.rows, stated.columns), 0)
  end
end

---@param path string
---@param o table
---@param decode fun(first: integer, last: integer, model: lamina.array, style: table): lamina.array
---@return table given for `sequence.new`
---@return lamina.array numbers of the frames
---@return lamina.array rests of the frames, as `core.read` gives them
local function frames_like(path, o, decode)
  local stated, style = header.read(path), { separator = o.separator, decimal = o.decimal }
  style.rows = math.tointeger(stated.rows)
  local frames, numbers, rests = core.read(path, style)
  check_size(path, stated, frames)
  local unit = unit_of(path, stated, o)
  local degrees = temperature.unit(unit)
  local given = {
    format = stated.format or "matrix",
    frames = #frames,
    rows = frames:size(2),
    columns = frames:size(3),
    unit = degrees and "K" or unit,
    rate = o.rate,
    details = stated.details,
    read = function(first, last)
      local values = decode(first, last, frames, style)
      return degrees and sequence.to_kelvin(values, degrees) or values
    end,
  }
  return given, numbers, rests
end

---The times in the headers of one file's frames. Raises if one of them states another unit.
---@param path string
---@param rests lamina.array
---@return lamina.array stamps s; NaN without one
local function stamps_of(path, rests)
  local first = header.read(path)
  local stamps = { first.time or (0 / 0) }
  for frame = 2, #rests do
    local stated = header.read(path, rests[frame])
    if stated.unit and first.unit and stated.unit ~= first.unit then
      error(("%s: frame %d is in %s, not %s"):format(path, frame, stated.unit, first.unit), 0)
    end
    stamps[frame] = stated.time or (0 / 0)
  end
  return array.from(stamps, "f64")
end

---@param path string
---@param o table
---@return lamina.sequence
function thermal_text.open(path, o)
  local given, numbers, rests = frames_like(
    path,
    o,
    function(first, last, frames) return frames:slice({ first, last }):copy() end
  )
  if given.frames == 1 then return sequence.new(given) end
  local stamps = stamps_of(path, rests)
  if sequence.rises(stamps) then
    given.times, given.rate = stamps - stamps[1], nil
  elseif o.rate and sequence.rises(numbers) then
    given.times = (numbers - numbers[1]) / o.rate
  end
  return sequence.new(given)
end

---Files of one frame as a recording, for `lamina.io.folder`.
---@param paths string[]
---@param o table
---@return table given for `sequence.new`; `frames` counts those of the first file
---@return number[] stamps s, of the files that have one
function thermal_text.series(paths, o)
  local given = frames_like(paths[1], o, function(first, last, model, style)
    local part = table.move(paths, first, last, 1, {})
    return core.read_files(part, model:size(2), model:size(3), style)
  end)
  local model, stamps = header.read(paths[1]), {}
  for _, path in ipairs(paths) do
    local stated = header.read(path)
    if stated.format ~= model.format or stated.unit ~= model.unit then
      error(("'%s' differs from '%s' in its format or unit"):format(path, paths[1]), 0)
    end
    stamps[#stamps + 1] = stated.time
  end
  return given, stamps
end

return thermal_text
