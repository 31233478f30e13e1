-- A set-up is all that the simulations need to know of an experiment: the specimen, the view, the
-- grid and the instrument. It is rounded, so that the next specimen in the same rig has the same
-- one, and shares its network.
local folding = require "lamina.modulus.estimator.folding"
local plate = require "lamina.modulus.plate"
local rounding = require "lamina.rounding"

local to_digits, to_ladder = rounding.to_digits, rounding.to_ladder

local DIGITS = 4 -- of what is measured
local PAPER_PITCH = plate.LAYERS[1] + plate.LAYERS[2]
local COLUMN = 0.39 -- mm that a folded column is wide, as nearly as the grid allows
local MOST_ROWS_IN_PITCH = 14 -- a finer grid is thinned
local FEW_ROWS_IN_PITCH = 5 -- with fewer, it matters just where they fall
local SIZE_STEP = 1.12 -- between the sizes of view that are simulated
local VIEW_SHARE = 0.85 -- of the width, if that is not given
local WIDEST_MARGIN = 8 -- mm; an edge further from the view has no effect on it

local setup = {
  ZOOM = 1.04, -- the network learns pitches this far from the set-up's, either way
  LARGEST_VIEW = { 64, 20 }, -- mm; a larger one is read in patches
}

---@class lamina.setup
---@field layers [number, number] thickness of a bulk and of a fusion layer, mm
---@field pitch number
---@field share number of the pitch that is fusion
---@field width number of the simulated specimen, mm
---@field spacing [number, number] of the grid across and along the load, mm
---@field even boolean whether the rows are evenly spaced
---@field binned integer columns of the grid in one folded column
---@field thinned integer rows of the grid to one that is read
---@field columns integer folded
---@field rows integer read
---@field pairs integer folded
---@field zoom number the most by which a specimen's pitch may differ
---@field dic? "exact"|lamina.dic_settings|table nil if the settings are unknown

---@class lamina.rig
---@field view [number, number] width and height, mm
---@field spacing [number, number]
---@field even? boolean true by default
---@field pitch number as found
---@field layers? [number, number] as stated
---@field width? number
---@field dic? "exact"|table

---@param rig lamina.rig
---@return lamina.setup
function setup.new(rig)
  local stated = rig.layers or plate.LAYERS
  local share, even = to_digits(stated[2] / (stated[1] + stated[2]), DIGITS), rig.even ~= false
  local dx, dy = to_digits(rig.spacing[1], DIGITS), to_digits(rig.spacing[2], DIGITS)
  -- Uneven rows come from a mesh, which has some in every layer.
  if not even and type(rig.dic) ~= "table" then
    dy = math.min(dy, to_digits(rig.pitch * share / 2, DIGITS))
  end
  local zoom = rig.pitch / dy < FEW_ROWS_IN_PITCH and 1 or setup.ZOOM
  local anchor = rig.layers and stated[1] + stated[2] or PAPER_PITCH
  local pitch = to_digits(zoom == 1 and rig.pitch or to_ladder(rig.pitch, anchor, zoom ^ 2), DIGITS)
  local binned = math.max(1, math.floor(COLUMN / dx + 0.49))
  local thinned = math.ceil(pitch / dy / MOST_ROWS_IN_PITCH)
  local view = math.min(to_ladder(rig.view[1], 16, SIZE_STEP), (rig.width or math.huge) / zoom)
  local rows = math.floor(to_ladder(rig.view[2], 14, SIZE_STEP) / (dy * thinned)) + 1
  return {
    layers = { pitch * (1 - share), pitch * share },
    pitch = pitch,
    share = share,
    width = to_digits(
      math.min(rig.width or view / VIEW_SHARE, view * zoom + 2 * WIDEST_MARGIN),
      DIGITS
    ),
    spacing = { dx, dy },
    even = even,
    binned = binned,
    thinned = thinned,
    columns = math.floor(view / (binned * dx) + 1e-6),
    rows = rows,
    pairs = folding.pairs((rows - 1) * dy * thinned / pitch / zoom),
    zoom = zoom,
    dic = rig.dic,
  }
end

---@param s lamina.setup
---@return [number, number] range of the correlation lengths that are simulated, mm
function setup.lengths(s) return { 0.4, math.max(3.6, 5 * s.pitch) } end

return setup
