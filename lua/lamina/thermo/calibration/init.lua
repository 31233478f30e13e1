-- Calibrates the model of a plate on the sound part of its own recording, and says whether the two
-- agree well enough to read depths from.
local array = require "lamina.array"
local image = require "lamina.image"
local slab_fit = require "lamina.thermo.calibration.slab_fit"
local sound_part = require "lamina.thermo.calibration.sound"
local temporal = require "lamina.core.temporal"
local verdict = require "lamina.thermo.calibration.verdict"

local LAMP_DEGREE = 4
local GROWTH_STEPS, CLOSE = 4, 0.02
local TILES = 12 -- along each side; an area is one of them
local AREAS = { -- label, then the first row and column of the 4 x 4 tiles to choose from
  { "centre", 5, 5 },
  { "top left", 2, 2 },
  { "top right", 2, 8 },
  { "bottom left", 8, 2 },
  { "bottom right", 8, 8 },
}

local calibration = {}

---@class lamina.calibration_area
---@field label string
---@field rows integer[] first and last, from 1
---@field columns integer[]
---@field measured lamina.array K, in each frame
---@field model lamina.array K

---@class lamina.calibration
---@field fits boolean
---@field reasons string[] why not
---@field start number s on the film's clock at which the heating began
---@field ambient number K
---@field diffusivity number through the thickness, mm²/s
---@field stated_diffusivity number that of the rig's material
---@field losses number W/(m² K) on each face, with the radiation of a face at ambient
---@field misfit number rms over the peak rise
---@field sound lamina.array u8 [row, col]: the pixels used
---@field lamp lamina.array [row, col], absorbed W/m²
---@field curve lamina.array the model's mean rise on sound material in each frame, K
---@field correlation lamina.array [row, col], of each pixel's curve with the model's
---@field areas lamina.calibration_area[]

---The smooth surface under a map. It grows from the plain pixels to all that lie close to it, so
---that no corner is left to extrapolation.
---@param map lamina.array of shares of the mean light
---@param part lamina.sound_part
---@return lamina.array
local function smooth(map, part)
  local roomy = math.min(#map, map:size(2)) >= 16 and part.plain:sum() >= 100
  local mask, surface = part.plain, map
  for _ = 1, GROWTH_STEPS do
    surface = image.trend(map, { degree = roomy and LAMP_DEGREE or 0, mask = mask })
    mask = (map - surface):abs():le(CLOSE):minimum(part.plate):maximum(part.plain)
  end
  local heated = map:select(part.plate)
  return surface:clip(heated:min(), heated:max())
end

---Splits each pixel's rise into the slab's, times the light that falls there, and a part that grows
---with the age of the heat, as it flows from bright places to dim ones. The second part is thus
---kept out of the lamp's pattern.
---@param film lamina.film
---@param fit lamina.slab_fit
---@return lamina.array light [row, col], over its mean on sound material
---@return lamina.array flow [row, col]
---@return lamina.array aged [frame], what the flow multiplies
local function light_and_flow(film, fit)
  local since = (film.times - fit.start):maximum(0)
  local aged = fit.rise * (since - since:minimum(fit.heating) / 2) / (since:max() + 1e-30)
  local a, b = fit.rise - fit.rise:mean(), aged - aged:mean()
  local aa, ab = a:matmul(a), a:matmul(b)
  local bb = b:matmul(b) + 1e-3 * aa -- no flow, where a short film cannot tell the two apart
  local determinant = aa * bb - ab ^ 2 + 1e-30
  local weights = array.stack { bb * a - ab * b, aa * b - ab * a } / determinant
  local maps = temporal.project(film.frames, weights, "rise")
  return maps[1], maps[2], aged
end

---@param frames lamina.array
---@param curve lamina.array
---@return lamina.array
local function correlation_with(frames, curve)
  local weights = (curve - curve:mean()) / (#frames * curve:std() + 1e-30)
  return temporal.project(frames, array.stack { weights }, "standard")[1]:clip(-1, 1)
end

---@param tile integer
---@param size integer
---@return integer[]
local function tile_span(tile, size)
  local first = (tile - 1) * size // TILES + 1
  return { first, math.max(first, tile * size // TILES) }
end

---The soundest of 4 x 4 tiles.
---@param sound lamina.array
---@param top integer
---@param left integer
---@return integer[] rows
---@return integer[] columns
local function soundest_tile(sound, top, left)
  local best, most = {}, -1
  for tile = 0, 15 do
    local rows = tile_span(top + tile // 4, #sound)
    local columns = tile_span(left + tile % 4, sound:size(2))
    local share = sound:slice(rows, columns):mean()
    if share > most then
      best, most = { rows, columns }, share
    end
  end
  return best[1], best[2]
end

---@param film lamina.film
---@param rig lamina.whole_rig
local function check(film, rig)
  for _, name in ipairs { "thickness", "material", "heating", "mode" } do
    if not rig[name] then error(("a calibration needs the %s"):format(name), 0) end
  end
  if not film.timed then error("a calibration needs the frame rate", 0) end
end

---Fits the start of the heating, the ambient, the diffusivity, the losses and the lamp's pattern.
---@param film lamina.film
---@param rig lamina.whole_rig
---@return lamina.calibration
function calibration.fit(film, rig)
  check(film, rig)
  local part = sound_part.find(film.frames)
  local measured = image.area_curve(film.frames, part.clear):astype "f64"
  local fit = slab_fit.fit(film.times, measured, rig, { kelvin = film.kelvin })
  local reasons = verdict.reasons(film, rig, measured, fit)
  local light, flow, aged = light_and_flow(film, fit)
  light, flow = smooth(light, part):maximum(0), smooth(flow, part)
  local areas = {}
  for i, place in ipairs(AREAS) do
    local rows, columns = soundest_tile(part.plain, place[2], place[3])
    local rise = light:slice(rows, columns):mean() * fit.rise
    areas[i] = {
      label = place[1],
      rows = rows,
      columns = columns,
      measured = image.area_curve(film.frames, { rows = rows, columns = columns }),
      model = fit.ambient + rise + flow:slice(rows, columns):mean() * aged,
    }
  end
  local residuals = measured - fit.ambient - fit.rise
  local peak = math.max(fit.rise:max(), measured:max() - measured:min(), 1e-30)
  return {
    fits = #reasons == 0,
    reasons = reasons,
    start = fit.start,
    ambient = fit.ambient,
    diffusivity = fit.diffusivity,
    stated_diffusivity = fit.stated.diffusivity,
    losses = fit.losses,
    misfit = math.sqrt((residuals ^ 2):mean()) / peak,
    sound = part.clear,
    lamp = fit.flux * light,
    curve = fit.rise,
    correlation = correlation_with(film.frames, fit.rise),
    areas = areas,
  }
end

return calibration
