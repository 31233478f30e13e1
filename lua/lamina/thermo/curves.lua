-- From a recording to the curves that the network reads, the same for simulated and measured data.
local image = require "lamina.image"

local curves = {
  DEGREE = 6,
  NOISE = 0.03, -- of the camera, in K
}

---@param sequence lamina.array [frame, row, col] in K
---@return lamina.array residual without each frame's trend
function curves.detrend(sequence) return image.detrend(sequence, { degree = curves.DEGREE }) end

---What each frame is divided by: its standard deviation. The floor keeps a quieter camera's first
---frames, which hold no signal yet, from being blown up.
---@param residual lamina.array [frame, row, col]
---@param noise number in K, that is still to be added to the curves
---@return lamina.array scale f32 [frame]
function curves.scale(residual, noise)
  local variance = residual:reshape({ #residual, -1 }):var(2)
  return (variance + noise ^ 2):sqrt():maximum(curves.NOISE):astype "f32"
end

---@param residual lamina.array [frame, row, col] of a recording that has its noise
---@return lamina.array inputs [pixel, frame]
function curves.inputs(residual)
  local each <close> = image.curves(residual)
  return each / curves.scale(residual, 0)
end

return curves
