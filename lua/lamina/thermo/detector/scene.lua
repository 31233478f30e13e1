-- A scene is all that the training needs to know of an inspection: the plate, its heating, and the
-- camera. What was fitted to the recording is rounded coarsely and varied in training, so that the
-- next plate in the same rig has the same scene, and shares its network.
local array = require "lamina.array"
local materials = require "lamina.materials"
local rounding = require "lamina.rounding"

local to_digits, to_ladder = rounding.to_digits, rounding.to_ladder

local DIGITS = 3 -- of what is measured
local BINS, HEATING_BINS = 12, 7
local FINEST_PIXEL = 1 / 24 -- of the thickness; smaller pixels are merged
-- In units of thickness² / diffusivity: the first moment that tells anything, the length of a
-- heating that counts as a flash, and the time after the heating by which all is over.
local FIRST = { transmission = 0.022, reflection = 0.006 }
local FLASH, LAST = 0.06, 1.4
local LEAST_NOISE = 2.5e-4

local scene = {
  -- The factors by which training varies these, either way.
  SPREAD = { diffusivity = 1.5, losses = 2, noise = 4 },
}

---@class lamina.inspection_scene
---@field thickness number mm
---@field pixel number mm, after merging
---@field merged integer pixels of the camera along each side of one
---@field mode "transmission"|"reflection"
---@field heating number s
---@field conductivity number[] W/(m K)
---@field capacity number J/(m³ K)
---@field diffusivity number through the thickness, mm²/s
---@field losses number W/(m² K)
---@field noise number of one frame, over the rise
---@field interval number s between frames
---@field edges number[] of the time bins, s after the heating starts

---@class lamina.scene_facts
---@field diffusivity number mm²/s
---@field losses number
---@field noise number over the rise
---@field interval number
---@field span [number, number] the first and last frames, s after the heating starts

---@param edges number[] is continued from its last
---@param origin number the switch of the source from which the bins grow
---@param first number the next edge
---@param last number
---@param count integer
local function grow(edges, origin, first, last, count)
  local times = array.linspace(math.log(first - origin), math.log(last - origin), count):exp()
  for _, time in ipairs((times + origin):totable()) do
    edges[#edges + 1] = to_digits(time - origin, DIGITS) + origin
  end
end

---Bins that grow geometrically from the start of the heating, and again from its end.
---@param rig lamina.whole_rig
---@param crossing number thickness² / diffusivity
---@param facts lamina.scene_facts
---@return number[]
local function bin_edges(rig, crossing, facts)
  local heating, edges = rig.heating, {}
  local first = math.max(FIRST[rig.mode] * crossing, 2 * to_digits(facts.interval, DIGITS))
  if facts.span[1] > first then first = to_ladder(facts.span[1], first, 1.5, 1) end
  local whole = heating + LAST * crossing
  local last = math.min(whole, to_ladder(facts.span[2], whole, 1.2, 0))
  first = math.min(first, last / 3)
  if heating < FLASH * crossing or heating < 2 * first or last < 1.3 * heating then
    if heating < FLASH * crossing then
      first = math.min(math.max(first, 1.5 * heating), last / 3)
    end
    grow(edges, 0, first, last, BINS + 1)
  else
    grow(edges, 0, first, heating, HEATING_BINS + 1)
    grow(edges, heating, heating + (last - heating) / 20, last, BINS - HEATING_BINS)
  end
  return edges
end

---@param rig lamina.whole_rig
---@param facts lamina.scene_facts
---@return lamina.inspection_scene
function scene.new(rig, facts)
  local material, thickness = rig.material, rig.thickness
  local stated = materials.diffusivity(material)
  local diffusivity = to_ladder(facts.diffusivity, stated, 2.15)
  local merged = math.max(1, math.ceil(FINEST_PIXEL * thickness / rig.pixel))
  return {
    thickness = thickness,
    pixel = to_digits(rig.pixel * merged, DIGITS),
    merged = merged,
    mode = rig.mode,
    heating = rig.heating,
    conductivity = (array.from(material.conductivity) * (diffusivity / stated)):totable(),
    capacity = materials.capacity(material),
    diffusivity = diffusivity,
    losses = to_ladder(math.max(facts.losses, 3), 15, 3.5),
    noise = to_ladder(math.max(facts.noise / merged, LEAST_NOISE), 2e-3, 10),
    interval = to_digits(facts.interval, DIGITS),
    edges = bin_edges(rig, thickness ^ 2 / diffusivity, facts),
  }
end

---@param s lamina.inspection_scene
---@return lamina.array seconds [bin]: when each ends
function scene.ends(s) return array.from(s.edges):slice { 2, -1 } end

---What each frame adds to each bin: the bin's mean of the straight lines between the frames.
---@param s lamina.inspection_scene
---@param times lamina.array [frame], rising
---@return lamina.array weights f32 [bin, frame]
function scene.weights(s, times)
  local gaps, edges = times:slice { 2, -1 } - times:slice { 1, -2 }, array.from(s.edges)
  local passed = ((edges:reshape { -1, 1 } - times:slice { 1, -2 }) / gaps):clip(0, 1)
  local rising, none = gaps * passed * passed / 2, array.zeros { #edges, 1 }
  local sums = array.concat({ none, rising }, 2) + array.concat({ gaps * passed - rising, none }, 2)
  local weights = sums:slice { 2, -1 } - sums:slice { 1, -2 }
  return (weights / weights:sum(2):maximum(1e-300):reshape { -1, 1 }):astype "f32"
end

---@param s lamina.inspection_scene
---@param frames lamina.array [frame, row, col]
---@param times lamina.array
---@return lamina.array bins [bin, row, col]
function scene.bin(s, frames, times)
  local bins = scene.weights(s, times):matmul(frames:reshape { #frames, -1 })
  return bins:reshape { -1, frames:size(2), frames:size(3) }
end

return scene
