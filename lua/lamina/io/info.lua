-- What a measurement file holds, in a few numbers.
local array = require "lamina.array"
local read = require "lamina.io.read"

local info = {}

---@class lamina.file_info
---@field format string
---@field field? string the quantity, of a strain field
---@field shape integer[]
---@field unit string
---@field valid integer values that are not missing
---@field min? number
---@field mean? number
---@field max? number
---@field rate? number
---@field details table

---@param summary table
---@param values lamina.array
local function include(summary, values)
  local sum = values:sum()
  if sum - sum ~= 0 then -- only then is anything missing
    values = values:select(values:isfinite())
    sum = values:sum()
  end
  if values:size() == 0 then return end
  local before = summary.valid
  summary.valid = before + values:size()
  summary.mean = ((summary.mean or 0) * before + sum) / summary.valid
  summary.min = math.min(summary.min or math.huge, values:min())
  summary.max = math.max(summary.max or -math.huge, values:max())
end

---@param recording lamina.sequence
---@return lamina.file_info
local function of_sequence(recording)
  local shape = { recording.frames, recording.rows, recording.columns }
  if recording.frames == 1 then table.remove(shape, 1) end
  local summary = { shape = shape, unit = recording.unit, rate = recording.rate, valid = 0 }
  for frames in recording:chunks() do
    include(summary, frames)
  end
  return summary
end

---@param field lamina.strain_field
---@param name string
---@return lamina.file_info
local function of_field(field, name)
  local grid = field:grid(name)
  local summary = { field = name, shape = grid.values:shape(), unit = field.units[name], valid = 0 }
  include(summary, field[name])
  return summary
end

---@class lamina.mesh_info
---@field format string
---@field nodes integer
---@field elements integer
---@field area number mm²
---@field bounds { x: number[], y: number[] } mm
---@field regions table<string, integer> how many elements each has
---@field edges table<string, integer> how many segments
---@field points table<string, integer> how many nodes
---@field details table

---@param mesh lamina.mesh
---@return lamina.mesh_info
local function of_mesh(mesh)
  ---@type table<string, any>
  local summary = { area = mesh:area() }
  local nodes = mesh:nodes()
  summary.elements, summary.nodes = mesh:size()
  local bounds = array.stack({ nodes:min(1), nodes:max(1) }):transpose():totable()
  summary.bounds = { x = bounds[1], y = bounds[2] }
  local kinds = { regions = mesh.region, edges = mesh.segments, points = mesh.point }
  for kind, members in pairs(kinds) do
    summary[kind] = {}
    for _, name in ipairs(mesh[kind](mesh)) do
      summary[kind][name] = #members(mesh, name)
    end
  end
  return summary
end

---The quantity of a strain field that `name` means; without one, eyy or the first that there is.
---@param field lamina.strain_field
---@param name? string
---@return string
function info.quantity(field, name)
  local known = field.names
  if name == field.details.variable then name = nil end -- it chose a container's matrix
  name = name and name:lower() or known[1]
  return known[require("lamina.runtime").check_name("field", name, known)]
end

---Reads the whole file, in bounded memory. It needs no unit, step or order of axes.
---@param path string
---@param given? lamina.read_options
---@return lamina.file_info|lamina.mesh_info
function info.of(path, given)
  local o = { describe = true }
  for key, value in pairs(given or {}) do
    o[key] = value
  end
  local opened <close> = read.open(path, o) --[[@as any]]
  local summary = opened.kind == "sequence" and of_sequence(opened)
    or opened.kind == "mesh" and of_mesh(opened.mesh)
    or of_field(opened, info.quantity(opened, o.field))
  summary.format, summary.details = opened.format, opened.details
  return summary
end

return info
