-- Where the nodes lie through a plate's thickness.
local array = require "lamina.array"

-- A surface temperature errs by about h² / (16 a t) after time t, for layers of height h.
local FINEST = 0.15 -- of the distance that heat travels in the time to resolve
local GROWTH = 1.1 -- from one layer to the next

---Layers of `thickness / layers`, and thinner ones towards the lit face as far as they are needed.
---@param o { thickness: number, layers: integer, resolve: number }
---@param diffusivity number mm²/s
---@param lit "front"|"rear"
---@return lamina.array z from the front, mm
return function(o, diffusivity, lit)
  local usual = o.thickness / o.layers
  local height = math.max(FINEST * math.sqrt(diffusivity * o.resolve), 1e-5 * usual)
  local heights, graded = {}, 0
  while height < usual and graded + height < o.thickness do
    heights[#heights + 1], graded = height, graded + height
    height = height * GROWTH
  end
  -- The graded layers take the place of a whole number of usual ones.
  local replaced = math.min(math.ceil(graded / usual), o.layers)
  if replaced * usual - graded > height / 2 then
    heights[#heights + 1], graded = height, graded + height
  end
  local fine = array.from({ 0, table.unpack(heights) }):cumsum()
    * (#heights > 0 and replaced * usual / graded or 1)
  local from_lit =
    array.concat { fine:slice { 1, -1 }, array.range(replaced + 1, o.layers) * usual }
  from_lit[#from_lit] = o.thickness
  return lit == "front" and from_lit or o.thickness - from_lit:flip(1)
end
