-- The accuracy of `modulus infer` on virtual specimens, with its default options:
--
--   build/lamina bench/modulus_accuracy.lua [CASE[=COUNT] ...]
package.path = arg[0]:gsub("[^/]*$", "?.lua;") .. package.path
local lamina = require "lamina"
local virtual = require "virtual"

local array = lamina.array

local KEYS = { "bulk_mean", "bulk_std", "fusion_mean", "fusion_std", "length" }
local PAPER = { radius = 20, step = 4, strain_radius = 5 }
local SHARP = { radius = 10, step = 4, strain_radius = 2 }

local scratch = os.tmpname()
local CSV, BEFORE, AFTER = scratch .. ".csv", scratch .. "-0.tif", scratch .. "-1.tif"

local function exact(specimen)
  specimen:write_exact(CSV)
  return { files = { CSV }, dic = "exact" }
end

local function correlated(settings, subset, stated)
  return function(specimen)
    local radius, step, window = settings.radius, settings.step, settings.strain_radius
    specimen:write_dic(
      CSV,
      { radius = radius, step = step, strain_radius = window, subset = subset }
    )
    return { files = { CSV }, dic = stated }
  end
end

local function photographed(specimen)
  return { files = { BEFORE, AFTER }, pixel = specimen:write_photographs(BEFORE, AFTER) }
end

local function in_percent(specimen)
  local o = exact(specimen)
  o.reading = { unit = "percent" }
  return o
end

local CASES = {
  { "wide", 200, exact, width = 66.3, view = { 58, 16 } },
  { "exact", 200, exact },
  { "photographs", 200, photographed },
  { "paper", 200, correlated(PAPER, "circle", PAPER) },
  { "stated", 200, correlated(SHARP, "square", SHARP) },
  { "unstated", 200, correlated(SHARP, "square") },
  { "no_layers", 40, exact, flaw = "no_layers" },
  { "crack", 40, exact, flaw = "crack" },
  { "crack_photographs", 40, photographed, flaw = "crack" },
  { "wrong_unit", 40, in_percent },
  { "stated_exact", 40, correlated(SHARP, "square", "exact") },
  {
    "stated_sharper",
    40,
    correlated({ radius = 14, step = 4, strain_radius = 4 }, "circle", SHARP),
  },
  {
    "stated_blurrier",
    40,
    correlated({ radius = 20, step = 4, strain_radius = 2 }, "circle", PAPER),
  },
}

local function percent_row(label, rows, reduce)
  local cells = {}
  for i, value in ipairs(#rows > 0 and reduce(array.from(rows)):totable() or {}) do
    cells[i] = ("%6.1f"):format(100 * value)
  end
  if #cells > 0 then print(("  %-22s%s"):format(label, table.concat(cells))) end
end

local function run(case, count)
  local errors, oracle, covered, fits, seconds = {}, {}, {}, 0, {}
  for index = 1, count do
    local width = case.width or 22
    local specimen <close> =
      virtual.specimen { index = index, width = width, view = case.view, flaw = case.flaw }
    local o = case[3](specimen)
    o.stress, o.width, o.layers, o.quiet = specimen.stress, width, { 0.39, 0.13 }, true
    local started = lamina.runtime.clock()
    local result = lamina.modulus.infer(o)
    seconds[index] = lamina.runtime.clock() - started
    fits = fits + (result.fits_model and 1 or 0)
    if os.getenv "VERBOSE" then
      print(index, result.fits_model, table.concat(result.reasons, " | "):sub(1, 150))
    end
    if result.estimate then
      local row = #errors + 1
      errors[row], oracle[row], covered[row] = {}, {}, {}
      for i, key in ipairs(KEYS) do
        local truth, e = specimen.truth[key], result.estimate[key]
        errors[row][i] = math.abs(e.value / truth - 1)
        covered[row][i] = e.low <= truth and truth <= e.high and 1 or 0
        oracle[row][i] = specimen.oracle[key] and math.abs(specimen.oracle[key] / truth - 1)
      end
    end
  end
  local line =
    "%s: %d of %d fit the model, %d have an estimate; the slowest took %.1f s, the median %.2f s"
  print(
    line:format(
      case[1],
      fits,
      count,
      #errors,
      math.max(table.unpack(seconds)),
      lamina.stats.median(seconds)
    )
  )
  local function median(rows) return lamina.stats.median(rows, 1) end
  percent_row("median error (%)", errors, median)
  percent_row("the oracle's (%)", oracle, median)
  percent_row("intervals cover (%)", covered, function(rows) return rows:mean(1) end)
end

local wanted = {}
for _, word in ipairs(arg) do
  local name, count = word:match "^([^=]*)=?(%d*)$"
  wanted[name] = math.tointeger(tonumber(count)) or true
end
for _, case in ipairs(CASES) do
  local count = #arg == 0 or wanted[case[1]]
  if count then run(case, count == true and case[2] or count) end
end
for _, path in ipairs { scratch, CSV, BEFORE, AFTER } do
  os.remove(path)
end
