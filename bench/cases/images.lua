-- Filters, regions and contours of images up to 24 megapixels, and passes over sequences.
local core = require "lamina.core.image"
local lamina = require "lamina"
local measure = require "bench.measure"

local array, image = lamina.array, lamina.image

local function noise(shape) return lamina.random.stream():normal(shape):astype "f32" end

local function on_image(rows, columns)
  local frame, large = noise { rows, columns }, rows * columns > 1e6
  local smooth = image.normalise(image.gaussian(frame, { sigma = 3 }))
  local specks, blobs = frame:gt(1.5), smooth:gt(0.5)
  local tasks = {
    { "gaussian", function() image.gaussian(frame, { sigma = 3 }) end, bytes = 8 * frame:size() },
    { "label_specks", function() image.label(specks) end, bytes = 5 * frame:size() },
    { "label_blobs", function() image.label(blobs) end, bytes = 5 * frame:size() },
    { "regions", function() image.regions(blobs) end },
    { "contours", function() image.contours(smooth, 0.5) end },
    { "median_3", function() image.median(frame, { radius = 1 }) end },
    not large and { "median_5", function() image.median(frame, { radius = 2 }) end } or nil,
    not large and { "median_13", function() image.median(frame, { radius = 6 }) end } or nil,
  }
  for _, task in ipairs(tasks) do
    task[1], task.repeats = ("%s_%dx%d"):format(task[1], rows, columns), large and 2 or nil
  end
  return tasks
end

local function on_sequence(count, rows, columns)
  local frames = noise { count, rows, columns } + 300
  local other, area, bytes = frames:flip(1):copy(), frames[1]:gt(300), 4 * frames:size()
  local position, starts = array.range(0, rows - 1) / 9.3, array.zeros(count)
  local function normalise(by)
    return function() image.normalise(frames, { by = by, method = "standard" }) end
  end
  local tasks = {
    { "normalise_frames", normalise "frame", bytes = 2 * bytes },
    { "normalise_pixels", normalise "pixel", bytes = 2 * bytes },
    { "curves", function() image.curves(frames) end, bytes = 2 * bytes },
    { "area_curve", function() image.area_curve(frames, area) end, bytes = bytes },
    { "correlation", function() image.correlation(frames, other) end, bytes = 2 * bytes },
    { "stripes", function() core.fold_stripes(frames, position, starts, 0.25, rows // 10) end },
  }
  for _, task in ipairs(tasks) do
    task[1] = ("%s_%dx%dx%d"):format(task[1], count, rows, columns)
  end
  return tasks
end

return function()
  return measure.beside_peer {
    script = "images_peer.py",
    tasks = measure.joined(
      on_image(37, 53),
      on_image(509, 641),
      on_image(4001, 6007),
      on_sequence(23, 37, 53),
      on_sequence(61, 509, 641)
    ),
  }
end
