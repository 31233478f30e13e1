local array = require "lamina.array"

---A range or a single value for each axis; one left out has no bounds.
---@alias lamina.mesh_box { x?: number|[number, number], y?: number|[number, number] }

---Which points lie in a box.
---@param points lamina.array [point, 2]
---@param box lamina.mesh_box
---@param slack number
---@return lamina.array mask
return function(points, box, slack)
  local inside = array.ones(#points, "u8")
  for axis, key in ipairs { "x", "y" } do
    local range, at = box[key], points:slice({}, axis)
    if type(range) == "number" then range = { range, range } end
    if range then inside = inside * at:ge(range[1] - slack) * at:le(range[2] + slack) end
  end
  return inside
end
