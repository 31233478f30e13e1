-- Reads a measured sequence, and refuses one that the simulation cannot be compared with.
local array = require "lamina.array"
local curves = require "lamina.thermo.study.curves"
local read = require "lamina.io.read"

local COLDEST, HOTTEST = 200, 600 -- K; no plastic plate is filmed outside this
local MOST_SLIP = 0.75 -- frames
local LEAST_HEATING = 0.1 -- K

---@param path string
---@param setup table of the simulation
---@param reading table the options of `io.read`
---@return lamina.array sequence f32 [frame, row, col] in K
return function(path, setup, reading)
  local function refuse(problem, ...) error(("'%s' " .. problem):format(path, ...), 0) end
  local file <close> = read.open(path, reading)
  if file.kind ~= "sequence" then
    refuse(("is a %s, not a thermal recording"):format(read.NOUNS[file.kind]))
  end
  ---@cast file lamina.sequence
  local shape = ("%d x %d x %d"):format(file.frames, file.rows, file.columns)
  local expected = ("%d x %d x %d"):format(setup.camera.frames, table.unpack(setup.pixels))
  if shape ~= expected then
    refuse("has the shape %s, but the study needs %s (frames x rows x columns)", shape, expected)
  end
  local intended = array.range(0, file.frames - 1) / setup.camera.rate
  local times = file.times or intended * setup.camera.rate / (file.rate or setup.camera.rate)
  if ((times - times[1] - intended):abs() * setup.camera.rate):max() > MOST_SLIP then
    refuse("must have %g frames a second and none dropped", setup.camera.rate)
  end
  local sequence = file:read()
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
  return sequence
end
