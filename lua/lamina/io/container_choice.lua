-- Finds a recording among a container's variables: which one, its time axis and its clock.
local MOST_LISTED = 12
local TIME_NAMES = { "time", "times", "Time", "Times", "time_s", "t" }
local RATE_NAMES = { "rate", "fps", "FPS", "frame_rate", "framerate", "frameRate", "FrameRate" }
local SECONDS =
  { s = 1, sec = 1, second = 1, seconds = 1, ms = 1e-3, millisecond = 1e-3, milliseconds = 1e-3 }

local choice = {}

---PyThermoNDT writes a unit as JSON that starts with its name.
---@param variable lamina.variable
---@return string?
function choice.unit(variable)
  local unit = variable.unit
  return unit and (unit:match '"name": *"(.-)"' or unit):lower()
end

---The axes that count: past three, those of size 1 do not, as in MATLAB's [row, col, 1, frame].
---@param variable lamina.variable
---@return integer[] axes
---@return integer[] sizes
function choice.axes(variable)
  local axes, sizes = {}, {}
  for axis, size in ipairs(variable.shape) do
    if size > 1 or #variable.shape <= 3 then
      axes[#axes + 1], sizes[#sizes + 1] = axis, size
    end
  end
  return axes, sizes
end

---@param variable lamina.variable
---@return integer count of axes longer than 1; none for text
local function extent(variable)
  local count = 0
  for _, size in ipairs(variable.shape) do
    count = count + (size > 1 and 1 or 0)
  end
  return variable.text and 0 or count
end

---@param variables lamina.variable[]
---@return lamina.variable[] sorted
local function largest_first(variables)
  local sorted, size, place = {}, {}, {}
  for i, variable in ipairs(variables) do
    sorted[i], size[variable], place[variable] = variable, 1, i
    for _, length in ipairs(variable.shape) do
      size[variable] = size[variable] * length
    end
  end
  table.sort(sorted, function(a, b)
    if size[a] ~= size[b] then return size[a] > size[b] end
    return place[a] < place[b]
  end)
  return sorted
end

---@param variables lamina.variable[]
---@return string
local function listing(variables)
  variables = largest_first(variables)
  local lines = {}
  for i = 1, math.min(#variables, MOST_LISTED) do
    lines[i] = ("%s (%s)"):format(
      variables[i].name:gsub("%c", "?"),
      table.concat(variables[i].shape, " x ")
    )
  end
  if #variables > MOST_LISTED then
    lines[#lines + 1] = ("and %d more"):format(#variables - MOST_LISTED)
  end
  return #lines > 0 and table.concat(lines, ", ") or "no numbers"
end

---@param file lamina.container
---@param test fun(variable: lamina.variable): boolean
---@return lamina.variable[]
local function matching(file, test)
  local found = {}
  for _, variable in ipairs(file.variables) do
    if test(variable) then found[#found + 1] = variable end
  end
  return found
end

---By its whole name, or by an end of it that no other has.
---@param file lamina.container
---@param field string
---@return lamina.variable
local function named(file, field)
  local name = field:gsub("^/", "")
  local variable = file:find(name) or file:find((name:gsub("%.", "/")))
  if variable then return variable end
  local found = matching(file, function(v) return v.name:sub(-#name - 1) == "/" .. name end)
  if #found == 1 then return found[1] end
  if #found > 1 then
    error(("%s holds %s; pass field with the whole name"):format(file.path, listing(found)), 0)
  end
  found = matching(file, function(v) return extent(v) >= 2 end)
  error(
    ("%s holds no array '%s', but %s"):format(
      file.path,
      field,
      listing(#found > 0 and found or file.variables)
    ),
    0
  )
end

---The variable asked for; else the only stack of frames; else, without one, the only matrix.
---@param file lamina.container
---@param field? string
---@return lamina.variable
function choice.variable(file, field)
  if field then return named(file, field) end
  if #file.variables == 1 then return file.variables[1] end
  for count = 3, 2, -1 do
    local found = matching(file, function(v) return extent(v) == count end)
    if #found == 1 then return found[1] end
    if #found > 1 then error(("%s holds %s; pass field"):format(file.path, listing(found)), 0) end
  end
  error(
    ("%s holds no array of two or three axes, but %s"):format(file.path, listing(file.variables)),
    0
  )
end

---The first of the named variables that passes the test, in the recording's group or above it.
---@param file lamina.container
---@param variable lamina.variable
---@param names string[]
---@param test fun(other: lamina.variable): boolean
---@return lamina.variable?
local function beside(file, variable, names, test)
  local group = variable.name
  repeat
    group = group:gsub("[^/]*/?$", "")
    for _, name in ipairs(names) do
      local other = file:find(group .. name)
      if other and not other.text and test(other) then return other end
    end
  until group == ""
end

---@param file lamina.container
---@param variable lamina.variable
---@param frames integer
---@param name? string of the time vector, where the layout fixes it
---@return lamina.array? times s
function choice.times(file, variable, frames, name)
  local clock = beside(
    file,
    variable,
    name and { name } or TIME_NAMES,
    function(v)
      return extent(v) == 1
        and math.max(table.unpack(v.shape)) == frames
        and SECONDS[choice.unit(v) or "s"] ~= nil
    end
  )
  if not clock then return end
  local times = file:read(clock.name):astype("f64"):flatten() * SECONDS[choice.unit(clock) or "s"]
  local rising = times:slice({ 2, -1 }):ge(times:slice { 1, -2 }):all()
  return rising and times:isfinite():all() and times or nil
end

---@param file lamina.container
---@param variable lamina.variable
---@return number? rate
function choice.rate(file, variable)
  local stated = beside(file, variable, RATE_NAMES, function(v) return extent(v) == 0 end)
  local rate = stated and file:number(stated.name)
  return rate and rate > 0 and rate < math.huge and rate or nil
end

---Cameras' frames are square, or up to twice as wide as they are high.
---@param rows integer
---@param columns integer
---@return boolean
local function is_frame(rows, columns) return rows <= columns and columns <= 2 * rows end

---Nearly every sensor is square, or has sides in the ratio 4:3 or 5:4.
---@param rows integer
---@param columns integer
---@return boolean
local function is_sensor(rows, columns)
  return rows == columns or 4 * rows == 3 * columns or 5 * rows == 4 * columns
end

---@param file lamina.container
---@param variable lamina.variable of three axes
---@return "first"|"last"|nil time_axis nil where the file leaves it open
function choice.time_axis(file, variable)
  local a, b, c = table.unpack((select(2, choice.axes(variable))))
  if a == 1 or c == 1 then return a == 1 and "first" or "last" end
  local first, last = choice.times(file, variable, a), choice.times(file, variable, c)
  if (first == nil) ~= (last == nil) then return first and "first" or "last" end
  local usual, other = is_frame(b, c), is_frame(a, b)
  if usual and other and is_sensor(a, b) and not is_sensor(b, c) then usual = false end
  if file.frames == "last" then
    usual, other = other, usual
  end
  if file.customary and (usual or not other) or usual and not other then return file.frames end
end

return choice
