-- Round values to mark on an axis, and their labels.
local text = require "lamina.plot.text"

local ticks = {}

---@class lamina.ticks
---@field [integer] { value: number, label: string? } a minor tick has no label
---@field exponent? integer the labels count in this power of ten
---@field offset? number the labels count from this value

local SLACK = 1e-9 -- keeps a tick that rounding puts just past an end

---@param value number
---@return integer
local function magnitude(value) return math.floor(math.log(value, 10) + SLACK) end

---The finest step of 1, 2 or 5 times a power of ten that makes at most `count` intervals.
local function round_step(low, high, count)
  local unit = 10.0 ^ magnitude((high - low) / count)
  local step = unit
  for _, factor in ipairs { 2, 5, 10 } do
    local coarser = factor * unit
    local leaves_two = math.floor(high / coarser + SLACK) > math.ceil(low / coarser - SLACK)
    if (high - low) / step <= count + SLACK or not leaves_two then break end
    step = coarser
  end
  return step
end

---@param low number
---@param high number
---@param count number the most intervals that there is room for
---@param whole? boolean whether only whole numbers make sense
---@return lamina.ticks
function ticks.linear(low, high, count, whole)
  local step = math.max(round_step(low, high, count), whole and 1 or 0)
  local result, offset = {}, 0.0
  if magnitude(math.max(-low, high)) - magnitude(step) >= 6 then
    local unit = 10.0 ^ (magnitude(high - low) + 1)
    offset = low // unit * unit
    result.offset = offset
  end
  local size = magnitude(math.max(offset - low, high - offset))
  local exponent = (size < -2 or size > 5) and (size + 1) // 3 * 3 or 0
  if exponent ~= 0 then result.exponent = exponent end
  local decimals = math.max(exponent - magnitude(step), 0)
  for i = math.ceil((low - offset) / step - SLACK), math.floor((high - offset) / step + SLACK) do
    local label = text.fixed(i * step / 10.0 ^ exponent, decimals)
    result[#result + 1] = { value = offset + i * step, label = label }
  end
  return result
end

---@param low number
---@param high number
---@param count number the most intervals that there is room for
---@return lamina.ticks
function ticks.logarithmic(low, high, count)
  local decades = math.log(high, 10) - math.log(low, 10)
  if decades < 1 then return ticks.linear(low, high, count / (1 + decades)) end
  local is_plain = low > 1e-4 and high < 1e5
  local stride = decades > 2 and math.ceil(decades / count / 1.5) or 1
  local is_sparse = decades < 2 or (is_plain and 3 * decades <= count)
  local result = {}
  for exponent = magnitude(low), magnitude(high) do
    for digit = 1, stride == 1 and 9 or 1 do
      local tick = { value = digit * 10.0 ^ exponent }
      if exponent % stride == 0 and (digit == 1 or is_sparse and (digit == 2 or digit == 5)) then
        tick.label = is_plain and text.fixed(tick.value, math.max(-exponent, 0))
          or (digit > 1 and digit .. "×" or "") .. text.power(exponent)
      end
      local is_inside = tick.value >= low * (1 - SLACK) and tick.value <= high * (1 + SLACK)
      if is_inside and (tick.label or stride < 4) then result[#result + 1] = tick end
    end
  end
  return result
end

---The axis label with its unit, and with whatever the tick labels leave out.
---@param marks lamina.ticks
---@param label? string
---@param unit? string
---@return string
function ticks.caption(marks, label, unit)
  local caption, units = label or "", {}
  local offset = marks.offset
  if offset then
    local amount = text.significant(math.abs(offset), 15)
    caption = (label or "Value") .. (offset < 0 and " + " or " \u{2212} ") .. amount
  end
  if marks.exponent then units[1] = "×" .. text.power(marks.exponent) end
  if unit ~= "" then units[#units + 1] = unit end
  if #units == 0 then return caption end
  local suffix = table.concat(units, " ")
  return caption == "" and suffix or ("%s (%s)"):format(caption, suffix)
end

return ticks
