-- The network of a scene, trained on random plates or taken from the cache, and its reading of a
-- plate as a list of defects.
local array = require "lamina.array"
local blemishes = require "lamina.thermo.detector.blemishes"
local cache = require "lamina.cache"
local findings = require "lamina.thermo.findings"
local progress = require "lamina.progress"
local random = require "lamina.random"
local random_defects = require "lamina.thermo.detector.random_defects"
local random_plates = require "lamina.thermo.detector.random_plates"
local stats = require "lamina.stats"
local training = require "lamina.thermo.detector.training"

local METHOD = 1 -- rises with any change to the plates, the channels or the training
local CALIBRATION_SHARE = 0.12
local COVERAGE = 0.9
-- The probability that some pixel of a defect must reach. On a lit face, marks in the paint
-- compete.
local LEAST_PEAK = { transmission = 0.5, reflection = 0.85 }
local LEAST_AREA = 2 -- merged pixels
local BACKWARDS = { -1, 1, -1 }
local MIRRORS = { { {}, {} }, { BACKWARDS, {} }, { {}, BACKWARDS }, { BACKWARDS, BACKWARDS } }
local LEAST_PLATES, MOST_PLATES = 8, 4000

local detector = {
  RULES = {
    plates = { "count", 900 },
    steps = { "count", 8000 },
    seed = { "integer", 1 },
    quiet = { "boolean", false },
  },
}

---@class lamina.detector
---@field scene lamina.inspection_scene
---@field net lamina.network
---@field about table plates, steps, iou, depth_error, and the intervals' margin in scales
local Detector = {}
Detector.__index = Detector

---Linear interpolation from merged pixels back to the camera's.
---@param count integer
---@param merged integer
---@param pixels integer
---@return lamina.array weights [pixel, merged pixel]
local function enlargement(count, merged, pixels)
  local place = ((array.range(0.5, pixels) / merged) + 0.5):clip(1, count):reshape { -1, 1 }
  return (1 - (place - array.range(1, count)):abs()):maximum(0):astype "f32"
end

---The mean of the network's outputs for the plate and its mirror images.
---@param inputs lamina.array [row, col, channel]
---@param shape? integer[] of the camera's picture, if its pixels were merged
---@return lamina.array outputs [3, row, col]
function Detector:outputs(inputs, shape)
  local sum = array.zeros({ #inputs, inputs:size(2), 3 }, "f32")
  for _, mirror in ipairs(MIRRORS) do
    local seen = self.net:predict(array.stack { inputs:slice(table.unpack(mirror)) })[1]
    sum = sum + seen:slice(table.unpack(mirror))
  end
  local maps = (sum / #MIRRORS):transpose { 3, 1, 2 }
  if not shape or self.scene.merged == 1 then return maps:copy() end
  local down = enlargement(#inputs, self.scene.merged, shape[1])
  local across = enlargement(inputs:size(2), self.scene.merged, shape[2]):transpose()
  local large = {}
  for i = 1, 3 do
    large[i] = down:matmul(maps[i]):matmul(across)
  end
  return array.stack(large)
end

---@class lamina.inspection
---@field probability lamina.array [row, col]
---@field labels lamina.array
---@field defects table[] with `depth`, and its logistic `scale`, in mm

---@param inputs lamina.array
---@param view? { shape: integer[], pixel: number, mask: lamina.array } the camera's picture
---@return lamina.inspection
function Detector:inspect(inputs, view)
  local s, out = self.scene, self:outputs(inputs, view and view.shape)
  local logits = out[1] --[[@as lamina.array]]
  local probability = 1 / (1 + (-logits):exp()) * (view and view.mask or 1)
  local least = LEAST_AREA * (view and s.merged ^ 2 or 1)
  local labels, defects = findings.of(
    probability,
    { pixel = view and view.pixel or s.pixel, least = least, peak = LEAST_PEAK[s.mode] }
  )
  local marked = labels:find()
  local number, unit = labels:flatten():take(marked), s.thickness * training.DEPTH_UNIT
  local depth, scale =
    out[2]:flatten():take(marked), out[3]:flatten():take(marked):clip(-4, 3):exp()
  local weight = probability:flatten():take(marked) / scale ^ 2
  for i, defect in ipairs(defects) do
    local own = weight * number:eq(i)
    own = own / own:sum()
    defect.depth = math.max(0, math.min(s.thickness / 2 + unit * (own * depth):sum(), s.thickness))
    defect.scale = unit * (own * scale):sum()
  end
  return { probability = probability, labels = labels, defects = defects }
end

---The defect that was found on a true one, if any.
---@param found lamina.inspection
---@param truth lamina.array [row, col]: 1 in the true defect
---@return table?
function detector.match(found, truth)
  local labels = found.labels:select(truth)
  return #labels > 0 and labels:gt(0):mean() >= 0.4 and found.defects[labels:max()] or nil
end

---Scores the network on plates that it has not seen, and sets its intervals by them.
---@param self lamina.detector
---@param plates lamina.training_plate[]
---@param stream lamina.stream
local function calibrate(self, plates, stream)
  local both, either, errors, misses = 0, 0, {}, {}
  for _, plate in ipairs(plates) do
    local found = self:inspect(blemishes.film(self.scene, plate, stream))
    local marked, real = found.labels:gt(0), plate.number:gt(0)
    both, either = both + marked:minimum(real):sum(), either + marked:maximum(real):sum()
    for i, depth in ipairs(plate.depths) do
      local defect = detector.match(found, plate.number:eq(i))
      if defect then
        errors[#errors + 1] = math.abs(defect.depth - depth * self.scene.thickness)
        misses[#errors] = errors[#errors] / defect.scale
      end
    end
  end
  local rank, about = math.ceil((#misses + 1) * COVERAGE), self.about
  about.iou = both / math.max(either, 1)
  about.margin = rank <= #misses and stats.sort(misses)[rank] or 1e6 -- too few: the whole thickness
  about.depth_error = #errors > 0 and stats.median(errors) or self.scene.thickness
end

---@param s lamina.inspection_scene
---@param o { plates: integer, seed: integer, quiet: boolean }
---@param kept lamina.unfinished
---@return lamina.training_plate[]
local function simulate(s, o, kept)
  local bar <close> = progress.start("plates simulated", o.plates, o.quiet)
  local plates = {}
  for i = 1, o.plates do
    local plate = kept:piece("plate-" .. i, function()
      local stream = random.stream { seed = o.seed, sample = i, purpose = "plates" }
      local drawn = random_plates.draw(s, stream)
      random_defects.scatter(drawn, s, stream)
      local made = random_plates.simulate(s, drawn) --[[@as table]]
      made.depths, made.diffusivity = array.from(made.depths), array.from { made.diffusivity }
      return made
    end) --[[@as table]]
    plate.depths, plate.diffusivity = plate.depths:totable(), plate.diffusivity[1]
    plates[i] = plate
    bar:update(i)
  end
  return plates
end

---@param s lamina.inspection_scene
---@param o { plates: integer, steps: integer, seed: integer, quiet: boolean }|table
---@return lamina.detector
function detector.for_scene(s, o)
  if o.plates < LEAST_PLATES or o.plates > MOST_PLATES then
    error(
      ("option 'plates' must be from %d to %d, got %d"):format(LEAST_PLATES, MOST_PLATES, o.plates),
      0
    )
  end
  local key = { method = METHOD, scene = s, plates = o.plates, steps = o.steps, seed = o.seed }
  local net, extras = cache.network("thermo", key, function(kept)
    local plates = simulate(s, o, kept)
    local trained = math.floor(#plates * (1 - CALIBRATION_SHARE))
    local net = training.run(s, table.move(plates, 1, trained, 1, {}), o, kept)
    local made = setmetatable(
      { scene = s, net = net, about = { plates = o.plates, steps = o.steps } },
      Detector
    )
    calibrate(
      made,
      table.move(plates, trained + 1, #plates, 1, {}),
      random.stream { seed = o.seed, purpose = "calibration" }
    )
    return net, { metadata = made.about }
  end)
  return setmetatable({ scene = s, net = net, about = extras.metadata }, Detector)
end

return detector
