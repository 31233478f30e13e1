-- The plots of an inspection.
local array = require "lamina.array"
local plot = require "lamina.plot"
local report = require "lamina.report"
local stats = require "lamina.stats"

local CLIPPED = 0.002 -- the share of pixels beyond each end of a colour scale
local MOST_NUMBERS = 60 -- more would hide the picture
local MOST_AREAS = 6 -- the palette's colours that show on white

local figures = {}

---With a pixel size, mm from the top left corner; otherwise pixels from 0.
---@param result table
---@param index any a row or column from 0, or an array of them
---@return any
function figures.position(result, index)
  return result.rig.pixel and (index + 0.5) * result.rig.pixel or index
end

---@param values lamina.array
---@return number[]? range nil if there is nothing to span
local function robust_range(values)
  local finite = values:select(values:isfinite())
  if #finite == 0 then return nil end
  local ends = stats.quantile(finite, { CLIPPED, 1 - CLIPPED })
  return ends[1] < ends[2] and ends:totable() or nil
end

---@param result table
---@param title string
---@param heatmap table the options of the heat map, but for its edges
---@param width? number
---@return lamina.figure
local function map(result, title, heatmap, width)
  local unit = result.rig.pixel and "mm" or "px"
  local function edges(count)
    return { figures.position(result, -0.5), figures.position(result, count - 0.5) }
  end
  heatmap.x, heatmap.y = edges(result.columns), edges(result.rows)
  heatmap.range = heatmap.range or robust_range(heatmap.values)
  return plot
    .figure({
      title = title,
      x = { label = "x", unit = unit, range = heatmap.x },
      y = { label = "y", unit = unit, range = heatmap.y },
      aspect = "equal",
      width = width,
    })
    :heatmap(heatmap)
end

---Each number stands to the right of its outline's top, where it hides none of the defect.
---@param figure lamina.figure
---@param result table
local function outline_defects(figure, result)
  local corners = {}
  for i, defect in ipairs(result.defects) do
    corners[i] = array.concat {
      array.from(defect.outline),
      array.from { defect.outline[1], { 0 / 0, 0 / 0 } },
    }
  end
  if #corners == 0 then return end
  local path = figures.position(result, array.concat(corners))
  figure:line { x = path:slice({}, 1), y = path:slice({}, 2), colour = "black", width = 1 }
  for i = 1, math.min(#corners, MOST_NUMBERS) do
    local points = corners[i]:slice { 1, -2 }
    figure:text {
      x = figures.position(result, math.min(points:max(1)[1], result.columns - 1)),
      y = figures.position(result, math.max(points:min(1)[2], 0)),
      text = tostring(i),
      align = "left",
    }
  end
end

---The numbered outlines over the contrast.
---@param result table
---@param film table
---@param view lamina.contrast_view
---@return lamina.figure
function figures.annotated(result, film, view)
  local from, to = film.times[view.first], film.times[view.last]
  local when = report.number(from, 3) .. (to > from and " to " .. report.number(to, 3) or "")
  when = film.timed and when .. " s" or (to > from and "frames " or "frame ") .. when
  local ends = robust_range(view.values)
  local reach = ends and math.min(math.max(-ends[1], ends[2]), view.ceiling)
  local figure = map(result, "Contrast to sound material, " .. when, {
    values = view.values,
    colours = "diverging",
    range = reach and { -reach, reach },
    label = "Contrast",
    unit = film.kelvin and "K" or nil,
  }, 600)
  outline_defects(figure, result)
  return figure
end

---@param result table
---@param probability lamina.array
---@return lamina.figure
function figures.probability(result, probability)
  return map(result, "Probability of a defect", { values = probability, range = { 0, 1 } })
end

---@param result table
---@param entry { title: string, values: lamina.array }
---@return lamina.figure
function figures.classic(result, entry)
  return map(result, entry.title, { values = entry.values, colours = "grey" }, 320)
end

---@param result table
---@param fit table
---@return lamina.figure
function figures.lamp(result, fit)
  return map(result, "Absorbed light", { values = fit.lamp, colours = "thermal", unit = "W/m²" })
end

---The correlation map, with the areas whose curves are drawn.
---@param result table
---@param fit table
---@return lamina.figure
function figures.correlation(result, fit)
  local figure = map(result, "Correlation of measurement and model", { values = fit.correlation })
  local function span(pixels)
    return { figures.position(result, pixels[1] - 1.5), figures.position(result, pixels[2] - 0.5) }
  end
  for _, area in ipairs(fit.areas) do
    local x, y = span(area.columns), span(area.rows)
    figure:rectangle { x = x, y = y }
    figure:text { x = x[2], y = y[1], text = area.label, align = "left" }
  end
  return figure
end

---@param film table
---@param fit table
---@return lamina.figure curves, lamina.figure differences
function figures.area_curves(film, fit)
  local time, unit = { label = "Time", unit = "s" }, film.kelvin and "K" or nil
  local curves = plot.figure {
    title = "Measured, and the model dashed",
    x = time,
    y = { label = "Temperature", unit = unit },
  }
  local differences = plot.figure {
    title = "Measured less model",
    x = time,
    y = { label = "Difference", unit = unit },
  }
  differences:rule { y = 0, colour = "grey" }
  for i = 1, math.min(#fit.areas, MOST_AREAS) do
    local area = fit.areas[i]
    curves:line { x = film.times, y = area.measured, colour = i, label = area.label }
    curves:line { x = film.times, y = area.model, colour = "black", dash = true, width = 1 }
    differences:line { x = film.times, y = area.measured - area.model, colour = i, width = 1 }
  end
  return curves, differences
end

return figures
