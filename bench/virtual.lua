-- Virtual tensile specimens of known stiffness, for the accuracy figures. They share only the
-- solver with the training: the mesh is finer, the grips differ, and the camera is real DIC.
--
--   local specimen <close> = virtual.specimen { index = 7, view = { 16, 14 } }
--   specimen:write_exact "strain.csv"
--   print(specimen.stress, specimen.truth.bulk_mean, specimen.oracle.bulk_mean)
local file = require "lamina.core.file"
local lamina = require "lamina"
local options = require "lamina.options"

local array = lamina.array

local ELEMENT_WIDTH, ROWS_IN_LAYER, POISSON = 0.13, 4, 0.35
local LEAST_LENGTH, GRIP_MARGIN, EDGE_MARGIN = 26, 4, 1 -- mm
local CRACK_SOFTNESS = 1e-4
local KEPT = 1 - 1e-6 -- of the fields' variance

local RULES = {
  index = { "count", required = true },
  width = { "positive", 22 },
  view = { "pair", { 16, 14 } },
  layers = { "pair", { 0.39, 0.13 } },
  strain = { "positive", 0.005 },
  flaw = { { "no_layers", "crack" } },
  truth = { "table", {} }, -- values in place of those drawn
  seed = { "integer", 9001 },
}

---@class bench.specimen
---@field truth table<string, number> bulk_mean, bulk_std, fusion_mean, fusion_std (MPa), length
---@field oracle table<string, number> the first four, from the true moduli in the view
---@field stress number MPa
---@field view { x: number, y: number, width: number, height: number } from its bottom left, mm
---@field mesh lamina.mesh
---@field solution lamina.solution
---@field x lamina.array of each column of elements
---@field y lamina.array of each row
---@field seed integer
local Specimen = {}
Specimen.__index = Specimen

---@param stream table
---@param fixed table<string, number>
---@return table<string, number>
local function draw_truth(stream, fixed)
  local truth = {}
  local function draw(name, low, high, unit)
    local drawn = stream:uniform(nil, low, high) * unit
    truth[name] = fixed[name] or drawn
  end
  draw("bulk_mean", 800, 4000, 1)
  draw("fusion_mean", 0.15, 0.9, truth.bulk_mean)
  draw("bulk_std", 0.05, 1, truth.bulk_mean)
  draw("fusion_std", 0.05, 1, truth.fusion_mean)
  draw("length", 0.5, 3, 1)
  return truth
end

---@param stream table
---@param o table
---@param length number of the plate
---@return table view
local function draw_view(stream, o, length)
  local width, height = table.unpack(o.view)
  local spare = o.width - width
  if spare < 0 then error(("a view of %g mm is wider than the specimen"):format(width), 0) end
  local margin = math.min(EDGE_MARGIN, spare / 2)
  return {
    x = margin + stream:uniform() * (spare - 2 * margin),
    y = GRIP_MARGIN + stream:uniform() * (length - height - 2 * GRIP_MARGIN),
    width = width,
    height = height,
  }
end

---@param o table
---@return lamina.array [element]
function Specimen:draw_moduli(o)
  local function field(phase, region)
    local modes <close> = lamina.field.kl {
      mesh = self.mesh,
      region = region,
      length = self.truth.length,
      variance = KEPT,
    }
    local mean, std = self.truth[phase .. "_mean"], self.truth[phase .. "_std"]
    return modes:lognormal { mean = mean, std = std, seed = o.seed, first = o.index }
  end
  if o.flaw == "no_layers" then
    self.truth.fusion_mean, self.truth.fusion_std = self.truth.bulk_mean, self.truth.bulk_std
    return field "bulk"
  end
  return self.mesh:assign { bulk = field("bulk", "bulk"), fusion = field("fusion", "fusion") }
end

---Parts a fusion layer near the middle of the view, over a quarter to a half of the view's width.
---@param moduli lamina.array changed in place
---@param stream table
---@param layers number[]
function Specimen:crack(moduli, stream, layers)
  local view, pitch = self.view, layers[1] + layers[2]
  local x = view.x + view.width * stream:uniform(nil, 0.3, 0.7)
  local pair = (view.y + view.height * stream:uniform(nil, 0.3, 0.7)) // pitch
  local columns = (self.x - x):abs():lt(view.width * stream:uniform(nil, 0.125, 0.25)):find()
  local rows = (self.y - (pair + 1) * pitch + layers[2] / 2):abs():lt(layers[2] / 2):find()
  self.mesh
    :grid(moduli)
    :slice({ rows[1], rows[#rows] }, { columns[1], columns[#columns] })
    :fill(CRACK_SOFTNESS * self.truth.fusion_mean)
end

---@return lamina.array rows of the elements in the view
---@return lamina.array columns
function Specimen:seen()
  local function within(at, from, size) return (at:ge(from) * at:le(from + size)):find() end
  local view = self.view
  return within(self.y, view.y, view.height), within(self.x, view.x, view.width)
end

---@param moduli lamina.array
---@return table<string, number>
function Specimen:sample_moments(moduli)
  local rows, columns = self:seen()
  local function seen(values) return self.mesh:grid(values):take(rows):take(columns, 2) end
  local is_fusion, moments = seen(self.mesh:assign { bulk = 0, fusion = 1 }), {}
  for phase, mark in pairs { bulk = 0, fusion = 1 } do
    local values = seen(moduli):select(is_fusion:eq(mark))
    moments[phase .. "_mean"], moments[phase .. "_std"] = values:mean(), values:std()
  end
  return moments
end

---@param path string
---@param x lamina.array of each column, mm
---@param y lamina.array of each row
---@param strain lamina.array [row, col]
local function write_csv(path, x, y, strain)
  local lines, cells = { "x [mm],y [mm],eyy\n" }, {}
  for i, place in ipairs(x:totable()) do
    cells[i] = ("%.5f,Y,%%.6e\n"):format(place)
  end
  local row_format = table.concat(cells)
  for i = 1, #y do
    local format = row_format:gsub("Y", ("%.5f"):format(y[i]))
    lines[i + 1] = format:format(table.unpack(strain[i]:totable()))
  end
  file.write(path, table.concat(lines))
end

---Points `step` apart across a span, and the element that holds each.
---@param edges lamina.array of the elements
---@param from number
---@param size number
---@param step number
---@return lamina.array places
---@return lamina.array elements
local function even_lines(edges, from, size, step)
  local places = from + step * (array.range(1, math.floor(size / step + 1e-9)) - 0.5)
  return places, places:reshape({ -1, 1 }):ge(edges):sum(2)
end

---Writes the view's strains without blur or noise. As in a photograph, y runs down from its top.
---@param path string
---@param given? { step?: number, centres?: boolean } an even grid of 0.05 mm, or element centres
function Specimen:write_exact(path, given)
  local o = options.read(given, { step = { "positive", 0.05 }, centres = { "boolean", false } })
  local view, rows, columns = self.view, self:seen()
  local x, y = self.x:take(columns), self.y:take(rows)
  if not o.centres then
    local nodes = self.mesh:nodes():reshape { #self.y + 1, #self.x + 1, 2 }
    x, columns = even_lines(nodes:slice(1, {}, 1), view.x, view.width, o.step)
    y, rows = even_lines(nodes:slice({}, 1, 2), view.y, view.height, o.step)
  end
  local strain = self.mesh:grid(self.solution:strain "yy"):take(rows):take(columns, 2)
  write_csv(path, x - view.x, (view.y + view.height - y):flip(1), strain:flip(1))
end

local CAMERA = {
  pixel = { "positive", 0.0125 },
  noise = { "nonnegative", 2 },
  speckle = { "positive", 5 },
}

---@param given? { pixel?: number, noise?: number, speckle?: number } mm, grey levels and px
---@return lamina.photographs
---@return number pixel
function Specimen:photograph(given)
  local o, view = options.read(given, CAMERA), self.view
  local shot = lamina.dic.camera {
    solution = self.solution,
    mesh = self.mesh,
    pixel = o.pixel,
    origin = { view.x, view.y + view.height },
    width = math.floor(view.width / o.pixel + 0.5),
    height = math.floor(view.height / o.pixel + 0.5),
    size = o.speckle,
    noise = o.noise,
    seed = self.seed,
  }
  return shot, o.pixel
end

---@param reference string a .tif or .png file
---@param deformed string
---@param camera? table as for `photograph`
---@return number pixel mm
function Specimen:write_photographs(reference, deformed, camera)
  local shot, pixel = self:photograph(camera)
  lamina.io.save_image(reference, shot.reference)
  lamina.io.save_image(deformed, shot.deformed)
  return pixel
end

---Writes what a DIC program would export from the photographs, border points included.
---@param path string
---@param settings lamina.dic_options
---@param camera? table as for `photograph`
function Specimen:write_dic(path, settings, camera)
  local shot, pixel = self:photograph(camera)
  local field = lamina.dic.correlate(shot.reference, shot.deformed, settings)
  write_csv(path, field.x[1] * pixel, field.y:slice({}, 1) * pixel, field.eyy)
end

function Specimen:close() self.solution:close() end
Specimen.__close = Specimen.close

local virtual = {}

---Draws and solves a specimen. An even index is clamped at the bottom. An odd one is longer and
---on rollers, like the middle of a long bar.
---@param given table see RULES
---@return bench.specimen
function virtual.specimen(given)
  local o = options.read(given, RULES)
  local stream = lamina.random.stream { seed = o.seed, sample = o.index, purpose = "virtual" }
  local clamped, pitch = o.index % 2 == 0, o.layers[1] + o.layers[2]
  local least = math.max(LEAST_LENGTH, o.view[2] + 2 * GRIP_MARGIN) * (clamped and 1 or 1.2)
  local pairs_count = math.ceil(least / pitch - 1e-9)
  local length = pairs_count * pitch
  local self = setmetatable({ truth = draw_truth(stream, o.truth) }, Specimen)
  self.view, self.seed = draw_view(stream, o, length), o.seed + o.index
  self.mesh = lamina.mesh.layered {
    width = o.width,
    columns = math.ceil(o.width / ELEMENT_WIDTH),
    pairs = pairs_count,
    bulk = o.layers[1],
    fusion = o.layers[2],
    refine = ROWS_IN_LAYER,
  }
  local centres = self.mesh:grid(self.mesh:centres():transpose())
  self.x, self.y = centres:slice(1, 1, {}), centres:slice(2, {}, 1)
  local moduli = self:draw_moduli(o)
  self.oracle = self:sample_moments(moduli)
  if o.flaw == "crack" then self:crack(moduli, stream, o.layers) end
  local solver <close> = lamina.fem.elastic {
    mesh = self.mesh,
    poisson = POISSON,
    fix = clamped and { bottom = "xy" } or { bottom = "y", bottom_left = "xy" },
    move = { top = { y = o.strain * length } },
  }
  self.solution = solver:solve(moduli)
  self.stress = self.solution:reaction("top", "y") / o.width
  return self
end

return virtual
