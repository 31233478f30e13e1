-- Runs a set-up many times over, on materials and instruments drawn at random, down to the rows of
-- numbers that the networks learn from.
local array = require "lamina.array"
local coupon = require "lamina.modulus.estimator.coupon"
local features = require "lamina.modulus.estimator.features"
local instrument = require "lamina.modulus.estimator.instrument"
local parameters = require "lamina.modulus.parameters"
local random = require "lamina.random"
local setup = require "lamina.modulus.estimator.setup"

local simulations = {
  RATIO = { 0.1, 1.1 }, -- of the fusion mean to the bulk mean
  VARIATION = { 0.02, 1.35 },
  BATCH = 64, -- specimens of one correlation length
  -- The targets: ln of the four moduli over stress / mean strain, and then these.
  LENGTH = 5, -- its logarithm, like the next two
  NOISE = 6,
  GAIN = 7,
  PASSED = 8,
}

local GOLDEN = (math.sqrt(5) - 1) / 2
local UNLOADED_DOUBT = 0.15 -- by which the noise under load may differ from that without

---@param s lamina.setup
---@param stated? "exact"|table
---@return lamina.feature_options
function simulations.feature_options(s, stated)
  local rows = s.pitch / (s.spacing[2] * s.thinned)
  local o = { share = s.share, blurred = stated ~= "exact" }
  o.lag = s.even and rows >= 4 and 1 or nil
  if type(stated) == "table" then
    local stream, gains = random.stream { purpose = "gain" }, {}
    for i = 1, 9 do
      gains[i] = instrument.draw(s, stream, stated, 1).gain
    end
    o.gain = math.max(table.unpack(gains))
  end
  return o
end

---A network's inputs: the features, and what else is known of each specimen.
---@param seen lamina.features
---@param zoom lamina.array [specimen]
---@param unloaded lamina.array [specimen]: noise without load over the mean strain; 0 if unknown
---@return lamina.array
function simulations.inputs(seen, zoom, unloaded)
  local known = unloaded:gt(0):astype "f64"
  local noise = known * (unloaded / 0.1 + 1e-2):log()
  return array.concat({ seen:rows(), array.stack({ zoom:log(), known, noise }):transpose() }, 2)
end

---@param s lamina.setup
---@param stated? "exact"|table
---@param stream lamina.stream
---@return lamina.shot[] shots
---@return lamina.array about [specimen, 5]: zoom, unloaded noise, and the last three targets
local function draw_shots(s, stated, stream)
  local shots, about, size = {}, {}, coupon.GROUP
  for i = 1, simulations.BATCH // size do
    local it = instrument.draw(s, stream, stated)
    local quiet = stated == "exact" or not it.dic and stream:uniform() < 0.5
    local range = quiet and instrument.WHITE or instrument.NOISE
    local noise = stream:log_uniform(size, range[1], range[2]) --[[@as lamina.array]]
    shots[i] = coupon.shot(it, noise, stream)
    local unloaded = noise
      * math.sqrt(1 - shots[i].following)
      * stream:normal(size, 0, UNLOADED_DOUBT):exp()
    local one = array.ones(size)
    about[i] = array.stack {
      one * it.zoom,
      unloaded * stream:uniform(size):lt(0.4),
      noise:maximum(instrument.NOISE[1]):log(),
      one * math.log(it.gain),
      one * it.passed,
    }
  end
  return shots, array.concat(about, 2):transpose()
end

---@param stream lamina.stream
---@param twins boolean
---@return lamina.array materials [specimen, 4], with a bulk mean of 1
local function draw_materials(stream, twins)
  local count = simulations.BATCH
  -- Small scatters get more than their even share, because errors are judged relative to them.
  local function variation()
    local low, high = table.unpack(simulations.VARIATION)
    return stream:uniform(count, low ^ 0.7, high ^ 0.7) ^ (1 / 0.7)
  end
  local ratio = stream:uniform(
    count,
    math.sqrt(simulations.RATIO[1]),
    math.sqrt(simulations.RATIO[2])
  ) ^ 2
  local materials = parameters.from_variations(array.ones(count), variation(), ratio, variation())
  return twins and materials:take((array.range(0, count - 1) / 2):floor() + 1) or materials
end

---One way of looking at the simulated specimens, and the rows that it has gathered.
---@class lamina.viewpoint
---@field stated? "exact"|table the instrument; any, if nil
---@field features? lamina.feature_options
---@field x? lamina.array[]
---@field y? lamina.array[]

---@class lamina.simulation_options
---@field size number of an element, mm
---@field batches integer
---@field use "prior"|"calibration" calibration has its specimens in twos of one material
---@field seed integer
---@field bar lamina.progress_bar
---@field kept lamina.unfinished

---@param s lamina.setup
---@param specimen lamina.coupon
---@param batch integer from 0
---@param viewpoints lamina.viewpoint[]
---@param o lamina.simulation_options
---@return table<string, lamina.array> rows "x1" and "y1" for the first viewpoint, and so on
local function run_batch(s, specimen, batch, viewpoints, o)
  local stream = random.stream { seed = o.seed, sample = batch + 1, purpose = o.use }
  local materials, range = draw_materials(stream, o.use == "calibration"), setup.lengths(s)
  local length = range[1] * (range[2] / range[1]) ^ ((batch + 0.5) * GOLDEN % 1)
  local specimens = parameters.specimens(materials, o.use, o.seed)
  specimens.length, specimens.first = length, specimens.first + batch * simulations.BATCH
  local pulled, rows = specimen:pull(specimens), {}
  for i, v in ipairs(viewpoints) do
    local shots, about = draw_shots(s, v.stated, stream)
    local seen = features.of(specimen:fold(pulled, shots, stream), v.features)
    local moduli = materials * (seen.mean_strain / pulled.stress):abs():reshape { -1, 1 }
    rows["x" .. i] = simulations.inputs(seen, about:slice({}, 1), about:slice({}, 2))
    rows["y" .. i] = array.concat(
      { moduli:log(), array.full({ #moduli, 1 }, math.log(length)), about:slice({}, { 3, 5 }) },
      2
    )
  end
  return rows
end

---Half of the specimens are seen next to a grip and half far from both, since nobody states which.
---@param s lamina.setup
---@param viewpoints lamina.viewpoint[]
---@param o lamina.simulation_options
---@return { x: lamina.array, y: lamina.array }[] rows for each viewpoint
function simulations.run(s, viewpoints, o)
  for _, v in ipairs(viewpoints) do
    v.features, v.x, v.y = simulations.feature_options(s, v.stated), {}, {}
  end
  for half = 0, 1 do
    local specimen <close> = coupon.new(s, o.size, half == 0)
    for batch = half * o.batches // 2, (half + 1) * o.batches // 2 - 1 do
      local name = ("%s-%d-seen-%d-ways"):format(o.use, batch, #viewpoints)
      local made = o.kept:piece(
        name,
        function() return run_batch(s, specimen, batch, viewpoints, o) end
      )
      for i, v in ipairs(viewpoints) do
        table.insert(v.x, made["x" .. i])
        table.insert(v.y, made["y" .. i])
      end
      o.bar:advance(simulations.BATCH)
    end
  end
  local rows = {}
  for i, v in ipairs(viewpoints) do
    rows[i] = { x = array.concat(v.x), y = array.concat(v.y) }
  end
  return rows
end

return simulations
