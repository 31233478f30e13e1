-- An inspection put together from simulations, in which the true defects stand for the findings.
local array = require "lamina.array"
local heat = require "lamina.heat"
local image = require "lamina.image"
local materials = require "lamina.materials"

local SIDE = 40
local HOLES =
  { { x = -10, y = 5, diameter = 8, depth = 2 }, { x = 8, y = -6, diameter = 5, depth = 1 } }

local function record(pixels, count, holes, noise)
  local plate <close> = heat.plate {
    size = { SIDE, SIDE },
    thickness = 3,
    pixels = { pixels, pixels },
    material = "PLA",
    layers = 6,
    holes = holes,
    source = heat.lamp { power = 150, distance = 50 },
    course = heat.step(20),
    resolve = 100,
  }
  return plate:camera({ rate = count / 60, noise = noise }):record(count), plate:defect_map()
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
  local frames, labels = record(pixels, count, HOLES, 0.03)
  local model, pixel = record(pixels, count, {}, 0), SIDE / pixels
  local area = { rows = { 3, 8 }, columns = { 3, 8 } }
  area.measured, area.model =
    image.area_curve(frames, area) - 293.15, image.area_curve(model, area) - 293.15
  area.label = "Corner"
  local result = {
    fits_model = true,
    reasons = {},
    method = "network",
    unit = "mm",
    defects = { finding(HOLES[1], pixel), finding(HOLES[2], pixel) },
    calibration = {
      start = 0,
      diffusivity = 0.11,
      stated_diffusivity = 0.12,
      losses = 15,
      misfit = 0.004,
    },
    rig = {
      pixel = pixel,
      thickness = 3,
      material = materials.get "PLA",
      heating = 20,
      mode = "transmission",
    },
    frames = count,
    rows = pixels,
    columns = pixels,
    training = { plates = 100, steps = 1000, iou = 0.9, depth_error = 0.1 },
  }
  return result,
    {
      film = {
        name = "plate.npy",
        format = "NumPy",
        frames = frames,
        times = array.range(1, count) * 60 / count,
        timed = true,
        kelvin = true,
        noise = 0.03,
      },
      fit = {
        lamp = model[count // 3] - 293.15,
        correlation = image.correlation(frames, model),
        areas = { area },
      },
      probability = labels:ne(0),
      labels = labels,
      gallery = { { title = "Last frame", values = frames[count], note = "As recorded." } },
    }
end
