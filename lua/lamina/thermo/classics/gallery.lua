-- Chooses the times and frequencies at which a report shows the classic images of a recording.
local array = require "lamina.array"
local classics = require "lamina.thermo.classics"
local course = require "lamina.thermo.film.course"
local image = require "lamina.image"
local stats = require "lamina.stats"

---@class lamina.gallery_picture
---@field title string
---@field values lamina.array [row, col]
---@field note string

local STAGES, DEGREE, TREND_DEGREE = 16, 4, 4
local HARMONICS = { 1, 3 }
local WARM = 0.1 -- of the peak rise: the logarithm of less is mostly noise

---@param film lamina.film
---@param time number
---@return string
local function moment(film, time)
  return film.timed and ("%.3g s"):format(time) or ("frame %.0f"):format(time)
end

---How far the tails of an image's detail stand out from its bulk.
---@param values lamina.array
---@return number
local function prominence(values)
  local sample = values:slice({ 1, -1, 2 }, { 1, -1, 2 })
  local detail = image.remove_background(sample, { sigma = 1 + #sample / 16 })
  local levels = stats.quantile(image.gaussian(detail, { sigma = 1 }):abs(), { 0.5, 0.995 })
  return levels[1] > 0 and levels[2] / levels[1] or 0
end

---@param maps lamina.array|lamina.array[]
---@return integer
local function most_prominent(maps)
  local scores = {}
  for i = 1, #maps do
    scores[i] = prominence(maps[i])
  end
  return array.from(scores):argmax()
end

---@param film lamina.film
---@param found lamina.thermo_course
---@return lamina.gallery_picture[]
local function contrast(film, found)
  local means, times = course.stages(film, found, STAGES)
  local degree = math.min(TREND_DEGREE, means:size(2) - 1, means:size(3) - 1)
  local maps = image.detrend(means - (found.baseline or 0), { degree = degree })
  local best = found.baseline and 1 + most_prominent(maps:slice { 2, -1 }) or most_prominent(maps)
  local note = "The rise less a smooth surface, which also takes some of a very large defect."
  return {
    { title = "Contrast at " .. moment(film, times[best]), values = maps[best], note = note },
  }
end

---The longer of warming and cooling is fitted, since one polynomial cannot follow the switch.
---@param film lamina.film
---@param found lamina.thermo_course
---@return lamina.gallery_picture[]
local function reconstruction(film, found)
  if not found.baseline then return {} end
  local times, rise = film.times, found.mean - found.baseline:mean()
  local warm = rise:gt(WARM * rise:max()) * times:gt(found.start)
  local warming, cooling =
    (warm * times:le(found.stop)):find(), (warm * times:gt(found.stop)):find()
  local used = #warming > #cooling and warming or cooling
  if #used < 2 * DEGREE then return {} end
  local span = { used[1], used[#used] }
  local fit = classics.tsr(film.frames:slice(span), {
    times = times:slice(span) - found.start,
    baseline = found.baseline,
    degree = DEGREE,
    floor = 0.01 * WARM * rise:max(),
  })
  local ages, pictures = (fit.middle + fit.reach * array.linspace(-0.6, 0.6, 5)):exp(), {}
  for order, name in ipairs { "slope", "curvature" } do
    local maps = {}
    for i = 1, #ages do
      maps[i] = fit:derivative(ages[i], order)
    end
    local best = most_prominent(maps)
    pictures[order] = {
      title = ("TSR %s at %s"):format(name, moment(film, found.start + ages[best])),
      values = maps[best],
      note = ("The %s of each pixel's rise on log-log axes. The lamp's pattern cancels."):format(
        name
      ),
    }
  end
  return pictures
end

---@param film lamina.film
---@param found lamina.thermo_course
---@return lamina.gallery_picture[]
local function phases(film, found)
  local span, pictures = { math.min(found.first, #film.times - 2), -1 }, {}
  local times = film.times:slice(span) - found.start
  local period = (times[#times] - times[1]) * #times / (#times - 1)
  local harmonics = #times >= 4 * HARMONICS[#HARMONICS] and HARMONICS or { 1 }
  local frequencies = array.from(harmonics) / period
  local phase =
    classics.phase(film.frames:slice(span), { times = times, frequencies = frequencies })
  for i = 1, #phase do
    local usual = math.atan(phase[i]:sin():sum(), phase[i]:cos():sum())
    pictures[i] = {
      title = ("Phase at %.3g %s"):format(frequencies[i], film.timed and "Hz" or "cycles a frame"),
      values = (phase[i] - usual + math.pi) % (2 * math.pi) - math.pi,
      note = "Radians from the mean phase. A lower frequency sees deeper.",
    }
  end
  return pictures
end

---@param film lamina.film
---@return lamina.gallery_picture[]
local function components(film)
  local maps, pictures =
    classics.components(film.frames, { count = math.min(4, #film.frames - 1) }), {}
  for i = 2, #maps do
    pictures[i - 1] = {
      title = "Principal component " .. i,
      values = maps[i],
      note = "How much each pixel's curve departs from the common one in this way; either sign.",
    }
  end
  return pictures
end

---@param film lamina.film
---@param start? number
---@param heating? number
---@return lamina.gallery_picture[]
return function(film, start, heating)
  local found, gallery = course.of(film, start, heating), {}
  for _, method in ipairs { contrast, reconstruction, phases, components } do
    local pictures = method(film, found)
    table.move(pictures, 1, #pictures, #gallery + 1, gallery)
  end
  return gallery
end
