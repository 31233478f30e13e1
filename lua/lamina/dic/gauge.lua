-- The subsets and the strain window together, seen as one strain gauge.
local array = require "lamina.array"

---A field's `settings`.
---@class lamina.dic_settings
---@field radius integer
---@field step integer
---@field strain_radius number
---@field shape "affine"|"quadratic"
---@field subset "circle"|"square"

local gauge = {}

---The width of all the pixels that take part in one strain.
---@param settings lamina.dic_settings
---@return integer pixels
function gauge.length(settings)
  return 2 * (math.floor(settings.strain_radius) * settings.step + settings.radius) + 1
end

---What each pixel of a subset adds to the displacement at its centre, up to a factor.
---@param settings lamina.dic_settings
---@return lamina.array weights
local function subset_weights(settings)
  local radius = settings.radius
  local x = array.range(-radius, radius)
  local squared = x ^ 2 + (x ^ 2):reshape { -1, 1 }
  local inside = squared:le(settings.subset == "circle" and radius ^ 2 or math.huge)
  if settings.shape == "affine" then return inside end
  -- By symmetry, a quadratic's value at the centre is that of a line fitted against r^2.
  local within = squared:select(inside)
  return inside * ((within ^ 2):mean() - within:mean() * squared)
end

---The noise of exx or eyy for one pixel of noise in the displacements. Neighbouring subsets share
---pixels and so their errors, which the window therefore averages less than independent ones.
---@param settings lamina.dic_settings
---@return number per_pixel
function gauge.noise_gain(settings)
  local subset, reach = subset_weights(settings), math.floor(settings.strain_radius)
  local side = subset:size(1)
  local pitch = math.min(settings.step, side) -- subsets further apart share nothing either
  local span = 2 * reach * pitch + side
  local weights, moment = array.zeros { span, span }, 0
  for row = -reach, reach do
    local half = math.floor(math.sqrt(settings.strain_radius ^ 2 - row ^ 2))
    for column = -half, half do
      local top, left = (row + reach) * pitch, (column + reach) * pitch
      local part = weights:slice({ top + 1, top + side }, { left + 1, left + side })
      part:assign(part + column * subset)
      moment = moment + column ^ 2
    end
  end
  return math.sqrt((weights ^ 2):sum() / (subset ^ 2):sum()) / (moment * settings.step)
end

---@param k lamina.array wave numbers
---@param reach integer
---@return lamina.array phases [wave, offset], at offsets from -reach to reach
local function phases(k, reach) return k:reshape { -1, 1 } * array.range(-reach, reach) end

---The share that the gauge keeps of each strain wave eyy = cos(kx x) cos(ky y).
---@param settings lamina.dic_settings
---@param kx lamina.array radians a pixel
---@param ky lamina.array
---@return lamina.array shares [ky, kx]
---@return lamina.array kept the same of a wave of displacement
function gauge.transfer(settings, kx, ky)
  local subset, radius = subset_weights(settings):astype "f64", settings.radius
  local kept = phases(ky, radius):cos():matmul(subset / subset:sum())
  kept = kept:matmul(phases(kx, radius):cos():transpose())
  -- The plane's slope through the displacement sin(ky y) / ky.
  local reach = math.floor(settings.strain_radius)
  local node = array.range(-reach, reach)
  local row = node:reshape { -1, 1 }
  local lever = (node ^ 2 + row ^ 2):le(settings.strain_radius ^ 2) * row
  local along = (ky * settings.step):maximum(1e-9)
  local slope = (phases(along, reach):sin() / along:reshape { -1, 1 }):matmul(
    lever / (lever * row):sum()
  )
  return kept * slope:matmul(phases(kx * settings.step, reach):cos():transpose()), kept
end

---The shares that the gauge keeps of waves along one axis.
---@param settings lamina.dic_settings
---@param periods lamina.array pixels
---@return lamina.array displacement
---@return lamina.array strain
function gauge.response(settings, periods)
  local strain, displacement = gauge.transfer(settings, array.zeros(1), 2 * math.pi / periods)
  return displacement:flatten(), strain:flatten()
end

return gauge
