-- The probability of detection from hits and misses, after MIL-HDBK-1823A.
--
-- The log odds of a hit are a line in x = ln(size) that never falls. The log likelihood is concave
-- in the line's two coefficients, so each step below is the root of a monotone function.
local array = require "lamina.array"
local input = require "lamina.stats.input"

local detection = {}

local Z_TWO_SIDED, Z_ONE_SIDED = 1.959963984540054, 1.6448536269514722 -- of 95%
local ODDS_90 = math.log(9)
local CERTAIN = 30 -- log odds that cannot be told from certainty
local STEEPEST = 1e6 -- a slope that cannot be told from a step
local REACH = math.log(1000) -- how far beyond the sizes tried a bound is sought

---@alias lamina.trials { x: lamina.array, hits: lamina.array }

---Where a falling function crosses zero, or the end that is nearest to doing so. Newton's method
---if `f` also returns its derivative, and bisection wherever that fails.
---@param f fun(at: number): number, number?
---@param low number
---@param high number
---@param start? number
---@return number
local function root(f, low, high, start)
  if f(low) <= 0 then return low end
  if f(high) > 0 then return high end
  local at = start or (low + high) / 2
  for _ = 1, 200 do
    local value, derivative = f(at)
    if math.abs(value) < 1e-10 or high - low < 1e-10 then break end
    low, high = value > 0 and at or low, value > 0 and high or at
    at = at - value / (derivative or 0)
    at = at > low and at < high and at or (low + high) / 2
  end
  return at
end

---@param odds any log odds, a number or an array
---@return any
local function probability(odds)
  if type(odds) == "number" then return 1 / (1 + math.exp(-odds)) end
  return 1 / (
      1 + (-odds --[[@as lamina.array]]):exp()
    )
end

---@param trials lamina.trials
---@param odds lamina.array
---@return number
local function log_likelihood(trials, odds)
  local against = odds * (1 - 2 * trials.hits)
  return -(against:maximum(0) + (1 + (-against:abs()):exp()):log()):sum()
end

---The likeliest line among those with these log odds at `x`.
---@param trials lamina.trials
---@param x number
---@param odds number
---@return number likelihood its logarithm
---@return number derivative of that by the log odds
local function profile(trials, x, odds)
  local offset = trials.x - x
  local slope = root(function(slope)
    local p = probability(odds + slope * offset)
    return ((trials.hits - p) * offset):sum(), -(p * (1 - p) * offset * offset):sum()
  end, 0, STEEPEST, 1)
  local line = odds + slope * offset
  return log_likelihood(trials, line), (trials.hits - probability(line)):sum()
end

---The likeliest of all lines, where hits and misses overlap in size.
---@param trials lamina.trials
---@return fun(x: any): any odds, number slope
local function fit_line(trials)
  local centre = trials.x:mean()
  local offset = trials.x - centre
  local function height_for(slope)
    local span = CERTAIN + slope * offset:abs():max()
    return root(function(height)
      local p = probability(height + slope * offset)
      return (trials.hits - p):sum(), -(p * (1 - p)):sum()
    end, -span, span)
  end
  local slope = root(function(slope)
    local p = probability(height_for(slope) + slope * offset)
    local weight = p * (1 - p)
    local spread = (weight * offset * offset):sum() - (weight * offset):sum() ^ 2 / weight:sum()
    return ((trials.hits - p) * offset):sum(), -spread
  end, 0, STEEPEST, 1)
  local height = height_for(slope)
  return function(x) return height + slope * (x - centre) end, slope
end

---Where no miss is larger than a hit, the likelihood rises for ever as the line tends to a step.
---@param trials lamina.trials
---@return (fun(x: lamina.array): lamina.array)? odds nil unless that is so
---@return number? step infinite for all hits or all misses
local function fit_step(trials)
  local last_miss = array.where(trials.hits, -math.huge, trials.x):max()
  local first_hit = array.where(trials.hits, trials.x, math.huge):min()
  if last_miss > first_hit then return nil end
  local step = (last_miss + first_hit) / 2
  local share = last_miss == first_hit and trials.hits:select(trials.x:eq(step)):mean() or 0.5
  local function odds(x)
    return array.where(x:eq(step), math.log(share / (1 - share)), 2 * CERTAIN * (x:gt(step) - 0.5))
  end
  return odds, step
end

---@param sizes any
---@return lamina.array
local function logarithms(sizes)
  sizes = input.finite(sizes, "sizes"):flatten()
  if sizes:min() <= 0 then input.fail("sizes must be positive, got %g", sizes:min()) end
  return sizes:log()
end

---@param sizes any
---@param hits any
---@return lamina.trials
local function read_trials(sizes, hits)
  local x = logarithms(sizes)
  hits = input.finite(hits, "hits"):flatten()
  if #hits ~= #x then input.fail("there are %d sizes but %d hits and misses", #x, #hits) end
  if (hits:ne(0) * hits:ne(1)):any() then
    input.fail "hits must hold 1 for a hit and 0 for a miss"
  end
  return { x = x, hits = hits }
end

---@class lamina.pod
---@field a50? number
---@field a90? number
---@field a90_95? number
---@field intercept? number
---@field slope? number
---@field separated boolean
---@field curve fun(sizes: lamina.array|number[]): lamina.array, lamina.array

---@param trials lamina.trials
---@return table estimates
---@return fun(x: lamina.array): lamina.array odds
local function estimate(trials)
  local odds, step = fit_step(trials)
  if odds and step then
    local size = math.abs(step) < math.huge and math.exp(step) or nil
    return { separated = true, a50 = size, a90 = size }, odds
  end
  local line, slope = fit_line(trials)
  local function size_at(level)
    local x = (level - line(0)) / slope
    return slope > 1e-9 and x < trials.x:max() + REACH and math.exp(x) or nil
  end
  local a50, a90 = size_at(0), size_at(ODDS_90)
  return { separated = false, intercept = line(0), slope = slope, a50 = a50, a90 = a90 }, line
end

---Fits the logit model on ln(size), with one-sided 95% bounds from the likelihood ratio.
---@param sizes lamina.array|number[]
---@param hits lamina.array|integer[] 1 for a hit, 0 for a miss
---@return lamina.pod
function detection.pod(sizes, hits)
  local trials = read_trials(sizes, hits)
  local pod, odds = estimate(trials)
  local least_likelihood = log_likelihood(trials, odds(trials.x)) - Z_ONE_SIDED ^ 2 / 2

  local function lowest_odds(x)
    local best = odds(array.from { x }):clip(-CERTAIN, CERTAIN)[1]
    return root(function(level)
      local likelihood, derivative = profile(trials, x, level)
      return least_likelihood - likelihood, -derivative
    end, -CERTAIN, best, math.max(math.min(best - 1, ODDS_90), -CERTAIN))
  end

  local low, high = trials.x:min() - REACH, trials.x:max() + REACH
  local bound = root(function(x) return ODDS_90 - lowest_odds(x) end, low, high)
  pod.a90_95 = bound < high and math.exp(bound) or nil

  function pod.curve(at)
    local x = logarithms(at)
    local lowest = array.zeros(#x)
    for i = 1, #x do
      lowest[i] = lowest_odds(x[i])
    end
    return probability(odds(x)), probability(lowest)
  end
  return pod
end

---Wilson's score interval for a proportion.
---@param hits integer
---@param trials integer
---@param z? number standard deviations; by default those of a two-sided 95%
---@return number low, number high
function detection.wilson(hits, trials, z)
  local k, n = math.tointeger(hits), math.tointeger(trials)
  if not (k and n and n > 0 and k >= 0 and k <= n) then
    input.fail("expected whole counts of hits in at least one trial, got %s in %s", hits, trials)
  end
  z = z or Z_TWO_SIDED
  if type(z) ~= "number" or not (z > 0 and z < math.huge) then
    input.fail("z must be a positive number, got %s", z)
  end
  local centre, half = k + z ^ 2 / 2, z * math.sqrt(k / n * (n - k) + z ^ 2 / 4)
  local scale = n + z ^ 2
  return k == 0 and 0 or (centre - half) / scale, k == n and 1 or (centre + half) / scale
end

return detection
