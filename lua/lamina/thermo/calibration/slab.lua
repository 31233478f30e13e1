-- The temperature of an endless slab under even light, with the same losses on both faces
-- (Carslaw and Jaeger, "Conduction of Heat in Solids", sections 2.7 and 3.11).
local array = require "lamina.array"
local materials = require "lamina.materials"

local EARLY = 0.01 -- Fourier number up to which no heat has crossed the slab
local MODES, POWERS = 16, 24 -- each series is then exact to 1e-10
local LEAST_BIOT, MOST_BIOT = 1e-5, 10
local GLOWING = 1 / 3 -- of the heating's length: how long an afterglow lasts
local STAIRS = 12 -- of the radiated flux, in the heating and again in the cooling

local slab = {}

---@class lamina.slab
---@field thickness number mm
---@field diffusivity number mm²/s
---@field capacity number J/(m³ K)
---@field losses number W/(m² K) on each face
---@field heating number s
---@field afterglow? number the share of its power that the lamp gives for a while after that
---@field mode "transmission"|"reflection" whether the far face or the lit one is seen

local ORDERS = array.range(0, MODES - 1)
local SIGNS = 1 - 2 * (ORDERS % 2)

-- 1 / Γ(n/2 + 1): the series of (1 - exp(u²) erfc u) / u in powers of -u.
local HALF_SPACE = { 2 / math.sqrt(math.pi), 1 }
for n = 3, POWERS do
  HALF_SPACE[n] = HALF_SPACE[n - 2] / (n / 2)
end

---The roots of μ = nπ + 2 atan(Bi / μ), by Newton's method.
---@param biot number
---@return lamina.array
local function eigenvalues(biot)
  local roots = {}
  for n = 0, MODES - 1 do
    local mu = n > 0 and n * math.pi or math.sqrt(2 * biot / (1 + biot / 6))
    for _ = 1, 5 do
      local excess = mu - n * math.pi - 2 * math.atan(biot, mu)
      mu = mu - excess / (1 + 2 * biot / (mu ^ 2 + biot ^ 2))
    end
    roots[n + 1] = mu
  end
  return array.from(roots)
end

---@param fourier lamina.array
---@param biot number
---@return lamina.array
local function half_space(fourier, biot)
  local root = fourier:clip(0, EARLY):sqrt()
  local u, sum = -biot * root, 0 * root
  for n = POWERS, 1, -1 do
    if (biot * math.sqrt(EARLY)) ^ (n - 1) > 1e-12 then sum = sum * u + HALF_SPACE[n] end
  end
  return root * sum
end

---The rise in K of one face, after 1 W/m² has been absorbed for these times.
---@param model lamina.slab
---@param times lamina.array a vector, s; nothing happens before 0
---@param lit boolean whether the face is the one that absorbs
---@return lamina.array
local function step(model, times, lit)
  local resistance = 1e3 * model.thickness / (model.diffusivity * model.capacity)
  local biot = math.min(math.max(model.losses * resistance, LEAST_BIOT), MOST_BIOT)
  local fourier = times * (model.diffusivity / model.thickness ^ 2)
  local squares = eigenvalues(biot) ^ 2
  local weights = (lit and 2 or 2 * SIGNS) / (squares + biot * (2 + biot))
  local decays = (fourier:maximum(EARLY):reshape { -1, 1 } * -squares):maximum(-50):exp()
  local late = (lit and 1 + biot or 1) / (biot * (2 + biot)) - decays:matmul(weights)
  return resistance * array.where(fourier:gt(EARLY), late, lit and half_space(fourier, biot) or 0)
end

---@param model lamina.slab
---@param times lamina.array
---@param lit boolean
---@return lamina.array
local function pulse(model, times, lit)
  local glow = model.afterglow or 0
  local switches = model.heating * array.from { { 0 }, { 1 }, { 1 + GLOWING } }
  local steps = step(model, (times - switches):flatten(), lit):reshape { 3, -1 }
  return (steps[1] - steps[2]) + glow * (steps[2] - steps[3])
end

---The rise in K of the seen face, for each W/m² absorbed.
---@param model lamina.slab
---@param times lamina.array s since the heating began
---@return lamina.array
function slab.rise(model, times) return pulse(model, times, model.mode == "reflection") end

---What radiation adds to the losses of a face near this temperature, in W/(m² K).
---@param emissivity number
---@param ambient number K
---@return number
function slab.radiative_losses(emissivity, ambient)
  return 4 * emissivity * materials.STEFAN_BOLTZMANN * ambient ^ 3
end

---Hot faces radiate more than `losses` allows. This is how much cooler that leaves the seen face,
---in K and to first order.
---@param model lamina.slab
---@param times lamina.array s since the heating began, rising
---@param light { flux: number, ambient: number, emissivity: number } absorbed W/m², and K
---@return lamina.array
function slab.radiated(model, times, light)
  local cooling = math.max(times[#times] - model.heating, model.heating)
  local shares = array.linspace(0, 1, STAIRS + 1) ^ 2
  local edges =
    array.concat { model.heating * shares, model.heating + cooling * shares:slice { 2, -1 } }
  local starts = edges:slice { 1, -2 }
  local middles = (starts + edges:slice { 2, -1 }) / 2
  local ages = (times:reshape { -1, 1 } - starts):flatten()
  local scale = slab.radiative_losses(light.emissivity, light.ambient) * light.ambient / 4
  local drop = 0 * times
  for _, lit in ipairs { true, false } do
    local x = light.flux * pulse(model, middles, lit) / light.ambient
    local excess = scale * ((1 + x) ^ 4 - 1 - 4 * x)
    local jumps = excess - array.concat { { 0 }, excess:slice { 1, -2 } }
    local response = step(model, ages, lit == (model.mode == "reflection"))
    drop = drop + response:reshape({ #times, -1 }):matmul(jumps)
  end
  return drop
end

return slab
