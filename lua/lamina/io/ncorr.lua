-- The results that Ncorr saves, on the grid of the reference image.
local array = require "lamina.array"
local dic = require "lamina.core.dic"
local matrices = require "lamina.io.container_field"

local ROOT = "data_dic_save/"
local STRAIN_RADIUS = 5
local STRAINS = {
  exx = "strains/plot_exx_ref_formatted",
  eyy = "strains/plot_eyy_ref_formatted",
  exy = "strains/plot_exy_ref_formatted",
}
local FORMATTED =
  { u = "displacements/plot_u_ref_formatted", v = "displacements/plot_v_ref_formatted" }
local IN_PIXELS = { u = "displacements/plot_u_dic", v = "displacements/plot_v_dic" }

local ncorr = {}

ncorr.OPTIONS = {
  frame = {
    "count",
    help = "Which deformed image of an Ncorr file to take, from 1.",
    of_fields = true,
  },
  strain_radius = {
    "positive",
    help = "In nodes, for an Ncorr file that was saved without strains.",
    of_fields = true,
  },
}

---@param file lamina.container
---@return boolean
function ncorr.recognise(file)
  for _, variable in ipairs(file.variables) do
    if variable.name:sub(1, #ROOT) == ROOT then return true end
  end
  return false
end

---With one deformed image a field is a matrix; with several it is a list of them.
---@param file lamina.container
---@return integer
local function count_frames(file)
  local frames = 1
  for _, variable in ipairs(file.variables) do
    local frame = variable.name:match("^" .. ROOT .. "%a+/plot_[%a_]+/(%d+)$")
    frames = math.max(frames, frame and math.tointeger(frame) or 1)
  end
  return frames
end

---@param file lamina.container
---@param o table
---@return integer frame
---@return integer frames
local function choose_frame(file, o)
  local frames = count_frames(file)
  if not o.frame and frames > 1 and not o.describe then
    error(("%s holds %d frames; pass frame"):format(file.path, frames), 0)
  elseif o.frame and o.frame > frames then
    error(("%s has no frame %d, only %d"):format(file.path, o.frame, frames), 0)
  end
  return o.frame or frames, frames
end

---Reads the components of one quantity. Ncorr leaves them all 0 at an invalid point.
---@param file lamina.container
---@param paths table<string, string>
---@param frame integer
---@return table<string, lamina.array>? grids nil if the file has none of them
local function components(file, paths, frame)
  local grids, missing, valid = {}, nil, nil
  for name, path in pairs(paths) do
    local variable = file:find(("%s%s/%d"):format(ROOT, path, frame)) or file:find(ROOT .. path)
    if variable then
      grids[name] = file:read(variable.name):astype "f64"
    else
      missing = path
    end
  end
  if not next(grids) then return end
  if missing then
    error(("%s lacks %s%s in frame %d"):format(file.path, ROOT, missing, frame), 0)
  end
  for _, values in pairs(grids) do
    if values:rank() ~= 2 or valid and not array.from(valid:shape()):equals(values:shape()) then
      error(("%s: the fields of frame %d are not matrices of one size"):format(file.path, frame), 0)
    end
    valid = values:ne(0):maximum(valid or 0)
  end
  for name, values in pairs(grids) do
    grids[name] = array.where(valid, values, 0 / 0)
  end
  return grids
end

---@param file lamina.container
---@param frame integer
---@param pixtounits number
---@return table<string, lamina.array>? u and v in pixels
local function displacements(file, frame, pixtounits)
  local grids = components(file, FORMATTED, frame)
  if grids then return { u = grids.u / pixtounits, v = grids.v / pixtounits } end
  if file:number(ROOT .. "dispinfo/stepanalysis/enabled") == 1 then
    error(
      file.path
        .. " holds only the steps of a high-strain analysis; format the displacements in Ncorr",
      0
    )
  end
  return components(file, IN_PIXELS, frame)
end

---@param file lamina.container
---@param pixtounits number
---@param o table
---@return number size of a pixel
---@return "mm"|"px" unit
local function pixel_size(file, pixtounits, o)
  local stated = file:text(ROOT .. "dispinfo/units") or "pixels"
  local scale, unit = matrices.scale(stated)
  if not scale or unit == "px" and pixtounits ~= 1 then
    scale, unit = matrices.scale(o.length_unit or "unstated")
  end
  if scale and unit == "mm" then return scale * pixtounits, "mm" end
  if scale or o.pixel or o.describe then return o.pixel or 1, o.pixel and "mm" or "px" end
  error(("%s gives a pixel as %g '%s'; pass length_unit"):format(file.path, pixtounits, stated), 0)
end

---@param file lamina.container
---@return integer step px
---@return number pixtounits
local function read_grid(file)
  local spacing = math.tointeger(file:number(ROOT .. "dispinfo/spacing") or -1)
  local pixtounits = file:number(ROOT .. "dispinfo/pixtounits") or 1
  if not (spacing and spacing >= 0 and pixtounits > 0 and pixtounits < math.huge) then
    error(("%s has no valid spacing and pixtounits in %sdispinfo"):format(file.path, ROOT), 0)
  end
  return spacing + 1, pixtounits
end

---@param file lamina.container
---@param o table
---@return lamina.strain_field
function ncorr.open(file, o)
  local step, pixtounits = read_grid(file)
  local frame, frames = choose_frame(file, o)
  local moved, grids = displacements(file, frame, pixtounits), components(file, STRAINS, frame)
  if not moved then error(("%s holds no displacements in frame %d"):format(file.path, frame), 0) end
  local details = {
    frame = frame,
    frames = frames,
    step = step,
    subset_radius = file:number(ROOT .. "dispinfo/radius"),
    strain_radius = file:number(ROOT .. "straininfo/radius"),
    strain = "Green-Lagrange",
  }
  if o.strain_radius or not grids then
    details.strain = "Green-Lagrange, computed from the displacements"
    details.strain_radius = o.strain_radius or details.strain_radius or STRAIN_RADIUS
    grids = dic.strain(
      moved.u,
      moved.v,
      { step = step, radius = details.strain_radius, measure = "green_lagrange" }
    ) --[[@as table]]
  elseif not array.from(grids.eyy:shape()):equals(moved.u:shape()) then
    error(
      ("%s: the strains and displacements of frame %d differ in size"):format(file.path, frame),
      0
    )
  end
  local pixel, unit = pixel_size(file, pixtounits, o)
  grids.u, grids.v = moved.u * pixel, moved.v * pixel
  local x, y = array.range(0, moved.u:size(2) - 1), array.range(0, moved.u:size(1) - 1)
  return matrices.field(
    x * (step * pixel),
    y * (step * pixel),
    grids,
    { format = "Ncorr", length_unit = unit, details = details }
  )
end

return ncorr
