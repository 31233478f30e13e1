-- Scatters defects of every kind over a training plate.
local array = require "lamina.array"

local CORNERS = 20
local TRIES = 12 -- places for each defect
local LARGE_SHARE, SOUND_SHARE, SPECK_SHARE = 0.15, 0.04, 0.03
local DEPTHS = { 0.1, 0.86 } -- of the nearest face, over the thickness
-- The share of plates with holes alone, which are solved twice as fast. From the far side, what
-- lies buried shows only as a shadow, with little to tell its depth.
local HOLES_ALONE = { transmission = 0.7, reflection = 0.3 }
local HOLE, VOID, DELAMINATION = 0.2, 0.4, 0.7 -- running sums of shares; the rest are inclusions

local random_defects = {}

---@param stream lamina.stream
---@param diameter number of the circle with the same area
---@return lamina.array? corners [corner, 2] round the origin; nil for a circle
---@return number reach from the origin
local function draw_outline(stream, diameter)
  local form = stream:uniform()
  if form < 0.7 then return nil, diameter / 2 end
  local count = form < 0.8 and 4 or CORNERS
  local angle, radius = (array.range(0.5, count) / count) * (2 * math.pi), array.ones(count)
  for order = 2, form > 0.9 and 5 or 1 do
    local wave = (angle * order + stream:uniform(nil, 0, 7)):cos()
    radius = radius * (wave * stream:uniform(nil, 0, 0.5 / order)):exp()
  end
  local area = (radius * radius):sum() * math.sin(2 * math.pi / count) / 2
  radius = radius * (diameter / 2 * math.sqrt(math.pi / area))
  local stretch = stream:uniform() < 0.6 and stream:uniform(nil, 1, 2) or 1
  local turn = stream:uniform() < 0.3 and 0 or stream:uniform(nil, 0, math.pi)
  local corners =
    array.stack({ radius * angle:cos() * stretch, radius * angle:sin() / stretch }):transpose()
  corners =
    corners:matmul { { math.cos(turn), math.sin(turn) }, { -math.sin(turn), math.cos(turn) } }
  return corners, (corners * corners):sum(2):sqrt():max()
end

---@param s lamina.inspection_scene
---@param stream lamina.stream
---@return table material
local function draw_inclusion(s, stream)
  local conductivity = s.conductivity[3]
    * (stream:uniform() < 0.75 and stream:log_uniform(nil, 0.08, 0.6) or stream:uniform(nil, 2, 4))
  local capacity = math.max(
    s.capacity * stream:log_uniform(nil, 0.6, 1.8),
    s.capacity * conductivity / s.conductivity[3] / 2
  )
  return {
    conductivity = math.max(conductivity, 0.005),
    density = capacity / 1000,
    heat_capacity = 1000,
  }
end

---Gives a shape its kind and its depth, and adds it to the plate.
---@param plate table options of `heat.plate`
---@param s lamina.inspection_scene
---@param stream lamina.stream
---@param shape lamina.defect_shape|table
---@param kind number from 0 to 1
local function bury(plate, s, stream, shape, kind)
  local thickness = s.thickness
  local depth = thickness * stream:uniform(nil, DEPTHS[1], DEPTHS[2])
  local room = 0.95 * thickness - depth
  shape.depth = kind < HOLE and thickness - depth or depth
  if kind < HOLE then
    table.insert(plate.holes, shape)
  elseif kind < DELAMINATION then
    local height = kind < VOID and stream:uniform(nil, 0.05, 0.4)
      or stream:log_uniform(nil, 3e-3, 0.03)
    shape.height = math.min(thickness * height, room)
    table.insert(plate.voids, shape)
  else
    shape.height = math.min(thickness * stream:log_uniform(nil, 0.04, 0.4), room)
    shape.material = draw_inclusion(s, stream)
    table.insert(plate.inclusions, shape)
  end
end

---Finds room for a defect among those placed before.
---@param placed { x: number, y: number, reach: number }[] is added to
---@param stream lamina.stream
---@param reach number
---@param half number of the plate's side
---@param gap number that it keeps from the others
---@return number? x
---@return number? y
function random_defects.place(placed, stream, reach, half, gap)
  local room = half - reach
  for _ = 1, room > 0 and TRIES or 0 do
    local x, y, free = stream:uniform(nil, -room, room), stream:uniform(nil, -room, room), true
    for _, other in ipairs(placed) do
      free = free and math.sqrt((x - other.x) ^ 2 + (y - other.y) ^ 2) > reach + gap + other.reach
    end
    if free then
      placed[#placed + 1] = { x = x, y = y, reach = reach }
      return x, y
    end
  end
end

---@param plate table options of `heat.plate`, whose empty lists of defects are filled
---@param s lamina.inspection_scene
---@param stream lamina.stream
function random_defects.scatter(plate, s, stream)
  local side, kind, placed = plate.size[1], stream:uniform(), {}
  local kinds = stream:uniform() < HOLES_ALONE[s.mode] and HOLE or 1
  local gap = 2 * s.pixel + math.min(0.7 * s.thickness, side / 8) * math.sqrt(stream:uniform())
  local usual = { 2.2 * s.pixel, math.min(math.max(20 * s.pixel, 1.3 * s.thickness), side / 3) }
  for i = 1, kind < SOUND_SHARE and 0 or stream:integers(nil, 5, 14) do
    local diameter = stream:log_uniform(nil, usual[1], usual[2])
    if stream:uniform() < SPECK_SHARE then diameter = s.pixel * stream:uniform(nil, 0.7, 2) end
    if i == 1 and kind > 1 - LARGE_SHARE then diameter = side * stream:uniform(nil, 0.2, 0.55) end
    local outline, reach = draw_outline(stream, diameter)
    local x, y = random_defects.place(placed, stream, reach, side / 2 - s.pixel, gap)
    if x then
      bury(
        plate,
        s,
        stream,
        { x = x, y = y, outline = outline, diameter = not outline and diameter or nil },
        stream:uniform(nil, 0, kinds)
      )
    end
  end
end

return random_defects
