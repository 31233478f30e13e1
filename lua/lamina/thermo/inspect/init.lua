-- From a thermal recording to the defects of the plate.
local anomalies = require "lamina.thermo.anomalies"
local array = require "lamina.array"
local calibration = require "lamina.thermo.calibration"
local channels = require "lamina.thermo.detector.channels"
local contrast = require "lamina.thermo.inspect.contrast"
local detector = require "lamina.thermo.detector"
local film = require "lamina.thermo.film"
local findings = require "lamina.thermo.findings"
local gallery = require "lamina.thermo.classics.gallery"
local image = require "lamina.image"
local inspect_report = require "lamina.thermo.inspect.report"
local options = require "lamina.options"
local output = require "lamina.output"
local rig = require "lamina.thermo.rig"
local scene = require "lamina.thermo.detector.scene"
local stats = require "lamina.stats"
local study = require "lamina.study"

local LEAST_SIDE = 8 -- merged pixels

---@class lamina.inspect_options: lamina.thermal_rig, lamina.detector_options
---@field file string a thermal recording
---@field material? string|table a name, values, or a Lua file that returns them
---@field reading? table options of `io.read`

local RULES = options.join(study.RULES, rig.RULES, detector.RULES, {
  file = { "string", required = true },
  reading = { "table" },
})

---@param frames lamina.array
---@param side integer
---@return lamina.array means of squares of that side; a remainder is left out
local function merged(frames, side)
  if side == 1 then return frames end
  local rows, columns = frames:size(2) // side, frames:size(3) // side
  local whole = frames:slice({}, { 1, rows * side }, { 1, columns * side })
  return whole:reshape({ #frames, rows, side, columns, side }):mean(5):mean(3):astype "f32"
end

---Each pixel's temperature before the heating, as far as the frames until then tell it above their
---noise. Later ones will not do, however cold they look: heat comes early through a hole.
---@param recording lamina.film
---@param times lamina.array since the heating began
---@param ambient number
---@return lamina.array|number
local function baseline(recording, times, ambient)
  local counts = recording.counts * times:le(0)
  if not counts:any() then return ambient end
  local offsets = contrast.mean_frame(recording.frames, counts) - ambient
  local smooth = image.gaussian(offsets, { sigma = 8 })
  local noise = recording.noise ^ 2 / counts:sum()
  local real = math.max(0, 1 - 1.1 * noise / ((offsets - smooth):var() + 1e-20))
  return ambient + smooth + (offsets - smooth) * real
end

---@param recording lamina.film
---@param fit lamina.calibration
---@param stated lamina.whole_rig
---@param o lamina.inspect_options
---@return lamina.inspection
---@return table training
local function by_network(recording, fit, stated, o)
  local times, shape = recording.times - fit.start, recording.frames[1]:shape()
  local facts = {
    diffusivity = fit.diffusivity,
    losses = fit.losses,
    noise = recording.noise / stats.median(fit.curve:select(times:gt(0.3 * times:max()))),
    interval = 1 / stated.rate,
    span = { times[1], times[#times] },
  }
  local s = scene.new(stated, facts)
  if math.min(table.unpack(shape)) < LEAST_SIDE * s.merged then
    error(
      "the view is too small to inspect: check the option 'pixel' and the option 'thickness'",
      0
    )
  end
  local rise = scene.bin(s, recording.frames, times) - baseline(recording, times, fit.ambient)
  local bins = merged(rise:astype "f32", s.merged)
  local noise = recording.noise / s.merged / channels.late(s, bins):mean()
  local inputs = channels.of(s, bins, { diffusivity = fit.diffusivity, noise = noise })
  local network = detector.for_scene(s, o)
  local found =
    network:inspect(inputs, { shape = shape, pixel = stated.pixel, mask = channels.lit(s, rise) })
  local about = network.about
  for _, defect in ipairs(found.defects) do
    local margin = about.margin * defect.scale
    defect.depth_low, defect.depth_high =
      math.max(defect.depth - margin, 0), math.min(defect.depth + margin, s.thickness)
    defect.scale = nil
  end
  return found,
    { plates = about.plates, steps = about.steps, iou = about.iou, depth_error = about.depth_error }
end

---@param recording lamina.film
---@param stated lamina.thermal_rig
---@return string? reason why the recording cannot be simulated
local function unmodelled(recording, stated)
  local missing = rig.missing(stated)
  if not recording.kelvin then
    return "The recording holds grey levels and not temperatures, so it gives no depths."
  elseif #missing > 0 then
    return ("Depths need a simulation of the set-up, and these are not stated: %s."):format(
      table.concat(missing, ", ")
    )
  end
end

---Finds the defects in a recording. With a whole set-up it also gives their depths.
---
---    local result = lamina.thermo.inspect {
---      file = "recording.seq", material = "PLA", thickness = 4, pixel = 0.3, heating = 10,
---      mode = "reflection", out = "out/inspect",
---    }
---@param given lamina.inspect_options
---@return table result as in result.json
---@return string summary
---@return { probability: lamina.array, labels: lamina.array } maps label i is defect i
return function(given)
  local o = options.read(given, RULES)
  local stated = rig.of(o)
  local recording = film.open(o.file, { rate = o.rate, reading = o.reading, quiet = o.quiet })
  local folder = o.out and output.open(o.out, { inputs = { o.file, o.material } })
  stated.rate = recording.rate
  local result = {
    file = o.file,
    rig = stated,
    frames = math.tointeger(recording.counts:sum()),
    rows = recording.frames:size(2),
    columns = recording.frames:size(3),
    unit = stated.pixel and "mm" or "px",
    reasons = { unmodelled(recording, stated) },
    seed = o.seed,
  }
  ---@cast stated lamina.whole_rig
  local fit = #result.reasons == 0 and calibration.fit(recording, stated) or nil
  if fit then
    result.reasons = fit.reasons
    result.calibration = {
      start = fit.start,
      diffusivity = fit.diffusivity,
      stated_diffusivity = fit.stated_diffusivity,
      losses = fit.losses,
      misfit = fit.misfit,
    }
  end
  result.fits_model = fit and fit.fits or false
  local found, start = {}, result.fits_model and result.calibration.start or nil
  if fit and fit.fits then
    result.method, found, result.training = "network", by_network(recording, fit, stated, o)
  else
    result.method, found.probability = "anomalies", anomalies.find(recording)
    found.labels, found.defects = findings.of(found.probability, { pixel = stated.pixel })
  end
  result.defects = found.defects
  local maps = { probability = array.from(found.probability, "f32"), labels = found.labels }
  if folder then
    local page, picture = inspect_report.page(result, {
      film = recording,
      fit = fit,
      probability = maps.probability,
      labels = maps.labels,
      gallery = gallery(recording, start, start and stated.heating),
    })
    local files =
      { ["defects.csv"] = inspect_report.csv(result), ["defects.png"] = picture:render "png" }
    folder:write { result = result, report = page, arrays = maps, files = files }
  end
  return result, inspect_report.summary(result), maps
end
