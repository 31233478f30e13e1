-- What `thermo inspect` tells its user. Depths are shown only for a recording that fits the model.
local contrast = require "lamina.thermo.inspect.contrast"
local figures = require "lamina.thermo.inspect.figures"
local listing = require "lamina.thermo.inspect.listing"
local report = require "lamina.report"
local wording = require "lamina.wording"

local number = wording.number

local METHODS = {
  network = "A network, trained on plates simulated round the calibration, marked the defects.",
  anomalies = "Places that heat or cool unlike the rest were marked, with no model of the plate.",
}

local inspect_report = { csv = listing.csv }

---@param result table
---@return string
local function headline(result)
  local count = #result.defects
  local found = count == 0 and "No defects found"
    or ("%d defect%s found"):format(count, count > 1 and "s" or "")
  if result.fits_model then return found end
  if not result.calibration then return found .. (count > 0 and ", without depths" or "") end
  return found .. (count > 0 and "; depths are withheld, as" or ", but") .. " the fit is poor"
end

---@param result table
---@return string
function inspect_report.summary(result)
  local lines = #result.defects > 0 and listing.lines(result) or nil
  return wording.summary(headline(result) .. ".", result.reasons, lines)
end

---@param result table
---@return table[]
local function key_figures(result)
  local shown, largest, shallowest = {}, nil, nil
  local defects = result.defects
  for i, defect in ipairs(defects) do
    if not largest or defect.diameter > defects[largest].diameter then largest = i end
    if defect.depth and (not shallowest or defect.depth < defects[shallowest].depth) then
      shallowest = i
    end
  end
  local function show(label, value, unit, note)
    shown[#shown + 1] = { label = label, value = value, unit = unit, note = note }
  end
  if largest then
    local diameter = ("%.1f"):format(defects[largest].diameter)
    show("Largest diameter", diameter, result.unit, "Defect " .. largest)
  end
  if shallowest and result.fits_model then
    show("Least depth", ("%.2f"):format(defects[shallowest].depth), "mm", "Defect " .. shallowest)
  end
  if result.calibration then
    local misfit = report.number(100 * result.calibration.misfit, 2)
    show("Misfit of the model", misfit, "%", "of the peak rise")
  end
  return shown
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  local caveat = #result.defects == 0 and " A defect that is small for its depth can go unseen."
    or ""
  local status = result.calibration and "warning" or "neutral"
  if result.fits_model then status = #result.defects == 0 and "good" or "bad" end
  page:answer {
    status = status,
    headline = headline(result),
    text = METHODS[result.method] .. caveat,
    reasons = result.reasons,
    figures = key_figures(result),
  }
end

---@param page lamina.report
---@param result table
local function defects(page, result)
  if #result.defects == 0 then return end
  local columns, rows = listing.cells(result)
  page:table {
    caption = "The defects. x and y count from the top left, and the diameter is that of a circle \z
      of the same area. A depth is that of the nearest face below the observed surface, with its \z
      90% interval.",
    columns = columns,
    rows = rows,
  }
end

---@param page lamina.report
---@param result table
---@param film table
---@param reference lamina.sound_reference
---@param view lamina.contrast_view
local function recording(page, result, film, reference, view)
  local outlines = {}
  for i, defect in ipairs(result.defects) do
    outlines[i] = { points = defect.outline, label = tostring(i) }
  end
  page:section "The recording"
  page:viewer {
    frames = film.frames,
    times = film.times,
    timed = film.timed,
    frame = (view.first + view.last) // 2,
    label = film.kelvin and "Temperature" or "Level",
    unit = film.kelvin and "K" or nil,
    pixel = result.rig.pixel,
    reference = {
      curve = reference.curve,
      gain = reference.gain,
      offset = reference.offset,
      label = "Sound material",
    },
    outlines = outlines,
    caption = "Drag the slider and point at the picture, or use the arrow keys on either. The \z
      sound curve is the mean outside the defects, scaled to the heating at that place.",
  }
end

---@param page lamina.report
---@param result table
---@param seen table
local function detection(page, result, seen)
  page:section "Detection"
  page:figure {
    figures.probability(result, seen.probability),
    caption = "Outlines follow the level 0.5. Fainter marks deserve a look in the recording.",
  }
  local training = result.training
  if not training then return end
  page:facts {
    { "Simulated plates", training.plates },
    { "Training steps", training.steps },
    { "IoU in simulation", number(training.iou) },
    { "Depth error there", number(training.depth_error) .. " mm" },
  }
end

---@param page lamina.report
---@param result table
---@param seen table
local function calibration(page, result, seen)
  local fitted, fit = result.calibration, seen.fit
  if not fitted then return end
  page:section "Calibration"
  page:facts {
    { "Start of heating", number(fitted.start) .. " s" },
    { "Diffusivity, fitted", number(fitted.diffusivity) .. " mm²/s" },
    { "Diffusivity, stated", number(fitted.stated_diffusivity) .. " mm²/s" },
    { "Losses from each face", number(fitted.losses) .. " W/(m² K)" },
  }
  if not (fit and fit.areas) then return end
  local curves, differences = figures.area_curves(seen.film, fit)
  page:figure { curves, differences, caption = "Mean curves of the areas that are marked below." }
  page:figure {
    figures.correlation(result, fit),
    figures.lamp(result, fit),
    caption = "The model is of a sound plate, so each pixel's correlation with it falls over a \z
      defect. The pattern of the light is fitted to the sound pixels.",
  }
end

---@param page lamina.report
---@param result table
---@param gallery table[]
local function classics(page, result, gallery)
  if #gallery == 0 then return end
  local plots = { columns = 3, caption = "Views that need no model and no training." }
  local notes, titles = {}, {} -- neighbours share a note that is the same
  for i, entry in ipairs(gallery) do
    plots[i] = figures.classic(result, entry)
    titles[#titles + 1] = entry.title
    if i == #gallery or gallery[i + 1].note ~= entry.note then
      notes[#notes + 1], titles = ("%s. %s"):format(table.concat(titles, "; "), entry.note), {}
    end
  end
  page:section("Classic images"):figure(plots):list(notes)
end

---@param page lamina.report
---@param result table
---@param film table
local function set_up(page, result, film)
  local rig, facts = result.rig, {}
  local function fact(name, value, unit)
    if value == nil then return end
    facts[#facts + 1] = { name, unit and report.number(value) .. " " .. unit or value }
  end
  fact("Format", film.format)
  fact("Frames", result.frames)
  fact("Pixels", ("%d × %d"):format(result.columns, result.rows))
  fact("Frame rate", rig.rate or film.rate, "Hz")
  fact("Pixel size", rig.pixel, "mm")
  fact("Noise", film.noise, film.kelvin and "K" or "levels")
  fact("Dead pixels, filled in", film.dead and #film.dead:find())
  fact("Material", rig.material and rig.material.name)
  fact("Thickness", rig.thickness, "mm")
  fact("Heating", rig.heating, "s")
  fact("Mode", rig.mode)
  page:section("Set-up"):facts(facts)
end

---@param result table
---@param seen table the film, the fit, the probability, the labels and the gallery
---@return lamina.report
---@return lamina.figure picture the defects' numbered outlines over the frames that show them best
function inspect_report.page(result, seen)
  local page = report.new { title = "Thermographic inspection", subtitle = seen.film.name }
  local reference = contrast.reference(seen.film.frames, seen.labels)
  local view = contrast.clearest(seen.film.frames, seen.labels, reference)
  local picture = figures.annotated(result, seen.film, view)
  answer(page, result)
  page:figure {
    picture,
    caption = "Red is warmer than sound material, and blue cooler. Strong defects may run off \z
      the scale.",
  }
  defects(page, result)
  recording(page, result, seen.film, reference, view)
  detection(page, result, seen)
  calibration(page, result, seen)
  classics(page, result, seen.gallery)
  set_up(page, result, seen.film)
  return page, picture
end

return inspect_report
