-- The four statistics that describe a print, kept as the columns of a [specimen, 4] array.
local array = require "lamina.array"

local parameters = {
  KEYS = { "bulk_mean", "bulk_std", "fusion_mean", "fusion_std" },
  LABELS = { "Bulk mean", "Bulk std", "Fusion mean", "Fusion std" },
}

---What `infer` estimates: those four, and the correlation length.
---@type { key: string, label: string, unit: string }[]
parameters.TARGETS = { [5] = { key = "length", label = "Correlation length", unit = "mm" } }
for i, key in ipairs(parameters.KEYS) do
  parameters.TARGETS[i] = { key = key, label = parameters.LABELS[i], unit = "MPa" }
end

---@param layers? [number, number]
function parameters.check_layers(layers)
  if not layers then return end
  local thinner, thicker = math.min(table.unpack(layers)), math.max(table.unpack(layers))
  if thinner <= 0 or thinner < thicker / 50 then
    error("option 'layers' needs two positive thicknesses, the one at least 2% of the other", 0)
  end
end

-- Each use of simulated specimens has its own run of specimen numbers, and so its own random
-- streams.
local RUNS =
  { paper = 0, between = 1, sweep = 2, prior = 3, unseen = 4, validation = 5, calibration = 6 }

---@alias lamina.use "paper"|"between"|"sweep"|"prior"|"unseen"|"validation"|"calibration"

---@param use lamina.use
---@return integer
function parameters.first_specimen(use) return (RUNS[use] << 28) + 1 end

---From each phase's mean and coefficient of variation.
---@param bulk lamina.array
---@param bulk_variation lamina.array
---@param fusion lamina.array
---@param fusion_variation lamina.array
---@return lamina.array
function parameters.from_variations(bulk, bulk_variation, fusion, fusion_variation)
  local columns = { bulk, bulk * bulk_variation, fusion, fusion * fusion_variation }
  return array.stack(columns):transpose():copy()
end

---The options of a simulation with one specimen for each row.
---@param rows lamina.array
---@param use lamina.use
---@param seed integer
---@return lamina.specimens
function parameters.specimens(rows, use, seed)
  return {
    bulk = { rows:slice({}, 1), rows:slice({}, 2) },
    fusion = { rows:slice({}, 3), rows:slice({}, 4) },
    count = #rows,
    seed = seed,
    first = parameters.first_specimen(use),
  }
end

---@param values lamina.array [4]
---@return table<string, number>
function parameters.by_key(values)
  local named = {}
  for i, key in ipairs(parameters.KEYS) do
    named[key] = values[i]
  end
  return named
end

return parameters
