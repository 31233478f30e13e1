-- Sets the statistics of a measurement beside those of its re-simulation, family by family.
local array = require "lamina.array"
local features = require "lamina.modulus.estimator.features"

-- A family lists the patterns of its statistics' names. Its allowance counts as scatter too: it
-- stands for what meshes, grips and real DIC differ by.
local FAMILIES = {
  {
    "^extreme%.",
    name = "extremes",
    label = "Highest and lowest strain",
    allowance = 0.04,
    above = true,
    cause = "One place strains far more, or far less, than any in the re-simulated specimens, as \z
      at a crack, a void or a failed match. Inspect the map, and crop or mask the place.",
  },
  {
    "%.mean$",
    "%.share$",
    "%.spread$",
    name = "moments",
    label = "Mean and scatter of each phase",
    allowance = 0.03,
    cause = "Specimens simulated with the estimate have another mean or scatter of strain.",
  },
  {
    "%.skew$",
    "%.bulge$",
    name = "histograms",
    label = "Shape of the histograms",
    allowance = 0.03,
    cause = "The strains are not distributed as those of lognormal moduli are. A crack, a notch \z
      or yielding can do that.",
  },
  {
    "^phases%.",
    name = "independence",
    label = "Correlation between the phases",
    allowance = 0.04,
    cause = "Bulk and fusion vary together more than independent layers do. The strain may be \z
      more blurred than stated, or a crack or a notch shapes it.",
  },
  {
    "%.along%d$",
    "%.across%d$",
    name = "autocorrelation",
    label = "Autocorrelation",
    allowance = 0.08,
    cause = "The strain's pattern has another grain than the re-simulated one: it is not alike \z
      along and across the layers, or has more than one scale, or the stated DIC settings are \z
      wrong.",
  },
  {
    "^profile%.sag$",
    name = "profile",
    label = "Strain through a bulk layer",
    allowance = 0.05,
    cause = "The strain runs through a layer otherwise than simulated. Check the thicknesses, \z
      their order (bulk, then fusion) and the DIC settings.",
  },
  {
    "^spectrum%.2_",
    name = "spectra",
    label = "Spectrum along the load",
    allowance = 0.2,
    cause = "The map is smoother or rougher from row to row than the instrument makes it. Check \z
      the DIC settings, and whether the export was smoothed afterwards.",
  },
}

local agreement = {
  DEVIATIONS = 4.5, -- standard ones, by which a statistic may miss its re-simulation
  FAMILY = {}, ---@type table<string, { label: string, cause: string }> by name
}
for _, family in ipairs(FAMILIES) do
  agreement.FAMILY[family.name] = family
end

---The features, and how far the sharpest local peak and trough stand out, as a crack's would.
---@param folded lamina.folded
---@param o lamina.feature_options
---@return lamina.features
local function statistics(folded, o)
  local seen = features.of(folded, o)
  local unit = seen.mean_strain:reshape { -1, 1, 1 }
  local slots = folded.slots:reshape { #unit, -1, folded.slots:size(4) } / unit
  local level = features.soft_log(slots:reshape(folded.slots:shape()):mean(2))
  local peak = level:slice({}, { 2, -2 })
    - (level:slice({}, { 1, -3 }) + level:slice({}, { 3, -1 })) / 2
  for _, map in ipairs { { "extreme.peak", peak }, { "extreme.trough", -level } } do
    local excess = map[2] - features.mean(map[2]):reshape { -1, 1, 1 }
    local highest = array.where(excess:isfinite(), excess, 0):reshape({ #unit, -1 }):max(2)
    seen:add(map[1], ((highest + 0.02) / (features.mean(excess:abs()) + 0.01)):log())
  end
  return seen
end

---@param name string of a statistic
---@return table? family
local function family_of(name)
  for _, family in ipairs(FAMILIES) do
    for _, pattern in ipairs(family) do
      if name:find(pattern) then return family end
    end
  end
end

---@class lamina.agreement
---@field family string
---@field statistic string the one of the family that misses most
---@field deviations number by how much

---The worst miss in each family, over all the patches.
---@param patches lamina.patch[]
---@param again lamina.folded the re-simulated specimens
---@param o lamina.feature_options
---@return lamina.agreement[]
function agreement.of(patches, again, o)
  local simulated, worst, list = statistics(again, o).values, {}, {}
  for _, patch in ipairs(patches) do
    local measured = statistics(patch.folded, o)
    for _, name in ipairs(measured.names) do
      local family, values = family_of(name), simulated[name]
      if family then
        local scatter = values:std() / math.sqrt(math.min(patch.weight, 1))
        local miss = (measured.values[name][1] - values:mean())
          / math.sqrt(scatter ^ 2 + family.allowance ^ 2)
        miss = family.above and math.max(miss, 0) or math.abs(miss)
        if miss >= (worst[family] and worst[family].deviations or 0) then
          worst[family] = { family = family.name, statistic = name, deviations = miss }
        end
      end
    end
  end
  for _, family in ipairs(FAMILIES) do
    list[#list + 1] = worst[family]
  end
  return list
end

return agreement
