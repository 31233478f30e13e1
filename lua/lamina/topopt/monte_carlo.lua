-- What designs really do: their compliance on printed specimens that no optimiser has seen.
local array = require "lamina.array"
local check = require "lamina.topopt.check"
local options = require "lamina.options"
local progress = require "lamina.progress"

local BATCH_VALUES = 1 << 22

local RULES = {
  count = { "count", 1000 },
  k = { "nonnegative", 1 },
  first = { "count", 1 << 28 },
  quiet = { "boolean", false },
}

---Each figure comes with its sampling error.
---@class lamina.monte_carlo
---@field compliances lamina.array [sample]
---@field mean number
---@field mean_error number
---@field std number
---@field std_error number
---@field objective number mean + k std
---@field objective_error number
---@field change number of the objective, from the first design's
---@field change_error number far smaller than either's, since the designs share their samples

---@param influence lamina.array of each sample on a statistic
---@return number
local function error_of(influence) return influence:std() / math.sqrt(#influence - 1) end

---The compliance of designs on printed specimens that no optimiser has seen.
---@param scatter lamina.print_scatter
---@param stiffnesses lamina.array[] of each design's elements
---@param given? { count: integer?, k: number?, first: integer?, quiet: boolean? }
---@return lamina.monte_carlo[]
return function(scatter, stiffnesses, given)
  check.scatter(scatter)
  if type(stiffnesses) ~= "table" or not stiffnesses[1] then
    error("expected a list of stiffnesses, as in { design.stiffness }", 2)
  end
  for i, stiffness in ipairs(stiffnesses) do
    check.elements("stiffness " .. i, stiffness, scatter.problem)
  end
  local o, results = options.read(given, RULES), {}
  if o.count < 2 then error("a standard deviation needs at least 2 samples", 2) end
  local all = array.zeros { #stiffnesses, o.count }
  local batch = math.max(8, BATCH_VALUES // #stiffnesses[1] // 8 * 8)
  local bar <close> = progress.start("Monte Carlo samples", o.count, o.quiet)
  for from = 1, o.count, batch do
    local to = math.min(from + batch - 1, o.count)
    local moduli = scatter:sample(to - from + 1, o.first + from - 1)
    for i, stiffness in ipairs(stiffnesses) do
      all:slice(i, { from, to }):assign(scatter:compliances(moduli * stiffness))
    end
    bar:update(to)
  end
  local first_influence
  for i = 1, #all do
    local mean, std = all[i]:mean(), all[i]:std() * math.sqrt(o.count / (o.count - 1))
    local on_std = (all[i] - mean) ^ 2 / (2 * math.max(std, 1e-300))
    local influence, objective = all[i] + o.k * on_std, mean + o.k * std
    first_influence = first_influence or influence
    results[i] = {
      compliances = all[i],
      mean = mean,
      mean_error = error_of(all[i]),
      std = std,
      std_error = error_of(on_std),
      objective = objective,
      objective_error = error_of(influence),
      change = i > 1 and objective - results[1].objective or 0,
      change_error = error_of(influence - first_influence),
    }
  end
  return results
end
