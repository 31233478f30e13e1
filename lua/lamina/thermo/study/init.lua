-- The paper's study, and a test of what its score means: a second plate, with other holes and
-- another lamp.
local classifier = require "lamina.thermo.study.classifier"
local cluster = require "lamina.cluster"
local curves = require "lamina.thermo.study.curves"
local database = require "lamina.thermo.study.database"
local detection = require "lamina.thermo.study.detection"
local image = require "lamina.image"
local options = require "lamina.options"
local output = require "lamina.output"
local plates = require "lamina.thermo.plates"
local read_recording = require "lamina.thermo.study.recording"
local specimens = require "lamina.thermo.study.specimens"
local stats = require "lamina.stats"
local study = require "lamina.study"
local study_report = require "lamina.thermo.study.report"
local sweep = require "lamina.thermo.study.sweep"

---@class lamina.thermo_study_options: lamina.run_options, lamina.cluster_options
---@field epochs? integer 90 by default, and at most 200
---@field units? integer|integer[] of each LSTM layer; a list needs `sweep`
---@field layers? integer|integer[] 1 or 2
---@field dropout? number|number[]
---@field sweep? boolean search the paper's grid, or the part that the three options above name
---@field repeats? integer runs of each setting in the sweep; 5 by default
---@field measured? string a recording of the paper's plate
---@field reading? table options of `io.read` for it

local RULES = options.join(study.RULES, cluster.RULES, {
  epochs = { "count", 90, most = 200 }, -- the paper's limit
  units = { "count|table" },
  layers = { "count|table" },
  dropout = { "fraction|table" },
  sweep = { "boolean", false },
  repeats = { "count", most = 100 },
  measured = { "string" },
  reading = { "table" },
})

-- The rule for each value of a list.
local AXES = {
  units = { "count", 30, most = 1080 },
  layers = { "count", 1, most = 2 },
  dropout = { "fraction", 0.2, most = 0.9 },
}

---@param o table
---@param key string of AXES
---@return number[] values to try
local function read_axis(o, key)
  local given, values = o[key] or o.sweep and sweep.GRID[key] or AXES[key][2], {}
  for i, value in ipairs(type(given) == "table" and given or { given }) do
    values[i] = options.read({ [key] = value }, AXES)[key]
  end
  if #values == 0 then error(("option '%s' needs a value"):format(key), 0) end
  if #values > 1 and not o.sweep then
    error(("option '%s' has several values; pass sweep to compare them"):format(key), 0)
  end
  return values
end

---@param o table
---@return lamina.thermo_grid
local function read_grid(o)
  for _, key in ipairs { "repeats", "shard", "merge" } do
    if o[key] and not o.sweep then error(("option '%s' needs option 'sweep'"):format(key), 0) end
  end
  if o.sweep and not o.out then error("option 'sweep' needs option 'out', for its records", 0) end
  return {
    units = read_axis(o, "units"),
    layers = read_axis(o, "layers"),
    dropout = read_axis(o, "dropout"),
    repeats = o.repeats or sweep.GRID.repeats,
    epochs = o.epochs,
    seed = o.seed,
  }
end

---What the figures show of a sequence, which is too large to keep.
---@class lamina.thermo_view
---@field frame lamina.array [row, col] at the end of heating
---@field defect lamina.array [frame]: the mean of area A1
---@field sound lamina.array [frame]: the mean of area A2

---A network's marks on a whole plate.
---@class lamina.thermo_map
---@field probability lamina.array [row, col]
---@field marked lamina.array [row, col]
---@field holes lamina.array [row, col]
---@field scores lamina.thermo_detection

---What the report needs of a study.
---@class lamina.thermo_study
---@field o lamina.thermo_study_options
---@field run lamina.study_run
---@field plates lamina.thermo_specimens
---@field sequence lamina.array of the paper's plate, without noise, until it is mapped
---@field holes lamina.array [row, col]: that plate's
---@field model { raw: lamina.thermo_view, flat: lamina.thermo_view }
---@field recording { raw: lamina.thermo_view, flat: lamina.thermo_view }
---@field correlation lamina.array [row, col], of the model with the recording
---@field classifier lamina.thermo_classifier
---@field runs? lamina.thermo_run[]
---@field test lamina.binary_scores
---@field roc { fpr: lamina.array, tpr: lamina.array, auc: number }
---@field maps table<"training"|"second"|"recording", lamina.thermo_map>

---@param sequence lamina.array
---@return { raw: lamina.thermo_view, flat: lamina.thermo_view }
local function views(sequence)
  local function view(of)
    return {
      frame = of[specimens.HEATING]:copy(),
      defect = image.area_curve(of, specimens.AREAS.defect),
      sound = image.area_curve(of, specimens.AREAS.sound),
    }
  end
  local residual <close> = curves.detrend(sequence)
  return { raw = view(sequence), flat = view(residual) }
end

---Simulates the paper's plate and compares it with the recording, if there is one.
---@param s lamina.thermo_study
---@param recording? lamina.array
---@return lamina.thermo_database
local function simulate(s, recording)
  local sequence, holes = specimens.film(s.plates:model())
  s.sequence, s.holes = sequence, holes
  if recording then
    s.correlation = image.correlation(sequence, recording)
    s.model, s.recording = views(sequence), views(recording)
  end
  return database.new(sequence, holes, s.o.seed)
end

---@param s lamina.thermo_study
---@param data lamina.thermo_database
---@param grid lamina.thermo_grid
---@return lamina.thermo_classifier? best
---@return lamina.thermo_run[]?
local function search(s, data, grid)
  local folder = s.run.role.leads and output.open(s.o.out .. "/sweep")
  return sweep.run(data, grid, folder --[[@as lamina.output_folder]], s.run.role)
end

---@param s lamina.thermo_study
---@param data lamina.thermo_database
---@param grid lamina.thermo_grid
local function learn(s, data, grid)
  if s.o.sweep then
    s.classifier, s.runs = assert(search(s, data, grid))
  else
    s.classifier =
      classifier.fit(data, sweep.runs(grid)[1], s.o.quiet, s.run:checkpoint "classifier")
  end
  local test = data:draw "test"
  local probability = s.classifier:probability(test.x)
  s.test = stats.binary_scores(test.defect, probability:ge(s.classifier.threshold))
  s.roc = stats.roc(test.defect, probability)
end

---@param trained lamina.thermo_classifier
---@param sequence lamina.array it is closed
---@param holes lamina.array
---@return lamina.thermo_map
local function map_plate(trained, sequence, holes)
  local plate <close> = curves.new(sequence)
  sequence:close()
  local probability = trained:map(plate, holes:shape())
  local marked = probability:ge(trained.threshold)
  local scores = detection(marked, holes)
  return { probability = probability, marked = marked, holes = holes, scores = scores }
end

---@param s lamina.thermo_study
---@return table
local function summarise(s)
  local correlation = s.correlation:select(s.correlation:isfinite())
  return {
    test = s.test,
    auc = s.roc.auc,
    validation = s.classifier.validation,
    threshold = s.classifier.threshold,
    network = s.classifier.settings,
    training_plate = s.maps.training.scores,
    second_plate = s.maps.second.scores,
    [s.o.measured and "measured" or "stand_in"] = {
      correlation = { min = correlation:min(), mean = correlation:mean(), max = correlation:max() },
      detection = s.maps.recording.scores,
    },
    lamp_power = s.plates.power,
    sweep = s.runs,
  }
end

---Runs the study: simulates the plate, trains on its curves, and maps three plates.
---
---    local result, summary = lamina.thermo.study { out = "out/thermo" }
---@param given? lamina.thermo_study_options
---@return table? result as in result.json; nil in a shard, and on every rank but the first
---@return string? summary
return function(given)
  local o = options.read(given, RULES)
  local grid, run = read_grid(o), study.start(o, { o.measured })
  local measured = run.role.leads
    and o.measured
    and read_recording(o.measured, plates.paper(), o.reading)
  ---@type table
  local s = { o = o, run = run, plates = specimens.new(o.seed) }
  if not run.role.finishes then
    if o.sweep then search(s, simulate(s), grid) end
    return
  end
  local recording = measured or plates.record(s.plates:filmed "stand_in")

  learn(s, simulate(s, recording), grid)
  collectgarbage() -- the database, before three more sequences arrive
  s.maps = { recording = map_plate(s.classifier, recording, s.holes) }
  local filmed =
    stats.add_noise(s.sequence, curves.NOISE, { seed = s.plates:noise_seed "training" })
  s.sequence:close()
  s.maps.training = map_plate(s.classifier, filmed, s.holes)
  s.maps.second = map_plate(s.classifier, specimens.film(s.plates:filmed "second"))
  local result = summarise(s)
  run:finish(result, function()
    return {
      report = study_report.page(s, result),
      files = { ["network.safetensors"] = function(path) s.classifier:save(path) end },
      arrays = {
        training_probability = s.maps.training.probability,
        second_probability = s.maps.second.probability,
        recording_probability = s.maps.recording.probability,
        correlation = s.correlation,
      },
    }
  end)
  return result, study_report.summary(result)
end
