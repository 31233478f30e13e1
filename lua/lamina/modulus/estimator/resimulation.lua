-- Simulates a specimen again with the estimate, through the same instrument.
local array = require "lamina.array"
local coupon = require "lamina.modulus.estimator.coupon"
local folding = require "lamina.modulus.estimator.folding"
local instrument = require "lamina.modulus.estimator.instrument"
local parameters = require "lamina.modulus.parameters"
local random = require "lamina.random"

local CANDIDATES = 12 -- instruments that are tried for each one used, where it is not known

local resimulation = { COUNT = 48 }

---What to simulate. The three of the instrument are as the estimator reads them.
---@class lamina.scenario
---@field material number[] the four moduli in MPa, then the correlation length in the set-up's mm
---@field stress number
---@field zoom number
---@field noise [number, number] ln of the noise over the mean strain, and its standard deviation
---@field instrument? { centres: lamina.array, scales: lamina.array } its log gain and share passed
---@field count integer a multiple of 16
---@field seed integer

---@param s lamina.setup
---@param scenario lamina.scenario
---@param stream lamina.stream
---@return lamina.instrument[] the likeliest first
local function choose_instruments(s, scenario, stream)
  local wanted, like, list = scenario.count // coupon.GROUP, scenario.instrument, {}
  local distance = {}
  for i = 1, like and wanted * (s.dic and 4 or CANDIDATES) or wanted do
    local it = instrument.draw(s, stream, s.dic, scenario.zoom)
    list[i] = it
    local miss = like and (like.centres - { math.log(it.gain), it.passed }) / like.scales
    distance[it] = i * 1e-9 + (miss and (miss ^ 2):sum() or 0)
  end
  table.sort(list, function(a, b) return distance[a] < distance[b] end)
  return table.move(list, 1, wanted, 1, {})
end

---@class lamina.resimulated
---@field folded lamina.folded
---@field load lamina.array [specimen]: takes its strain to that under the scenario's stress
---@field noise lamina.array [specimen]
---@field position lamina.array [row] in the first specimen's strip, in pitches

---@param e lamina.estimator
---@param scenario lamina.scenario
---@return lamina.resimulated
function resimulation.run(e, scenario)
  local s, m, count = e.setup, scenario.material, scenario.count // 2
  local stream = random.stream { seed = scenario.seed, purpose = "resimulation" }
  local instruments = choose_instruments(s, scenario, stream)
  local noise = stream:normal(scenario.count, scenario.noise[1], scenario.noise[2]):exp()
  local halves, stresses, group = {}, {}, coupon.GROUP
  for half = 0, 1 do
    local specimen <close> = coupon.new(s, e.about.element, half == 0)
    -- In units of the bulk mean, so that no estimate is out of the fields' range.
    local pulled = specimen:pull {
      bulk = { 1, m[2] / m[1] },
      fusion = { m[3] / m[1], m[4] / m[1] },
      length = m[5],
      count = count,
      seed = scenario.seed,
      first = parameters.first_specimen "validation" + half * count,
    }
    local shots = {}
    for i = 1, count // group do
      local it, last = instruments[2 * i - 1 + half], half * count + i * group
      shots[i] = coupon.shot(it, noise:slice { last - group + 1, last }, stream)
    end
    halves[half + 1], stresses[half + 1] = specimen:fold(pulled, shots, stream), pulled.stress
  end
  return {
    folded = folding.join(halves),
    load = scenario.stress / m[1] / array.concat(stresses),
    noise = noise,
    position = instruments[1].y / s.pitch,
  }
end

return resimulation
