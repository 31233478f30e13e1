-- The paper's study, and three tests of what its score means: parameters between the trained ones,
-- validation by re-simulation, and a sweep past its stated limit.
local array = require "lamina.array"
local cluster = require "lamina.cluster"
local continuous = require "lamina.modulus.study.continuous"
local network = require "lamina.modulus.study.network"
local options = require "lamina.options"
local parameters = require "lamina.modulus.parameters"
local plate = require "lamina.modulus.plate"
local progress = require "lamina.progress"
local random = require "lamina.random"
local samples = require "lamina.modulus.samples"
local stats = require "lamina.stats"
local study = require "lamina.study"
local study_report = require "lamina.modulus.study.report"
local validation = require "lamina.modulus.validation"

-- The paper does not list its 24 combinations.
local BULK_MEANS, FUSION_MEANS, VARIATIONS = { 1500, 2000, 2700 }, { 450, 1100 }, { 0.2, 0.5 }
local SWEPT_VARIATIONS = { 0.1, 0.2, 0.35, 0.5, 0.6, 0.8, 1.0, 1.2 }
local UNSEEN = { 1800, 650, 700, 280 }
local TEST_SHARE = 1 / 6

---@class lamina.study_options: lamina.run_options, lamina.cluster_options
---@field count? integer realisations of each of the 24 combinations; 500 by default
---@field epochs? integer 60 by default

local RULES = options.join(study.RULES, cluster.RULES, {
  count = { "count", 500, most = 40000 }, -- which keeps it within 1 GB on two threads
  epochs = { "count", 60 },
})

---@return lamina.array parameters [24, 4]
local function combinations()
  local rows = {}
  for _, bulk in ipairs(BULK_MEANS) do
    for _, fusion in ipairs(FUSION_MEANS) do
      for _, bulk_variation in ipairs(VARIATIONS) do
        for _, fusion_variation in ipairs(VARIATIONS) do
          rows[#rows + 1] = { bulk, bulk * bulk_variation, fusion, fusion * fusion_variation }
        end
      end
    end
  end
  return array.from(rows)
end

---What the report needs of a study.
---@class lamina.modulus_study
---@field o lamina.study_options
---@field run lamina.study_run
---@field model lamina.plate
---@field truth lamina.array [specimen, 4]
---@field histograms lamina.array
---@field paper lamina.regression
---@field continuous lamina.continuous
---@field continuous_count integer
---@field test { truth: lamina.array, paper: lamina.array }
---@field between lamina.trial
---@field sweep lamina.sweep
---@field unseen lamina.trial|{ specimen: lamina.plate_batch, validation: lamina.validation }

---@param s lamina.modulus_study
---@return lamina.array? histograms nil unless this process finishes the study
local function simulate_paper(s)
  local o, classes = s.o, combinations()
  s.truth = classes:take((array.range(0, #classes * o.count - 1) / o.count):floor() + 1)
  return samples(s.model, {
    name = "specimens",
    specimens = parameters.specimens(s.truth, "paper", o.seed),
    settings = { combinations = classes:totable() },
    observe = function(batch) return s.model:histogram(batch.strain) end,
  }, o)
end

---@param s lamina.modulus_study
---@param how lamina.regression_options
local function reproduce_paper(s, how)
  local o, total = s.o, #s.truth
  local tested = math.max(math.floor(total * TEST_SHARE + 0.5), total // o.count // 2)
  local training, test = stats.split(total, { total - tested, tested }, { seed = o.seed })
  s.paper = network.fit(s.histograms, s.truth, training, how)
  s.test = { truth = s.truth:take(test), paper = s.paper:predict(s.histograms:take(test)) }
end

---Both networks' estimates for the same new specimens, each [specimen, 4].
---@class lamina.trial
---@field truth lamina.array
---@field paper lamina.array
---@field continuous lamina.array

---@param s lamina.modulus_study
---@param batch lamina.plate_batch
---@return lamina.array by_paper
---@return lamina.array by_continuous
local function estimates(s, batch)
  return s.paper:predict(s.model:histogram(batch.strain)),
    s.continuous:estimate(s.model:window(batch.strain), batch.stress)
end

---@param s lamina.modulus_study
---@param truth lamina.array
---@param use "between"|"sweep"
---@param label string for the progress bar
---@return lamina.trial
local function try_networks(s, truth, use, label)
  local bar <close> = progress.start(label, #truth, s.o.quiet)
  local specimens = parameters.specimens(truth, use, s.o.seed)
  specimens.bar = bar
  local both = s.model:observe(
    specimens,
    function(batch) return array.concat({ estimates(s, batch) }, 2) end
  )
  return { truth = truth, paper = both:slice({}, { 1, 4 }), continuous = both:slice({}, { 5, 8 }) }
end

---@param s lamina.modulus_study
---@param count integer
local function test_between(s, count)
  local stream = random.stream { seed = s.o.seed, purpose = "between" }
  local function draw(levels) return stream:uniform(count, levels[1], levels[#levels]) end
  local truth = parameters.from_variations(
    draw(BULK_MEANS),
    draw(VARIATIONS),
    draw(FUSION_MEANS),
    draw(VARIATIONS)
  )
  s.between = try_networks(s, truth, "between", "specimens between them")
end

---Both networks' median relative errors, each [coefficient of variation, 4].
---@class lamina.sweep
---@field variations number[]
---@field count integer specimens at each
---@field paper lamina.array
---@field continuous lamina.array

---The means stay on the trained values, so only the scatter is new to the paper's network.
---@param s lamina.modulus_study
---@param count integer for each coefficient of variation
local function sweep(s, count)
  local specimen = array.range(0, #SWEPT_VARIATIONS * count - 1)
  local variation = array.from(SWEPT_VARIATIONS):take((specimen / count):floor() + 1)
  local bulk = array.from(BULK_MEANS):take(specimen % #BULK_MEANS + 1)
  local fusion = array.from(FUSION_MEANS):take(specimen % #FUSION_MEANS + 1)
  local truth = parameters.from_variations(bulk, variation, fusion, variation)
  local trial = try_networks(s, truth, "sweep", "specimens of the sweep")
  local function median_errors(values)
    return stats.median((values / truth - 1):abs():reshape { #SWEPT_VARIATIONS, count, 4 }, 2)
  end
  s.sweep = {
    variations = SWEPT_VARIATIONS,
    count = count,
    paper = median_errors(trial.paper),
    continuous = median_errors(trial.continuous),
  }
end

---@param s lamina.modulus_study
local function validate(s)
  local truth = array.from { UNSEEN }
  local specimen = s.model:solve(parameters.specimens(truth, "unseen", s.o.seed))
  s.unseen = { truth = truth, specimen = specimen }
  s.unseen.paper, s.unseen.continuous = estimates(s, specimen)
  -- A barely trained network can give negative moduli.
  local copies = s.unseen.paper:maximum(1):take(array.ones(validation.COUNT))
  local again = s.model:solve(parameters.specimens(copies, "validation", s.o.seed))
  s.unseen.validation =
    validation.compare(s.model:phases(specimen.strain), s.model:phases(again.strain))
end

---@param s lamina.modulus_study
---@return table
local function summarise(s)
  local swept = {}
  for i, variation in ipairs(s.sweep.variations) do
    swept[i] = {
      variation = variation,
      median_error = parameters.by_key(s.sweep.paper[i]),
      median_error_continuous = parameters.by_key(s.sweep.continuous[i]),
    }
  end
  return {
    samples = #s.truth,
    test_samples = #s.test.truth,
    r2 = parameters.by_key(stats.r2(s.test.truth, s.test.paper)),
    r2_between = parameters.by_key(stats.r2(s.between.truth, s.between.paper)),
    r2_between_continuous = parameters.by_key(stats.r2(s.between.truth, s.between.continuous)),
    validation = validation.by_key(s.unseen.validation),
    sweep = swept,
  }
end

---Runs the study: 24 combinations of `count` specimens, five sixths of them for training.
---
---    local result, summary = lamina.modulus.study { out = "out/modulus" }
---@param given? lamina.study_options
---@return table? result as in result.json; nil in a shard, and on every rank but the first
---@return string? summary
return function(given)
  local o = options.read(given, RULES)
  local run = study.start(o)
  local model <close> = plate.new()
  ---@type table
  local s = { o = o, run = run, model = model }
  -- A small study has small side tests too.
  local size = math.min(o.count / RULES.count[2], 1)
  local function scaled(full, least) return math.max(least, math.floor(full * size)) end

  s.histograms, s.continuous_count = simulate_paper(s), scaled(2560, 64)
  local prior = continuous.simulate(model, s.continuous_count, o)
  if not prior then return end

  local function training(name, epochs)
    return { epochs = epochs, seed = o.seed, quiet = o.quiet, checkpoint = run:checkpoint(name) }
  end
  reproduce_paper(s, training("paper", o.epochs))
  s.continuous = continuous.train(prior, training("continuous", 4 * o.epochs))
  test_between(s, scaled(384, 16))
  sweep(s, scaled(48, 6))
  validate(s)

  local result = summarise(s)
  run:finish(result, function()
    local function save(path) s.paper:save(path, { targets = parameters.KEYS, unit = "MPa" }) end
    return {
      report = study_report.page(s, result),
      files = { ["network.safetensors"] = save },
      arrays = { histograms = s.histograms, parameters = s.truth },
    }
  end)
  return result, study_report.summary(result)
end
