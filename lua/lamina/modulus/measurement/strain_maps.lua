-- From a strain file, or a folder that `lamina dic` wrote, to maps of axial strain in mm.
local array = require "lamina.array"
local image = require "lamina.image"
local json = require "lamina.json"
local lamina_io = require "lamina.io"
local lfs = require "lfs"
local options = require "lamina.options"
local photographs = require "lamina.modulus.measurement.photographs"
local points = require "lamina.io.points"
local read = require "lamina.io.read"

local NAN = 0 / 0
local LEAST_PATCH = 4 -- points; fewer zeros together may be small strains, rounded
local RESULT_SIZES =
  { image = { "width", "height" }, settings = { "radius", "step", "strain_radius" } }

---The strain along the load in one frame, in the file's own directions.
---@class lamina.strain_map: lamina.strain_grid
---@field file string
---@field format string
---@field series? string the same for frames that are known to show one specimen
---@field dic? lamina.dic_settings
---@field stress? number MPa

local strain_maps = {}

---@param path string
local function refuse_pixels(path)
  error(("%s: x and y are in pixels; give the option 'pixel', in mm"):format(path), 0)
end

---The mean of each row, if the rows are level to within their spacing and follow each other.
---@param places lamina.array [row, col], NaN where unknown
---@return lamina.array? lines
local function level_lines(places)
  local known = places:isfinite()
  local lines = array.where(known, places, 0):sum(2) / known:sum(2)
  if #lines < 2 or not lines:isfinite():all() then return end
  local gaps = lines:slice { 2, -1 } - lines:slice { 1, -2 }
  local departure = (places - lines:reshape { -1, 1 }):select(known):abs():max()
  return departure < gaps:min() and lines or nil
end

---The image's lattice with its lines in mm, unless the file's axes are turned against the image's.
---It spares the strains the smoothing of a resampling.
---@param field table a strain field with `pixels`
---@param values lamina.array
---@return lamina.strain_grid?
local function image_lattice(field, values)
  local column, row = field.pixels.x:select(field.valid), field.pixels.y:select(field.valid)
  local grid = points.lattice(column, row, values)
  if not grid then return end
  local x = level_lines(assert(points.lattice(column, row, field.x)).values:transpose())
  local y = level_lines(assert(points.lattice(column, row, field.y)).values)
  return x and y and { x = x, y = y, values = grid.values } or nil
end

---@param field lamina.strain_field
---@param name string
---@return lamina.strain_grid
local function grid_in_mm(field, name)
  local grid, values = field:grid(name), field[name]
  if grid.length_unit ~= "mm" then
    grid = image_lattice(field, values) or points.resample(field.x, field.y, values)
  end
  if not values:eq(0):any() then return grid end
  if grid.resampled then -- zeros must not be interpolated into their neighbours
    return points.resample(field.x, field.y, array.where(values:eq(0), NAN, values))
  end
  local unmeasured = image.label(grid.values:eq(0), { least = LEAST_PATCH }):gt(0)
  return { x = grid.x, y = grid.y, values = array.where(unmeasured, NAN, grid.values) }
end

---@param path string
---@param name string
---@param o lamina.measurement_options
---@return lamina.strain_map
local function read_export(path, name, o)
  local reading = options.join(o.reading, { pixel = o.pixel })
  local field <close> = lamina_io.read(path, reading) --[[@as lamina.strain_field]]
  if field.kind ~= "field" then
    error(("'%s' is not a strain field, but %s"):format(path, field.format), 0)
  elseif not field[name] then
    local message = "'%s' has no %s, the strain along the load, only %s; check the option 'axis'"
    error(message:format(path, name, table.concat(field.names, ", ")), 0)
  elseif field.length_unit ~= "mm" then
    refuse_pixels(path)
  elseif not field[name]:abs():gt(0):any() then
    error(("'%s' holds no measurement: its %s is 0 everywhere"):format(path, name), 0)
  end
  local grid = grid_in_mm(field, name)
  return {
    file = path,
    format = field.format,
    x = grid.x,
    y = grid.y,
    values = grid.values,
    resampled = grid.resampled,
  }
end

---@param result table
---@return string? key of a size that is missing or impossible
local function faulty_size(result)
  for group, keys in pairs(RESULT_SIZES) do
    for _, key in ipairs(keys) do
      local size = result[group][key]
      if not (math.type(size) and size >= 1 and size < 2 ^ 28) then return group .. "." .. key end
    end
  end
  local pixel = result.pixel
  if pixel ~= nil and not (math.type(pixel) and pixel > 1e-9 and pixel < 1e9) then
    return "pixel"
  end
end

---@param path string
---@return table? result if the path is a JSON file, or a folder with a result
---@return string? folder
local function dic_result(path)
  local head = read.head(path)
  local file = head and path or path .. "/result.json"
  if head and not head:find '^%s*{%s*"' or not lfs.attributes(file) then return end
  local stream <close> = assert(io.open(file, "rb"))
  local result = json.decode(stream:read "a") or {}
  for _, key in ipairs { "settings", "image", "frames" } do
    if type(result[key]) ~= "table" then
      error(("'%s' is not a result of `lamina dic`"):format(file), 0)
    end
  end
  local key = faulty_size(result)
  if key then error(("'%s' has no valid %s"):format(file, key), 0) end
  return result, file:match "^(.*)/" or "."
end

---@param path string
---@param result table
---@param folder string
---@param name string
---@param o lamina.measurement_options
---@return lamina.strain_map[]
local function read_dic_folder(path, result, folder, name, o)
  local pixel, s = result.pixel or o.pixel or refuse_pixels(path), result.settings
  if math.abs((o.pixel or pixel) / pixel - 1) > 1e-6 then
    error(("'%s' has pixels of %g mm, but the option says %g"):format(path, pixel, o.pixel), 0)
  end
  local function load(quantity) return array.load(("%s/%s.npy"):format(folder, quantity)) end
  local stored = result.pixel or 1
  local x, y = load "x" / stored, load "y" / stored
  local frames = { #result.frames, x:size(1), x:size(2) }
  local u, v, strain = load "u", load "v", load(name)
  if u:size() ~= #result.frames * x:size() then
    error(("'%s' lists %d frames, and u.npy holds another number"):format(path, #result.frames), 0)
  end
  u, v = u:reshape(frames), v:reshape(frames)
  local settings = { radius = s.radius, step = s.step, strain_radius = s.strain_radius }
  settings.shape, settings.subset = s.shape, s.subset
  local maps = {}
  for i = 1, #result.frames do
    local field = { x = x, y = y, u = u[i] / stored, v = v[i] / stored }
    local whole = photographs.whole_points(field, settings, result.image)
    maps[i] = {
      file = path,
      format = "lamina dic",
      series = path,
      dic = settings,
      x = x[1] * pixel,
      y = y:slice({}, 1) * pixel,
      values = array.where(whole, strain:reshape(frames)[i], NAN):astype "f64",
    }
  end
  return maps
end

---@param path string
---@param o lamina.measurement_options
---@return lamina.strain_map[] maps one for each frame
function strain_maps.read(path, o)
  local name = o.axis == "x" and "exx" or "eyy"
  local result, folder = dic_result(path)
  if result and folder then return read_dic_folder(path, result, folder, name, o) end
  return { read_export(path, name, o) }
end

return strain_maps
