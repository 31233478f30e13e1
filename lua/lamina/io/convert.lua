-- Writes any measurement in a common format: temperatures in K, strains plain.
local array = require "lamina.array"
local file = require "lamina.core.file"
local info = require "lamina.io.info"
local lfs = require "lfs"
local mat = require "lamina.io.mat"
local npy = require "lamina.core.npy"
local options = require "lamina.options"
local picture = require "lamina.io.picture"
local read = require "lamina.io.read"
local runtime = require "lamina.runtime"
local scan = require "lamina.core.scan"
local text = require "lamina.core.table"
local vtu = require "lamina.io.vtu"

local ROWS_AT_ONCE = 1 << 13 -- of a table, as text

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

---@param map lamina.converted_map
---@param path string
local function draw(map, path)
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
---@param path string
local function sequence_to_npy(recording, path)
  local shape = { recording.frames, recording.rows, recording.columns }
  if recording.frames == 1 then table.remove(shape, 1) end
  local header = npy.header { shape = shape, dtype = "f32" }
  file.write(path, header, function(number) return recording:chunk(number) end)
end

---The headings of several frames are comments, which NumPy passes over.
---@param recording lamina.sequence
---@param path string
local function sequence_to_csv(recording, path)
  local several = recording.frames > 1
  local title = several and recording.unit == "K" and "# Temperature (K)\n" or ""
  file.write(path, title, function(number)
    local frames, first = recording:chunk(number)
    local parts = {}
    for i = 1, frames and #frames or 0 do
      parts[2 * i - 1] = several and ("# Frame %d\n"):format(first + i - 1) or ""
      parts[2 * i] = text.format(assert(frames)[i])
    end
    return frames and table.concat(parts)
  end)
end

---@param recording lamina.sequence
---@param path string
local function sequence_to_mat(recording, path)
  local name, frames = recording.unit == "K" and "temperature" or "values", recording:read()
  mat.save(path, { [name] = #frames == 1 and frames[1] or frames, time = recording.times })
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

---@param field lamina.strain_field
---@param names string[]
---@return table<string, lamina.array> grids
local function grids_of(field, names)
  local grids = {}
  for _, name in ipairs(names) do
    grids[name] = field:grid(name).values
  end
  return grids
end

---@param field lamina.strain_field
---@param path string
---@param names string[]
local function field_to_csv(field, path, names)
  local headers = { ("x [%s]"):format(field.length_unit), ("y [%s]"):format(field.length_unit) }
  local columns = { field.x, field.y }
  for i, name in ipairs(names) do
    headers[i + 2], columns[i + 2] = ("%s [%s]"):format(name, field.units[name]), field[name]
  end
  local rows = array.stack(columns):transpose()
  file.write(path, table.concat(headers, ",") .. "\n", function(number)
    local first, last = (number - 1) * ROWS_AT_ONCE + 1, math.min(number * ROWS_AT_ONCE, #rows)
    return first <= last and text.format(rows:slice { first, last }) or nil
  end)
end

---Each group becomes an array that is 1 on its members, beside the file's own numbers.
---@param opened lamina.mesh_file
---@param path string
local function mesh_to_vtu(opened, path)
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

---By extension, then by the kind of measurement. A field's writer also gets the names of its
---quantities. `map` takes one quantity or frame of a kind that has no writer of its own.
---@type table<string, table<string, function>>
local WRITERS = {
  npy = { sequence = sequence_to_npy, map = function(map, path) map.values:save(path) end },
  csv = { sequence = sequence_to_csv, field = field_to_csv },
  png = { map = draw },
  tif = {
    sequence = picture.write_sequence,
    map = function(map, path) picture.write(path, map.values:astype "f32") end,
  },
  mat = {
    sequence = sequence_to_mat,
    field = function(field, path, names)
      local grids, map = grids_of(field, names), map_of(field, names[1])
      grids.x, grids.y = map.x, map.y
      mat.save(path, grids)
    end,
  },
  vtu = {
    mesh = mesh_to_vtu,
    map = function(map, path) vtu.save_grid(path, map.x, map.y, { [map.name] = map.values }) end,
    field = function(field, path, names)
      local map = map_of(field, names[1])
      vtu.save_grid(path, map.x, map.y, grids_of(field, names))
    end,
  },
}
WRITERS.tiff = WRITERS.tif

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
  runtime.check_name("extension", extension, options.sorted_keys(WRITERS))
  local opened <close> = read.open(source, given) --[[@as any]]
  check_apart(source, target)
  local writers, names = WRITERS[extension], opened.names
  if names and given and given.field then names = { info.quantity(opened, given.field) } end
  if writers[opened.kind] then
    writers[opened.kind](opened, target, names)
  elseif opened.kind == "mesh" then
    error("a mesh converts only to .vtu, not to ." .. extension, 0)
  else
    writers.map(names and map_of(opened, names[1]) or liveliest_frame(opened), target)
  end
  return opened.format
end
