-- A set-up is a whole experiment: the options of `heat.plate`, and under `camera` those of its
-- camera with a count of `frames`.
local heat = require "lamina.heat"
local heat_camera = require "lamina.heat.camera"
local options = require "lamina.options"

---Set-ups of whole experiments, and their simulation.
---@class lamina.plates
local plates = {}

local HOLE_PITCH = 17.5
local CAMERA = options.join(heat_camera.RULES, { frames = { "count", required = true } })

---The paper's experiment: 25 holes, whose diameter rises with x and whose depth rises with y, lit
---from behind for a minute and filmed for six.
---@return table setup
function plates.paper()
  local holes = {}
  for row = 1, 5 do
    for column = 1, 5 do
      local x, y = HOLE_PITCH * (column - 3), HOLE_PITCH * (row - 3)
      holes[#holes + 1] = { x = x, y = y, diameter = 1.4 * column, depth = 0.7 * (row + 1) }
    end
  end
  return {
    size = { 105, 105 },
    thickness = 7,
    pixels = { 220, 220 },
    material = "PETG",
    holes = holes,
    source = heat.lamp { power = 1070, distance = 100 },
    course = heat.step(60),
    radiosity = false,
    camera = { frames = 360, rate = 1, noise = 0, seed = 1 },
  }
end

---Only a camera on the lit face needs thin layers there, and only for its first frames.
---@param setup table
---@return lamina.heated_plate
function plates.build(setup)
  local camera, given = options.read(setup.camera, CAMERA), options.join(setup)
  local sees_source = type(setup.source) == "table" and setup.source.face == camera.face
  given.camera, given.resolve = nil, setup.resolve or sees_source and 0.5 / camera.rate or 1e30
  return heat.plate(given)
end

---Simulates the recording of a set-up.
---@param setup table
---@param plate? lamina.heated_plate built from the set-up, and not yet heated
---@return lamina.array kelvin f32 [frame, row, col]; frame f is at f / rate seconds
function plates.record(setup, plate)
  local own <close> = not plate and plates.build(setup) or nil
  local camera = options.read(setup.camera, CAMERA)
  local frames = camera.frames
  camera.frames = nil
  return (plate or own --[[@as lamina.heated_plate]]):camera(camera):record(frames)
end

---Where the holes of a set-up are.
---@param setup table
---@return lamina.array numbers i32 [row, col]: the hole under each pixel's centre, or 0
function plates.hole_map(setup)
  local plate <close> = plates.build(setup)
  return plate:defect_map()
end

---The total power of the set-up's lamp at which the front face's hottest pixel reaches `peak`.
---@param setup table
---@param peak number K
---@param time number s
---@return number watts
function plates.calibrate(setup, peak, time)
  if not setup.source.points then error("only a lamp or points have a total power", 2) end
  local ambient = setup.ambient or 293.15
  local level, last_level, last_rise = 1, 0, 0
  for _ = 1, 20 do -- the secant method; only radiation bends the line
    local plate <close> = plates.build(options.join(setup, { source = setup.source:scaled(level) }))
    local rise = plate:advance(time):face("front"):max() - ambient
    if math.abs(ambient + rise - peak) < 1e-3 then
      return level * setup.source.points:slice({}, 4):sum()
    end
    if not (rise ~= last_rise and peak > ambient) then break end
    level, last_level, last_rise =
      level + (peak - ambient - rise) * (level - last_level) / (rise - last_rise), level, rise
  end
  error(("no power gives a peak of %g K at %g s"):format(peak, time), 2)
end

return plates
