-- Fits a slab to one curve of temperatures. A plate departs from the model smoothly, so its frames
-- count as only a few independent errors, as large as the misfit. Against those stand loose priors,
-- which hold whatever the curve leaves open at its stated value.
local array = require "lamina.array"
local materials = require "lamina.materials"
local options = require "lamina.options"
local slab = require "lamina.thermo.calibration.slab"

local INDEPENDENT_ERRORS = 30
local LEAST_ERROR = 1.5e-3 -- of the rise: heat that flows sideways can bend a curve as much
local ROOM, ROOM_SPREAD = 295, 15 -- K
local USUAL_LOSSES = 15 -- W/(m² K): 10 of convection, and the radiation of a dull face
local USUAL_AFTERGLOW = 0.002
local SPREADS = { diffusivity = 0.5, losses = 0.6, afterglow = 1, heating = 1 } -- of the logarithms
local KINK, KINK_FRAMES = 100, 3 -- a bend of 1% of the rise counts as much as the usual error
local MOST_STEPS, SETTLED, NUDGE = 25, 0.02, 1e-5
local LEADS = { 0.1, 0.5, 1, 2, 5 } -- delays by which the start may precede the first sign of it
local MOST_RADIATED = 0.25 -- of the rise; the correction is of first order

local slab_fit = { LEAST_ERROR = LEAST_ERROR }

---@class lamina.slab_fit: lamina.slab
---@field stated lamina.slab what the fit began from
---@field start number s
---@field ambient number K
---@field flux number absorbed W/m²
---@field rise lamina.array K, at each time
---@field error number rms of the residuals, each as a share of the rise about then
---@field cost number
---@field residuals lamina.array

---@class lamina.slab_problem
---@field times lamina.array
---@field values lamina.array
---@field weights lamina.array
---@field stated lamina.slab
---@field free string[] what is fitted beside the start, the ambient and the flux
---@field radiated lamina.array|number K
---@field room? number the likely ambient, K

---Errors grow with the rise, so that a flash's peak does not drown its tail. Frames at a kink count
---for little: no lamp switches at once, and no camera exposes in an instant.
---@param times lamina.array
---@param values lamina.array
---@return lamina.array
local function weights_of(times, values)
  local rise = values - values:min()
  local gaps = times:slice { 2, -1 } - times:slice { 1, -2 }
  local slopes = (values:slice { 2, -1 } - values:slice { 1, -2 }) / gaps
  local bends = (slopes:slice { 2, -1 } - slopes:slice { 1, -2 }):abs()
    * gaps:slice({ 2, -1 }):minimum(gaps:slice { 1, -2 })
  bends = array.concat { bends:slice { 1, 1 }, bends, bends:slice { -1, -1 } }
  for _ = 1, KINK_FRAMES do
    local padded = array.concat { { 0 }, bends, { 0 } }
    bends = bends:maximum(padded:slice({ 1, -3 }):maximum(padded:slice { 3, -1 }) / 2)
  end
  local usual = math.max(2 * rise:mean(), 1e-9)
  return 1 / (rise:maximum(usual) ^ 2 + (KINK * bends) ^ 2):sqrt()
end

---The ambient and the flux enter linearly, and follow from the other parameters.
---@param problem lamina.slab_problem
---@param shape lamina.array
---@return number ambient
---@return number flux
local function levels(problem, shape)
  local squares, values = problem.weights ^ 2, problem.values + problem.radiated
  local total = squares:sum()
  local mean_shape, mean_value = squares:matmul(shape) / total, squares:matmul(values) / total
  local centred = (shape - mean_shape) * squares
  local flux = centred:matmul(values - mean_value) / (centred:matmul(shape - mean_shape) + 1e-300)
  flux = math.max(flux, 0)
  return mean_value - flux * mean_shape, flux
end

---@param problem lamina.slab_problem
---@param x lamina.array the start over the film's length, then logarithms of fitted over stated
---@param scale? number the size of an error; by default that of this fit
---@return lamina.slab_fit
local function evaluate(problem, x, scale)
  local times, priors = problem.times, { math.min(x[1], 0) }
  local fit = options.join(problem.stated, { stated = problem.stated })
  for i, name in ipairs(problem.free) do
    fit[name], priors[i + 1] = fit[name] * math.exp(x[i + 1]), x[i + 1] / SPREADS[name]
  end
  fit.start = x[1] * times[#times]
  local shape = slab.rise(fit, times - fit.start)
  fit.ambient, fit.flux = levels(problem, shape)
  fit.rise = fit.flux * shape - problem.radiated
  priors[#priors + 1] = (fit.ambient - (problem.room or fit.ambient)) / ROOM_SPREAD
  local errors = (fit.ambient + fit.rise - problem.values) * problem.weights
  fit.error = math.sqrt(errors:matmul(errors) / #times + LEAST_ERROR ^ 2)
  fit.cost = 2 * INDEPENDENT_ERRORS * math.log(fit.error) + array.from(priors):matmul(priors)
  local unit = (scale or fit.error) * math.sqrt(#times / INDEPENDENT_ERRORS)
  fit.residuals = array.concat { errors / unit, priors }
  return fit
end

---Gauss-Jordan elimination, which needs no pivots for a positive definite matrix.
---@param matrix lamina.array
---@param right lamina.array
---@return lamina.array
local function solve(matrix, right)
  local rows = array.concat({ matrix, right:reshape { -1, 1 } }, 2)
  for i = 1, #right do
    local pivot = rows[i] / rows:get(i, i)
    rows = rows - rows:slice({}, { i, i }) * pivot
    rows[i]:assign(pivot)
  end
  return rows:slice({}, -1)
end

---Levenberg and Marquardt's descent.
---@param problem lamina.slab_problem
---@param x lamina.array
---@return lamina.slab_fit
---@return lamina.array x
local function descend(problem, x)
  local axes = array.range(1, #x)
  local identity = axes:reshape({ -1, 1 }):eq(axes):astype "f64"
  local fit, damping = evaluate(problem, x), 1e-3
  for _ = 1, MOST_STEPS do
    local slopes = {}
    for i = 1, #x do
      local nudged = evaluate(problem, x + NUDGE * identity[i], fit.error)
      slopes[i] = (nudged.residuals - fit.residuals) / NUDGE
    end
    local jacobian = array.stack(slopes)
    local normal, gradient = jacobian:matmul(jacobian:transpose()), jacobian:matmul(fit.residuals)
    local before = fit.cost
    while fit.cost == before and damping < 1e4 do
      local moved = x - solve(normal + damping * identity * (normal + 1), gradient):clip(-1, 1)
      local trial = evaluate(problem, moved)
      if trial.cost < before then
        fit, x = trial, moved
      end
      damping = damping * (fit == trial and 0.1 or 10)
    end
    if before - fit.cost < SETTLED then break end
  end
  return fit, x
end

---The best of some starts before the curve first climbs and before its peak.
---@param problem lamina.slab_problem
---@param factor number times the stated diffusivity
---@return lamina.array x
local function first_guess(problem, factor)
  local times, values, stated = problem.times, problem.values, problem.stated
  local climb = values:gt(values[1] + 0.1 * (values:max() - values[1])):argmax()
  local onset, peak = times[climb], times[values:argmax()]
  local delay = times[math.max(climb, 2)] - times[math.max(climb, 2) - 1]
  if stated.mode == "transmission" then
    delay = 0.1 * stated.thickness ^ 2 / (stated.diffusivity * factor)
  end
  local x = array.zeros(#problem.free + 1)
  local free_heating = problem.free[#problem.free] == "heating"
  local heating = free_heating and peak > onset and peak - onset + delay or stated.heating
  x[2] = math.log(factor)
  if free_heating then x[#x] = math.log(heating / stated.heating) end
  local starts, costs = {}, {}
  for _, lead in ipairs(LEADS) do
    for _, start in ipairs { onset - lead * delay, peak - heating - (lead - LEADS[1]) * delay } do
      x[1] = start / times[#times]
      starts[#starts + 1], costs[#costs + 1] = x[1], evaluate(problem, x).cost
    end
  end
  x[1] = starts[array.from(costs):argmin()]
  return x
end

---Losses can mimic a wrong thickness, so one descent may end in the wrong valley.
---@param problem lamina.slab_problem
---@return lamina.slab_fit
---@return lamina.array x
local function search(problem)
  local best, place = descend(problem, first_guess(problem, 1))
  for _, factor in ipairs { 1 / 4, 4 } do
    local fit, x = descend(problem, first_guess(problem, factor))
    if fit.cost < best.cost then
      best, place = fit, x
    end
  end
  return best, place
end

---@class lamina.slab_fit_options
---@field kelvin boolean whether the values are temperatures
---@field mode? "transmission"|"reflection" in place of the rig's
---@field free_heating? boolean whether to fit the length of the heating too

---@param times lamina.array s, rising from about 0
---@param values lamina.array
---@param rig lamina.whole_rig with thickness, material, heating and mode
---@param o lamina.slab_fit_options
---@return lamina.slab_fit
function slab_fit.fit(times, values, rig, o)
  local material = rig.material
  local problem = {
    times = times,
    values = values,
    weights = weights_of(times, values),
    room = o.kelvin and math.min(ROOM, values:min()) or nil,
    radiated = 0,
    free = { "diffusivity", "losses", "afterglow", o.free_heating and "heating" or nil },
    stated = {
      thickness = rig.thickness,
      diffusivity = materials.diffusivity(material),
      capacity = materials.capacity(material),
      losses = USUAL_LOSSES,
      heating = rig.heating,
      afterglow = USUAL_AFTERGLOW,
      mode = o.mode or rig.mode,
    },
  }
  local fit, x = search(problem)
  if not o.kelvin or fit.ambient <= 0 then return fit end
  local light = { flux = fit.flux, ambient = fit.ambient, emissivity = material.emissivity }
  local radiated = slab.radiated(fit, times - fit.start, light)
  if radiated:max() > MOST_RADIATED * fit.rise:max() then return fit end
  problem.radiated = radiated
  return (descend(problem, x))
end

return slab_fit
