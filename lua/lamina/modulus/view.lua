-- A view is the set of points at which strain is known, each placed on an element of the plate's
-- window. Reading simulated strain at the same points gives it the measurement's own mix of bulk
-- and fusion, and its own sampling error.
local array = require "lamina.array"
local plate = require "lamina.modulus.plate"

local ROWS, COLUMNS = plate.WINDOW.rows, plate.WINDOW.columns

---@class lamina.plate_view
---@field elements lamina.array [point]
---@field bulk lamina.array the positions of the points in each phase
---@field fusion lamina.array
local View = {}
View.__index = View

---@param batch lamina.plate_batch
---@return lamina.array strain [specimen, point]
function View:read(batch) return batch.strain:take(self.elements, 2) end

---The paper's Table 2: mean and standard deviation of the bulk strains, then of the fusion strains.
---@param strain lamina.array [specimen, point]
---@return lamina.array moments [specimen, 4]
function View:moments(strain)
  local bulk, fusion = strain:take(self.bulk, 2), strain:take(self.fusion, 2)
  return array.stack({ bulk:mean(2), bulk:std(2), fusion:mean(2), fusion:std(2) }):transpose()
end

local view = {}

---Points that lie beyond the window wrap round into it.
---@param layer lamina.array [point]: counted from 0, even for bulk and odd for fusion
---@param column lamina.array [point]: counted from 0, in the plate's elements
---@param certain? lamina.array [point]: 0 leaves a point out of its phase, if that has others
---@return lamina.plate_view
function view.new(layer, column, certain)
  local function phase_points(parity)
    local all = (layer % 2):eq(parity)
    local kept = all * (certain or 1)
    return (kept:any() and kept or all):find()
  end
  local row = ROWS[1] - 1 + layer % (ROWS[2] - ROWS[1] + 1)
  local elements = row * plate.COLUMNS + COLUMNS[1] + column % (COLUMNS[2] - COLUMNS[1] + 1)
  return setmetatable({
    elements = elements:astype "i32",
    bulk = phase_points(0),
    fusion = phase_points(1),
  }, View)
end

---The paper's view: every element of the window, once.
---@return lamina.plate_view
function view.window()
  local across = COLUMNS[2] - COLUMNS[1] + 1
  local point = array.range(0, (ROWS[2] - ROWS[1] + 1) * across - 1)
  return view.new((point / across):floor(), point)
end

return view
