-- Simulated specimens as a data set, so that their run resumes and spreads over machines.
local dataset = require "lamina.dataset"
local plate = require "lamina.modulus.plate"

local BLOCK = 64

---@class lamina.samples
---@field name string
---@field specimens lamina.specimens
---@field settings table tells these specimens, and what is observed of them, from any others
---@field observe fun(batch: lamina.plate_batch): lamina.array a row for each specimen

---@param model lamina.plate the paper's
---@param samples lamina.samples
---@param o { out?: string, shard?: string|lamina.shard, merge?: boolean, quiet?: boolean }
---@return lamina.array? rows nil in a shard, and on every rank but the first
return function(model, samples, o)
  local specimens = samples.specimens
  local function make(first, last)
    local batch = model:solve(specimens, { first, last })
    return samples.observe(batch)
  end
  return dataset.generate {
    name = samples.name,
    count = specimens.count,
    block = BLOCK,
    batch = plate.batch(),
    settings = { samples = samples.settings, seed = specimens.seed, plate = plate.RECIPE },
    make = make,
    out = o.out,
    shard = o.shard,
    merge = o.merge,
    quiet = o.quiet,
  }
end
