-- Transient heat conduction in a plate with defects, lit on one face.
local courses = require "lamina.heat.courses"
local sources = require "lamina.heat.sources"

---Transient conduction in a plate with defects.
---@class lamina.heat
local heat = {
  plate = require "lamina.heat.plate",
  lamp = sources.lamp,
  points = sources.points,
  flux = sources.flux,
  step = courses.step,
  pulse = courses.pulse,
  ramps = courses.ramps,
  curve = courses.curve,
}

return heat
