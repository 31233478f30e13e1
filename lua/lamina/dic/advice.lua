-- What to know before a test: how good the speckle is, and which settings suit it.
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
    remark = "The speckles are only %.1f px across, and under 3 px they bias the displacements: "
      .. "move closer or spray larger drops.",
  },
  {
    measure = "size",
    limits = { 10, 25 },
    remark = "The speckles are %.1f px across, which needs large subsets: "
      .. "a finer pattern would resolve more detail.",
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
    remark = "%.0f%% of the pattern is pure white or pure black, which biases the displacements: "
      .. "change the exposure or remove the glare.",
  },
}

local QUALITIES = { "good", "fair", "poor" }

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

---Settings for a pattern: a subset of five or six speckles and at least 21 pixels across, a step of
---a third of its radius, and a strain window about as wide as the subset.
---@param assessment { size: number }
---@return { radius: integer, step: integer, strain_radius: integer }
function advice.suggest(assessment)
  local size = type(assessment) == "table" and assessment.size
  if type(size) ~= "number" or not (size > 0 and size < 2 ^ 31) then
    error("expected an assessment with a speckle size, as dic.assess gives", 2)
  end
  local radius = math.max(10, math.floor(2.5 * size + 2.5))
  local step = (radius + 1) // 3
  return { radius = radius, step = step, strain_radius = math.ceil(radius / step) }
end

return advice
