-- What `thermo study` tells its user.
local classifier = require "lamina.thermo.study.classifier"
local curves = require "lamina.thermo.study.curves"
local figures = require "lamina.thermo.study.figures"
local report = require "lamina.report"
local specimens = require "lamina.thermo.study.specimens"
local wording = require "lamina.wording"

local PUBLISHED_ACCURACY, PUBLISHED_RATES = 0.965, 0.96
local KEY = "Black: a hole, marked. Blue: a hole, missed. Orange: sound material, marked."

local study_report = {}

---@param share number
---@return string
local function percent(share) return ("%.1f%%"):format(100 * share) end

---@param result table
---@return string
function study_report.summary(result)
  local function plate(name, scores)
    local line = "%-22s IoU %.2f, %d of %d holes found, %d false calls"
    return line:format(name, scores.iou, scores.found, scores.holes, scores.false_calls)
  end
  local test, measured = result.test, result.measured
  local lines = {
    ("%-22s accuracy %s, TPR %s, TNR %s"):format(
      "Simulated test curves",
      percent(test.accuracy),
      percent(test.tpr),
      percent(test.tnr)
    ),
    plate("Second simulated plate", result.second_plate),
    measured and plate("Recording", measured.detection),
  }
  return table.concat(lines, "\n")
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  local test, second = result.test, result.second_plate
  local reached = test.accuracy >= PUBLISHED_ACCURACY
    and math.min(test.tpr, test.tnr) > PUBLISHED_RATES
  wording.reproduction(page, reached, {
    text = ("%s The test curves come from the plate that the network learned from. On a second \z
      plate, with other holes and another lamp, it finds %d of %d holes and makes %d false \z
      calls: that is the better guide to its use."):format(
      result.measured and "All data but your recording are simulated." or "All data are simulated.",
      second.found,
      second.holes,
      second.false_calls
    ),
    figures = {
      { label = "Test accuracy", value = percent(test.accuracy), note = "paper: 96.5%" },
      { label = "True positive rate", value = percent(test.tpr), note = "paper: over 96%" },
      { label = "True negative rate", value = percent(test.tnr), note = "paper: over 96%" },
      { label = "Second plate, IoU", value = ("%.2f"):format(second.iou), note = "1 is perfect" },
    },
  })
end

---@param page lamina.report
---@param s lamina.thermo_study
local function scores_section(page, s)
  local test = s.test
  page:section "Scores"
  page:text(("Pixels are split into training, validation and test sets before any is copied. \z
    Each set is half sound curves and half curves from the 25 holes in equal numbers, and every \z
    curve has %g K of noise. The validation set alone chose the weights and the threshold of \z
    %.2f."):format(curves.NOISE, s.classifier.threshold))
  page:table {
    caption = "Confusion matrix of the test curves (the paper's Table 2). The smallest holes \z
      have one test pixel each, so their curves differ only in noise.",
    columns = { "", "Actual defect", "Actual sound" },
    rows = { { "Predicted defect", test.tp, test.fp }, { "Predicted sound", test.fn, test.tn } },
  }
  page:figure {
    figures.losses(s.classifier.history),
    figures.roc(s.roc, test),
    caption = "The loss in each epoch, with the kept epoch dashed, and the trade of false against \z
      true positives as the threshold moves.",
  }
end

---@param page lamina.report
---@param s lamina.thermo_study
local function plates_section(page, s)
  local function row(name, map)
    local scores = map.scores
    local iou, found = ("%.2f"):format(scores.iou), scores.found
    return { name, iou, percent(scores.tpr), percent(scores.tnr), found, scores.false_calls }
  end
  local lamp = specimens.LAMPS.second
  local offset = math.sqrt(lamp.x ^ 2 + lamp.y ^ 2)
  page:section "Whole plates"
  page:table {
    caption = "Every pixel classified. A hole is found if half its pixels are marked. A false \z
      call is a marked region, even of one pixel, that touches no hole.",
    columns = { "Plate", "IoU", "TPR", "TNR", "Found of 25", "False calls" },
    rows = {
      row("Training plate", s.maps.training),
      row("Second plate", s.maps.second),
      row(s.o.measured and "Recording" or "Stand-in recording", s.maps.recording),
    },
  }
  page:figure {
    figures.marks("Predicted defects", s.maps.training),
    figures.marks_and_holes("Predicted and actual", s.maps.training),
    caption = "The training plate, filmed with new noise (the paper's Figure 11). " .. KEY,
  }
  page:text "Trend removal leaves a pattern that tells where on the plate a curve comes from. \z
    The network can therefore recognise the training plate's smallest holes by their place, \z
    which is no help on another plate."
  page:figure {
    figures.map("Network's output", s.maps.second.probability, figures.PROBABILITY),
    figures.marks_and_holes("Predicted and actual", s.maps.second),
    caption = ("The second plate: 25 other holes in the same ranges of size, with the lamp \z
      %g mm away and %.0f mm off centre. %s"):format(lamp.distance, offset, KEY),
  }
end

---Two frames on one colour scale.
---@param s lamina.thermo_study
---@param stage "raw"|"flat"
---@param scale table
---@return lamina.figure recording
---@return lamina.figure model
local function frame_pair(s, stage, scale)
  local recorded, model = s.recording[stage].frame, s.model[stage].frame
  local low, high = recorded:minimum(model):min(), recorded:maximum(model):max()
  local range = { stage == "flat" and -high or low, high }
  return figures.map(s.o.measured and "Recording" or "Simulated stand-in", recorded, scale, range),
    figures.map("Model", model, scale, range)
end

---@param page lamina.report
---@param s lamina.thermo_study
---@param name string of the recording
local function comparison_section(page, s, name)
  page:section("The model and the " .. name)
  page:text(
    s.o.measured
        and ("The recording is %s. It is taken to show the paper's plate, lined up with the \z
          model pixel for pixel. The network has not seen it."):format(s.o.measured)
      or "No recording was given, so a simulation stands in for the paper's: the same plate \z
        with camera noise and the lamp moved by 9 mm. Its agreement with the model validates \z
        nothing. Pass --measured FILE to compare a real recording."
  )
  local recorded, model = frame_pair(s, "raw", figures.TEMPERATURE)
  page:figure {
    figures.with_areas(recorded),
    figures.with_areas(model),
    caption = ("The front face after 60 s of heating (the paper's Figure 4). The lamp's power is \z
      set so that the model peaks at the paper's %.2f K."):format(s.model.raw.frame:max()),
  }
  page:figure {
    figures.area_curves(s.model.raw, s.recording.raw, name, figures.TEMPERATURE),
    caption = "Means of A1, in the hole 7 mm wide and 4.2 mm deep, and of the sound area A2 (the \z
      paper's Figure 5).",
  }
  page:figure {
    figures.map("Correlation with the model", s.correlation, figures.CORRELATION),
    figures.marks("Predicted defects", s.maps.recording),
    caption = ("Each pixel's correlation over time (the paper's Figure 6, with 0.85 to 0.99), \z
      and the network's marks on the %s (its Figure 12)."):format(name),
  }
end

---@param page lamina.report
---@param s lamina.thermo_study
---@param name string of the recording
local function trend_section(page, s, name)
  local before, after = s.model.raw.frame, s.model.flat.frame
  local trend, range = before - after, { before:min(), before:max() }
  page:section "Trend removal"
  page:figure {
    figures.map("Fitted surface", trend, figures.TEMPERATURE, range),
    figures.profile(before, trend),
    figures.map("Before", before, figures.TEMPERATURE, range),
    figures.map("After", after, figures.RESIDUAL),
    columns = 2,
    caption = ("Each frame loses its least-squares polynomial of degree %d; here the model's \z
      frame at 60 s (the paper's Figure 7)."):format(curves.PREPROCESSING.degree),
  }
  local recorded, model = frame_pair(s, "flat", figures.RESIDUAL)
  page:figure { recorded, model, caption = "At 60 s, without the trend (the paper's Figure 8)." }
  page:figure {
    figures.area_curves(s.model.flat, s.recording.flat, name, figures.RESIDUAL),
    caption = "Means of A1 and A2 without the trend (the paper's Figure 9).",
  }
end

---@param page lamina.report
---@param s lamina.thermo_study
local function network_section(page, s)
  local settings, frames = s.classifier.settings, #s.model.raw.defect
  local rows = { { "Input", "A pixel's curve, without trend and normalised", frames .. " × 1" } }
  for _ = 1, settings.layers do
    local output = ("%d × %d"):format(frames, settings.units)
    table.insert(rows, { "LSTM", "Forget biases start with a long memory", output })
  end
  for _, row in ipairs {
    { "Last step", "", settings.units },
    { "Dropout", ("Rate %g"):format(settings.dropout), settings.units },
    { "Fully connected", "", 2 },
    { "Softmax", "Sound, defect", 2 },
    { "Classification", ("Defect from a probability of %.2f"):format(s.classifier.threshold), 1 },
  } do
    table.insert(rows, row)
  end
  page:section "The network"
  page:table {
    caption = "Its layers, from input to output (the paper's Figure 10).",
    columns = { "Layer", "Detail", "Output" },
    rows = rows,
  }
end

---@param page lamina.report
---@param runs lamina.thermo_run[]
local function sweep_section(page, runs)
  local rows, by_setting = {}, {}
  for _, run in ipairs(runs) do
    local key = run.units .. " " .. run.layers .. " " .. run.dropout
    if not by_setting[key] then
      by_setting[key] = { run.units, run.layers, run.dropout, 0, 100, 0 }
      table.insert(rows, by_setting[key])
    end
    local row = by_setting[key]
    local accuracy = 100 * run.validation_accuracy
    row[4], row[5], row[6] = row[4] + 1, math.min(row[5], accuracy), math.max(row[6], accuracy)
  end
  page:section "The sweep"
  page:table {
    caption = "Accuracy on the validation set. The best run is the network above, and no other \z
      was given the test set.",
    columns = { "Units", "Layers", "Dropout", "Runs", "Worst, %", "Best, %" },
    rows = rows,
  }
end

---@param s lamina.thermo_study
---@param result table
---@return lamina.report
function study_report.page(s, result)
  local page = report.new {
    title = "Thermography study",
    subtitle = "Holes behind a printed plate's face, found by an LSTM trained on a simulation",
  }
  local name, recipe = s.o.measured and "recording" or "stand-in", classifier.RECIPE
  answer(page, result)
  scores_section(page, s)
  plates_section(page, s)
  comparison_section(page, s, name)
  trend_section(page, s, name)
  network_section(page, s)
  if s.runs then sweep_section(page, s.runs) end
  s.run:describe(page, {
    { "PETG plate", "105 × 105 × 7 mm" },
    { "Lamp", ("%.0f W for 60 s"):format(s.plates.power) },
    { "Frames", "360 of 220 × 220" },
    { "Epochs", s.o.epochs },
    { "Batch", recipe.batch },
    { "Adam's rate", recipe.rate },
  })
  return page
end

return study_report
