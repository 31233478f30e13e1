-- From photographs in files to a folder of results.
local advice = require "lamina.dic.advice"
local array = require "lamina.array"
local gauge = require "lamina.dic.gauge"
local lamina = require "lamina"
local maps = require "lamina.dic.maps"
local options = require "lamina.options"
local output = require "lamina.output"
local progress = require "lamina.progress"
local run_report = require "lamina.dic.report"
local stats = require "lamina.stats"

---@class lamina.dic_run_options: lamina.dic_options
---@field files string[] the reference, then the deformed images in their order
---@field mask? string|lamina.array non-zero inside the region
---@field paper? boolean take the settings that are not given from `dic.PAPER`
---@field pixel? number mm; without it, lengths are in pixels
---@field out? string the folder for the result, the report and the arrays
---@field quiet? boolean
---@field seed? integer taken by every command; nothing here is random

local RULES = {
  files = { "table", required = true },
  paper = { "boolean", false },
  pixel = { "positive" },
  out = { "string" },
  quiet = { "boolean", false },
  seed = { "integer" },
}
local SERIES_OPTIONS = { -- which dic.series checks
  "radius",
  "step",
  "strain_radius",
  "shape",
  "subset",
  "measure",
  "roi",
  "mask",
  "search",
  "least_correlation",
}
for _, key in ipairs(SERIES_OPTIONS) do
  RULES[key] = { "any" }
end

local MOTION = { "u", "v", "exx", "eyy", "exy" }
local FRAME_ARRAYS = { "correlation", "reason", table.unpack(MOTION) }
local LENGTHS = { "x", "y", "u", "v" }

---@param o lamina.dic_run_options
---@return lamina.dic_options
local function series_options(o)
  local chosen = {}
  for _, key in ipairs(SERIES_OPTIONS) do
    chosen[key] = o[key]
  end
  for key, value in pairs(o.paper and lamina.dic.PAPER or {}) do
    chosen[key] = chosen[key] or value
  end
  local mask = o.mask
  if type(mask) == "string" then chosen.mask = lamina.io.image(mask) end
  return chosen
end

---Reads every photograph once, so that a bad last one does not cost the work on the others.
---@param files string[]
---@param quiet boolean
local function check_files(files, quiet)
  if #files < 2 then
    error("option 'files' needs a reference and at least one deformed image", 0)
  end
  local bar <close> = progress.start("files checked", #files, quiet or #files == 2)
  local wanted
  for i, path in ipairs(files) do
    local picture <close> = lamina.io.image(path)
    local size = ("%d x %d"):format(picture:size(2), picture:size(1))
    wanted = wanted or size
    if size ~= wanted then
      error(("'%s' has %s pixels, but the reference has %s"):format(path, size, wanted), 0)
    elseif picture:min() == picture:max() then
      error(("'%s' is blank or saturated: all its pixels are alike"):format(path), 0)
    end
    bar:update(i)
  end
end

---@param o lamina.dic_run_options
---@return lamina.output_folder
local function open_folder(o)
  local inputs = table.move(o.files, 1, #o.files, 1, {})
  inputs[#inputs + 1] = type(o.mask) == "string" and o.mask or nil
  local folder = output.open(o.out, { inputs = inputs })
  for _, name in ipairs { "x", "y", table.unpack(FRAME_ARRAYS) } do
    folder:path(name .. ".npy")
  end
  return folder
end

---@param statistic fun(values: lamina.array): number
---@param values lamina.array
---@return number NaN if no value is finite
local function of_finite(statistic, values)
  local finite <close> = values:select(values:isfinite())
  return #finite > 0 and statistic(finite) or 0 / 0
end

---@param field lamina.dic_field with its lengths in the result's unit
---@param file string
---@param scale number of a pixel
---@param noise_gain number
---@return table frame as in result.json
local function describe(field, file, scale, noise_gain)
  local noise = of_finite(stats.median, field.uncertainty)
  local frame = {
    file = file,
    points = field.valid,
    valid_share = field.valid / field.attempted,
    failures = {},
    mean = {},
    correlation = of_finite(stats.median, field.correlation:select(field.reason:eq(0))),
    displacement_noise = noise * scale,
    strain_noise = noise * noise_gain,
    updated = field.updated,
  }
  for code, reason in ipairs(lamina.dic.REASONS) do
    if reason.name ~= "outside" then
      frame.failures[reason.name] = math.tointeger(field.reason:eq(code):sum())
    end
  end
  for _, name in ipairs(MOTION) do
    frame.mean[name] = of_finite(field[name].mean, field[name])
  end
  return frame
end

---Correlates the photographs in turn, holding one at a time.
---@param series lamina.dic_series
---@param o lamina.dic_run_options
---@param keep fun(field: lamina.dic_field)
---@return table[] frames
local function correlate_all(series, o, keep)
  local bar <close> = progress.start("frames", #o.files - 1, o.quiet)
  local frames, scale, noise_gain = {}, o.pixel or 1, nil
  for i = 2, #o.files do
    collectgarbage() -- the last frame's arrays, before this one's are made
    local picture <close> = lamina.io.image(o.files[i])
    local field = series:next(picture)
    for _, name in ipairs(LENGTHS) do
      field[name] = field[name] * scale
    end
    noise_gain = noise_gain or gauge.noise_gain(field.settings)
    frames[i - 1] = describe(field, o.files[i], scale, noise_gain)
    keep(field)
    bar:update(i - 1, ("%.0f%% of points valid"):format(100 * frames[i - 1].valid_share))
  end
  return frames
end

---Measures displacement and strain in photographs, and writes them with a report.
---
---    local result = lamina.dic.run { files = { "unloaded.tif", "loaded.tif" }, out = "out/dic" }
---@param given lamina.dic_run_options
---@return table result as in result.json
---@return string summary
return function(given)
  local o = options.read(given, RULES)
  check_files(o.files, o.quiet)
  local folder, chosen = o.out and open_folder(o), series_options(o)
  local reference = lamina.io.image(o.files[1])
  local series <close> = lamina.dic.series(reference, chosen)
  -- With a radius, a region may be too thin to show its speckle, and still be measured.
  local assessed, speckle = pcall(advice.assess_around, reference, chosen)
  local result = {
    reference = o.files[1],
    image = { width = reference:size(2), height = reference:size(1) },
    unit = o.pixel and "mm" or "px",
    pixel = o.pixel,
    reasons = lamina.dic.REASONS,
    speckle = assessed and speckle or nil,
  }
  local backdrop = maps.backdrop(reference, o.roi, o.pixel)
  reference:close()

  local arrays = {}
  local shown ---@type lamina.dic_field
  result.frames = correlate_all(series, o, function(field)
    if field.valid > 0 or not shown then shown = field end
    for _, name in ipairs(folder and FRAME_ARRAYS or {}) do
      if #o.files == 2 then
        arrays[name] = field[name]
      else
        arrays[name] = arrays[name] or array.spool(o.out)
        arrays[name]:append(field[name])
      end
    end
  end)
  series:close()
  if shown.valid == 0 then error(run_report.nothing_valid(result), 0) end
  result.points, result.attempted = result.frames[#result.frames].points, shown.attempted
  result.settings, result.grid = shown.settings, shown.u:shape()
  result.gauge_length = gauge.length(shown.settings) * (o.pixel or 1)
  if folder then
    arrays.x, arrays.y = shown.x, shown.y
    local page = run_report.page(result, shown, backdrop)
    folder:write { result = result, report = page, arrays = arrays }
    for _, written in pairs(arrays) do
      written:close()
    end
  end
  return result, run_report.summary(result)
end
