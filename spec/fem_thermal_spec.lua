local array = require "lamina.array"
local fem = require "lamina.fem"
local meshes = require "spec.support.meshes"
local options = require "lamina.options"
local support = require "spec.support"

local assert_near = support.assert_near
local ICE = 273.15

local function rectangle(type, columns, rows, width, height)
  return meshes.mapped(type, columns, rows, function(s, t) return width * s, height * t end)
end

local function heated_bar(type, columns)
  return fem.thermal {
    mesh = rectangle(type, columns, 1, 100, 2),
    conductivity = 35,
    density = 7200,
    specific_heat = 440.5,
    initial = ICE,
    temperature = {
      left = ICE,
      right = function(_, _, t) return ICE + 100 * math.sin(math.pi * t / 40) end,
    },
  }
end

local function thermal(given)
  return fem.thermal(options.join({ mesh = meshes.mixed(), conductivity = 2 }, given))
end

for _, type in ipairs(meshes.TYPES) do
  local fineness = type > 4 and 1 or 3

  describe(("conduction in elements of %d nodes"):format(type), function()
    it("passes the patch test", function()
      local body = thermal {
        mesh = meshes.patch(type),
        temperature = { left = function(_, y) return 300 - y end },
        flux = { right = 6000, top = -2000, bottom = 2000 },
      }
      assert.near(300 + 3 * 2.9 - 1.1, body:solve():temperature { 2.9, 1.1 }, 1e-10)
      assert_near(-6000, body:flux "x", 1e-7)
    end)

    it("gives NAFEMS T2, a radiating bar", function()
      local bar = fem.thermal {
        mesh = rectangle(type, 4, 1, 100, 10),
        conductivity = 55.563,
        temperature = { left = 1000 },
        radiation = { right = { emissivity = 0.98, ambient = 300 } },
      }
      assert.near(926.97, bar:solve():temperature { 100, 5 }, 0.01)
    end)

    it("gives NAFEMS T3, a bar in time", function()
      local bar = heated_bar(type, 20 * fineness):step(32, 32)
      assert.near(36.603, bar:temperature { 80, 1 } - ICE, 0.1)
    end)

    it("gives NAFEMS T4, a cooled plate", function()
      local air = { film = 750, ambient = ICE }
      local plate = fem.thermal {
        mesh = rectangle(type, 12 * fineness, 20 * fineness, 600, 1000),
        conductivity = 52,
        temperature = { bottom = ICE + 100 },
        convection = { right = air, top = air },
      }
      assert.near(18.25, plate:solve():temperature { 600, 200 } - ICE, 0.1825)
    end)
  end)
end

describe("fem.thermal", function()
  it("is of second order in time", function()
    local found = {}
    for i, steps in ipairs { 16, 32, 64 } do
      found[i] = heated_bar(9, 10):step(32, steps):temperature { 80, 1 }
    end
    assert.near(2, meshes.order(table.unpack(found)), 0.1)
  end)

  it("gives a source's parabola for each sample", function()
    local conductivity = array.range(1, 11)
    local body = thermal {
      mesh = meshes.patch(9),
      conductivity = conductivity:reshape { -1, 1 } * array.ones(4),
      temperature = { left = 300 },
      source = 1e6,
    }
    assert_near(300 + 8 / conductivity, body:solve():temperature { 4, 1 }, 1e-9)
  end)

  it("takes the same steps alone as in a batch", function()
    local function after_steps(conductivity)
      local body = thermal {
        conductivity = conductivity,
        density = { 900, 1200, 2000 },
        specific_heat = 1000,
        source = { wedge = 4e6 },
        temperature = { left = 300 },
      }
      return support.finite(body:step(2, 2):step(5):temperature())
    end
    local alone = after_steps { 1, 2, 5 }
    assert_near(alone, after_steps({ { 1, 2, 5 }, { 3, 3, 3 } }):slice { 1, #alone }, 1e-9)
  end)

  it("stores all the heat that it is given, in steps of any length", function()
    local body = thermal {
      density = { { 1000, 1000, 1000 }, { 500, 500, 500 } },
      specific_heat = 1000,
      conductivity = 1e5,
      initial = 300,
      source = { wedge = function(_, _, t) return 4e6 * t end },
    }
    body:step(1, 3):step(2)
    assert.equal(3, body.time)
    assert_near({ 309, 318 }, body:temperature { 1, 1 }, 1e-2)
    assert.same({ 0, 0, 0, 0, 0, 0, 1 }, body:temperature()[1]:isnan():totable())
  end)

  it("finds the balance of sunlight and radiation from a cold start", function()
    local body = thermal {
      initial = 0,
      flux = { left = 1361 },
      radiation = { right = { emissivity = 1, ambient = 0 } },
    }
    assert.near((1361 / 5.670374419e-8) ^ 0.25, body:solve():temperature { 4, 1 }, 1e-5)
  end)

  it("survives a function that closes it", function()
    local body
    local function close()
      if body then body:close() end
      return 1
    end
    local m = meshes.mixed()
    body = thermal { mesh = m, temperature = { left = 1 }, flux = { right = close, top = 1 } }
    m:close()
    assert.error_matches(function() body:solve() end, "closed lamina.conduction")
  end)

  it("names what is wrong", function()
    local insulated = thermal { flux = { left = 1 } }
    local drained =
      thermal { flux = { left = -1e4 }, radiation = { right = { emissivity = 1, ambient = 300 } } }
    assert.error_matches(function() drained:solve() end, "no balance above 0 K")
    support.assert_refusals {
      { "has no steady state", insulated.solve, insulated },
      { "needs 'density' and 'specific_heat'", insulated.step, insulated, 1 },
      { "'seconds' must be a positive", insulated.step, insulated, -1 },
      { "both 'density' and 'specific_heat'", thermal, { density = 1 } },
      { "'conductivity' must be .* shape 3 .* got 2", thermal, { conductivity = { 1, 2 } } },
      { "conductivity must be positive .* element 2", thermal, { conductivity = { 1, 0, 1 } } },
      { "unknown edge 'rihgt'", thermal, { flux = { rihgt = 1 } } },
      { "temperature of 'left' must be finite", thermal, { temperature = { left = 0 / 0 } } },
      { "'ambient' is required", thermal, { convection = { left = { film = 5 } } } },
    }
  end)

  it("leaks nothing when memory runs out", function()
    local function run() return heated_bar(4, 4):step(1):temperature { 100, 0 } end
    assert.equal(run(), support.starve(512, run))
  end)
end)
