-- The paper's database of curves: one group for each hole and one of sound material.
-- Pixels are split before any is copied, and every curve drawn gets the same camera noise. Noise on
-- the copies alone would teach a network that noisy means defect.
local array = require "lamina.array"
local curves = require "lamina.thermo.study.curves"
local random = require "lamina.random"
local sampling = require "lamina.stats.sampling"
local stats = require "lamina.stats"

local SHARES = { 0.7, 0.15, 0.15 }

-- Curves drawn from each hole. The sound group gives as many as all the holes together.
local PER_HOLE = { training = 119, validation = 100, test = 240 }

---@alias lamina.thermo_part "training"|"validation"|"test"

---@class lamina.thermo_database
---@field pixels table<lamina.thermo_part, lamina.array> the flat positions in each part
---@field private groups lamina.array [pixel]: the hole's number, or 0
---@field private curves lamina.thermo_curves without noise
---@field private seed integer
local Database = {}
Database.__index = Database

---Curves with their classes.
---@class lamina.thermo_set
---@field x lamina.array [curve, frame]
---@field defect lamina.array [curve]: 1 for a defect, 0 for sound material
---@field pixels lamina.array [curve]: where each comes from

---Half sound curves, and half from the holes in equal numbers. Each round has other copies, other
---sound pixels and other noise.
---@param part lamina.thermo_part
---@param round? integer
---@return lamina.thermo_set
function Database:draw(part, round)
  local stream = random.stream { seed = self.seed, sample = round or 1, purpose = part }
  local groups = self.groups:take(self.pixels[part])
  local function balanced(mask, count)
    local chosen =
      stats.balance(groups:select(mask), { count = count, seed = sampling.seed(stream) })
    return self.pixels[part]:select(mask):take(chosen)
  end
  local defects = balanced(groups:gt(0), PER_HOLE[part])
  local pixels = array.concat { defects, balanced(groups:eq(0), #defects) }
  local x = self.curves:inputs(pixels, sampling.seed(stream))
  return { x = x, defect = self.groups:take(pixels):gt(0), pixels = pixels }
end

local database = {}

---@param sequence lamina.array [frame, row, col] in K, without noise
---@param holes lamina.array [row, col]: the hole's number, or 0
---@param seed integer
---@return lamina.thermo_database
function database.new(sequence, holes, seed)
  local groups = holes:flatten()
  local training, validation, test = stats.stratified_split(groups, SHARES, { seed = seed })
  return setmetatable({
    pixels = { training = training, validation = validation, test = test },
    groups = groups,
    curves = curves.new(sequence),
    seed = seed,
  }, Database)
end

return database
