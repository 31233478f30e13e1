-- Small simulated recordings, opened as films.
local film = require "lamina.thermo.film"
local heat = require "lamina.heat"

local films = {}

---A PETG plate of 7 mm under a lamp for 60 s. The first frame is one interval after the start.
function films.record(changes)
  local o = { mode = "transmission", rate = 0.5, frames = 120, noise = 0.03 }
  local plate = { size = { 96, 80 }, thickness = 7, pixels = { 48, 40 }, material = "PETG" }
  for key, value in pairs(changes or {}) do
    (o[key] and o or plate)[key] = value
  end
  local face = o.mode == "reflection" and "front" or "rear"
  plate.source = plate.source or heat.lamp { power = 1000, x = 15, face = face }
  plate.course = plate.course or heat.step(60)
  local heated <close> = heat.plate(plate)
  return heated:camera({ rate = o.rate, noise = o.noise }):record(o.frames)
end

function films.open(frames, rate)
  local path = os.tmpname()
  local _ <close> = setmetatable({}, { __close = function() os.remove(path) end })
  frames:save(path)
  local opened = film.open(path, { rate = rate, reading = { time_axis = "first" }, quiet = true })
  return opened
end

return films
