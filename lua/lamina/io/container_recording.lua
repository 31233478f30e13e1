-- A container's variable as a sequence.
local choice = require "lamina.io.container_choice"
local errors = require "lamina.errors"
local sequence = require "lamina.io.sequence"

-- stylua: ignore
local UNITS = {
  k = "K", kelvin = "K",
  c = "C", degc = "C", celsius = "C", degree_celsius = "C", ["°c"] = "C", ["\xb0c"] = "C",
  f = "F", degf = "F", fahrenheit = "F", degree_fahrenheit = "F", ["°f"] = "F", ["\xb0f"] = "F",
}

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
---@param variable lamina.variable
---@param layout lamina.container_layout
---@param given? string
---@return "K"|"C"|"F"|nil
local function unit_of(file, variable, layout, given)
  local asked = given
    and (
      UNITS[given:lower()]
      or error(("option 'unit' must be K, C or F for a recording, got '%s'"):format(given), 0)
    )
  local stated = UNITS[choice.unit(file:find(layout.lookup) or variable)] or layout.lookup and "K"
  if stated and asked and stated ~= asked then
    error(("%s states the unit %s, but the options say %s"):format(file.path, stated, asked), 0)
  end
  return stated or asked or nil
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
    local positions = codes:astype("f32"):flatten() + 1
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

---@param file lamina.container
---@param variable lamina.variable
---@param time_axis? "first"|"last" nil for a single frame
---@return fun(first: integer, last: integer): lamina.array read [frame, row, col]
---@return integer[] shape
local function frames_of(file, variable, time_axis)
  local axes, sizes = choice.axes(variable)
  if not time_axis then
    local shape = { 1, sizes[1], sizes[2] }
    return function() return file:read(variable.name):reshape(shape) end, shape
  end
  local order = time_axis == "first" and { 1, 2, 3 } or { 3, 1, 2 }
  local function read(first, last)
    local ok, part = pcall(file.read, file, variable.name, axes[order[1]], first, last)
    if not ok then error(("frames %d to %d: %s"):format(first, last, errors.cause(part)), 0) end
    local shape = { table.unpack(sizes) }
    shape[order[1]] = -1
    return part:reshape(shape):transpose(order)
  end
  return read, { sizes[order[1]], sizes[order[2]], sizes[order[3]] }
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
  local unit = unit_of(file, variable, layout, o.unit)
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
      return sequence.to_kelvin(values, unit or "K"):astype "f32"
    end,
    close = function() file:close() end,
  }
end

return recording
