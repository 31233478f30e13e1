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

-- The paper's holes and pixels, on `down` x `across` of its plate.
local function tiled(down, across)
  local setup, holes = plates.paper(), {}
  local side = setup.size[1]
  for tile = 0, down * across - 1 do
    for _, hole in ipairs(plates.paper().holes) do
      hole.x = hole.x + side * (tile % across - (across - 1) / 2)
      hole.y = hole.y + side * (tile // across - (down - 1) / 2)
      holes[#holes + 1] = hole
    end
  end
  setup.size, setup.pixels = { side * across, side * down }, { 220 * across, 220 * down }
  setup.holes = holes
  return setup
end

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
  local setup, seconds = scale == 1 and tiled(1, 1) or tiled(5, 2), nil
  local megabytes = measure.memory(function() seconds = seconds_of(setup, 2) end)
  return seconds, megabytes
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
    measure.growth { "The plate's area", run = area },
    measure.beside_peer { script = "thermal_peer.py", tasks = tasks },
    measure.second_thread { "The paper's plate", time = paper_seconds, speedup = 1.5 }
  )
end
