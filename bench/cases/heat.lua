-- The paper's plate, alone and as the whole command; an odd plate; and ten times the area.
local heat = require "lamina.heat"
local measure = require "bench.measure"
local plates = require "lamina.thermo.plates"

local function odd_plate()
  local setup = plates.paper()
  setup.size, setup.pixels, setup.thickness, setup.layers = { 41, 41 }, { 67, 67 }, 3, 13
  setup.holes = { { x = 5, y = -3, diameter = 6, depth = 2 } }
  setup.source, setup.course = heat.lamp { power = 500 }, heat.step(7)
  setup.camera = { frames = 173, rate = 2 }
  return setup
end

-- The paper's holes and pixels, on several of its plates side by side.
local TILED = [[
local down, across, holes = %d, %d, {}
for tile = 0, down * across - 1 do
  for _, hole in ipairs(lamina.thermo.plates.paper().holes) do
    hole.x = hole.x + 105 * (tile %% across - (across - 1) / 2)
    hole.y = hole.y + 105 * (tile // across - (down - 1) / 2)
    holes[#holes + 1] = hole
  end
end
return { size = { 105 * across, 105 * down }, pixels = { 220 * across, 220 * down }, holes = holes }
]]

local function seconds_of(setup, repeats)
  return measure.best(repeats, function()
    plates.record(setup):close()
    collectgarbage()
  end)
end

local function paper_seconds() return seconds_of(plates.paper(), 5) end

local function command(...)
  local scratch <close> = measure.scratch()
  return measure.command("thermo", "simulate", "--quiet", "--out", scratch.path, ...)
end

local function command_seconds()
  local best = math.huge
  for _ = 1, 5 do
    best = math.min(best, (command("--threads", 1)))
  end
  return best
end

local function area(scale)
  local scratch <close> = measure.scratch()
  local file <close> = assert(io.open(scratch / "plate.lua", "w"))
  file:write(scale == 1 and TILED:format(1, 1) or TILED:format(5, 2)):flush()
  return command(scratch / "plate.lua", "--threads", 1)
end

return function()
  local tasks = {
    { "thermal_sequence", label = "The paper's plate", time = paper_seconds, speedup = 3 },
    { "thermal_sequence", label = "thermo simulate", time = command_seconds, speedup = 2 },
    {
      "odd_plate",
      label = "67 x 67 x 13, 173 frames",
      time = function() return seconds_of(odd_plate(), 7) end,
    },
  }
  return measure.joined(
    measure.growth { "thermo simulate by area", run = area },
    measure.beside_peer { script = "thermal_peer.py", tasks = tasks },
    measure.second_thread { "The paper's plate", time = paper_seconds, speedup = 1.5 }
  )
end
