-- From measured strain to the statistics of the modulus, and whether to believe them.
local array = require "lamina.array"
local checks = require "lamina.modulus.infer.checks"
local estimator = require "lamina.modulus.estimator"
local evidence = require "lamina.modulus.infer.evidence"
local infer_report = require "lamina.modulus.infer.report"
local instrument = require "lamina.modulus.estimator.instrument"
local laminate = require "lamina.modulus.laminate"
local measurement = require "lamina.modulus.measurement"
local options = require "lamina.options"
local output = require "lamina.output"
local parameters = require "lamina.modulus.parameters"
local plate = require "lamina.modulus.plate"
local screening = require "lamina.modulus.infer.screening"
local simulations = require "lamina.modulus.estimator.simulations"
local study = require "lamina.study"
local validation = require "lamina.modulus.validation"

local OTHER_PITCH = 1.25 -- photographs are correlated again if their pitch is off by this factor
local DISAGREEMENT = 8 -- scales by which a specimen may depart from the others

---@class lamina.infer_options: lamina.estimator_options
---@field files string[] strain files, or an unloaded photograph and those under load
---@field stress number|number[] force over section, MPa: for all frames, or for each
---@field layers? [number, number] thickness of a bulk and of a fusion layer, mm
---@field width? number of the specimen, mm
---@field axis? "x"|"y" of the load; y by default
---@field dic? "exact"|lamina.dic_settings what the strain files were made with
---@field pixel? number mm
---@field unloaded? string a frame without load, which shows the noise
---@field roi? integer[] x, y, width and height in the photographs
---@field reading? table options of `io.read`, such as `unit`

local RULES = options.join(study.RULES, estimator.RULES, {
  files = { "table", required = true },
  stress = { "number|table" },
  layers = { "pair" },
  width = { "positive" },
  axis = { { "x", "y" }, "y" },
  dic = { "string|table" },
  pixel = { "positive" },
  unloaded = { "string" },
  roi = { "table" },
  reading = { "table" },
})

---@param o lamina.infer_options
local function check_options(o)
  if not o.stress then
    error(
      "option 'stress' is required: scaling every modulus changes no strain under a \z
      prescribed displacement, so strains alone fix only ratios",
      3
    )
  elseif type(o.dic) == "string" and o.dic ~= "exact" then
    error("option 'dic' must be \"exact\" or a table of settings, got '" .. o.dic .. "'", 3)
  end
  parameters.check_layers(o.layers)
  if type(o.dic) == "table" then
    o.dic = instrument.check_settings(o.dic --[[@as table]])
  end
end

---@param o lamina.infer_options
---@param pitch? number
---@return lamina.evidence[]
local function gather(o, pitch)
  local list = measurement.load {
    files = o.files,
    stress = o.stress,
    axis = o.axis,
    pixel = o.pixel,
    pitch = pitch,
    unloaded = o.unloaded,
    reading = o.reading,
    roi = o.roi,
    dic = type(o.dic) == "table" and o.dic or nil,
    quiet = o.quiet,
  } --[[@as any]]
  for i, specimen in ipairs(list) do
    list[i] = evidence.new(specimen, o)
  end
  local found, assumed = list[1].layers, plate.LAYERS[1] + plate.LAYERS[2]
  local unsuited = found.found
    and math.max(found.pitch / assumed, assumed / found.pitch) > OTHER_PITCH
  local chosen_here = not (pitch or o.dic) and list[1].specimen.format == "photographs"
  return chosen_here and unsuited and gather(o, found.pitch) or list
end

---@param all lamina.evidence[]
---@param check fun(e: lamina.evidence): string[]
---@return string[] reasons which name their specimen, if there are several
local function reasons_of(all, check)
  local reasons = {}
  for _, e in ipairs(all) do
    for _, reason in ipairs(check(e)) do
      reasons[#reasons + 1] = #all > 1 and e.specimen.name .. ": " .. reason or reason
    end
  end
  return reasons
end

---@param readings lamina.reading[]
---@param pooled lamina.array
---@return string?
local function disagreement(readings, pooled)
  for _, r in ipairs(readings) do
    local miss = (r.centres - pooled:log()):abs() / r.scales * math.sqrt(math.min(r.weight, 1))
    if miss:slice({ 1, simulations.LENGTH }):max() > DISAGREEMENT then
      return "The specimens, or the parts of the view, differ by more than chance allows, so they \z
        are not of one material. Infer each by itself."
    end
  end
end

---@param pooled { value: lamina.array, low: lamina.array, high: lamina.array }
---@return table<string, { value: number, low: number, high: number }>
local function intervals(pooled)
  local named = {}
  for i = 1, simulations.LENGTH do
    -- A network gives no scatter below the least that it has seen, so near that it bounds one side.
    local least = i % 2 == 0 and 1.5 * simulations.VARIATION[1] * pooled.value[i - 1] or 0
    named[parameters.TARGETS[i].key] = {
      value = pooled.value[i],
      low = pooled.low[i] > least and math.min(pooled.low[i], pooled.value[i]) or 0,
      high = math.max(pooled.high[i], pooled.value[i]),
    }
  end
  return named
end

---@param all lamina.evidence[]
---@param result table gets the estimate, and the reasons against it
local function estimate(all, result)
  local readings = {}
  for _, e in ipairs(all) do
    e:read()
    e:resimulate()
    table.move(e.readings, 1, #e.readings, #readings + 1, readings)
  end
  local first, pooled = all[1], estimator.pool(readings)
  local moduli, share, v = pooled.value, first.estimator.setup.share, first.validation
  result.reasons = reasons_of(all, checks.reasons)
  result.reasons[#result.reasons + 1] = disagreement(readings, pooled.value)
  result.estimate = intervals(pooled)
  result.laminate = laminate.moduli(moduli[1], moduli[3], share, plate.POISSON)
  result.naive.bulk_mean, result.naive.fusion_mean =
    first.specimen.stress / v.observed[1], first.specimen.stress / v.observed[3]
  result.validation, result.agreement = validation.by_key(v), first.agreement
  result.noise = first.noise * first.mean_strain
  result.simulations =
    { count = first.estimator.about.count, element = first.estimator.about.element }
end

---@param all lamina.evidence[]
---@param o lamina.infer_options
---@return table
local function describe(all, o)
  local first, specimens, points = all[1], {}, 0
  for i, e in ipairs(all) do
    local s = e.specimen
    specimens[i] = {
      files = s.files,
      stress = s.stress,
      steps = s.steps,
      mean_strain = e.mean_strain,
      view = e.view,
    }
    points = points + s.points
  end
  local stated, pitch = o.layers or plate.LAYERS, first.layers.pitch
  local share = stated[2] / (stated[1] + stated[2])
  return {
    specimens = specimens,
    points = points,
    stress = first.specimen.stress,
    mean_strain = first.mean_strain,
    naive = { modulus = first.specimen.stress / first.mean_strain },
    layers = {
      found = first.layers.found,
      bulk = pitch * (1 - share),
      fusion = pitch * share,
      pitch = pitch,
      tilt = math.deg(math.atan(first.layers.tilt)),
      drift = first.layers.drift:max() - first.layers.drift:min(),
    },
    poisson = plate.POISSON,
    dic = first.dic or "unknown",
    seed = o.seed,
  }
end

---Estimates the mean and standard deviation of the modulus in each phase, and its correlation
---length, with 90% intervals. The estimate means nothing unless `fits_model` is true; `reasons`
---says why it is not.
---
---    local result = lamina.modulus.infer { files = { "strain.csv" }, stress = 12, out = "out/a" }
---@param given lamina.infer_options
---@return table result as in result.json
---@return string summary
return function(given)
  local o = options.read(given, RULES)
  check_options(o)
  local all = gather(o, o.layers and o.layers[1] + o.layers[2])
  local inputs = { o.unloaded }
  for _, e in ipairs(all) do
    table.move(e.specimen.files, 1, #e.specimen.files, #inputs + 1, inputs)
  end
  local folder = o.out and output.open(o.out, { inputs = inputs })
  local result = describe(all, o)
  result.reasons = reasons_of(all, screening.reasons)
  if #result.reasons == 0 then estimate(all, result) end
  result.fits_model = #result.reasons == 0
  if folder then
    local grid = all[1].specimen.grid
    local arrays = { x = grid.x, y = grid.y, strain = array.from(grid.values) }
    folder:write { result = result, report = infer_report.page(all, result), arrays = arrays }
  end
  return result, infer_report.summary(result)
end
