-- Before anything is printed: the DIC settings for a camera and a print, and the accuracy to
-- expect.
local array = require "lamina.array"
local dic = require "lamina.dic"
local estimator = require "lamina.modulus.estimator"
local features = require "lamina.modulus.estimator.features"
local laminate = require "lamina.modulus.laminate"
local options = require "lamina.options"
local output = require "lamina.output"
local parameters = require "lamina.modulus.parameters"
local patches = require "lamina.modulus.infer.patches"
local photographs = require "lamina.modulus.measurement.photographs"
local plan_report = require "lamina.modulus.plan.report"
local plate = require "lamina.modulus.plate"
local resimulation = require "lamina.modulus.estimator.resimulation"
local screening = require "lamina.modulus.infer.screening"
local simulations = require "lamina.modulus.estimator.simulations"
local stats = require "lamina.stats"
local study = require "lamina.study"

local TRIALS = 192
local TRIAL_PITCHES, LEAST_TRIAL_SIDE = 10, 320 -- the size of the trial photographs; the last in px
local PITCH_RANGE = { 8, 400 } -- px
local LEAST_GAIN = 0.05

---@class lamina.plan_options: lamina.estimator_options
---@field pixel number mm
---@field image [integer, integer] pixels across and along the load
---@field stress number MPa
---@field layers? [number, number] thickness of a bulk and of a fusion layer, mm
---@field width? number of the specimen, mm
---@field bulk? [number, number] the mean and standard deviation to expect, MPa
---@field fusion? [number, number]
---@field length? number the correlation length to expect, mm
---@field speckle? number px
---@field noise? number of the camera, in grey levels of 255

local RULES = options.join(study.RULES, estimator.RULES, {
  pixel = { "positive", required = true },
  image = { "counts", required = true },
  stress = { "positive", required = true },
  layers = { "pair", plate.LAYERS },
  width = { "positive" },
  bulk = { "pair", { 2500, 1000 } },
  fusion = { "pair", { 1000, 500 } },
  length = { "positive", 1 },
  speckle = { "positive", 5 },
  noise = { "nonnegative", 2 },
})

---Photographs and correlates a small piece of a print whose layers are even.
---@param o lamina.plan_options
---@param strain number its mean
---@return lamina.dic_settings
---@return lamina.strain_grid errors of the strain, without those common to a row
local function trial(o, strain)
  local pitch = (o.layers[1] + o.layers[2]) / o.pixel
  local side = math.max(LEAST_TRIAL_SIDE, math.ceil(TRIAL_PITCHES * pitch))
  local paint = dic.speckle { width = side, height = side, size = o.speckle, seed = o.seed }
  local compliance = array.where(
    (array.range(0, side - 1) / pitch % 1):lt(o.layers[2] / o.pixel / pitch),
    1 / o.fusion[1],
    1 / o.bulk[1]
  )
  local v = (compliance * (strain / compliance:mean())):cumsum():reshape { -1, 1 }
  local reference = stats.add_noise(paint, o.noise, { seed = o.seed })
  local settings = photographs.settings { pitch = pitch, speckle = dic.assess(reference).size }
  local field = dic.correlate(
    reference,
    dic.warp(paint, { v = v - v:mean(), noise = o.noise, seed = o.seed }),
    settings --[[@as lamina.dic_options]]
  )
  local read = array.where(
    photographs.whole_points(field, settings, { width = side, height = side }),
    field.eyy,
    0 / 0
  )
  return settings,
    {
      x = field.x[1],
      y = field.y:slice({}, 1),
      values = read - features.mean(read):reshape { -1, 1 },
    }
end

---The grid that `infer` would get from the whole photographs.
---@param o lamina.plan_options
---@param settings lamina.dic_settings
---@return lamina.strain_grid without values
local function expected_grid(o, settings)
  local border = settings.radius + math.floor(settings.strain_radius) * settings.step
  local function lines(pixels)
    return array.range(0, math.max(pixels - 2 * border, 2 * settings.step), settings.step) * o.pixel
  end
  return {
    x = lines(math.min(o.image[1], (o.width or math.huge) / o.pixel)),
    y = lines(o.image[2]),
    values = array.zeros(1),
  }
end

---Infers many specimens of the expected material.
---@param e lamina.estimator
---@param o lamina.plan_options
---@param noise number over the mean strain
---@param views number how many of the set-up's the photographs hold
---@return table<string, { median_error: number, interval: number }> relative; half the interval
local function accuracy(e, o, noise, views)
  local truth = { o.bulk[1], o.bulk[2], o.fusion[1], o.fusion[2], o.length }
  local scenario = {
    material = truth,
    stress = o.stress,
    zoom = 1,
    noise = { math.log(noise), 0 },
    count = TRIALS,
    seed = o.seed,
  }
  local again = resimulation.run(e, scenario)
  local seen = features.of(again.folded, e.features)
  local centres, scales =
    e.posterior:predict(simulations.inputs(seen, array.ones(TRIALS), array.zeros(TRIALS)))
  local moduli = centres:slice({}, { 1, 4 })
  moduli:assign(moduli + (o.stress / (seen.mean_strain * again.load)):log():reshape { -1, 1 })
  local typical =
    { centres = array.zeros(centres:size(2)), scales = stats.median(scales, 1), estimator = e }
  local function half_interval(weight)
    typical.weight = weight
    local ends = estimator.pool { typical }
    return (ends.high - ends.low) / 2
  end
  local one, all, named = half_interval(1), half_interval(views), {}
  for i, target in ipairs(parameters.TARGETS) do
    local errors = (centres:slice({}, i):exp() / truth[i] - 1):abs()
    named[target.key] = { median_error = stats.median(errors) * all[i] / one[i], interval = all[i] }
  end
  return named
end

---@param o lamina.plan_options
---@param result table gets the settings, the noise and the accuracy, as far as they can be had
---@return string? reason why the test would fail
local function work_out(o, result)
  local pitch = o.layers[1] + o.layers[2]
  if result.pitch_pixels < PITCH_RANGE[1] or result.pitch_pixels > PITCH_RANGE[2] then
    return ("A pair of layers is %.3g px high. Choose a lens that makes it 25 to 80 px."):format(
      result.pitch_pixels
    )
  end
  local reason = screening.magnitude(result.mean_strain, o.stress, "y")
  if reason then return reason end
  local settings, errors = trial(o, result.mean_strain)
  local grid = expected_grid(o, settings)
  result.dic, result.view, result.gain =
    settings, patches.view(grid), photographs.gain(settings, result.pitch_pixels)
  reason = screening.extent(result.view, #grid.x, pitch)
  if reason then return reason end
  local s =
    patches.setup(grid, { pitch = pitch, layers = o.layers, width = o.width, dic = settings })
  result.noise = patches.noise(errors, s.binned)
  if result.gain < LEAST_GAIN or result.noise == 0 then
    return "Subsets that this speckle can fill blur the layers away. Magnify more, or spray finer."
  elseif result.noise > result.mean_strain then
    return "The strains would lie below the noise. Raise the load, or lower the camera's noise."
  end
  local e = estimator.for_setup(s, o)
  local views = result.view[1]
    * result.view[2]
    / (s.columns * s.binned * s.spacing[1] * s.rows * s.thinned * s.spacing[2])
  result.accuracy = accuracy(e, o, result.noise / result.mean_strain, views)
end

---Plans a test. The network that it trains is the one that `infer` will find in the cache.
---
---    local result = lamina.modulus.plan { pixel = 0.0125, image = { 1280, 1120 }, stress = 8 }
---@param given lamina.plan_options
---@return table result as in result.json
---@return string summary
return function(given)
  local o = options.read(given, RULES)
  parameters.check_layers(o.layers)
  for _, phase in ipairs { "bulk", "fusion" } do
    if math.min(table.unpack(o[phase])) <= 0 then
      error(("option '%s' needs a positive mean and standard deviation"):format(phase), 2)
    end
  end
  local folder = o.out and output.open(o.out)
  local pitch = o.layers[1] + o.layers[2]
  -- A lognormal modulus is, in series and in parallel together, about as stiff as its median.
  local function median(phase) return phase[1] / math.sqrt(1 + (phase[2] / phase[1]) ^ 2) end
  local stiffness =
    laminate.moduli(median(o.bulk), median(o.fusion), o.layers[2] / pitch, plate.POISSON)
  local result =
    { pitch_pixels = pitch / o.pixel, mean_strain = o.stress / stiffness.across, seed = o.seed }
  result.reasons = { work_out(o, result) }
  result.feasible = #result.reasons == 0
  if folder then folder:write { result = result, report = plan_report.page(result, o) } end
  return result, plan_report.summary(result)
end
