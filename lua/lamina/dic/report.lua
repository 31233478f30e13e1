-- What `lamina dic` tells its user.
local array = require "lamina.array"
local gauge = require "lamina.dic.gauge"
local lamina = require "lamina"
local plot = require "lamina.plot"
local report = require "lamina.report"

local number = report.number

local GOOD_SHARE, POOR_SHARE = 0.9, 0.25 -- of valid points
local STRAINS = { "exx", "eyy", "exy" }
local STRAIN_TITLES = { exx = "Strain along x", eyy = "Strain along y", exy = "Shear strain" }
local MEASURES = {
  small = "small strain: exx = du/dx, eyy = dv/dy and exy = (du/dy + dv/dx) / 2",
  green_lagrange = "Green-Lagrange strain, E = (FᵀF − I) / 2, which a rotation leaves alone",
}

local run_report = {}

---@param share number
---@param digits? integer
---@return string
local function percent(share, digits)
  return share == share and number(100 * share, digits or 3) .. "%" or number(share)
end

---To ten microstrain, so that a mean of next to nothing reads as zero.
---@param strain number
---@return string
local function strain_text(strain) return percent((strain + 5e-6) // 1e-5 * 1e-5) end

---@param result table
---@param length number
---@return string
local function length_text(result, length) return number(length, 3) .. " " .. result.unit end

---The reasons for which points of a frame fail, the commonest first.
---@param frame table
---@return { code: integer, name: string, text: string, count: integer }[]
local function failures_of(frame)
  local found = {}
  for code, reason in ipairs(lamina.dic.REASONS) do
    local count = frame.failures[reason.name] or 0
    if count > 0 then
      found[#found + 1] = { code = code, name = reason.name, text = reason.text, count = count }
    end
  end
  table.sort(
    found,
    function(a, b) return a.count == b.count and a.code < b.code or a.count > b.count end
  )
  return found
end

---The last frame that has a valid point, and its number.
---@param result table
---@return table frame, integer index
local function shown_frame(result)
  local index = #result.frames
  while index > 1 and result.frames[index].points == 0 do
    index = index - 1
  end
  return result.frames[index], index
end

---@param result table
---@return string
function run_report.nothing_valid(result)
  local frame = result.frames[1]
  local message = "no point of '%s' matches the reference; the commonest reason: %s"
  return message:format(frame.file, failures_of(frame)[1].text)
end

---@param result table
---@return string[]
local function cautions(result)
  local frame, index = shown_frame(result)
  local found = {}
  if index < #result.frames then
    found[1] = ("No point is valid after frame %d of %d."):format(index, #result.frames)
  end
  if frame.valid_share < GOOD_SHARE then
    local text = "%s of the points fail. The commonest reason: %s. If they lie off the \z
      specimen, a region of interest or a mask leaves them out."
    found[#found + 1] = text:format(percent(1 - frame.valid_share, 2), failures_of(frame)[1].text)
  end
  return found
end

---@param result table
---@return string
function run_report.summary(result)
  local frame, index = shown_frame(result)
  local settings, mean = result.settings, frame.mean
  local lines = {
    ("%s%d of %d points are valid (%s), with radius %d, step %d and strain radius %g."):format(
      #result.frames > 1 and ("Frame %d: "):format(index) or "",
      frame.points,
      result.attempted,
      percent(frame.valid_share),
      settings.radius,
      settings.step,
      settings.strain_radius
    ),
    ("Mean strain: exx %s, eyy %s, exy %s. Noise at a point: %s, over a gauge of %s."):format(
      strain_text(mean.exx),
      strain_text(mean.eyy),
      strain_text(mean.exy),
      percent(frame.strain_noise, 2),
      length_text(result, result.gauge_length)
    ),
    table.unpack(cautions(result)),
  }
  return table.concat(lines, "\n")
end

---@param page lamina.report
---@param result table
local function answer(page, result)
  local frame, index = shown_frame(result)
  local reasons = cautions(result)
  page:answer {
    status = frame.valid_share < POOR_SHARE and "bad" or #reasons > 0 and "warning" or "good",
    headline = ("The mean strain%s is %s along x and %s along y"):format(
      #result.frames > 1 and (" in frame %d"):format(index) or "",
      strain_text(frame.mean.exx),
      strain_text(frame.mean.eyy)
    ),
    text = ("x runs right and y down from the top left pixel of the reference photograph; u and v \z
      are the displacements along them. The measure is %s."):format(
      MEASURES[result.settings.measure]
    ),
    reasons = reasons,
    figures = {
      {
        label = "Valid points",
        value = percent(frame.valid_share),
        note = ("%d of %d"):format(frame.points, result.attempted),
      },
      { label = "Mean shear exy", value = strain_text(frame.mean.exy) },
      { label = "Strain noise", value = percent(frame.strain_noise, 2), note = "at one point" },
      {
        label = "Gauge length",
        value = number(result.gauge_length, 3),
        unit = result.unit,
        note = "behind each strain",
      },
    },
  }
end

---@param page lamina.report
---@param result table
---@param field lamina.dic_field
---@param backdrop lamina.dic_backdrop
local function field_maps(page, result, field, backdrop)
  local frame, columns = shown_frame(result), backdrop.columns
  local step = result.settings.step * (result.pixel or 1)
  local function map(name, title, unit, signed)
    local values = unit == "%" and 100 * field[name] or field[name]
    local o = { title = title, values = values, label = name, unit = unit, signed = signed }
    return backdrop:map(field, step, o)
  end
  local strains = { columns = columns }
  for i, name in ipairs(STRAINS) do
    strains[i] = map(name, STRAIN_TITLES[name], "%", true)
  end
  strains.caption = ("Strain in %s, drawn where each point lies in the reference photograph. \z
    The colour bars leave out the most extreme 1%% of the points."):format(
    frame.file:match "[^/]*$"
  )
  page:section("Strain"):figure(strains)
  page:section("Displacement"):figure {
    map("u", "Displacement along x", result.unit),
    map("v", "Displacement along y", result.unit),
    columns = columns,
    caption = "Displacement from the reference photograph. A positive v is downward.",
  }
  local failures, rows = failures_of(frame), {}
  local matches = { map("correlation", "Correlation"), columns = columns }
  matches[2] = #failures > 0 and backdrop:failures(field, step, failures) or nil
  matches.caption = "A correlation of 1 is a perfect match. "
    .. (#failures > 0 and "Failed points have no displacement or strain." or "No point fails.")
  page:section("Quality of the match"):figure(matches)
  for i, failure in ipairs(failures) do
    rows[i] =
      { failure.name, failure.text, failure.count, percent(failure.count / result.attempted, 2) }
  end
  if #rows > 0 then
    page:table { columns = { "Reason", "Meaning", "Points", "Share" }, rows = rows }
  end
end

---@param page lamina.report
---@param frames table[]
local function history(page, frames)
  local function panel(title, y)
    return plot.figure { title = title, x = "Frame", y = y, height = 260 }
  end
  local function line(figure, label, value_of)
    local values = {}
    for i, frame in ipairs(frames) do
      values[i] = 100 * value_of(frame)
    end
    return figure:line { y = values, label = label, markers = #frames <= 30 }
  end
  local strain = panel("Mean strain", { label = "Strain", unit = "%" })
  for _, name in ipairs(STRAINS) do
    line(strain, name, function(frame) return frame.mean[name] end)
  end
  local valid = panel("Valid points", { label = "Share", unit = "%", range = { 0, 105 } })
  line(valid, nil, function(frame) return frame.valid_share end)
  page
    :section("Course of the test")
    :figure { strain, valid, caption = "Means are over each frame's valid points." }
end

---@param page lamina.report
---@param frames table[]
local function frame_table(page, frames)
  local rows = {}
  for i, frame in ipairs(frames) do
    rows[i] = {
      i,
      frame.file:match "[^/]*$" .. (frame.updated and " *" or ""),
      percent(frame.valid_share),
      strain_text(frame.mean.exx),
      strain_text(frame.mean.eyy),
      strain_text(frame.mean.exy),
      percent(frame.strain_noise, 2),
    }
  end
  page:section("Frames"):table {
    columns = { "Frame", "File", "Valid", "Mean exx", "Mean eyy", "Mean exy", "Strain noise" },
    rows = rows,
    caption = "A star marks a frame for which the reference is updated.",
  }
end

---The period above which more than `share` of every wave is kept.
---@param periods lamina.array
---@param kept lamina.array
---@param share number
---@return number
local function period_keeping(periods, kept, share)
  local i = #kept - 1
  while i > 1 and kept[i] > share do
    i = i - 1
  end
  return periods[i] + (share - kept[i]) / (kept[i + 1] - kept[i]) * (periods[i + 1] - periods[i])
end

---@param page lamina.report
---@param result table
local function resolution(page, result)
  local frame = shown_frame(result)
  local periods = gauge.length(result.settings) * 10 ^ array.linspace(-0.6, 1, 81)
  local displacement, strain = gauge.response(result.settings, periods)
  periods = periods * (result.pixel or 1)
  local figure = plot.figure {
    x = { label = "Period of the wave", unit = result.unit, log = true },
    y = { label = "Amplitude kept", unit = "%" },
    width = 560,
    height = 260,
  }
  figure:line { x = periods, y = 100 * displacement, label = "Displacement" }
  figure:line { x = periods, y = 100 * strain, label = "Strain" }
  page:section "Resolution and noise"
  page:text(
    ("These settings keep 90%% of a strain wave with a period of %s, and half of one of %s. \z
    Finer detail, such as thin layers or the peak at a notch, is smoothed away. A smaller radius \z
    or strain radius, or quadratic subsets, keep more of it and add noise."):format(
      length_text(result, period_keeping(periods, strain, 0.9)),
      length_text(result, period_keeping(periods, strain, 0.5))
    )
  )
  page:figure {
    figure,
    caption = "The share of a sine wave's amplitude that the \z
    measurement keeps.",
  }
  page:text(
    ("At a typical point, the noise is %s %s in displacement and %s in exx and eyy: one \z
    standard deviation, estimated from what the matches leave unexplained. It is larger at edges, \z
    and leaves out lens distortion and motion towards the camera. Two photographs of the unloaded \z
    specimen measure it directly."):format(
      number(frame.displacement_noise, 2),
      result.unit,
      percent(frame.strain_noise, 2)
    )
  )
end

---@param page lamina.report
---@param speckle lamina.assessment
local function pattern(page, speckle)
  page:section("Speckle"):facts {
    { "Quality", speckle.quality },
    { "Size", number(speckle.size, 2) .. " px" },
    { "Coverage", percent(speckle.coverage, 2) },
    { "Contrast", number(speckle.contrast, 2) },
  }
  page:list(speckle.remarks)
end

---@param page lamina.report
---@param result table
local function method(page, result)
  local settings = result.settings
  page:section("Settings"):facts {
    { "Photographs", ("%d × %d px"):format(result.image.width, result.image.height) },
    { "Pixel", result.pixel and number(result.pixel) .. " mm" or "not given" },
    { "Grid", ("%d × %d nodes"):format(result.grid[2], result.grid[1]) },
    { "Subset", ("%s, radius %d px"):format(settings.subset, settings.radius) },
    { "Shape function", settings.shape },
    { "Step", settings.step .. " px" },
    { "Strain radius", number(settings.strain_radius) .. " nodes" },
    { "Reference", result.reference },
  }
end

---@param result table
---@param field lamina.dic_field of the last frame that has a valid point
---@param backdrop lamina.dic_backdrop
---@return lamina.report
function run_report.page(result, field, backdrop)
  local frames = result.frames
  local subject = #frames > 1 and #frames .. " photographs" or frames[1].file:match "[^/]*$"
  local page = report.new {
    title = "Digital image correlation",
    subtitle = ("%s against %s"):format(subject, result.reference:match "[^/]*$"),
  }
  answer(page, result)
  if #frames > 1 then history(page, frames) end
  field_maps(page, result, field, backdrop)
  resolution(page, result)
  if result.speckle then pattern(page, result.speckle) end
  method(page, result)
  if #frames > 1 then frame_table(page, frames) end
  return page
end

return run_report
