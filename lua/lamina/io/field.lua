-- A strain field: points with strains and displacements, in one convention whatever program wrote
-- them. x points right and y down, as in an image.
local array = require "lamina.array"
local options = require "lamina.options"
local points = require "lamina.io.points"

local field = {}

local QUANTITIES = { "eyy", "exx", "exy", "u", "v" }

field.QUANTITIES = QUANTITIES
field.KINDS = { eyy = "strain", exx = "strain", exy = "strain", u = "length", v = "length" }

---@class lamina.strain_field
---@field kind "field"
---@field format string
---@field length_unit "mm"|"px"
---@field names string[] the quantities that it has, eyy first
---@field units table<string, string> by quantity: "plain", "mm", "px" or "unknown"
---@field details table<string, any>
---@field skipped integer the number of invalid points
---@field x lamina.array of the points at which some quantity is valid, like the next six
---@field y lamina.array
---@field eyy lamina.array
---@field exx? lamina.array
---@field exy? lamina.array
---@field u? lamina.array
---@field v? lamina.array
---@field package all table<string, lamina.array> the same with the invalid points
---@field package valid lamina.array which of those are valid
---@field package pixels? { x: lamina.array, y: lamina.array }
local Field = {}
Field.__index = Field

---@param values lamina.array
---@param mask lamina.array
---@return lamina.array
local function kept(values, mask) return mask:all() and values or values:select(mask) end

---Leaves in `x`, `y` and the quantities only the points at which `name` is valid.
---@param name string
function Field:keep_valid(name)
  local valid = self[name]:isfinite()
  for key in pairs(self.all) do
    self[key] = kept(self[key], valid)
  end
  self.skipped = self.skipped + #valid - #self.x
end

---One quantity on the file's lattice or, if the points are scattered, resampled.
---@param name? string the first of `names` by default
---@return lamina.strain_grid
function Field:grid(name)
  name = name or self.names[1]
  if not self.units[name] then
    error(("the field has no '%s', only %s"):format(name, table.concat(self.names, ", ")), 0)
  end
  local places, values = self.pixels or self.all, self.all[name]
  local grid = points.lattice(places.x, places.y, values)
  if not grid then -- Invalid points may lie anywhere.
    local x, y = kept(places.x, self.valid), kept(places.y, self.valid)
    values = kept(values, self.valid)
    local lattice, reason = points.lattice(x, y, values)
    if reason and not reason:find "scattered" then
      error("among the valid points, " .. reason, 0)
    end
    grid = lattice or points.resample(x, y, values)
  end
  grid.length_unit = self.pixels and "px" or self.length_unit
  return grid
end

---A field holds no file. This lets any measurement be a to-be-closed variable.
function Field.close() end
Field.__close = Field.close

function Field:__tostring()
  local text = "lamina.strain_field (%s, %d points: %s)"
  return text:format(self.format, #self.x, table.concat(self.names, ", "))
end

---Adds the small strains that follow from the displacements and are not there.
---@param all table<string, lamina.array>
---@param units table<string, string>
local function add_strains(all, units)
  local slopes = points.slopes(all.x, all.y)
  local dv_dx, dv_dy = slopes(all.v)
  if not dv_dy:isfinite():any() then return end
  all.eyy, units.eyy = dv_dy, "plain"
  if units.u ~= units.v then return end
  local du_dx, du_dy = slopes(all.u)
  for name, values in pairs { exx = du_dx, exy = (du_dy + dv_dx) / 2 } do
    if not all[name] then
      all[name], units[name] = values, "plain"
    end
  end
end

local RULES = {
  format = { "string", required = true },
  x = { "array", required = true },
  y = { "array", required = true },
  quantities = { "table", required = true }, -- by name: a value for each point, NaN where invalid
  length_unit = { { "mm", "px" }, required = true },
  units = { "table" }, -- of the quantities that are not plain strain or in length_unit
  pixels = { "table" }, -- x and y in the image, where only those form a lattice
  y_up = { "boolean", false },
  derive = { "boolean", true }, -- whether v gives the strain where there is no eyy
  details = { "table" },
}

---The points that have a place, with y pointing down.
---@param o table
---@return table<string, lamina.array> all
---@return table<string, string> units
local function gather(o)
  local function numbers(values)
    return array.is(values) and values:dtype() == "f64" and values or array.from(values, "f64")
  end
  local all, units = { x = numbers(o.x), y = numbers(o.y) }, {}
  for _, name in ipairs(QUANTITIES) do
    local values = o.quantities[name] and numbers(o.quantities[name])
    if values and values:isfinite():any() then
      all[name] = values
      units[name] = (o.units or {})[name]
        or field.KINDS[name] == "strain" and "plain"
        or o.length_unit
    end
  end
  local places = o.pixels or all
  local placed = (places.x + places.y):isfinite()
  o.pixels = o.pixels and { x = kept(places.x, placed), y = kept(places.y, placed) }
  for name, values in pairs(all) do
    local reversed = o.y_up and (name == "y" or name == "v" or name == "exy")
    all[name] = kept(reversed and 0 - values or values, placed)
  end
  return all, units
end

---For readers. Returns nil and the reason if no point is valid.
---@param given table
---@return lamina.strain_field?
---@return string? reason
function field.try(given)
  local o = options.read(given, RULES)
  local all, units = gather(o)
  local details = o.details or {}
  if o.y_up then
    details.y_axis = "reversed to point down: y, v and exy have the opposite sign in the file"
  end
  if o.derive and not all.eyy and units.v == o.length_unit then
    add_strains(all, units)
    details.strain = all.eyy and "computed from the displacements"
  end
  local self = { kind = "field", format = o.format, length_unit = o.length_unit, names = {} }
  self.units, self.details, self.all, self.pixels = units, details, all, o.pixels
  local valid
  for _, name in ipairs(QUANTITIES) do
    if all[name] then
      local finite = all[name]:isfinite()
      self.names[#self.names + 1], valid = name, valid and valid:maximum(finite) or finite
    end
  end
  if valid and o.pixels then valid = valid:minimum((all.x + all.y):isfinite()) end
  if not (valid and valid:any()) then return nil, ("no valid point in %d rows"):format(#o.x) end
  for name, values in pairs(all) do
    self[name] = kept(values, valid)
  end
  self.valid, self.skipped = valid, #o.x - #self.x
  return (setmetatable(self, Field))
end

---The same, but raises.
---@param given table
---@return lamina.strain_field
function field.new(given)
  local made, reason = field.try(given)
  return made or error("the field has " .. reason, 0)
end

return field
