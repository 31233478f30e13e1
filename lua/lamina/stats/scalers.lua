-- Scalers and filters of features, fitted on `[sample, feature]`.
local array = require "lamina.array"
local core = require "lamina.core.stats"
local input = require "lamina.stats.input"
local options = require "lamina.options"
local runtime = require "lamina.runtime"

local fail, finite, shape_text, to_array =
  input.fail, input.finite, input.shape_text, input.to_array

local scalers = {}

local EPSILON = 2 ^ -52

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

---Maps each feature to (x - centre) / scale.
---@class lamina.scaler
---@field kind string
---@field centre lamina.array
---@field scale lamina.array
local Scaler = { __name = "lamina.scaler" }
Scaler.__index = Scaler

---Subtracts each feature's centre, and divides by its scale.
---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Scaler:apply(x)
  x = with_features(x, #self.centre)
  return core.scale(x, self.centre, self.scale)
end

---Undoes `apply`.
---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Scaler:invert(x)
  x = with_features(x, #self.centre)
  local restored = x * self.scale + self.centre
  return x:dtype() == "f32" and restored:astype "f32" or restored
end

---What the scaler has learned, to be saved.
---@return table state for `stats.restore`
function Scaler:state()
  return { kind = self.kind, centre = self.centre:copy(), scale = self.scale:copy() }
end

---Centres each feature on its median and scales it by its interquartile range.
---@param x lamina.array|table `[sample, feature]`
---@return lamina.scaler
function scalers.robust_scaler(x)
  local quartiles = core.quantile(samples(x), { 0.25, 0.5, 0.75 }, 1)
  local spread = quartiles[3] - quartiles[1]
  local scale = array.where(spread:lt(10 * EPSILON), 1, spread)
  return setmetatable({ kind = "robust_scaler", centre = quartiles[2], scale = scale }, Scaler)
end

---Centres each feature on its mean and scales it by its standard deviation.
---@param x lamina.array|table `[sample, feature]`
---@return lamina.scaler
function scalers.standard_scaler(x)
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

---Keeps the features that vary enough.
---@param x lamina.array|table with the features on its last axis
---@return lamina.array
function Filter:apply(x)
  x = with_features(x, self.features)
  return x:take(self.columns, x:rank())
end

---What the filter has learned, to be saved.
---@return table state for `stats.restore`
function Filter:state()
  local features = array.from { self.features }
  return { kind = "variance_filter", columns = self.columns:copy(), features = features }
end

---Keeps the features whose variance is above the threshold.
---@param x lamina.array|table `[sample, feature]`
---@param threshold? number 0 by default, which drops the constant features
---@return lamina.variance_filter
function scalers.variance_filter(x, threshold)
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
function scalers.restore(state)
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

return scalers
