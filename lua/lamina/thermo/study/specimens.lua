-- The plates of the study: the paper's, and two that the network does not learn from.
local array = require "lamina.array"
local curves = require "lamina.thermo.study.curves"
local heat = require "lamina.heat"
local plates = require "lamina.thermo.plates"
local random = require "lamina.random"
local sampling = require "lamina.stats.sampling"

local PEAK = 314.36 -- K; the paper's hottest pixel at the end of heating
local SHIFT = 4 -- mm; the most that a hole of the second plate lies off the paper's grid

local specimens = {
  HEATING = 60, -- s, and so the frame that the figures show
  -- A1 lies in the largest, deepest hole, and A2 between four holes.
  AREAS = {
    defect = { rows = { 180, 188 }, columns = { 180, 188 } },
    sound = { rows = { 161, 169 }, columns = { 161, 169 } },
  },
  LAMPS = {
    second = { distance = 120, x = 12, y = -8 },
    stand_in = { distance = 105, x = -6, y = 4 },
  },
}

---The paper's plate, with radiosity in its holes and the lamp's power set for the paper's peak.
---@class lamina.thermo_specimens
---@field power number W
---@field private seed integer
local Specimens = {}
Specimens.__index = Specimens

---@param lamp? { distance: number, x: number, y: number } in place of the paper's
---@return table without noise
function Specimens:model(lamp)
  local setup = plates.paper()
  lamp = lamp or {}
  setup.radiosity = true
  setup.source = heat.lamp { power = self.power, distance = lamp.distance, x = lamp.x, y = lamp.y }
  return setup
end

---@param name "training"|"second"|"stand_in"
---@return integer
function Specimens:noise_seed(name)
  return sampling.seed(random.stream { seed = self.seed, purpose = name })
end

---@param name "second"|"stand_in"
---@return table with the camera's noise
function Specimens:filmed(name)
  local setup = self:model(specimens.LAMPS[name])
  setup.camera.noise = curves.NOISE
  setup.camera.seed = self:noise_seed(name)
  if name == "second" then setup.holes = specimens.other_holes(setup.holes, 1) end
  return setup
end

---As many holes, near the same places, whose diameters and depths span the paper's ranges evenly
---and are paired at random.
---@param holes table[]
---@param layout integer
---@return table[]
function specimens.other_holes(holes, layout)
  local stream, others = random.stream { seed = layout, purpose = "holes" }, {}
  local function shuffled(low, high)
    return array.linspace(low, high, #holes):take(stream:permutation(#holes))
  end
  local diameters, depths = shuffled(1.4, 7), shuffled(1.4, 4.2)
  for i, hole in ipairs(holes) do
    local shift = stream:uniform(2, -SHIFT, SHIFT)
    others[i] =
      { x = hole.x + shift[1], y = hole.y + shift[2], diameter = diameters[i], depth = depths[i] }
  end
  return others
end

---@param setup table
---@return lamina.array sequence [frame, row, col] in K
---@return lamina.array holes [row, col]: the hole's number, or 0
function specimens.film(setup)
  local plate <close> = plates.build(setup)
  return plates.record(setup, plate), plate:defect_map()
end

---@param seed integer of the camera's noise
---@return lamina.thermo_specimens
function specimens.new(seed)
  local setup = plates.paper()
  setup.radiosity = true
  local power = plates.calibrate(setup, PEAK, specimens.HEATING)
  return setmetatable({ power = power, seed = seed }, Specimens)
end

return specimens
