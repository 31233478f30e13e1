-- From a recording to the curves that the network reads, the same for simulated and measured data.
local image = require "lamina.image"
local stats = require "lamina.stats"

local curves = {
  NOISE = 0.03, -- of the camera, in K
  PREPROCESSING = { degree = 6, floor = 0.07, gain = 90, knee = 30 },
}
local P = curves.PREPROCESSING

---@param sequence lamina.array [frame, row, col] in K
---@return lamina.array residual without each frame's trend
function curves.detrend(sequence) return image.detrend(sequence, { degree = P.degree }) end

---How much the lamp warms each place. Contrast over this depends little on where the lamp stands.
---@param sequence lamina.array [frame, row, col] in K
---@return lamina.array kelvin [row, col]: the trend of the mean rise since the first frame
function curves.heating(sequence)
  return image.trend(sequence:mean(1) - sequence[1], { degree = P.degree }):astype "f32"
end

---@class lamina.thermo_curves
---@field private residual lamina.array [pixel, frame] in K
---@field private heating lamina.array [pixel, 1] in K
---@field private scale lamina.array [frame]
local Curves = {}
Curves.__index = Curves

---The largest holes have a hundred times the contrast of the smallest. A curve is therefore
---amplified where it is faint and grows as a square root where it is strong.
---@param pixels lamina.array numbered row by row; they may repeat
---@param seed? integer adds the camera's noise, different on each curve
---@return lamina.array inputs [curve, frame]
function Curves:inputs(pixels, seed)
  local x = self.residual:take(pixels)
  if seed then x = stats.add_noise(x, curves.NOISE, { seed = seed }) end
  x = x / self.heating:take(pixels) / self.scale
  return P.gain * x / (1 + P.knee * x:abs()):sqrt()
end

function Curves:__close() self.residual:close() end

---Each frame is scaled by its standard deviation. The floor keeps the first frames, which hold
---only noise, from being blown up, and makes the scale all but independent of the noise.
---@param sequence lamina.array [frame, row, col] in K
---@return lamina.thermo_curves
function curves.new(sequence)
  local frames <close> = curves.detrend(sequence)
  local residual, heating = image.curves(frames), curves.heating(sequence):reshape { -1, 1 }
  local contrast <close> = residual / heating
  local scale = (contrast:std(1) + P.floor):astype "f32"
  return setmetatable({ residual = residual, heating = heating, scale = scale }, Curves)
end

return curves
