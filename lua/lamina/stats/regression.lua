-- Scores of predicted quantities.
local input = require "lamina.stats.input"

local fail, finite, shape_text = input.fail, input.finite, input.shape_text

local EPSILON = 2 ^ -52

local regression = {}

---Checks two arrays that are compared sample by sample.
---@param a any
---@param b any
---@param a_name string
---@param b_name string
---@return lamina.array, lamina.array
local function paired(a, b, a_name, b_name)
  a, b = finite(a, a_name), finite(b, b_name)
  if shape_text(a) ~= shape_text(b) or a:rank() > 2 then
    local message = "%s and %s need one shape, [sample] or [sample, column], got %s and %s"
    fail(message, a_name, b_name, shape_text(a), shape_text(b))
  end
  return a, b
end

---@param values lamina.array
---@param what string
---@return lamina.array columns [sample, column]
---@return lamina.array variances [column]
local function varying(values, what)
  local columns = values:reshape { #values, values:size() // #values }
  local variances = columns:var(1)
  -- Rounding can give a constant column this much spread.
  if variances:sqrt():gt(columns[1]:abs() * (#columns * EPSILON)):all() then
    return columns, variances
  end
  local constant = columns:max(1):eq(columns:min(1)):find()
  if #constant > 0 then
    local where = values:rank() == 2 and (" in column %d"):format(constant[1]) or ""
    fail("%s is constant%s, so the score is undefined", what, where)
  end
  return columns, variances
end

---The coefficient of determination: 1 less the ratio of squared errors to squared deviations.
---@param truth lamina.array|table `[sample]` or `[sample, column]`
---@param predicted lamina.array|table of the same shape
---@return any r2 a number, or an array with one for each column
function regression.r2(truth, predicted)
  truth, predicted = paired(truth, predicted, "truth", "predicted")
  local columns, variances = varying(truth, "truth")
  local errors <close> = columns - predicted:reshape(columns:shape())
  local scores = 1 - (errors:var(1) + errors:mean(1) ^ 2) / variances
  return truth:rank() == 1 and scores[1] or scores
end

---Pearson's correlation coefficient.
---@param a lamina.array|table `[sample]` or `[sample, column]`
---@param b lamina.array|table of the same shape
---@return any r a number, or an array with one for each column
function regression.correlation(a, b)
  a, b = paired(a, b, "a", "b")
  local x, x_variances = varying(a, "a")
  local y, y_variances = varying(b, "b")
  local covariances = ((x - x:mean(1)) * (y - y:mean(1))):mean(1)
  local scores = (covariances / x_variances:sqrt() / y_variances:sqrt()):clip(-1, 1)
  return a:rank() == 1 and scores[1] or scores
end

return regression
