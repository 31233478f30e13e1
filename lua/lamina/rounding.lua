-- Coarse numbers. A set-up is made of them, so that the next measurement in the same rig has the
-- same set-up, and finds its network in the cache.
local rounding = {}

---@param value number
---@param digits integer significant ones
---@return number
function rounding.to_digits(value, digits)
  return tonumber(("%." .. digits .. "g"):format(value)) --[[@as number]]
end

---Moves a value to a rung of the ladder anchor * step^k.
---@param value number
---@param anchor number
---@param step number
---@param bias? number 0.5, the default, rounds to the nearest rung, 0 down and 1 up
---@return number
function rounding.to_ladder(value, anchor, step, bias)
  return anchor * step ^ math.floor(math.log(value / anchor, step) + (bias or 0.5))
end

return rounding
