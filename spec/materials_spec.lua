local materials = require "lamina.materials"
local support = require "spec.support"

describe("materials", function()
  it("gives a fresh copy for a name in any case", function()
    materials.get("PETG").conductivity[1] = 9
    assert.same({
      name = "PETG",
      conductivity = { 0.29, 0.29, 0.29 },
      density = 1300,
      heat_capacity = 1200,
      emissivity = 0.95,
      glass_transition = 354,
      source = "makeitfrom.com, PETG page; emissivity assumed",
    }, materials.get "petg")
  end)

  it("accepts its own results", function()
    for _, name in ipairs(materials.names()) do
      assert.same(materials.get(name), materials.get(materials.get(name:lower())))
    end
  end)

  it("holds what its page lists", function()
    local listed, page <close> = {}, assert(io.open "docs/materials.md")
    local row = "\n| (%S+) | [%d., ]+ | (%d+) | (%d+) |"
    for name, density, heat_capacity in page:read("a"):gmatch(row) do
      local material = materials.get(name)
      assert.same({ density + 0, heat_capacity + 0 }, { material.density, material.heat_capacity })
      listed[#listed + 1] = name
    end
    assert.same(listed, materials.names())
  end)

  it("derives the capacity, and the diffusivity through the thickness", function()
    local own = { conductivity = { 9, 9, 0.5 }, density = 1000, heat_capacity = 2000 }
    assert.same({ 2e6, 0.25 }, { materials.capacity(own), materials.diffusivity(own) })
    assert.near(0.1859, materials.diffusivity "PETG", 1e-4)
  end)

  it("amends a base", function()
    local own = materials.get { base = "pla", conductivity = { 0.2, 0.2, 0.1 } }
    assert.same({ "modified PLA", 0.1, 1800 }, { own.name, own.conductivity[3], own.heat_capacity })
  end)

  it("names what is wrong", function()
    local get = materials.get
    support.assert_refusals {
      { "unknown material 'PTEG'; did you mean 'PETG'", get, "pteg" },
      { "a name or a table of properties, got nil", get },
      { "density must be .* kg/m3 .* got 1.24", get, { base = "PLA", density = 1.24 } },
      { "heat_capacity must be .* got 1.8", get, { base = "PLA", heat_capacity = 1.8 } },
      { "conductivity must be .* got %-1", get, { base = "PLA", conductivity = { 1, 1, -1 } } },
      { "one number or three, got 2", get, { base = "PLA", conductivity = { 1, 1 } } },
      { "'emissivity' must be a number from 0 to 1", get, { base = "PLA", emissivity = 95 } },
      { "glass_transition must be .* got 60", get, { base = "PLA", glass_transition = 60 } },
      { "needs 'density'", get, { conductivity = 1, heat_capacity = 900 } },
      { "did you mean 'density'", get, { base = "PLA", densty = 1200 } },
    }
  end)
end)
