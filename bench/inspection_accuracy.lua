-- The accuracy of `thermo inspect`, with its default options, on the plates of an independent
-- solver:
--
--   bench/peers/python bench/peers/thermal_plates.py FOLDER 24
--   build/lamina bench/inspection_accuracy.lua FOLDER 24
local json = require "lamina.json"
local lamina = require "lamina"
local options = require "lamina.options"

local array = lamina.array

local PIXEL, SIDE = 105 / 220, 220
local folder, count = arg[1], tonumber(arg[2])
local total = { both = 0, either = 0, false_calls = 0, sound_calls = 0, fits = 0, covered = 0 }
local holes_of, found_of, depth_errors, diameter_errors, seconds = {}, {}, {}, {}, {}

local function read_holes(number)
  local file <close> = assert(io.open(("%s/%d.json"):format(folder, number)))
  return json.decode(file:read "a")
end

local function disc(hole)
  local line = array.range(0, SIDE - 1)
  local squared = (line - hole.col) ^ 2 + ((line - hole.row) ^ 2):reshape { -1, 1 }
  return squared:le((hole.diameter / 2 / PIXEL) ^ 2)
end

---A hole is found if half of its pixels are marked; a false call touches no hole.
local function score(result, labels, holes)
  local real, touched = array.zeros({ SIDE, SIDE }, "u8"), 0
  for _, hole in ipairs(holes) do
    local inside, size = disc(hole), ("%.1f"):format(hole.diameter)
    local on = labels:select(inside)
    real, holes_of[size], found_of[size] =
      real:maximum(inside), (holes_of[size] or 0) + 1, found_of[size] or 0
    if on:gt(0):mean() >= 0.5 then
      local defect = result.defects[on:max()]
      found_of[size] = found_of[size] + 1
      table.insert(diameter_errors, math.abs(defect.diameter - hole.diameter))
      if defect.depth then
        table.insert(depth_errors, math.abs(defect.depth - hole.depth))
        local covered = defect.depth_low <= hole.depth and hole.depth <= defect.depth_high
        total.covered = total.covered + (covered and 1 or 0)
      end
    end
  end
  for label = 1, #result.defects do
    touched = touched + (labels:eq(label):minimum(real):any() and 1 or 0)
  end
  local calls = #holes > 0 and "false_calls" or "sound_calls"
  total[calls] = total[calls] + #result.defects - touched
  total.both = total.both + labels:gt(0):minimum(real):sum()
  total.either = total.either + labels:gt(0):maximum(real):sum()
  total.fits = total.fits + (result.fits_model and 1 or 0)
end

for number = 1, count do
  local started = lamina.runtime.clock()
  local result, _, maps = lamina.thermo.inspect {
    file = ("%s/%d.npy"):format(folder, number),
    rate = 1,
    pixel = PIXEL,
    thickness = 7,
    material = "PETG",
    heating = 60,
    mode = "transmission",
  }
  seconds[number] = lamina.runtime.clock() - started
  score(result, maps.labels, read_holes(number))
end

print(
  ("%d of %d plates fit the model; IoU %.3f"):format(total.fits, count, total.both / total.either)
)
for _, size in ipairs(options.sorted_keys(holes_of)) do
  print(("  %s mm: %d of %d found"):format(size, found_of[size], holes_of[size]))
end
print(
  ("false calls: %d on plates with holes, %d on sound ones"):format(
    total.false_calls,
    total.sound_calls
  )
)
print(
  ("mean errors: depth %.3f mm, diameter %.3f mm; the intervals cover %.1f%%"):format(
    array.from(depth_errors):mean(),
    array.from(diameter_errors):mean(),
    100 * total.covered / #depth_errors
  )
)
print(
  ("the slowest took %.0f s, the median %.2f s"):format(
    array.from(seconds):max(),
    lamina.stats.median(seconds)
  )
)
