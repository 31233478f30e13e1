-- What to know before a test: how good the speckle is, which settings suit it, and what they
-- can resolve.
local array = require "lamina.array"
local gauge = require "lamina.dic.gauge"
local options = require "lamina.options"
local pattern = require "lamina.dic.pattern"

local advice = {}

---@class lamina.assessment: lamina.pattern
---@field quality "good"|"fair"|"poor"
---@field remarks string[] a sentence for each shortcoming

-- A measure is fair once it is past its first limit, and poor past its second.
local FAULTS = {
  {
    measure = "size",
    limits = { 3, 2 },
    remark = "The speckles are only %.1f px across, and under 3 px they bias the \z
      displacements: move closer or spray larger drops.",
  },
  {
    measure = "size",
    limits = { 10, 25 },
    remark = "The speckles are %.1f px across, which needs large subsets: a finer pattern \z
      would resolve more detail.",
  },
  {
    measure = "contrast",
    limits = { 0.2, 0.08 },
    percent = true,
    remark = "The contrast is only %.0f%% of the grey scale: add light or expose for longer.",
  },
  {
    measure = "coverage",
    limits = { 0.25, 0.1 },
    percent = true,
    remark = "Only %.0f%% of the pattern is dark: aim for half.",
  },
  {
    measure = "coverage",
    limits = { 0.75, 0.9 },
    percent = true,
    remark = "As much as %.0f%% of the pattern is dark: aim for half.",
  },
  {
    measure = "saturated",
    limits = { 0.02, 0.15 },
    percent = true,
    remark = "%.0f%% of the pattern is pure white or pure black, which biases the \z
      displacements: change the exposure or remove the glare.",
  },
}

local QUALITIES = { "good", "fair", "poor" }
local LEAST_ASSESSED = 64 -- px

---Measures the speckled parts of a photograph, and judges them.
---@param picture lamina.array|table [row, col]
---@param given? { mask: (lamina.array|table)?, roi: integer[]? } `roi` is { x, y, width, height }
---@return lamina.assessment
function advice.assess(picture, given)
  local region = options.read(given, { mask = { "array" }, roi = { "table" } })
  local result = pattern.measure(picture, region) --[[@as lamina.assessment]]
  local worst = 1
  result.remarks = {}
  for _, fault in ipairs(FAULTS) do
    local value, fair, poor = result[fault.measure], table.unpack(fault.limits)
    local excess = (value - fair) / (poor - fair)
    if excess > 0 then
      table.insert(result.remarks, fault.remark:format(fault.percent and 100 * value or value))
      worst = math.max(worst, excess > 1 and 3 or 2)
    end
  end
  result.quality = QUALITIES[worst]
  return result
end

---A rectangle too thin to show the speckle's size is widened, as far as the picture allows. The
---tracker checks the one that the user gave.
---@param roi? integer[]
---@param reference lamina.array
---@return integer[]?
local function widened(roi, reference)
  if not roi or reference:rank() ~= 2 then return roi end
  local wide = table.move(roi, 1, #roi, 1, {})
  for axis = 1, 2 do
    local start, length, size = roi[axis], roi[axis + 2], reference:size(3 - axis)
    if math.type(start) and math.type(length) and length >= 1 and length < LEAST_ASSESSED then
      wide[axis + 2] = math.min(LEAST_ASSESSED, size)
      wide[axis] =
        math.max(0, math.min(start - (LEAST_ASSESSED - length) // 2, size - wide[axis + 2]))
    end
  end
  return wide
end

---The same as `assess`, for any region that a correlation takes.
---@param reference lamina.array
---@param o lamina.dic_options
---@return lamina.assessment
function advice.assess_around(reference, o)
  return advice.assess(reference, { mask = o.mask, roi = widened(o.roi, reference) })
end

---The step and the strain window that suit a subset, unless the step is given.
---@param radius integer
---@param step? integer
---@return { radius: integer, step: integer, strain_radius: number }
function advice.for_subset(radius, step)
  step = step or math.max(1, (radius + 1) // 3)
  local strain_radius = math.max(1.5, math.min(math.floor(radius / step + 0.5), 15))
  return { radius = radius, step = step, strain_radius = strain_radius }
end

---Settings for a pattern: a subset of five or six speckles and at least 21 pixels across, a step of
---a third of its radius, and a strain window about as wide as the subset.
---@param assessment { size: number }
---@return { radius: integer, step: integer, strain_radius: number }
function advice.suggest(assessment)
  local size = type(assessment) == "table" and assessment.size
  if type(size) ~= "number" or not (size > 0 and size < 2 ^ 31) then
    error("expected an assessment with a speckle size, as dic.assess gives", 2)
  end
  return advice.for_subset(math.max(10, math.floor(2.5 * size + 2.5)))
end

---@class lamina.resolution_options
---@field period number of the wave, in pixels
---@field radius integer of the subset, in pixels
---@field step integer pixels between grid nodes
---@field strain_radius number of the strain window, in grid nodes
---@field shape? "affine"|"quadratic"
---@field subset? "circle"|"square"

local RESOLUTION = {
  period = { "positive", required = true },
  radius = { "count", required = true },
  step = { "count", required = true },
  strain_radius = { "positive", required = true },
  shape = { { "affine", "quadratic" }, "affine" },
  subset = { { "circle", "square" }, "square" },
}

local LARGEST = { radius = 250, strain_radius = 200 } -- that a correlation takes

---The shares of a wave's amplitude that the settings keep. A negative share is a reversed wave.
---@param given lamina.resolution_options
---@return { displacement: number, strain: number }
function advice.resolution(given)
  local o = options.read(given, RESOLUTION)
  if o.period < 2 then error("a wave needs a period of at least 2 pixels, got " .. o.period, 2) end
  for key, largest in pairs(LARGEST) do
    if o[key] < 1 or o[key] > largest then
      error(("option '%s' must be from 1 to %d, got %s"):format(key, largest, o[key]), 2)
    end
  end
  local displacement, strain = gauge.response(o, array.from { o.period })
  return { displacement = displacement[1], strain = strain[1] }
end

return advice
