-- Whether a fitted slab describes a recording, and if not, the likely cause. A cause is named when
-- the fit that allows for it is clearly the better one.
local slab_fit = require "lamina.thermo.calibration.slab_fit"

local MOST_ERROR = 0.04 -- of the rise; real plates and lamps are a few percent off the model
local MOST_DIFFUSIVITY_RATIO = 2.5
local MOST_HEATING_RATIO = 1.18
local ARRIVAL = 0.5 -- of thickness² / diffusivity: by then the far face has caught up
local CLEARLY_BETTER = 0.6 -- of the error
local OTHER_MODE = { transmission = "reflection", reflection = "transmission" }

local RESCALED = "Each frame seems to have its own scale, which hides how the plate warms and "
  .. "cools. Export temperatures, with automatic gain off."
local GREY = "The recording holds grey levels or counts, not temperatures."
local MODE = "The plate warms and cools as in %s, but the stated mode is %s."
local HEATING = "The heating seems to last %.3g s, not the stated %g s. Check the heating time "
  .. "and the frame rate."
local DIFFUSIVITY = "The recording needs a diffusivity of %.3g mm²/s, but %s has %.3g. Check the "
  .. "material and the thickness: %.3g mm would fit, in place of %.3g mm."
local SHORT = "The recording ends %.3g s after the heating began, but heat needs about %.3g s to "
  .. "cross this plate. Record for longer, or check the frame rate and the thickness."
local SHAPE = "The sound material is %.0f%% off the best model of a plate. The lamp may be "
  .. "unsteady, the part may have moved, or it may not be a plate of one material and thickness."

local verdict = {}

---@param a number
---@param b number
---@return number ratio of the larger to the smaller
local function apart(a, b) return math.max(a / b, b / a) end

---A difference of under two frames cannot be seen, and does no harm.
---@param film lamina.film
---@param fit lamina.slab_fit
---@param freed lamina.slab_fit
---@return boolean
local function heating_differs(film, fit, freed)
  local frame = film.times[#film.times] / film.counts:sum()
  return freed.error < CLEARLY_BETTER * fit.error
    and apart(freed.heating, fit.heating) > MOST_HEATING_RATIO
    and math.abs(freed.heating - fit.heating) > 2 * frame
end

---@param film lamina.film
---@param rig lamina.whole_rig
---@param measured lamina.array the mean of the sound pixels in each frame
---@param fit lamina.slab_fit
---@return string? cause
local function wrong_course(film, rig, measured, fit)
  if CLEARLY_BETTER * fit.error <= slab_fit.LEAST_ERROR then return end -- no fit can be so good
  local mode = OTHER_MODE[rig.mode]
  local freed = slab_fit.fit(film.times, measured, rig, { kelvin = true, free_heating = true })
  local turned = slab_fit.fit(film.times, measured, rig, { kelvin = true, mode = mode })
  local rival = math.min(CLEARLY_BETTER * fit.error, freed.error, MOST_ERROR)
  if turned.error < rival then return MODE:format(mode, rig.mode) end
  if freed.error < MOST_ERROR and heating_differs(film, fit, freed) then
    return HEATING:format(freed.heating, rig.heating)
  end
end

---@param rig lamina.whole_rig
---@param fit lamina.slab_fit
---@return string? cause
local function wrong_plate(rig, fit)
  if fit.error > MOST_ERROR then return SHAPE:format(100 * fit.error) end
  local stated = fit.stated.diffusivity
  if apart(fit.diffusivity, stated) > MOST_DIFFUSIVITY_RATIO then
    local thickness = rig.thickness * math.sqrt(stated / fit.diffusivity)
    return DIFFUSIVITY:format(fit.diffusivity, rig.material.name, stated, thickness, rig.thickness)
  end
end

---A recording that ends early may still fit, so this only helps to explain one that does not.
---@param film lamina.film
---@param rig lamina.whole_rig
---@param fit lamina.slab_fit
---@return string? cause
local function too_short(film, rig, fit)
  local length = film.times[#film.times] - fit.start
  local needed = ARRIVAL * rig.thickness ^ 2 / fit.stated.diffusivity
  return rig.mode == "transmission" and length < needed and SHORT:format(length, needed) or nil
end

---@param film lamina.film
---@param rig lamina.whole_rig
---@param measured lamina.array the mean of the sound pixels in each frame
---@param fit lamina.slab_fit to that curve
---@return string[] reasons none if the model fits
function verdict.reasons(film, rig, measured, fit)
  if film.rescaled then return { RESCALED } end
  if not film.kelvin then return { GREY } end
  local cause = wrong_course(film, rig, measured, fit) or wrong_plate(rig, fit)
  return { cause, cause and too_short(film, rig, fit) }
end

return verdict
