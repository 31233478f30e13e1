-- Small plates round a scene, each with a lamp, a material and defects of its own, simulated down
-- to the rise in each time bin.
local array = require "lamina.array"
local channels = require "lamina.thermo.detector.channels"
local heat = require "lamina.heat"
local image = require "lamina.image"
local scene = require "lamina.thermo.detector.scene"

local LAYERS, FRAMES_IN_STRETCH = 12, 14
local AMBIENT, RADIATED = 293.15, 5.5 -- K; W/(m² K) that a grey face radiates near it
local RISE = { transmission = 20, reflection = 5 } -- K; it matters only to radiation
local LAMP_SHARE, RADIOSITY_SHARE = 0.85, 0.12

local random_plates = { SIDE = 96 }

---Only arrays, so that it can be kept as a file.
---@class lamina.training_plate
---@field bins lamina.array [bin, row, col]: the rise over the usual late one
---@field number lamina.array i32 [row, col]: of the defect at each pixel, or 0
---@field mask lamina.array f32 [row, col]: 1 in a defect; across a round one's rim it falls gently
---@field depths lamina.array [defect]: of its nearest face, over the thickness
---@field diffusivity lamina.array [1]: mm²/s

---A lamp that may stand far to one side, as it does for a corner of a large plate; or parallel
---light.
---@param s lamina.inspection_scene
---@param stream lamina.stream
---@return lamina.heat_source
local function draw_source(s, stream)
  local face, side = s.mode == "reflection" and "front" or "rear", random_plates.SIDE
  local flux = RISE[s.mode] * (s.capacity * s.thickness * 1e-3 / s.heating + s.losses)
  if stream:uniform() < LAMP_SHARE then
    local distance = stream:uniform(nil, 70, 170) * math.max(1, side * s.pixel / 80)
    local aside = stream:uniform(2, -0.45, 0.45) * distance
    local power = flux * 4 * math.pi * (distance * 1e-3) ^ 2
    return heat.lamp { power = power, distance = distance, x = aside[1], y = aside[2], face = face }
  end
  local swell =
    image.gaussian(stream:normal { side, side }, { sigma = stream:uniform(nil, 12, 30) })
  return heat.flux(
    flux * (swell * (stream:uniform(nil, 0, 0.15) / swell:std())):exp(),
    { face = face }
  )
end

---The options of `heat.plate` for a sound plate.
---@param s lamina.inspection_scene
---@param stream lamina.stream
---@return table
function random_plates.draw(s, stream)
  local function varied(spread) return spread ^ stream:uniform(nil, -1, 1) end
  local side, sideways = random_plates.SIDE, stream:uniform() < 0.75 and 1 or varied(1.25)
  local conductivity = array.from(s.conductivity)
    * varied(scene.SPREAD.diffusivity)
    * { sideways, sideways, 1 }
  local radiosity = stream:uniform() < RADIOSITY_SHARE
  return {
    size = { side * s.pixel, side * s.pixel },
    pixels = { side, side },
    thickness = s.thickness,
    material = {
      conductivity = conductivity:totable(),
      density = s.capacity / 1000,
      heat_capacity = 1000,
    },
    source = draw_source(s, stream),
    course = heat.step(s.heating),
    convection = math.max(s.losses * varied(scene.SPREAD.losses) - RADIATED, 0),
    radiosity = radiosity,
    insulated_edges = stream:uniform() < 0.5,
    layers = LAYERS,
    resolve = s.mode == "reflection" and 3 * s.edges[1] or s.edges[#s.edges],
    holes = {},
    voids = {},
    inclusions = {},
  }
end

---Films in stretches, so that the short bins get frames as well as the long ones.
---@param plate lamina.heated_plate
---@param s lamina.inspection_scene
---@return lamina.array bins
local function film(plate, s)
  local first = plate:advance(s.edges[1]):face()
  local frames, times = { array.stack { first } }, { { s.edges[1] } }
  for _, edge in ipairs { 4, 8, 10, 11, 12, #s.edges } do
    local now = plate:time()
    local rate = FRAMES_IN_STRETCH / (s.edges[edge] - now)
    frames[#frames + 1] = plate:camera({ rate = rate }):record(FRAMES_IN_STRETCH)
    times[#times + 1] = now + array.range(1, FRAMES_IN_STRETCH) / rate
  end
  return scene.bin(s, array.concat(frames) - AMBIENT, array.concat(times))
end

---Marks a round defect more finely than the pixels' centres do, between which it may even lie.
---@param mask lamina.array
---@param number lamina.array
---@param own integer its number
---@param defect lamina.defect_shape
---@param pixel number
local function soften(mask, number, own, defect, pixel)
  local at, line = array.from { defect.y, defect.x } / pixel + #mask / 2, array.range(0.5, #mask)
  local distance = ((line - at[2]) ^ 2 + ((line - at[1]) ^ 2):reshape { -1, 1 }):sqrt()
  local inside = math.max(defect.diameter / pixel / 2, 0.75) - distance
  mask:assign(array.where(inside:gt(-1), (0.5 + 1.25 * inside):clip(0, 1), mask))
  number:set(math.ceil(at[1]), math.ceil(at[2]), own)
end

---@param s lamina.inspection_scene
---@param o table options of `heat.plate`
---@return lamina.training_plate
function random_plates.simulate(s, o)
  local plate <close> = heat.plate(o)
  local bins, number, depths = film(plate, s), plate:defect_map(), {}
  local mask = number:gt(0):astype "f32"
  for _, kind in ipairs { "holes", "voids", "inclusions" } do
    for _, defect in ipairs(o[kind]) do
      depths[#depths + 1] = kind == "holes" and 1 - defect.depth / s.thickness
        or defect.depth / s.thickness
      if defect.diameter then soften(mask, number, #depths, defect, s.pixel) end
    end
  end
  return {
    bins = bins / channels.late(s, bins):mean(),
    number = number,
    mask = mask,
    depths = array.from(depths),
    diffusivity = array.from { 1e6 * o.material.conductivity[3] / s.capacity },
  }
end

return random_plates
