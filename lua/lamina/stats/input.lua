-- The checks on arguments that the statistics share.
local array = require "lamina.array"

local input = { MOST_CLASSES = 4096 }

---@param message string a format
---@param ... any
function input.fail(message, ...) error(message:format(...), 0) end

---@param values lamina.array
---@return string
function input.shape_text(values) return table.concat(values:shape(), " x ") end

---@param values any
---@param what string
---@return lamina.array
function input.to_array(values, what)
  if array.is(values) then return values end
  if type(values) ~= "table" then input.fail("%s must be an array, got %s", what, type(values)) end
  return array.from(values)
end

---@param given any
---@param what string
---@return lamina.array f64
function input.finite(given, what)
  local values = input.to_array(given, what)
  if values:size() == 0 then input.fail("%s is empty", what) end
  local is_finite = math.abs(values:sum()) < math.huge or values:isfinite():all() -- sums overflow
  if not is_finite then input.fail("%s holds NaN or infinity", what) end
  return values:dtype() == "f64" and values or values:astype "f64"
end

---Class or group numbers, flattened.
---@param given any
---@param what string
---@return lamina.array f64
function input.whole_numbers(given, what)
  local values = input.finite(given, what):flatten()
  if values:ne(values:floor():clip(0, input.MOST_CLASSES)):any() then
    input.fail("%s must hold integers in 0..%d", what, input.MOST_CLASSES)
  end
  return values
end

return input
