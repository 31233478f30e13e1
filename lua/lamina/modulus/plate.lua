-- The tensile test of "Machine learning for characterizing uncertain elastic properties of fused
-- filament fabricated materials for topology optimization applications": a layered plate, clamped
-- at the bottom and pulled at the top, with an independent lognormal modulus field in each phase.
local array = require "lamina.array"
local fem = require "lamina.fem"
local field = require "lamina.field"
local mesh = require "lamina.mesh"
local options = require "lamina.options"
local runtime = require "lamina.runtime"
local stats = require "lamina.stats"

local plate = {
  PAIRS = 50,
  COLUMNS = 170,
  POISSON = 0.35,
  STRAIN = 1e-3,
  LAYERS = { 0.39, 0.13 },
  -- Rows from the bottom and columns, clear of the grips and the free edges. Its first row is bulk.
  WINDOW = { rows = { 21, 80 }, columns = { 11, 160 } },
  HISTOGRAM = { bins = 100, range = { 0, 5e-3 }, fold = true },
}

-- Kept with simulated data, which are made again if it changes. A new method needs a new version.
plate.RECIPE = { version = 1, window = plate.WINDOW, histogram = plate.HISTOGRAM }

-- Two of the widest vectors, so that a thread which finishes early finds more to do.
local SAMPLES_PER_THREAD = 32

---@return integer count of specimens to solve at once
function plate.batch() return SAMPLES_PER_THREAD * runtime.threads() end

---@class lamina.plate
---@field mesh lamina.mesh
---@field layers [number, number] thickness of a bulk and of a fusion layer, mm
---@field width number mm
---@field height number mm
---@field private solver lamina.elastic
---@field private length? number of the fields at hand
---@field private fields table<string, lamina.field>
local Plate = {}
Plate.__index = Plate

---Which specimens to simulate. A mean or a standard deviation is in MPa, and is one number or an
---array with one for each specimen.
---@class lamina.specimens
---@field bulk [number|lamina.array, number|lamina.array] mean and standard deviation
---@field fusion [number|lamina.array, number|lamina.array]
---@field count integer
---@field length? number correlation length, mm; 1 by default
---@field seed? integer
---@field first? integer the first specimen's number, which picks its random stream
---@field bar? lamina.progress_bar advanced by each batch

local SPECIMENS = {
  bulk = { "table", required = true },
  fusion = { "table", required = true },
  count = { "count", required = true },
  length = { "positive", 1 },
  seed = { "integer", 1 },
  first = { "count", 1 },
  bar = { "table" },
}

---@class lamina.plate_batch
---@field moduli lamina.array [specimen, element]
---@field strain lamina.array [specimen, element], along the load
---@field stress lamina.array [specimen]: force over section, MPa

---The plate's random field for one phase, with every Karhunen-Loeve term.
---@param phase "bulk"|"fusion"
---@param length number
---@return lamina.field
function Plate:field(phase, length)
  if length ~= self.length then
    self.length, self.fields = length, {}
  end
  self.fields[phase] = self.fields[phase]
    or field.kl { mesh = self.mesh, region = phase, length = length, variance = 1 }
  return self.fields[phase]
end

---@param value number|lamina.array
---@param rows [integer, integer]
---@return number|lamina.array
local function part(value, rows)
  if not array.is(value) then return value end
  return (value --[[@as lamina.array]]):slice(rows)
end

---Pulls specimens of given moduli.
---@param by_phase { bulk: lamina.array, fusion: lamina.array } each [specimen, member]
---@return lamina.plate_batch
function Plate:pull(by_phase)
  local moduli = self.mesh:assign(by_phase)
  local solution <close> = self.solver:solve(moduli)
  local force = solution:reaction("top", "y") --[[@as lamina.array]]
  return { moduli = moduli, strain = solution:strain "yy", stress = force / self.width }
end

---Where the rows of elements meet, in mm.
---@return lamina.array y of each row of nodes
function Plate:row_edges() return self.mesh:nodes():take(self.mesh:edge "left"):slice({}, 2) end

---@private
---@param o lamina.specimens
---@param rows [integer, integer]
---@return lamina.plate_batch
function Plate:solve_rows(o, rows)
  local by_region = {}
  for _, phase in ipairs { "bulk", "fusion" } do
    by_region[phase] = self:field(phase, o.length):lognormal {
      mean = part(o[phase][1], rows),
      std = part(o[phase][2], rows),
      count = rows[2] - rows[1] + 1,
      seed = o.seed,
      first = o.first + rows[1] - 1,
    }
  end
  return self:pull(by_region)
end

---Solves the specimens all at once.
---@param given lamina.specimens
---@param rows? [integer, integer] only these of them
---@return lamina.plate_batch
function Plate:solve(given, rows)
  local o = options.read(given, SPECIMENS)
  return self:solve_rows(o, rows or { 1, o.count })
end

---Solves the specimens a batch at a time, and keeps only what `observe` makes of each batch.
---@param given lamina.specimens
---@param observe fun(batch: lamina.plate_batch): lamina.array a row for each specimen
---@return lamina.array rows
function Plate:observe(given, observe)
  local o = options.read(given, SPECIMENS)
  local size = plate.batch()
  local all
  for first = 1, o.count, size do
    local rows = { first, math.min(first + size - 1, o.count) }
    local seen = observe(self:solve_rows(o, rows))
    all = all or array.zeros({ o.count, seen:size(2) }, seen:dtype())
    all:slice(rows):assign(seen)
    if o.bar then o.bar:advance(#seen) end
  end
  return all
end

---The part of [specimen, element] values that lies in the window, as [specimen, row, column].
---@param values lamina.array
---@return lamina.array
function Plate:window(values)
  return self.mesh:grid(values):slice({}, plate.WINDOW.rows, plate.WINDOW.columns)
end

---The window's values in each phase.
---@param values lamina.array [specimen, element]
---@return lamina.phases
function Plate:phases(values)
  local window = self:window(values)
  return { bulk = window:slice({}, { 1, -1, 2 }), fusion = window:slice({}, { 2, -1, 2 }) }
end

---The paper's features: counts of the window's strains, as [specimen, bin].
---@param strain lamina.array [specimen, element]
---@return lamina.array
function Plate:histogram(strain)
  return stats.histograms(self:window(strain), plate.HISTOGRAM):astype "u16"
end

---Simulates specimens down to their histograms.
---@param given lamina.specimens
---@return lamina.array counts [specimen, bin]
function Plate:histograms(given)
  return self:observe(given, function(batch) return self:histogram(batch.strain) end)
end

---Frees the solver's working memory.
function Plate:close() self.solver:close() end
Plate.__close = Plate.close

---The paper's plate by default. `window` and `histogram` suit only that mesh.
---@class lamina.plate_options
---@field layers? [number, number] thickness of a bulk and of a fusion layer, mm
---@field pairs? integer
---@field columns? integer
---@field width? number mm; by default the bulk elements are square
---@field refine? integer|[integer, integer] as in `mesh.layered`
---@field clamped? boolean false lets the bottom contract, as a specimen does far from its grips

local RULES = {
  layers = { "pair", plate.LAYERS },
  pairs = { "count", plate.PAIRS },
  columns = { "count", plate.COLUMNS },
  width = { "positive" },
  refine = { "count|counts", 1 },
  clamped = { "boolean", true },
}

---A layered tensile specimen with a lognormal modulus field in each phase.
---@param given? lamina.plate_options
---@return lamina.plate
function plate.new(given)
  local o = options.read(given, RULES)
  local layers = o.layers
  local width, height = o.width or o.columns * layers[1], o.pairs * (layers[1] + layers[2])
  local grid = mesh.layered {
    width = width,
    columns = o.columns,
    pairs = o.pairs,
    bulk = layers[1],
    fusion = layers[2],
    refine = o.refine,
  }
  local solver = fem.elastic {
    mesh = grid,
    poisson = plate.POISSON,
    fix = o.clamped and { bottom = "xy" } or { bottom = "y", bottom_left = "x" },
    move = { top = { y = plate.STRAIN * height } },
  }
  local self = { mesh = grid, solver = solver, layers = layers, width = width, height = height }
  return setmetatable(self, Plate)
end

return plate
