-- Compares heating times and sides by how clearly a small, deep hole stands above the camera's
-- noise, and by how hot the part gets.
local array = require "lamina.array"
local heat = require "lamina.heat"
local materials = require "lamina.materials"
local number = require("lamina.report").number
local rounding = require "lamina.rounding"

local SIDE, FRAMES, AMBIENT = 25, 120, 293.15
-- In units of thickness² / diffusivity.
local HEATINGS = { 0.003, 0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.35, 0.6 }
local LONGEST_HEATING = 50
local HOLE = { diameter = 0.4, depth = 0.4 } -- over the thickness; the depth is from the rear
local LEAST_FRAMES = 20 -- while the heat crosses the plate
local SAFETY = 10 -- K kept below the glass transition
local HOTTEST = 420 -- K, for a material without one
local NEARLY = 0.9 -- a shorter heating that is this good is better

local heating_choice = { LOSSES = 15.5 }

---@class lamina.heating_candidate
---@field mode "transmission"|"reflection"
---@field heating number s
---@field duration number of the recording, s
---@field clarity number the hole's signal over the noise, along one pixel's whole curve
---@field peak number K, on the heated face
---@field rise number K, late on the observed face
---@field overheats boolean whether the peak passes the glass transition
---@field safe boolean whether it stays well below that, or below a limit for any polymer

---@param stated lamina.thermal_rig
---@param o lamina.thermo_plan_options
---@param c lamina.heating_candidate gets its figures
local function try(stated, o, c)
  local thickness, face = o.thickness, c.mode == "reflection" and "front" or "rear"
  local plate <close> = heat.plate {
    size = { 3 * thickness, 3 * thickness },
    pixels = { SIDE, SIDE },
    thickness = thickness,
    material = stated.material --[[@as table]],
    holes = { { diameter = HOLE.diameter * thickness, depth = HOLE.depth * thickness } },
    source = o.flux and heat.flux(o.flux, { face = face })
      or heat.lamp { power = o.power, distance = o.distance, face = face },
    course = heat.step(c.heating),
    insulated_edges = true,
    layers = 12,
    resolve = c.heating,
  }
  local lit = FRAMES // 4
  local warming = plate:camera({ rate = lit / c.heating }):record(lit)
  c.peak = plate:face(face):max()
  local cooling =
    plate:camera({ rate = (FRAMES - lit) / (c.duration - c.heating) }):record(FRAMES - lit)
  local rise = array.concat { warming, cooling } - AMBIENT
  local sound, middle = rise:slice({}, 1, 1), SIDE // 2 + 1
  local frames = o.rate
    * array.concat {
      array.full(lit, c.heating / lit),
      array.full(FRAMES - lit, (c.duration - c.heating) / (FRAMES - lit)),
    }
  -- What is proportional to the sound curve could as well be emissivity.
  local over = rise:slice({}, middle, middle)
  local contrast = over - sound * ((frames * over * sound):sum() / (frames * sound * sound):sum())
  c.clarity, c.rise =
    math.sqrt((frames * contrast * contrast):sum()) / o.noise,
    sound:slice({ FRAMES // 2, -1 }):mean()
  c.overheats = c.peak > (stated.material.glass_transition or math.huge)
  c.safe = c.peak <= (stated.material.glass_transition or HOTTEST) - SAFETY
end

---The shortest of the clearest heatings that are safe; if none is, the mildest.
---@param candidates lamina.heating_candidate[]
---@return lamina.heating_candidate
local function best_of(candidates)
  local clearest, best = 0, candidates[1]
  for _, c in ipairs(candidates) do
    if c.safe then clearest = math.max(clearest, c.clarity) end
  end
  local function good(c) return c.safe and c.clarity >= NEARLY * clearest end
  for _, c in ipairs(candidates) do
    if good(c) == good(best) and c.heating < best.heating or good(c) and not good(best) then
      best = c
    end
  end
  return best
end

---@param o lamina.thermo_plan_options
---@param crossing number thickness² / diffusivity
local function check_times(o, crossing)
  local problem = "heat crosses this plate in %s s: option '%s' must be at %s %s"
  if crossing * o.rate < LEAST_FRAMES then
    error(
      problem:format(number(crossing, 2), "rate", "least", number(LEAST_FRAMES / crossing, 3)),
      0
    )
  elseif o.heating and o.heating > LONGEST_HEATING * crossing then
    error(
      problem:format(number(crossing, 2), "heating", "most", number(LONGEST_HEATING * crossing, 3)),
      0
    )
  end
end

---@param stated lamina.thermal_rig
---@param o lamina.thermo_plan_options
---@param recorded number times thickness² / diffusivity that are filmed after the heating
---@return table choice the `candidates`, the `best` and the `planned` one, and the `diffusivity`
function heating_choice.compare(stated, o, recorded)
  local diffusivity = materials.diffusivity(stated.material)
  local crossing, all, allowed = o.thickness ^ 2 / diffusivity, {}, {}
  check_times(o, crossing)
  local function add(list, mode, heating)
    local c = { mode = mode, heating = heating, duration = heating + recorded * crossing }
    try(stated, o, c)
    list[#list + 1] = c
    return c
  end
  for _, mode in ipairs { "reflection", "transmission" } do
    local wanted = (stated.mode or mode) == mode
    for _, share in ipairs(HEATINGS) do
      local c = add(all, mode, rounding.to_digits(share * crossing, 2))
      allowed[#allowed + 1] = wanted and not stated.heating and c or nil
    end
    if wanted and stated.heating then add(allowed, mode, stated.heating) end
  end
  return {
    candidates = all,
    best = best_of(all),
    planned = best_of(allowed),
    diffusivity = diffusivity,
  }
end

return heating_choice
