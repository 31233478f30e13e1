-- What rules a measurement out before anything is simulated. Each check returns its reason, in
-- words for the user, or nothing.
local image = require "lamina.image"
local number = require("lamina.report").number

local MOST_STRAIN = 0.03
local MODULUS_RANGE = { 5, 20000 } -- MPa, from soft elastomers to fibre-filled plastics
local PITCH_RANGE = { 0.08, 3 } -- mm
local LEAST_PITCHES, LEAST_COLUMNS, LEAST_WIDTH = 10, 10, 4.5 -- the last in mm
local LEAST_VALID_SHARE = 0.5
local CRACK_PITCHES, CRACK_SLENDERNESS = 4, 2.5 -- its least length, and that over its height
local MOST_NONLINEARITY = 0.1

local screening = {}

---@param mean number strain
---@param stress number
---@param axis string
---@return string?
function screening.magnitude(mean, stress, axis)
  local modulus = stress / mean
  if mean <= 0 then
    return ("The mean strain is %s, so the specimen is not stretched along %s. Check the axis of \z
      the load."):format(number(mean, 3), axis)
  elseif mean > MOST_STRAIN then
    return ("The mean strain is %s%%, too large for linear elasticity. If the file is in percent \z
      or microstrain, state the unit."):format(number(100 * mean, 3))
  elseif modulus < MODULUS_RANGE[1] or modulus > MODULUS_RANGE[2] then
    return ("Stress over mean strain is %s GPa, while printed polymers lie between %s and %s GPa. \z
      The material is something else, or the unit of the stress or of the strain is \z
      wrong."):format(
      number(modulus / 1000, 3),
      number(MODULUS_RANGE[1] / 1000),
      number(MODULUS_RANGE[2] // 1000)
    )
  end
end

---@param view [number, number] mm
---@param columns integer of the grid
---@param pitch number
---@param width? number of the specimen
---@return string?
function screening.extent(view, columns, pitch, width)
  if view[1] < LEAST_WIDTH or view[2] < LEAST_PITCHES * pitch then
    return ("The view of %s × %s mm is too small for statistics. Measure at least %g mm across \z
      the load and %s mm along it, which is %d pairs of layers; or check the unit of \z
      length."):format(
      number(view[1], 3),
      number(view[2], 3),
      LEAST_WIDTH,
      number(LEAST_PITCHES * pitch, 3),
      LEAST_PITCHES
    )
  elseif columns < LEAST_COLUMNS then
    return ("The grid has only %d points across the load, and %d are needed. Export it with a \z
      smaller step."):format(columns, LEAST_COLUMNS)
  elseif view[1] > 1.05 * (width or math.huge) then
    return ("The view is %s mm wide, but the specimen only %s mm. Check the width, the unit of \z
      length and the axis of the load."):format(
      number(view[1], 3),
      number(width --[[@as number]])
    )
  end
end

---@param e lamina.evidence
---@return string?
local function coverage(e)
  local share = e.specimen.points / e.specimen.grid.values:size()
  if share >= LEAST_VALID_SHARE then return end
  return ("Too few points are valid: %.0f%% of the view, where %.0f%% are needed. Improve the \z
    speckle or the light, or crop the view to the part that was measured."):format(
    100 * share,
    100 * LEAST_VALID_SHARE
  )
end

---Image correlation gives no strain across a crack, and leaves a slit in the map.
---@param e lamina.evidence
---@return string?
local function slit(e)
  local grid = e.specimen.grid
  local _, gaps = image.regions(grid.values:isnan(), { least = 8 })
  for _, gap in ipairs(gaps) do
    local length = grid.x[gap.columns[2]] - grid.x[gap.columns[1]]
    local height = grid.y[gap.rows[2]] - grid.y[gap.rows[1]]
    local inside = gap.rows[1] > 1 and gap.rows[2] < #grid.y
    if inside and length > math.max(CRACK_PITCHES * e.layers.pitch, CRACK_SLENDERNESS * height) then
      return ("A slit of failed points runs %s mm along the layers, %s mm into the view, as at a \z
        crack. Crop the view to well clear of it."):format(
        number(length, 2),
        number(grid.y[gap.rows[1]] - grid.y[1], 2)
      )
    end
  end
end

---@param e lamina.evidence
---@return string?
local function layering(e)
  local pitch = e.layers.pitch
  if not e.layers.found then
    local where = e.o.layers and ("at a pitch near %s mm"):format(number(pitch)) or "at any pitch"
    return ("No layers were found: the strain does not alternate along the load %s. Either the \z
      specimen is not a print loaded across its layers, or they are lost in blur or noise. \z
      Subsets should be under a pitch across, with 8 points or more to a pitch; a higher load \z
      lifts the layers out of the noise."):format(where)
  elseif not e.o.layers and (pitch < PITCH_RANGE[1] or pitch > PITCH_RANGE[2]) then
    return ("The strain alternates every %s mm, which is unlike the layers of a print. Check the \z
      unit of length, or state the thicknesses."):format(number(pitch, 3))
  end
end

---@param e lamina.evidence
---@return string?
local function linearity(e)
  if e.specimen.nonlinearity <= MOST_NONLINEARITY then return end
  return ("Strain is not proportional to stress: a load step departs from the others by %.0f%%. \z
    Check the stresses, and leave out steps at which the specimen yields or \z
    slips."):format(100 * e.specimen.nonlinearity)
end

---Why a measurement cannot be read, the likeliest cause first. Empty if it can.
---@param e lamina.evidence
---@return string[]
function screening.reasons(e)
  local reasons = { screening.magnitude(e.mean_strain, e.specimen.stress, e.o.axis) }
  reasons[#reasons + 1] = screening.extent(e.view, #e.specimen.grid.x, e.layers.pitch, e.o.width)
  for _, check in ipairs { coverage, slit, layering, linearity } do
    reasons[#reasons + 1] = check(e)
  end
  return reasons
end

return screening
