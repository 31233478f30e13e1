-- What the network sees of a specimen: moments and spatial statistics of its folded strain, over
-- the mean strain. The problem is linear, so those depend on ratios of moduli alone.
local array = require "lamina.array"

local ALONG, ACROSS = { 1, 2, 4, 8 }, { 1, 2, 4 } -- lags, in columns and in pairs
-- Differences below this share of the mean strain tell of rounding and meshes, not of the specimen.
local FLOOR = 2e-3
local KNEE = 0.03 -- below it, the logarithm of a strain gives way to a curve that bears noise
local LEAST_GAIN = 0.03

local features = {}

---@param values lamina.array [specimen]
---@return lamina.array values [specimen, 1, 1]
local function each(values) return values:reshape({ -1, 1, 1 }):astype "f32" end

---The mean of each specimen's cells that have a value; 0 if none has.
---@param cells lamina.array [specimen, ...]
---@return lamina.array means [specimen]
local function mean(cells)
  local rows = cells:reshape { #cells, -1 }
  local means = rows:mean(2)
  if means:isfinite():all() then return means end
  local known = rows:isfinite()
  return array.where(known, rows, 0):sum(2) / known:sum(2):maximum(1)
end
features.mean = mean

---@param map lamina.array [specimen, pair, column]
---@param axis 2|3
---@param lag integer is shortened to what the map has room for
---@return lamina.array
local function differences(map, axis, lag)
  lag = math.min(lag, map:size(axis) - 1)
  local earlier, later = { {}, {}, {} }, { {}, {}, {} }
  earlier[axis], later[axis] = { 1, -1 - lag }, { 1 + lag, -1 }
  return map:slice(table.unpack(later)) - map:slice(table.unpack(earlier))
end
features.differences = differences

---@param map lamina.array
---@return lamina.array [specimen]: its root mean square
local function size(map) return (mean(map * map) + FLOOR ^ 2):sqrt() end

---@param map lamina.array
---@return lamina.array
local function centred(map) return map - each(mean(map)) end
features.centred = centred

---@param map lamina.array
---@return lamina.array
local function soft_log(map) return (((map * map + 4 * KNEE ^ 2):sqrt() + map) / 2 + 1e-6):log() end
features.soft_log = soft_log

---Features by name, in the order in which they were added.
---@class lamina.features
---@field names string[]
---@field values table<string, lamina.array> each [specimen]
---@field mean_strain lamina.array [specimen]
local Features = {}
Features.__index = Features

---@param name string
---@param values lamina.array
function Features:add(name, values)
  self.names[#self.names + 1], self.values[name] = name, values:astype "f64"
end

---@return lamina.array rows [specimen, feature]
function Features:rows()
  local columns = {}
  for i, name in ipairs(self.names) do
    columns[i] = self.values[name]
  end
  return array.stack(columns):transpose()
end

---@package
---@param name string
---@param map lamina.array
function Features:add_statistics(name, map)
  local excess = centred(map)
  local spread = size(excess)
  self:add(name .. ".mean", mean(map))
  self:add(name .. ".spread", spread:log())
  self:add(name .. ".skew", (mean(excess * excess * excess) / spread ^ 3 / 3):tanh())
  self:add(name .. ".bulge", mean(excess:abs()) / spread)
  for axis = 2, 3 do
    for _, lag in ipairs(axis == 2 and ACROSS or ALONG) do
      local steps = differences(map, axis, lag)
      local label = ("%s.%s%d"):format(name, axis == 2 and "across" or "along", lag)
      self:add(label, (size(steps) / spread):log())
      if lag <= 2 then
        self:add(label .. "_twice", (size(differences(steps, axis, lag)) / spread):log())
      end
    end
  end
end

---@package
---@param name string
---@param a lamina.array
---@param b lamina.array
function Features:add_correlations(name, a, b)
  local function add(label, p, q) self:add(name .. label, mean(p * q) / (size(p) * size(q))) end
  add(".together", centred(a), centred(b))
  add(".together1", differences(a, 3, 1), differences(b, 3, 1))
  add(".together3", differences(a, 3, 3), differences(b, 3, 3))
end

---The share of the step between the phases that the instrument must have kept, for the two phases
---to be independent: the positive root g of g^2 var(level) + g (1 - 2s) cov = s (1 - s) var(step).
---@param level lamina.array
---@param step lamina.array
---@param share number
---@return lamina.array gains [specimen]
local function apparent_gain(level, step, share)
  level, step = differences(level, 3, 3), differences(step, 3, 3)
  local a, b, c = size(level) ^ 2, (1 - 2 * share) * mean(level * step), size(step) ^ 2
  return (((b * b + 4 * share * (1 - share) * a * c):sqrt() - b) / (2 * a)):clip(LEAST_GAIN, 1.2)
end

---Blur and noise show in how the strain runs through a bulk layer, where the true one is flat.
---@package
---@param thirds lamina.array[]
---@param step lamina.array
function Features:add_profile(thirds, step)
  local sag = ((thirds[1] + thirds[3]) / 2 - thirds[2])
  sag = (sag:slice({}, { 1, -2 }) + sag:slice({}, { 2, -1 })) / 2
  local slope = mean(sag * step) / size(step) ^ 2
  self:add("profile.sag", slope)
  local rests = { { "rest", sag - each(slope) * step }, { "lean", thirds[3] - thirds[1] } }
  for _, rest in ipairs(rests) do
    local spread = size(rest[2]) + 5 * FLOOR
    self:add("profile." .. rest[1], spread:log())
    self:add(
      "profile." .. rest[1] .. "_along",
      ((size(differences(rest[2], 3, 1)) + 5 * FLOOR) / spread):log()
    )
  end
end

---Repeated differences from row to row pass ever shorter waves: a coarse spectrum that bears gaps.
---@package
---@param strips lamina.array
---@param lag integer
function Features:add_spectrum(strips, lag)
  for octave = 1, 2 do
    local rest = strips
    for order = 1, 6 do
      rest = differences(rest, 2, octave * lag)
      if order % 2 == 0 then
        self:add(("spectrum.%d_%d"):format(octave, order), size(rest / 2 ^ order):log())
      end
    end
  end
end

---@class lamina.feature_options
---@field share number of the pitch that is fusion
---@field blurred boolean whether an instrument may have blurred the strain
---@field gain? number the share of the step between the phases that it keeps, if that is known
---@field lag? integer rows to a tenth of a pitch; nil if the rows are too few or uneven

---@param folded lamina.folded
---@param o lamina.feature_options
---@return lamina.features
function features.of(folded, o)
  local share = o.share
  local mean_strain = (1 - share) * mean(folded.bulk) + share * mean(folded.fusion)
  local self = setmetatable({ names = {}, values = {}, mean_strain = mean_strain }, Features)
  local unit = each(mean_strain)
  local bulk, fusion = folded.bulk / unit, folded.fusion / unit
  self:add_statistics("bulk", soft_log(bulk))
  self:add_statistics("fusion", soft_log(fusion))
  -- From here on, a fusion layer and the bulk on its two sides.
  bulk, fusion =
    (bulk:slice({}, { 1, -2 }) + bulk:slice({}, { 2, -1 })) / 2, fusion:slice({}, { 2, -1 })
  local level, step = (1 - share) * bulk + share * fusion, fusion - bulk
  self:add_correlations("phases", soft_log(bulk), soft_log(fusion))
  self:add("bulk.share", soft_log(mean(bulk)))
  self:add("fusion.share", soft_log(mean(fusion)))
  local quarter = level:size(3) // 4
  self:add("level.middle", mean(level:slice({}, {}, { 1 + quarter, -1 - quarter })))
  if not o.blurred then return self end

  local apparent = apparent_gain(level, step, share)
  local sharp = step / (o.gain or each(apparent))
  self:add("step.gain", apparent:log())
  self:add("step.size", size(step):log())
  self:add("step.steady", mean(step) / size(step))
  self:add_statistics("step", sharp)
  self:add_statistics("sharp_bulk", soft_log(level - share * sharp))
  self:add_statistics("sharp_fusion", soft_log(level + (1 - share) * sharp))
  self:add_correlations("step", level, step)
  local thirds = folded.thirds
  self:add_profile({ thirds[1] / unit, thirds[2] / unit, thirds[3] / unit }, step)
  if o.lag then self:add_spectrum(folded.strips:slice({}, {}, { 1, -1, 2 }) / unit, o.lag) end
  return self
end

return features
