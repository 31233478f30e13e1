-- What `modulus study` tells its user.
local array = require "lamina.array"
local figures = require "lamina.modulus.figures"
local network = require "lamina.modulus.study.network"
local parameters = require "lamina.modulus.parameters"
local plot = require "lamina.plot"
local report = require "lamina.report"
local validation = require "lamina.modulus.validation"
local wording = require "lamina.wording"

local KEYS, LABELS = parameters.KEYS, parameters.LABELS
local PAPER = "Machine learning for characterizing uncertain elastic properties of fused filament \z
    fabricated materials for topology optimization applications"
local PUBLISHED_R2 = { 0.97, 0.97, 0.99, 0.95 }
local PUBLISHED_LIMIT = 0.6

local study_report = {}

---@param value number
---@return string
local function score(value) return (("%.3f"):format(value):gsub("^-", "−")) end

---@param result table
---@return string
function study_report.summary(result)
  local lines =
    { ("R² from %d specimens   test   between the trained values"):format(result.samples) }
  for i, key in ipairs(KEYS) do
    lines[i + 1] = ("  %-20s %6.3f  %6.3f"):format(
      LABELS[i],
      result.r2[key],
      result.r2_between[key]
    )
  end
  return table.concat(lines, "\n")
end

---@param scores table<string, number>
---@return string
local function span(scores)
  local values = {}
  for i, key in ipairs(KEYS) do
    values[i] = scores[key]
  end
  return ("%s to %s"):format(
    score(math.min(table.unpack(values))),
    score(math.max(table.unpack(values)))
  )
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  local shown, reached = {}, true
  for i, key in ipairs(KEYS) do
    shown[i] = {
      label = LABELS[i] .. ", R²",
      value = score(result.r2[key]),
      note = "paper: " .. PUBLISHED_R2[i],
    }
    reached = reached and result.r2[key] >= PUBLISHED_R2[i]
  end
  wording.reproduction(page, reached, {
    text = ("These scores measure how well the network recognises its 24 training \z
      combinations. On specimens between them its R² is %s. Trained on continuous \z
      parameters and given the stress, the same network reaches %s there."):format(
      span(result.r2_between),
      span(result.r2_between_continuous)
    ),
    figures = shown,
  })
end

---@param title string
---@param truth lamina.array
---@return lamina.figure
local function parity(title, truth)
  local margin = 0.04 * (truth:max() - truth:min()) -- the axis ends where the line does
  local ends = { truth:min() - margin, truth:max() + margin }
  local figure = plot.figure {
    title = title,
    x = { label = "True", unit = "MPa" },
    y = { label = "Predicted", unit = "MPa" },
    height = 280,
  }
  return figure:line { x = ends, y = ends, colour = "grey" }
end

---@param page lamina.report
---@param s lamina.modulus_study
---@param result table
local function scores(page, s, result)
  local rows = {}
  local tested = {
    columns = 2,
    caption = "Predicted against true values on the test set (the paper's Figure 4). The \z
      line has slope 1.",
  }
  local between = { columns = 2, caption = "The same for specimens between the 24 combinations." }
  for i, key in ipairs(KEYS) do
    rows[i] = {
      LABELS[i],
      ("%.2f"):format(PUBLISHED_R2[i]),
      score(result.r2[key]),
      score(result.r2_between[key]),
      score(result.r2_between_continuous[key]),
    }
    local truth = s.test.truth:slice({}, i)
    tested[i] = parity(LABELS[i], truth):scatter {
      x = truth,
      y = s.test.paper:slice({}, i),
      colour = "blue",
      opacity = 0.35,
    }
    truth = s.between.truth:slice({}, i)
    between[i] = parity(LABELS[i], truth)
      :scatter({
        x = truth,
        y = s.between.paper:slice({}, i),
        colour = "red",
        opacity = 0.5,
        label = "24 combinations",
      })
      :scatter {
        x = truth,
        y = s.between.continuous:slice({}, i),
        colour = "blue",
        opacity = 0.5,
        label = "Continuous, with stress",
      }
  end
  page:section "Scores"
  page:table {
    caption = ("R² on %d test specimens (the paper's Table 1), and on %d specimens whose \z
      parameters lie between the 24 combinations."):format(#s.test.truth, #s.between.truth),
    columns = { "Target", "Paper", "Test set", "Between", "Between, continuous network" },
    rows = rows,
  }
  page:figure(tested)
  page:text(("Under a prescribed displacement, doubling every modulus changes no strain, so a \z
      histogram fixes only ratios. The paper's network gives moduli in MPa because each \z
      of its combinations has a ratio of its own. The continuous network learned from %d \z
      specimens with parameters drawn at random, and takes its scale from the \z
      stress."):format(s.continuous_count))
  page:figure(between)
end

---@param model lamina.plate
---@return lamina.figure
local function mesh_corner(model)
  local rows, columns = 10, 16
  local y, width = model:row_edges():slice { 1, rows + 1 }, columns * model.layers[1]
  local figure = plot.figure {
    title = "Mesh, lower left corner",
    x = { label = "x", unit = "mm" },
    y = { label = "y", unit = "mm" },
    aspect = "equal",
  }
  local phases = (array.range(0, rows - 1) % 2):reshape { -1, 1 }
  figure:heatmap {
    values = phases,
    x = { 0, width },
    y = y,
    origin = "lower",
    colours = { "#e4e4e4", "#7a7a7a" },
    colour_bar = false,
  }
  for row = 2, rows do
    figure:rule { y = y[row], colour = "black", width = 0.5, dash = false }
  end
  for column = 1, columns - 1 do
    figure:rule { x = column * model.layers[1], colour = "black", width = 0.5, dash = false }
  end
  return figure
end

---@param page lamina.report
---@param s lamina.modulus_study
local function model_section(page, s)
  local moduli, strain, histogram = figures.specimen(s.model, s.unseen.specimen)
  page:section "The model"
  page:figure {
    mesh_corner(s.model),
    caption = ("Bulk layers are light and fusion layers dark (the paper's Figure 2). The \z
      whole plate has %d plane-stress elements."):format((s.model.mesh:size())),
  }
  page:figure {
    moduli,
    strain,
    histogram,
    columns = 1,
    caption = "One specimen (the paper's Figure 3). It is clamped at the bottom and \z
      pulled to an overall strain of 0.1%. The network sees only the histogram of the \z
      dashed window.",
  }
end

---@param page lamina.report
---@param s lamina.modulus_study
local function validation_section(page, s)
  page:section "Validation on a simulated specimen"
  page:text "The paper's measurement is not public. The specimen above stands in for it: \z
    it is simulated, its parameters lie between the 24 combinations, and no network has seen it."
  local caption =
    "The simulated specimen's strain beside that of %d specimens re-simulated with the \z
      estimate of the paper's network (the paper's Table 2)."
  figures.validation(
    page,
    s.unseen.validation,
    "Simulated specimen",
    caption:format(validation.COUNT)
  )
  local rows = {}
  for i, label in ipairs(LABELS) do
    rows[i] = { label }
    for j, source in ipairs { "truth", "paper", "continuous" } do
      rows[i][j + 1] = ("%.0f"):format(s.unseen[source]:get(1, i))
    end
  end
  page:table {
    caption = "The specimen's true moduli and their estimates, in MPa. Re-simulation at a \z
      prescribed displacement tests ratios only, so it cannot show an error of scale.",
    columns = { "Modulus", "True", "24 combinations", "Continuous, with stress" },
    rows = rows,
  }
end

---@param page lamina.report
---@param sweep lamina.sweep
local function sweep_section(page, sweep)
  local x = array.from(sweep.variations) * 100
  local panels = {
    columns = 2,
    caption = ("Median error of %d specimens at each level, averaged over the two phases. \z
      The dashed line is the paper's limit."):format(sweep.count),
  }
  for i, title in ipairs { "Means", "Standard deviations" } do
    local function errors(by_level) return by_level:slice({}, { i, 4, 2 }):mean(2) * 100 end
    panels[i] = plot
      .figure({
        title = title,
        x = { label = "Standard deviation over mean", unit = "%" },
        y = { label = "Median error", unit = "%" },
      })
      :rule({ x = 100 * PUBLISHED_LIMIT, colour = "grey", dash = true })
      :line({
        x = x,
        y = errors(sweep.paper),
        colour = "red",
        markers = true,
        label = "24 combinations",
      })
      :line {
        x = x,
        y = errors(sweep.continuous),
        colour = "blue",
        markers = true,
        label = "Continuous, with stress",
      }
  end
  local beyond = x:gt(100 * PUBLISHED_LIMIT):find()
  page:section "The 60% limit"
  page:text(
    ("The paper finds that its method fails once a standard deviation exceeds 60%% of the \z
      mean. Beyond that level, the network of 24 combinations, which has seen only 20%% \z
      and 50%%, errs by %.0f%% on average. The continuous network, which has seen such \z
      specimens, errs by %.0f%%."):format(
      100 * sweep.paper:take(beyond):mean(),
      100 * sweep.continuous:take(beyond):mean()
    )
  )
  page:figure(panels)
end

---@param s lamina.modulus_study
---@param result table
---@return lamina.report
function study_report.page(s, result)
  local page = report.new {
    title = "Stiffness study",
    subtitle = "Modulus statistics of a print from its strain histogram, on simulated specimens",
  }
  answer(page, result)
  scores(page, s, result)
  model_section(page, s)
  validation_section(page, s)
  sweep_section(page, s.sweep)
  s.run:describe(page, {
    { "Specimens", ("24 × %d"):format(s.o.count) },
    {
      "Training / test",
      ("%d / %d"):format(result.samples - result.test_samples, result.test_samples),
    },
    { "Bins kept", ("%d of %d"):format(#s.paper.filter.columns, s.histograms:size(2)) },
    { "Network", ("3 × %d, dropout %s"):format(network.UNITS, report.number(network.DROPOUT)) },
    { "Adam", ("%d epochs, batch %d"):format(s.o.epochs, network.BATCH) },
  })
  page:note(("The paper: “%s”."):format(PAPER))
  return page
end

return study_report
