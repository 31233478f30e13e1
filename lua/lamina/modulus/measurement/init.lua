-- From the user's files to specimens: for each, one grid of axial strain with the load along y.
local fail = require("lamina.errors").fail
local load_steps = require "lamina.modulus.measurement.load_steps"
local options = require "lamina.options"
local photographs = require "lamina.modulus.measurement.photographs"
local picture = require "lamina.io.picture"
local read = require "lamina.io.read"
local strain_maps = require "lamina.modulus.measurement.strain_maps"

---@class lamina.measurement_options
---@field files string[] strain files, or a reference photograph and those that follow it
---@field stress number|number[] MPa, for each frame or for all; 0 marks an unloaded frame
---@field axis? "x"|"y" of the load in the files
---@field pixel? number mm
---@field pitch? number mm from one layer to the next
---@field unloaded? string a frame without load, which shows the noise
---@field reading? table options of `io.read`
---@field roi? integer[] x, y, width and height in the photographs, px
---@field dic? table settings for the photographs, in place of those chosen for the layers
---@field quiet? boolean

local RULES = {
  files = { "table", required = true },
  stress = { "number|table", required = true },
  axis = { { "x", "y" }, "y" },
  pixel = { "positive" },
  pitch = { "positive", 0.52 },
  unloaded = { "string" },
  reading = { "table", {} },
  roi = { "table" },
  dic = { "table" },
  quiet = { "boolean", false },
}

---@class lamina.measured_specimen
---@field name string the file of its highest load, without the folder
---@field files string[]
---@field format string
---@field grid lamina.strain_grid mm; the strain at `stress`
---@field stress number MPa, the highest
---@field steps integer
---@field nonlinearity number the largest relative departure of a step's mean strain over stress
---@field points integer how many are valid
---@field unloaded? lamina.strain_grid noise as large as that in `grid`
---@field dic? lamina.dic_settings where they are known
---@field resampled? boolean whether `grid` is interpolated between scattered points

local measurement = {}

---@param o lamina.measurement_options
---@return boolean
local function are_photographs(o)
  if #o.files == 0 then fail "option 'files' needs a strain file, or two photographs" end
  local paths, examples = table.move(o.files, 1, #o.files, 1, {}), {}
  paths[#paths + 1] = o.unloaded
  for _, path in ipairs(paths) do
    if type(path) ~= "string" then fail("a file's name must be a string, got %s", type(path)) end
    examples[picture.recognise(read.head(path) or "") ~= nil] = path
  end
  if examples[true] and examples[false] then
    fail("'%s' is a photograph, but '%s' is not: give one kind", examples[true], examples[false])
  end
  return examples[true] ~= nil
end

---@param given number|number[]
---@param count integer of frames
---@return number[] stresses one for each
local function stresses_for(given, count)
  local list, stresses = type(given) == "table" and given or { given }, {}
  if #list ~= 1 and #list ~= count then
    fail("%d stresses for %d frames: give one for each, or one for all", #list, count)
  end
  for i = 1, count do
    local stress = list[math.min(i, #list)]
    if type(stress) ~= "number" or not (stress >= 0 and stress < math.huge) then
      fail("a stress must be a positive number of MPa, or 0 for no load; got %s", stress)
    end
    stresses[i] = stress
  end
  if math.max(table.unpack(stresses)) == 0 then fail "every stress is 0: no frame is loaded" end
  return stresses
end

---@param o lamina.measurement_options
---@return lamina.strain_map[] maps with their stresses
local function photographed(o)
  local paths, given = table.move(o.files, 2, #o.files, 1, {}), o.stress
  if #paths == 0 then
    fail("'%s' is a photograph: give the unloaded one, then those under load", o.files[1])
  elseif type(given) == "table" and #given == #o.files and given[1] == 0 then
    given = table.move(given, 2, #given, 1, {}) -- the reference's own
  end
  local stresses = stresses_for(given, #paths)
  if o.unloaded then
    table.insert(paths, 1, o.unloaded)
    table.insert(stresses, 1, 0)
  end
  local maps = photographs.correlate(o.files[1], paths, o)
  for i, map in ipairs(maps) do
    map.stress = stresses[i]
  end
  return maps
end

---@param o lamina.measurement_options
---@return lamina.strain_map[] maps with their stresses
local function exported(o)
  if o.roi then fail "option 'roi' applies only to photographs" end
  local maps = {}
  for _, path in ipairs(o.files) do
    local frames = strain_maps.read(path, o)
    table.move(frames, 1, #frames, #maps + 1, maps)
  end
  for i, stress in ipairs(stresses_for(o.stress, #maps)) do
    maps[i].stress = stress
  end
  if o.unloaded then
    table.insert(maps, 1, strain_maps.read(o.unloaded, o)[1])
    maps[1].stress = 0
  end
  return maps
end

---A copy without the empty rows and columns at its border.
---@param grid lamina.strain_grid
---@param files string for the message
---@param scale number for its values
---@return lamina.strain_grid
local function trimmed(grid, files, scale)
  local valid = grid.values:isfinite()
  if not valid:any() then fail("no valid point is left in %s", files) end
  local function span(axis)
    local filled = valid:max(axis):find()
    return { filled[1], filled[#filled] }
  end
  local rows, columns = span(2), span(1)
  return {
    x = grid.x:slice(columns):copy(),
    y = grid.y:slice(rows):copy(),
    values = grid.values:slice(rows, columns):copy() * scale,
  }
end

---@param steps lamina.load_step[]
---@param unloaded? lamina.strain_map
---@return lamina.measured_specimen
local function specimen_of(steps, unloaded)
  local first, files, listed = steps[1].map, {}, {}
  for i = #steps, 1, -1 do
    local file = steps[i].map.file
    files[#files + 1], listed[file] = not listed[file] and file or nil, true
  end
  local merged, noise_gain, nonlinearity = load_steps.merge(steps)
  local grid = trimmed(merged, table.concat(files, ", "), 1)
  if first.format == "photographs" then table.insert(files, 1, first.series) end
  return {
    name = first.file:gsub("/result%.json$", ""):match "([^/]*)/*$",
    files = files,
    format = first.format,
    grid = grid,
    stress = first.stress,
    steps = #steps,
    nonlinearity = nonlinearity,
    points = #grid.values:isfinite():find(),
    unloaded = unloaded and trimmed(unloaded, unloaded.file, noise_gain),
    dic = first.dic,
    resampled = first.resampled,
  }
end

---Reads strain files or correlates photographs, and merges the load steps of each specimen. A
---specimen's unloaded frame is the last one before it among the files, or else the first.
---@param given lamina.measurement_options
---@return lamina.measured_specimen[]
function measurement.load(given)
  local o = options.read(given, RULES)
  o.pixel = o.pixel or o.reading.pixel
  local loaded, unloaded, unloaded_before = {}, {}, {}
  for _, map in ipairs(are_photographs(o) and photographed(o) or exported(o)) do
    if o.axis == "x" then
      map.x, map.y, map.values = map.y, map.x, map.values:transpose()
    end
    table.insert(map.stress > 0 and loaded or unloaded, map)
    unloaded_before[map] = unloaded[#unloaded]
  end
  local specimens = {}
  for i, steps in ipairs(load_steps.group(loaded, o.pitch)) do
    specimens[i] = specimen_of(steps, unloaded_before[steps[1].map] or unloaded[1])
  end
  return specimens
end

return measurement
