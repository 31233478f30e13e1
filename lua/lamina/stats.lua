-- Order statistics, scores, and the preparation of data for learning.
local array = require "lamina.array"
local core = require "lamina.core.stats"
local options = require "lamina.options"
local random = require "lamina.random"
local runtime = require "lamina.runtime"

---@class lamina.stats
local stats = { sort = core.sort, quantile = core.quantile, histograms = core.histograms }

local EPSILON = 2 ^ -52

---@param message string a format
---@param ... any
local function fail(message, ...) error(message:format(...), 0) end

---@param values lamina.array
---@return string
local function shape_text(values) return table.concat(values:shape(), " x ") end

---@param values any
---@param what string
---@return lamina.array
local function to_array(values, what)
  if array.is(values) then return values end
  if type(values) ~= "table" then fail("%s must be an array, got %s", what, type(values)) end
  return array.from(values)
end

---@param given any
---@param what string
---@return lamina.array f64
local function finite(given, what)
  local values = to_array(given, what)
  if values:size() == 0 then fail("%s is empty", what) end
  if values:isfinite():min() == 0 then fail("%s holds NaN or infinity", what) end
  return values:dtype() == "f64" and values or values:astype "f64"
end

---@param given any
---@return lamina.array f64
local function samples(given)
  local x = finite(given, "x")
  if x:rank() ~= 2 then fail("x must be [sample, feature], got the shape %s", shape_text(x)) end
  return x
end

---@param given any
---@param features integer
---@return lamina.array
local function with_features(given, features)
  local x = to_array(given, "x")
  if x:size(x:rank()) ~= features then
    fail("x must have %d features on its last axis, got the shape %s", features, shape_text(x))
  end
  return x
end

---The middle value, of all or along an axis.
---@param values lamina.array|table
---@param axis? integer
---@return any median a number, or an array if there are other axes
function stats.median(values, axis) return core.quantile(values, 0.5, axis) end

---Maps each feature to (x - centre) / scale.
---@class lamina.scaler
---@field kind string
---@field centre lamina.array
---@field scale lamina.array
local Scaler = { __name = "lamina.scaler" }
Scaler.__index = Scaler

---@param result lamina.array
---@param x lamina.array
---@return lamina.array
local function typed_like(result, x) return x:dtype() == "f32" and result:astype "f32" or result end

---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Scaler:apply(x)
  x = with_features(x, #self.centre)
  return typed_like((x - self.centre) / self.scale, x)
end

---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Scaler:invert(x)
  x = with_features(x, #self.centre)
  return typed_like(x * self.scale + self.centre, x)
end

---@return table state for `stats.restore`
function Scaler:state()
  return { kind = self.kind, centre = self.centre:copy(), scale = self.scale:copy() }
end

---Centres each feature on its median and scales it by its interquartile range.
---@param x lamina.array|table `[sample, feature]`
---@return lamina.scaler
function stats.robust_scaler(x)
  local quartiles = core.quantile(samples(x), { 0.25, 0.5, 0.75 }, 1)
  local spread = quartiles[3] - quartiles[1]
  local scale = array.where(spread:lt(10 * EPSILON), 1, spread)
  return setmetatable({ kind = "robust_scaler", centre = quartiles[2], scale = scale }, Scaler)
end

---Centres each feature on its mean and scales it by its standard deviation.
---@param x lamina.array|table `[sample, feature]`
---@return lamina.scaler
function stats.standard_scaler(x)
  x = samples(x)
  local mean, spread = x:mean(1), x:std(1)
  local rounding = mean:abs() * (#x * EPSILON) -- the spread that a constant feature can show
  local scale = array.where(spread:le(rounding), 1, spread)
  return setmetatable({ kind = "standard_scaler", centre = mean, scale = scale }, Scaler)
end

---Keeps some features and drops the rest.
---@class lamina.variance_filter
---@field columns lamina.array the numbers of the kept features, as i32
---@field features integer how many there are before filtering
local Filter = { __name = "lamina.variance_filter" }
Filter.__index = Filter

---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Filter:apply(x)
  x = with_features(x, self.features)
  return x:take(self.columns, x:rank())
end

---@return table state for `stats.restore`
function Filter:state()
  local features = array.from { self.features }
  return { kind = "variance_filter", columns = self.columns:copy(), features = features }
end

---Keeps the features whose variance is above the threshold.
---@param x lamina.array|table `[sample, feature]`
---@param threshold? number 0 by default, which drops the constant features
---@return lamina.variance_filter
function stats.variance_filter(x, threshold)
  threshold =
    options.read({ threshold = threshold }, { threshold = { "nonnegative", 0 } }).threshold
  x = samples(x)
  -- Less its first sample, a constant feature is exactly 0, whatever the rounding of its mean.
  local columns = ((x - x[1]):std(1) ^ 2):gt(threshold):find()
  if #columns == 0 then fail("no feature has a variance above %g", threshold) end
  return setmetatable({ columns = columns, features = x:size(2) }, Filter)
end

---@param state table
---@param name string
---@return lamina.array
local function stored(state, name)
  local values = finite(state[name], ("the state's '%s'"):format(name))
  if values:rank() ~= 1 then fail("the state's '%s' must have one axis", name) end
  return values:copy()
end

---Rebuilds a scaler or a filter from what its `state` method gave.
---@param state table
---@return any
function stats.restore(state)
  if type(state) ~= "table" then fail("a state is a table, got %s", type(state)) end
  local kinds = { "robust_scaler", "standard_scaler", "variance_filter" }
  runtime.check_name("kind", tostring(state.kind), kinds)
  if state.kind == "variance_filter" then
    local columns, features = stored(state, "columns"), math.floor(stored(state, "features"):max())
    if columns:ne(columns:round():clip(1, features)):max() > 0 then
      fail("the state's columns must be integers in 1..%s", features)
    end
    return setmetatable({ columns = columns:astype "i32", features = features }, Filter)
  end
  local centre, scale = stored(state, "centre"), stored(state, "scale")
  if #scale ~= #centre or scale:min() <= 0 then
    fail "the state needs one positive scale for each centre"
  end
  return setmetatable({ kind = state.kind, centre = centre, scale = scale }, Scaler)
end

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
---@return lamina.array
local function deviations(values, what)
  local columns = values:reshape { #values, values:size() // #values }
  local constant = columns:max(1):eq(columns:min(1)):find()
  if #constant > 0 then
    local where = values:rank() == 2 and (" in column %d"):format(constant[1]) or ""
    fail("%s is constant%s, so the score is undefined", what, where)
  end
  return columns - columns:mean(1)
end

---The coefficient of determination: 1 less the ratio of squared errors to squared deviations.
---@param truth lamina.array|table `[sample]` or `[sample, column]`
---@param predicted lamina.array|table of the same shape
---@return any r2 a number, or an array with one for each column
function stats.r2(truth, predicted)
  truth, predicted = paired(truth, predicted, "truth", "predicted")
  local spread = deviations(truth, "truth")
  local errors = (truth - predicted):reshape(spread:shape())
  local scores = 1 - (errors ^ 2):sum(1) / (spread ^ 2):sum(1)
  return truth:rank() == 1 and scores[1] or scores
end

---Pearson's correlation coefficient.
---@param a lamina.array|table `[sample]` or `[sample, column]`
---@param b lamina.array|table of the same shape
---@return any r a number, or an array with one for each column
function stats.correlation(a, b)
  a, b = paired(a, b, "a", "b")
  local da, db = deviations(a, "a"), deviations(b, "b")
  local scores = ((da * db):sum(1) / (da ^ 2):sum(1):sqrt() / (db ^ 2):sum(1):sqrt()):clip(-1, 1)
  return a:rank() == 1 and scores[1] or scores
end

---Where each part ends. Rounding the running sum lets fractions that add up to 1 use every index.
---@param count integer
---@param parts number[]
---@return integer[]
local function part_ends(count, parts)
  if type(parts) ~= "table" or #parts == 0 then fail "parts must list counts or fractions" end
  local ends, sum, fractions = {}, 0.0, false
  for i, part in ipairs(parts) do
    local positive = type(part) == "number" and part > 0
    if i == 1 then fractions = positive and part < 1 end
    if not positive or fractions ~= (part < 1) or not fractions and part % 1 ~= 0 then
      fail("parts must be all counts or all fractions below 1; part %d is %s", i, tostring(part))
    end
    sum = sum + part
    if sum > (fractions and 1 + 1e-9 or count) then
      fail("the parts add up to more than %d", fractions and 1 or count)
    end
    ends[i] = math.min(math.floor((fractions and sum * count or sum) + 0.5), count)
    if ends[i] == (ends[i - 1] or 0) then fail("part %d of %d samples is empty", i, count) end
  end
  return ends
end

---Deals the indices 1..count at random into parts that share none.
---@param count integer
---@param parts number[] counts, or fractions of `count`
---@param given? { seed: integer? }
---@return lamina.array ... the i32 indices of each part
function stats.split(count, parts, given)
  local o = options.read(given, { seed = { "integer", 1 } })
  count = options.read({ count = count }, { count = { "count", required = true } }).count
  local ends = part_ends(count, parts)
  local order = random.stream({ seed = o.seed, purpose = "split" }):permutation(count)
  local indices = {}
  for i, last in ipairs(ends) do
    indices[i] = order:slice { (ends[i - 1] or 0) + 1, last }
  end
  return table.unpack(indices)
end

return stats
