-- An inspection put together from a simulation, in which the true defects stand for the findings.
local array = require "lamina.array"
local calibration = require "lamina.thermo.calibration"
local heat = require "lamina.heat"
local materials = require "lamina.materials"

local SIDE = 40
local HOLES =
  { { x = -10, y = 5, diameter = 8, depth = 2 }, { x = 8, y = -6, diameter = 5, depth = 1 } }

local function record(pixels, count)
  local plate <close> = heat.plate {
    size = { SIDE, SIDE },
    thickness = 3,
    pixels = { pixels, pixels },
    material = "PLA",
    layers = 6,
    holes = HOLES,
    source = heat.lamp { power = 150, distance = 50 },
    course = heat.step(20),
    resolve = 100,
  }
  return plate:camera({ rate = count / 60, noise = 0.03 }):record(count), plate:defect_map()
end

local function finding(hole, pixel)
  local col, row = (hole.x + SIDE / 2) / pixel - 0.5, (hole.y + SIDE / 2) / pixel - 0.5
  local outline, radius, depth = {}, hole.diameter / 2 / pixel, 3 - hole.depth
  for i = 1, 24 do
    outline[i] =
      { col + radius * math.cos(i * math.pi / 12), row + radius * math.sin(i * math.pi / 12) }
  end
  return {
    row = row,
    col = col,
    diameter = hole.diameter,
    score = 0.99,
    outline = outline,
    depth = depth,
    depth_low = depth - 0.125,
    depth_high = depth + 0.25,
  }
end

return function(pixels, count)
  local frames, labels = record(pixels, count)
  local pixel = SIDE / pixels
  local rig = {
    pixel = pixel,
    thickness = 3,
    material = materials.get "PLA",
    heating = 20,
    mode = "transmission",
  }
  local film = {
    name = "plate.npy",
    format = "NumPy",
    frames = frames,
    times = array.range(0, count - 1) * 60 / count,
    counts = array.ones(count),
    rate = count / 60,
    timed = true,
    kelvin = true,
    noise = 0.03,
  }
  local fit = calibration.fit(film, rig)
  local result = {
    fits_model = true,
    reasons = {},
    method = "network",
    unit = "mm",
    defects = { finding(HOLES[1], pixel), finding(HOLES[2], pixel) },
    calibration = fit,
    rig = rig,
    frames = count,
    rows = pixels,
    columns = pixels,
    training = { plates = 100, steps = 1000, iou = 0.9, depth_error = 0.1 },
  }
  return result,
    {
      film = film,
      fit = fit,
      probability = labels:ne(0),
      labels = labels,
      gallery = { { title = "Last frame", values = frames[count], note = "As recorded." } },
    }
end
