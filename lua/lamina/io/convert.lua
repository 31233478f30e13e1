-- Writes any measurement in a common format: temperatures in K, strains plain.
local array = require "lamina.array"
local export = require "lamina.io.export"
local file = require "lamina.core.file"
local info = require "lamina.io.info"
local lfs = require "lfs"
local picture = require "lamina.io.picture"
local read = require "lamina.io.read"
local runtime = require "lamina.runtime"
local scan = require "lamina.core.scan"
local vtu = require "lamina.io.vtu"

local EXTENSIONS = { "npy", "csv", "png", "tif", "tiff", "mat", "vtu" }

---One quantity on a grid, as the formats of one image take it.
---@class lamina.converted_map
---@field name string
---@field unit string
---@field values lamina.array [row, col]
---@field x lamina.array
---@field y lamina.array
---@field length_unit string
---@field title? string

---@param centres lamina.array
---@return lamina.array
local function edges_of(centres)
  if #centres == 1 then return centres + { -0.5, 0.5 } end
  local between = (centres:slice { 1, -2 } + centres:slice { 2, -1 }) / 2
  local first, last = 2 * centres[1] - between[1], 2 * centres[#centres] - between[#between]
  return array.concat { { first }, between, { last } }
end

---@param path string
---@param map lamina.converted_map
local function draw(path, map)
  require("lamina.plot")
    .figure({
      title = map.title,
      x = { label = "x", unit = map.length_unit },
      y = { label = "y", unit = map.length_unit },
      aspect = "equal",
      width = 640,
    })
    :heatmap({
      values = map.values,
      x = edges_of(map.x),
      y = edges_of(map.y),
      colours = map.unit == "K" and "thermal" or nil,
      label = map.name,
      unit = map.unit,
    })
    :save(path)
end

---@param recording lamina.sequence
---@return lamina.converted_map
local function liveliest_frame(recording)
  local best, most = 1, -math.huge
  for frames, first in recording:chunks() do
    local known = array.where(frames:isfinite(), frames, -math.huge):reshape { #frames, -1 }
    local peaks = known:max(2) --[[@as lamina.array]]
    if peaks:max() > most then
      best, most = first + peaks:argmax() - 1, peaks:max()
    end
  end
  return {
    name = recording.unit == "K" and "temperature" or "value",
    unit = recording.unit,
    values = recording:read(best, best)[1],
    x = array.range(0, recording.columns - 1),
    y = array.range(0, recording.rows - 1),
    length_unit = "px",
    title = recording.frames > 1 and ("Frame %d of %d"):format(best, recording.frames) or nil,
  }
end

---@param recording lamina.sequence
---@return lamina.array
local function whole(recording)
  local frames = recording:read()
  return #frames == 1 and frames[1] or frames
end

---@type table<string, fun(recording: lamina.sequence, path: string)>
local SEQUENCE_WRITERS = {
  png = function(recording, path) draw(path, liveliest_frame(recording)) end,
}

---A TIFF file has no time stamps, so it gets the rate only if that puts each frame in its place.
function SEQUENCE_WRITERS.tif(recording, path)
  local rate, times = recording.rate, recording.times
  if rate and times then
    local slip = (times - times[1]) * rate - array.range(0, #times - 1)
    rate = slip:abs():max() < 0.5 and rate or nil
  end
  local unit = recording.unit == "K" and "K" or nil
  picture.write(path, whole(recording), { unit = unit, rate = rate })
end

function SEQUENCE_WRITERS.npy(recording, path)
  if recording.frames == 1 then return whole(recording):save(path) end
  local spool <close> = array.spool(path:match "^(.*/)" or ".")
  for frames in recording:chunks() do
    for i = 1, #frames do
      spool:append(frames[i])
    end
  end
  spool:save(path)
end

---The headings of several frames are comments, which NumPy passes over.
function SEQUENCE_WRITERS.csv(recording, path)
  local parts = { recording.frames > 1 and recording.unit == "K" and "# Temperature (K)\n" or nil }
  for frames, first in recording:chunks() do
    for i = 1, #frames do
      local heading = recording.frames > 1 and ("# Frame %d\n"):format(first + i - 1) or ""
      parts[#parts + 1] = heading .. export.rows(frames[i], ",")
    end
  end
  file.write(path, table.concat(parts))
end

function SEQUENCE_WRITERS.mat(recording, path)
  local name = recording.unit == "K" and "temperature" or "values"
  require("lamina.io.mat").save(path, { [name] = whole(recording), time = recording.times })
end

function SEQUENCE_WRITERS.vtu(recording, path)
  local map = liveliest_frame(recording)
  vtu.save_grid(path, map.x, map.y, { [map.name] = map.values })
end

---@param field lamina.strain_field
---@param name string
---@return lamina.converted_map
local function map_of(field, name)
  local map = field:grid(name) --[[@as table]]
  return {
    name = name,
    unit = field.units[name],
    values = map.values,
    x = map.x,
    y = map.y,
    length_unit = map.length_unit,
  }
end

---Formats that hold several quantities get all of them, unless one is asked for.
---@param field lamina.strain_field
---@param path string
---@param extension string
---@param wanted? string
local function write_field(field, path, extension, wanted)
  local map = map_of(field, info.quantity(field, wanted))
  if extension == "npy" then return map.values:save(path) end
  if extension == "png" then return draw(path, map) end
  if extension == "tif" then return picture.write(path, map.values:astype "f32") end
  local names, grids = wanted and { map.name } or field.names, {}
  if extension == "csv" then
    local headers = { ("x [%s]"):format(field.length_unit), ("y [%s]"):format(field.length_unit) }
    local columns = { field.x, field.y }
    for _, name in ipairs(names) do
      local unit = field.units[name]
      headers[#headers + 1], columns[#columns + 1] = ("%s [%s]"):format(name, unit), field[name]
    end
    return file.write(
      path,
      table.concat(headers, ",") .. "\n" .. export.rows(array.stack(columns):transpose(), ",")
    )
  end
  for _, name in ipairs(names) do
    grids[name] = field:grid(name).values
  end
  if extension == "vtu" then return vtu.save_grid(path, map.x, map.y, grids) end
  grids.x, grids.y = map.x, map.y
  require("lamina.io.mat").save(path, grids)
end

---Each group becomes an array that is 1 on its members, beside the file's own numbers.
---@param opened lamina.mesh_file
---@param path string
---@param extension string
local function write_mesh(opened, path, extension)
  if extension ~= "vtu" then error("a mesh converts only to .vtu, not to ." .. extension, 0) end
  local mesh = opened.mesh
  local nodes, elements = { number = opened.node_numbers }, { number = opened.element_numbers }
  for kind, arrays in pairs { region = elements, edge = nodes, point = nodes } do
    for _, name in ipairs(mesh[kind .. "s"](mesh)) do
      local found = scan.match(mesh[kind](mesh, name), array.range(1, #arrays.number))
      arrays[kind .. " " .. name] = found:gt(0)
    end
  end
  vtu.save(path, mesh, { nodes = nodes, elements = elements })
end

---@param source string
---@param target string
local function check_apart(source, target)
  local a, b = lfs.attributes(source), lfs.attributes(target)
  if not (a and b) then return end
  if a.mode == "directory" then
    for _, name in ipairs(require("lamina.io.folder_names").frames(source)) do
      check_apart(source .. "/" .. name, target)
    end
  elseif a.dev == b.dev and a.ino == b.ino then
    error(("writing '%s' would replace the input; choose another name"):format(target), 0)
  end
end

---Converts a measurement to the format that the extension of `target` names.
---@param source string
---@param target string ending in .npy, .csv, .png, .tif, .mat or .vtu
---@param given? lamina.read_options
---@return string format of the source
return function(source, target, given)
  if type(target) ~= "string" then error("expected the name of a file to write", 2) end
  local extension = (target:match "%.([^./]*)$" or ""):lower()
  runtime.check_name("extension", extension, EXTENSIONS)
  extension = extension == "tiff" and "tif" or extension
  local opened <close> = read.open(source, given) --[[@as any]]
  check_apart(source, target)
  if opened.kind == "sequence" then
    SEQUENCE_WRITERS[extension](opened, target)
  elseif opened.kind == "mesh" then
    write_mesh(opened, target, extension)
  else
    write_field(opened, target, extension, given and given.field)
  end
  return opened.format
end
