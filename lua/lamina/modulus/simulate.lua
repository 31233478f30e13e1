-- Strain histograms of simulated specimens, and nothing more.
local cluster = require "lamina.cluster"
local figures = require "lamina.modulus.figures"
local options = require "lamina.options"
local plate = require "lamina.modulus.plate"
local plot = require "lamina.plot"
local report = require "lamina.report"
local samples = require "lamina.modulus.samples"
local stats = require "lamina.stats"
local study = require "lamina.study"

local number = report.number

---@class lamina.simulate_options: lamina.run_options, lamina.cluster_options
---@field bulk [number, number] mean and standard deviation, MPa
---@field fusion [number, number]
---@field length? number correlation length, mm; 1 by default
---@field count? integer 500 by default

local RULES = options.join(study.RULES, cluster.RULES, {
  bulk = { "pair", required = true },
  fusion = { "pair", required = true },
  length = { "positive", 1 },
  count = { "count", 500 },
})

---@param model lamina.plate
---@param histograms lamina.array
---@param o lamina.simulate_options
---@return lamina.report
local function page_for(model, histograms, o)
  local function phase(label, moments)
    return {
      label = label,
      value = ("%s ± %s"):format(number(moments[1]), number(moments[2])),
      unit = "MPa",
    }
  end
  local page =
    report.new { title = "Simulated strain histograms", subtitle = "A layered plate in tension" }
  page:answer {
    status = "neutral",
    headline = ("Histograms of %d simulated specimens"):format(o.count),
    text = "histograms.npy holds their counts: one row for each specimen, and 100 bins \z
      from 0 to 0.5% of strain. The end bins take what lies outside.",
    figures = {
      phase("Bulk", o.bulk),
      phase("Fusion", o.fusion),
      { label = "Correlation length", value = number(o.length), unit = "mm" },
    },
  }
  local edges = figures.bin_edges()
  local centres = (edges:slice { 1, -2 } + edges:slice { 2, -1 }) / 2
  local spread = stats.quantile(histograms:slice { 1, math.min(o.count, 10000) }, { 0.05, 0.95 }, 1)
  local all = plot.figure {
    title = "All specimens",
    x = figures.STRAIN_AXIS,
    y = "Elements",
    width = 560,
    height = 240,
  }
  all:band { x = centres, low = spread[1], high = spread[2], label = "90% of specimens" }
  all:line { x = centres, y = histograms:mean(1), label = "Mean" }
  local first =
    model:solve { bulk = o.bulk, fusion = o.fusion, length = o.length, count = 1, seed = o.seed }
  local moduli, strain, histogram = figures.specimen(model, first)
  page:figure {
    all,
    histogram,
    columns = 2,
    caption = "Strain histograms of all the specimens, and of the first.",
  }
  page:figure {
    moduli,
    strain,
    columns = 2,
    caption = "The first specimen, at an overall strain of 0.1%.",
  }
  return page
end

---Simulates the paper's plate with the given statistics.
---
---    lamina.modulus.simulate { bulk = { 1200, 400 }, fusion = { 400, 200 }, out = "out/plates" }
---@param given lamina.simulate_options
---@return table? result as in result.json; nil in a shard, and on every rank but the first
---@return string? summary
---@return lamina.array? histograms [specimen, bin]
return function(given)
  local o = options.read(given, RULES)
  local run = study.start(o)
  local model <close> = plate.new()
  local counts = samples(model, {
    name = "specimens",
    specimens = {
      bulk = o.bulk,
      fusion = o.fusion,
      length = o.length,
      count = o.count,
      seed = o.seed,
    },
    settings = { bulk = o.bulk, fusion = o.fusion, length = o.length },
    observe = function(batch) return model:histogram(batch.strain) end,
  }, o)
  if not counts then return end
  local histograms = counts:astype "i32"
  local result = {
    samples = o.count,
    bulk = { mean = o.bulk[1], std = o.bulk[2] },
    fusion = { mean = o.fusion[1], std = o.fusion[2] },
    length = o.length,
    histogram = { bins = plate.HISTOGRAM.bins, range = plate.HISTOGRAM.range },
  }
  run:finish(
    result,
    function()
      return { report = page_for(model, histograms, o), arrays = { histograms = histograms } }
    end
  )
  return result, ("%d histograms of %d bins"):format(o.count, plate.HISTOGRAM.bins), histograms
end
