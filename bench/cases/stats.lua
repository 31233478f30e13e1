-- Scalers, splits and scores beside scikit-learn, on a small and a large data set.
local lamina = require "lamina"
local measure = require "bench.measure"

local stats = lamina.stats

local SIZES = { { 1003, 17 }, { 100003, 61 } } -- samples and features
local CLASSES, GROUPS = 7, 501

---@return bench.task[]
local function tasks_on(count, features)
  local stream = lamina.random.stream()
  local x = stream:normal { count, features }
  local narrow, predicted = x:astype "f32", x + stream:normal({ count, features }, 0, 0.1)
  local scaler = stats.standard_scaler(x)
  local classes, guesses = stream:integers(count, 1, CLASSES), stream:integers(count, 1, CLASSES)
  local groups = stream:permutation(count) % math.min(GROUPS, count // 20)
  local scores = stream:uniform(count)
  local truth, called = (scores + stream:uniform(count)):gt(1), scores:gt(0.5)
  local tasks = {
    { "standard_scaler", function() return stats.standard_scaler(x) end },
    { "standard_scaler_f32", function() return stats.standard_scaler(narrow) end },
    { "robust_scaler", function() return stats.robust_scaler(x) end, repeats = 3 },
    { "variance_filter", function() return stats.variance_filter(x, 0.01) end },
    { "apply", function() return scaler:apply(x) end },
    { "apply_f32", function() return scaler:apply(narrow) end },
    { "split", function() return stats.split(count, { 0.8, 0.2 }) end },
    { "stratified_split", function() return stats.stratified_split(groups, { 0.8, 0.2 }) end },
    { "r2", function() return stats.r2(x, predicted) end },
    { "confusion", function() return stats.confusion(classes, guesses) end },
    { "binary_scores", function() return stats.binary_scores(truth, called) end },
    { "roc", function() return stats.roc(truth, scores) end },
  }
  for _, task in ipairs(tasks) do
    task[1] = ("%s_%d"):format(task[1], count)
  end
  return tasks
end

return function()
  local tasks = measure.joined(tasks_on(table.unpack(SIZES[1])), tasks_on(table.unpack(SIZES[2])))
  return measure.beside_peer { script = "stats_peer.py", tasks = tasks }
end
