-- Before an inspection: how to heat the plate, and which defects will then be found.
local array = require "lamina.array"
local blemishes = require "lamina.thermo.detector.blemishes"
local detector = require "lamina.thermo.detector"
local heating_choice = require "lamina.thermo.plan.heating_choice"
local options = require "lamina.options"
local output = require "lamina.output"
local plan_report = require "lamina.thermo.plan.report"
local progress = require "lamina.progress"
local random = require "lamina.random"
local random_defects = require "lamina.thermo.detector.random_defects"
local random_plates = require "lamina.thermo.detector.random_plates"
local rig = require "lamina.thermo.rig"
local scene = require "lamina.thermo.detector.scene"
local stats = require "lamina.stats"
local study = require "lamina.study"

local DEPTHS = { 0.2, 0.4, 0.6, 0.8 } -- of a hole's floor, over the thickness
local HOLES = 8 -- tried on each plate
local RECORDED = 1.2 -- times thickness² / diffusivity, after the heating

---@class lamina.thermo_plan_options: lamina.thermal_rig, lamina.detector_options
---@field material string|table a name, values, or a Lua file that returns them
---@field thickness number mm
---@field noise? number of the camera, K; 0.03 by default
---@field power? number of the lamp, W; 1070 by default
---@field distance? number of the lamp, mm; 100 by default
---@field flux? number W/m² on the plate, in place of the lamp
---@field trials? integer plates on which detection is tried; 80 by default

local RULES = options.join(study.RULES, rig.RULES, detector.RULES, {
  material = { "string|table", required = true },
  thickness = { "positive", required = true },
  pixel = { "positive", 0.5 },
  rate = { "positive", 1 },
  noise = { "positive", 0.03 },
  power = { "positive", 1070 },
  distance = { "positive", 100 },
  flux = { "positive" },
  trials = { "count", 80 },
})

---@param s lamina.inspection_scene
---@param stream lamina.stream
---@return table options of a plate of the scene's own material, with round holes of many sizes
local function trial_plate(s, stream)
  local plate, placed = random_plates.draw(s, stream), {}
  plate.material.conductivity = s.conductivity
  local sizes = {
    math.min(s.pixel, 0.05 * s.thickness),
    math.min(math.max(1.2 * s.thickness, 10 * s.pixel), plate.size[1] / 4),
  }
  for i = 1, HOLES do
    local diameter = stream:log_uniform(nil, sizes[1], sizes[2])
    local x, y = random_defects.place(
      placed,
      stream,
      diameter / 2,
      plate.size[1] / 2 - 2 * s.pixel,
      math.min(0.7 * s.thickness, 12 * s.pixel)
    )
    local depth = s.thickness * (1 - DEPTHS[i % #DEPTHS + 1])
    plate.holes[#plate.holes + 1] = x and { x = x, y = y, diameter = diameter, depth = depth }
      or nil
  end
  return plate
end

---@param network lamina.detector
---@param noise number over the rise
---@param o lamina.thermo_plan_options
---@return { depth: number, sizes: number[], hits: integer[] }[] trials at each depth
---@return number false_calls in a square metre
local function try_holes(network, noise, o)
  local s, trials, false_calls = network.scene, {}, 0
  for i, depth in ipairs(DEPTHS) do
    trials[i] = { depth = depth * s.thickness, sizes = {}, hits = {} }
  end
  local bar <close> = progress.start("trial plates", o.trials, o.quiet)
  for number = 1, o.trials do
    local stream = random.stream { seed = o.seed, sample = number, purpose = "trials" }
    local drawn = trial_plate(s, stream)
    local plate = random_plates.simulate(s, drawn)
    local found = network:inspect(blemishes.film(s, plate, stream, noise))
    for i, hole in ipairs(drawn.holes) do
      local at = trials[(array.from(DEPTHS) - plate.depths[i]):abs():argmin()]
      table.insert(at.sizes, hole.diameter)
      table.insert(at.hits, detector.match(found, plate.number:eq(i)) and 1 or 0)
    end
    for label = 1, #found.defects do
      false_calls = false_calls + (plate.number:select(found.labels:eq(label)):any() and 0 or 1)
    end
    bar:update(number)
  end
  return trials, false_calls / (o.trials * (random_plates.SIDE * s.pixel * 1e-3) ^ 2)
end

---Plans an inspection: the best heating and side, or the stated ones, and what they will detect.
---
---    local result, summary = lamina.thermo.plan { material = "PETG", thickness = 7, rate = 1 }
---@param given lamina.thermo_plan_options
---@return table result as in result.json
---@return string summary
return function(given)
  local o = options.read(given, RULES)
  local stated = rig.of(o)
  local folder = o.out and output.open(o.out, { inputs = { o.material } })
  local choice = heating_choice.compare(stated, o, RECORDED)
  local used = choice.planned
  if used.rise <= o.noise then
    local problem = "the heating warms the observed face by %.2g K, less than the noise of %g K"
    error(problem:format(used.rise, o.noise), 0)
  end
  stated.heating, stated.mode = used.heating, used.mode
  ---@cast stated lamina.whole_rig
  local noise = o.noise / used.rise
  local s = scene.new(stated, {
    diffusivity = choice.diffusivity,
    losses = heating_choice.LOSSES,
    noise = noise,
    interval = 1 / o.rate,
    span = { 0, used.duration },
  })
  local trials, false_calls = try_holes(detector.for_scene(s, o), noise / s.merged, o)
  local result = {
    rig = stated,
    planned = used,
    best = choice.best,
    candidates = choice.candidates,
    detection = {},
  }
  result.overheats, result.false_calls_per_m2, result.seed = used.overheats, false_calls, o.seed
  local curves = {}
  for i, trial in ipairs(trials) do
    local pod = stats.pod(trial.sizes, trial.hits)
    curves[i] = pod
    result.detection[i] = {
      depth = trial.depth,
      holes = #trial.sizes,
      a50 = pod.a50,
      a90 = pod.a90,
      a90_95 = pod.a90_95,
    }
  end
  if folder then
    folder:write { result = result, report = plan_report.page(result, trials, curves) }
  end
  return result, plan_report.summary(result)
end
