-- Reads a measured sequence, and refuses one that the simulation cannot be compared with.
local array = require "lamina.array"
local curves = require "lamina.thermo.curves"

local COLDEST, HOTTEST = 200, 600 -- K; no plastic plate is filmed outside this
local LEAST_HEATING = 0.1 -- K

---@param path string
---@param setup table of the simulation
---@return lamina.array sequence f32 [frame, row, col] in K
return function(path, setup)
  local function refuse(problem, ...) error(("'%s' " .. problem):format(path, ...), 0) end
  local sequence <close> = array.load(path)
  local shape = table.concat(sequence:shape(), " x ")
  local expected = ("%d x %d x %d"):format(setup.camera.frames, table.unpack(setup.pixels))
  if shape ~= expected then
    refuse("has the shape %s, but the study needs %s (frames x rows x columns)", shape, expected)
  end
  local finite <close> = sequence:isfinite()
  if not finite:all() then
    local frame = (finite:argmin() - 1) // sequence[1]:size() + 1
    refuse("holds NaN or infinity, first in frame %d; fill in dead pixels", frame)
  end
  local low, high = sequence:min(), sequence:max()
  if low < COLDEST or high > HOTTEST then
    refuse("must hold kelvin, %d to %d, but its values span %g to %g", COLDEST, HOTTEST, low, high)
  end
  if curves.heating(sequence):min() < LEAST_HEATING then
    refuse "must show the whole plate warming up from its first frame"
  end
  return sequence:astype "f32"
end
