-- The network of a scene, trained on random plates or taken from the cache, and its reading of a
-- plate as a list of defects.
local array = require "lamina.array"
local blemishes = require "lamina.thermo.detector.blemishes"
local cache = require "lamina.cache"
local conformal = require "lamina.train.conformal"
local findings = require "lamina.thermo.findings"
local groups = require "lamina.stats.groups"
local progress = require "lamina.progress"
local random = require "lamina.random"
local random_defects = require "lamina.thermo.detector.random_defects"
local random_plates = require "lamina.thermo.detector.random_plates"
local stats = require "lamina.stats"
local training = require "lamina.thermo.detector.training"

local METHOD = 1 -- rises with any change to the plates, the channels or the training
local CALIBRATION_SHARE = 0.12
-- The probability that some pixel of a defect must reach. On a lit face, marks in the paint
-- compete.
local LEAST_PEAK = { transmission = 0.5, reflection = 0.85 }
local LEAST_AREA = 2 -- merged pixels
local BACKWARDS = { -1, 1, -1 }
local MIRRORS = { { {}, {} }, { BACKWARDS, {} }, { {}, BACKWARDS }, { BACKWARDS, BACKWARDS } }

---@class lamina.detector_options: lamina.run_options
---@field count? integer random plates to train on; 900 by default
---@field steps? integer of the training; 8000 by default

local detector = {
  RULES = { count = { "count", 900, least = 8, most = 4000 }, steps = { "count", 8000 } },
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
  local marked, unit = labels:find(), s.thickness * training.DEPTH_UNIT
  for _, group in ipairs(groups.list(labels:flatten():take(marked))) do
    local defect, pixels = defects[group.number], marked:take(group.members)
    local function own(map) return map:flatten():take(pixels) end
    local scale = own(out[3]):clip(-4, 3):exp()
    local weight = own(probability) / scale ^ 2
    weight = weight / weight:sum()
    local depth = s.thickness / 2 + unit * (weight * own(out[2])):sum()
    defect.depth, defect.scale =
      math.max(0, math.min(depth, s.thickness)), unit * (weight * scale):sum()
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
    for i, depth in ipairs(plate.depths:totable()) do
      local defect = detector.match(found, plate.number:eq(i))
      if defect then
        errors[#errors + 1] = math.abs(defect.depth - depth * self.scene.thickness)
        misses[#errors] = errors[#errors] / defect.scale
      end
    end
  end
  local margin, about = conformal.bound(array.from(misses), conformal.COVERAGE), self.about
  about.iou = both / math.max(either, 1)
  about.margin = margin and margin[1] or 1e6 -- too few: the whole thickness
  about.depth_error = #errors > 0 and stats.median(errors) or self.scene.thickness
end

---@param s lamina.inspection_scene
---@param o lamina.detector_options
---@param kept lamina.unfinished
---@return lamina.training_plate[]
local function simulate(s, o, kept)
  local bar <close> = progress.start("plates simulated", o.count, o.quiet)
  local plates = {}
  for i = 1, o.count do
    plates[i] = kept:piece("plate-" .. i, function()
      local stream = random.stream { seed = o.seed, sample = i, purpose = "plates" }
      local drawn = random_plates.draw(s, stream)
      random_defects.scatter(drawn, s, stream)
      return random_plates.simulate(s, drawn)
    end)
    bar:update(i)
  end
  return plates
end

---@param s lamina.inspection_scene
---@param o lamina.detector_options
---@return lamina.detector
function detector.for_scene(s, o)
  local self = setmetatable({ scene = s, about = { plates = o.count, steps = o.steps } }, Detector)
  local key = { method = METHOD, scene = s, plates = o.count, steps = o.steps, seed = o.seed }
  local net, extras = cache.network("thermo", key, function(kept)
    local plates = simulate(s, o, kept)
    local trained = math.floor(#plates * (1 - CALIBRATION_SHARE))
    self.net = training.run(s, table.move(plates, 1, trained, 1, {}), o, kept)
    local spared = table.move(plates, trained + 1, #plates, 1, {})
    calibrate(self, spared, random.stream { seed = o.seed, purpose = "calibration" })
    return self.net, { metadata = self.about }
  end)
  self.net, self.about = net, extras.metadata
  return self
end

return detector
