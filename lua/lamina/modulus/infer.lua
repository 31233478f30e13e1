-- From a measured strain field to the statistics of the modulus, and whether to believe them.
local array = require "lamina.array"
local checks = require "lamina.modulus.checks"
local estimator = require "lamina.modulus.estimator"
local infer_report = require "lamina.modulus.infer_report"
local lamina_io = require "lamina.io"
local layers = require "lamina.modulus.layers"
local options = require "lamina.options"
local output = require "lamina.output"
local parameters = require "lamina.modulus.parameters"
local plate = require "lamina.modulus.plate"
local stats = require "lamina.stats"
local validation = require "lamina.modulus.validation"
local view = require "lamina.modulus.view"

local LEAST_POINTS = 100
local MOST_POINTS = 40000 -- a random choice of more; the window has only 9,000 elements
local MOST_PAIRS = 5000
local LENGTHS = array.linspace(math.log(0.5), math.log(3), 16):exp():totable()

---@class lamina.infer_options
---@field file string a strain field; the load is along y
---@field stress number force over section, MPa
---@field layers? [number, number] thickness of a bulk and of a fusion layer, mm
---@field reading? table options of `io.read` for the file, such as `unit` or `pixel`
---@field count? integer specimens to simulate; 6144 by default
---@field epochs? integer
---@field seed? integer
---@field out? string the folder for the result and the report
---@field quiet? boolean

local RULES = {
  file = { "string", required = true },
  stress = { "positive" },
  layers = { "pair", plate.LAYERS },
  reading = { "table" },
  count = { "count", 6144 },
  epochs = { "count", 200 },
  seed = { "integer", 1 },
  out = { "string" },
  quiet = { "boolean", false },
}

---@param o lamina.infer_options
---@return lamina.strain_field
local function read_field(o)
  local field = lamina_io.strain(o.file, o.reading)
  if field.length_unit ~= "mm" then
    error(("%s: x and y are in pixels; give the option 'pixel', in mm"):format(o.file), 0)
  elseif #field.eyy < LEAST_POINTS then
    error(
      ("%s: %d valid points, and at least %d are needed"):format(o.file, #field.eyy, LEAST_POINTS),
      0
    )
  end
  local span = field.y:max() - field.y:min()
  if span > MOST_PAIRS * (o.layers[1] + o.layers[2]) then
    error(
      ("%s: y spans %g mm, over %d pairs of layers; check the unit of length"):format(
        o.file,
        span,
        MOST_PAIRS
      ),
      0
    )
  end
  return field
end

---@param field lamina.strain_field
---@param seed integer
---@return lamina.array x
---@return lamina.array y
---@return lamina.array strain
local function choose_points(field, seed)
  if #field.eyy <= MOST_POINTS then return field.x, field.y, field.eyy end
  local chosen = stats.split(#field.eyy, { MOST_POINTS }, { seed = seed })
  return field.x:take(chosen), field.y:take(chosen), field.eyy:take(chosen)
end

---@class lamina.inference: lamina.evidence
---@field field lamina.strain_field
---@field reasons string[]

---@param lengths lamina.array changed in place
local function keep_length_in_prior(lengths)
  lengths:assign(lengths:clip(LENGTHS[1], LENGTHS[#LENGTHS]))
end

---Trains for the measurement's own points, estimates, and simulates the estimate again.
---@param found lamina.inference
---@param x lamina.array
---@param o lamina.infer_options
local function estimate(found, x, o)
  local pitch, share = found.layers.pitch, found.layers.share
  local bulk = pitch * (1 - share)
  local column = ((x - x:min()) / bulk + 0.5):floor()
  local points = view.new(found.layers.layer, column, found.layers.certain)
  if #points.bulk == 0 or #points.fusion == 0 then return end
  local model <close> = plate.new { layers = { bulk, pitch * share } }
  found.estimator = estimator.train(model, {
    view = points,
    lengths = LENGTHS,
    count = o.count,
    epochs = o.epochs,
    seed = o.seed,
    quiet = o.quiet,
  })
  local values = found.estimator:estimate(array.stack { found.strain }, o.stress)[1]
  -- Data unlike any it has seen can drive a network anywhere, also where nothing can be simulated.
  local relative = values:slice { 1, 4 } * found.strain:mean() / o.stress
  if not (relative:min() > 1e-4 and relative:max() < 1e3) then return end
  keep_length_in_prior(values:slice { 5, 5 })
  found.estimate = values
  found.validation = validation.run(model, {
    view = points,
    strain = found.strain,
    estimate = values,
    stress = o.stress,
    seed = o.seed,
  })
end

---@param found lamina.inference
---@return table<string, { value: number, low: number, high: number }>
local function intervals(found)
  local ends, named = found.estimator.margins:exp() * found.estimate, {}
  keep_length_in_prior(ends:slice({}, 5))
  -- The network gives no scatter below what it has seen, so for a phase that is far more even than
  -- its re-simulation the estimate is only an upper bound.
  for _, std in ipairs { 2, 4 } do
    if found.validation.observed[std] < found.validation.expected[std] / 2 then
      ends:set(1, std, 0)
    end
  end
  for i = 1, #found.estimate do
    named[parameters.KEYS[i] or "length"] =
      { value = found.estimate[i], low = ends:get(1, i), high = ends:get(2, i) }
  end
  return named
end

---@param found lamina.inference
---@param o lamina.infer_options
---@return table
local function summarise(found, o)
  return {
    fits_model = #found.reasons == 0,
    reasons = found.reasons,
    estimate = found.estimate and intervals(found),
    validation = found.validation and validation.by_key(found.validation),
    stress = o.stress,
    mean_strain = found.field.eyy:mean(),
    points = #found.field.eyy,
    layers = {
      pitch = found.layers.pitch,
      pairs = found.layers.pairs,
      significance = found.layers.significance,
    },
    file = o.file,
    seed = o.seed,
  }
end

---Estimates the mean and standard deviation of the modulus in each phase, with 90% intervals.
---The estimate means nothing unless `fits_model` is true; `reasons` says why it is not.
---@param given lamina.infer_options
---@return table result as in result.json
---@return string summary
return function(given)
  local o = options.read(given, RULES)
  if not o.stress then
    error(
      "option 'stress' is required: scaling every modulus changes no strain under a \z
        prescribed displacement, so strains alone fix only ratios",
      2
    )
  elseif math.min(o.layers[1], o.layers[2]) <= 0 then
    error("layer thicknesses must be positive", 2)
  elseif o.count < estimator.LEAST_COUNT then
    error(("option 'count' must be at least %d, got %d"):format(estimator.LEAST_COUNT, o.count), 2)
  end
  local field = read_field(o)
  local folder = o.out and output.open(o.out, { inputs = { o.file } })
  local x, y, strain = choose_points(field, o.seed)
  local found = { field = field, strain = strain, stress = o.stress, stated = o.layers }
  found.layers = layers.find(y, strain, o.layers)
  if strain:mean() > 0 then estimate(found, x, o) end
  found.reasons = checks.reasons(found)
  local result = summarise(found, o)
  if folder then
    folder:write {
      result = result,
      report = infer_report.page(found, result, o),
      arrays = { x = field.x, y = field.y, eyy = field.eyy },
    }
  end
  return result, infer_report.summary(result)
end
