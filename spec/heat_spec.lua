local lamina = require "lamina"
local options = require "lamina.options"
local plates = require "lamina.thermo.plates"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, heat, runtime = lamina.array, lamina.heat, lamina.runtime
local assert_near = support.assert_near

local AMBIENT = 293.15
local BLACK_PETG = { base = "PETG", emissivity = 1 }
local CONDUCTIVITY, CAPACITY = 0.29, 1300 * 1200
local DIFFUSIVITY = CONDUCTIVITY / CAPACITY

local with = options.join

-- A piece of an endless plate that loses nothing.
local function slab(changes)
  return heat.plate(with({
    size = { 1, 1 },
    pixels = { 1, 1 },
    thickness = 7,
    material = BLACK_PETG,
    source = heat.flux(5000),
    convection = 0,
    radiation = false,
    insulated_edges = true,
  }, changes))
end

local function rise(plate, face) return plate:face(face):mean() - AMBIENT end

local function square(half)
  return { { -half, -half }, { half, -half }, { half, half }, { -half, half } }
end

-- A slab whose defects fill its one pixel, so that heat flows through the thickness alone.
local EVERYWHERE = square(49.999)
local function layered(changes) return slab(with({ size = { 100, 100 } }, changes)) end

local function polygon(radius, corners)
  local angle = array.range(1, corners) * (2 * math.pi / corners)
  return array.stack({ angle:cos(), angle:sin() }):transpose() * radius
end

describe("a slab", function()
  -- The series solution at 10, 30, 60, 120 and 360 s, by convection: the far face, then the lit
  -- one.
  local SERIES = {
    [0] = {
      { 0.0046, 1.5065, 9.9433, 25.1604, 27.4722 },
      { 26.5255, 45.9442, 65.1152, 29.7862, 27.4728 },
    },
    [15] = {
      { 0.0044, 1.3469, 8.2642, 17.9224, 10.3872 },
      { 24.9517, 41.3931, 56.2941, 20.7515, 10.3873 },
    },
  }

  support.on_each_isa("follows the series solution, lit from either side", function()
    for convection, series in pairs(SERIES) do
      for lit, far in pairs { rear = "front", front = "rear" } do
        local source = heat.flux(5000, { face = lit })
        local plate <close> =
          slab { source = source, course = heat.step(60), convection = convection }
        for i, time in ipairs { 10, 30, 60, 120, 360 } do
          plate:advance(time - plate:time())
          assert.near(series[1][i], rise(plate, far), 0.03)
          assert.near(series[2][i], rise(plate, lit), 0.07)
        end
      end
    end
  end)

  it("has Parker's half-rise time after a flash", function()
    for _, thickness in ipairs { 7, 0.3 } do
      local half_time = 0.138785 * (thickness * 1e-3) ^ 2 / DIFFUSIVITY
      local energy, flash = 1000 * thickness, half_time * 1e-3
      local plate <close> =
        slab { thickness = thickness, source = heat.flux(energy), course = heat.pulse(flash) }
      local half = energy / (CAPACITY * thickness * 1e-3) / 2
      assert.is_true(rise(plate:advance(0.995 * half_time + flash / 2), "front") < half)
      assert.is_true(rise(plate:advance(0.01 * half_time), "front") > half)
    end
  end)

  it("cools as a half space in the first milliseconds after a flash", function()
    local source = heat.flux(2000, { face = "front" })
    local plate <close> = slab { thickness = 1, source = source, course = heat.pulse(1e-3) }
    local time = array.range(1, 200) * 1e-3
    local scale = 2 * 2e6 / math.sqrt(math.pi * CONDUCTIVITY * CAPACITY)
    local exact = scale * (time:sqrt() - (time - 1e-3):maximum(0):sqrt())
    assert_near(1, (plate:camera({ rate = 1000 }):record(200):flatten() - AMBIENT) / exact, 0.005)
  end)

  it("settles where radiation carries off the flux", function()
    local plate <close> = slab { thickness = 0.01, source = heat.flux(1e5), radiation = true }
    local settled = (AMBIENT ^ 4 + 1e5 / (2 * 5.670374419e-8)) ^ 0.25
    assert.near(
      settled - AMBIENT,
      (rise(plate:advance(5), "front") + rise(plate, "rear")) / 2,
      0.05
    )
  end)

  it("warms towards that temperature as a lumped grey body does", function()
    local sigma, capacity = 2 * 5.670374419e-8, CAPACITY * 1e-4
    local foil = { base = "PETG", emissivity = 1, conductivity = 30 }
    local source = heat.flux(5e4)
    local plate <close> =
      slab { thickness = 0.1, layers = 1, material = foil, source = source, radiation = true }
    local settled = (AMBIENT ^ 4 + 5e4 / sigma) ^ 0.25
    local function time_at(kelvin)
      local x = kelvin / settled
      return capacity / (4 * sigma * settled ^ 3) * (math.log((1 + x) / (1 - x)) + 2 * math.atan(x))
    end
    local frames = plate:camera({ rate = 20 }):record(60):flatten()
    for frame, kelvin in ipairs(frames:totable()) do
      local late = frame / 20 - (time_at(kelvin) - time_at(AMBIENT))
      local rate = sigma * (settled ^ 4 - kelvin ^ 4) / capacity
      assert.near(0, late * rate, 1e-3 * (settled - AMBIENT))
    end
  end)

  it("is left as it was by a step that fails", function()
    local plate <close> = slab():advance(10)
    local face, energy = plate:face "rear", plate:energy()
    for _, level in ipairs { 1e6, 1e300 } do
      assert.has_error(function() plate:advance(1, level) end)
      assert_near(face, plate:face "rear", 1e-4)
      assert.equal(energy, plate:energy())
    end
  end)

  it("cools at the right rate when that is ten million times slower than its conduction", function()
    local aluminium = { conductivity = 237, density = 2700, heat_capacity = 900, emissivity = 1 }
    local plate <close> =
      slab { thickness = 1, material = aluminium, convection = 10, course = heat.step(5) }
    local warm = rise(plate:advance(6), "front")
    assert.near(math.exp(-60 * 20 / 2430), rise(plate:advance(60), "front") / warm, 1e-3)
  end)

  it("resists through a thin delamination as the air in it does", function()
    local function drop(voids)
      local plate <close> =
        slab { size = { 40, 40 }, pixels = { 9, 9 }, thickness = 2, voids = voids }
      plate:advance(40)
      return plate:face("rear"):get(5, 5) - plate:face("front"):get(5, 5)
    end
    -- Once the whole slab warms evenly, half of the flux crosses its middle.
    local gap = { outline = square(19.9), depth = 0.99, height = 0.02 }
    assert.near(2500 * 0.02e-3 * (1 / 0.026 - 1 / CONDUCTIVITY), drop { gap } - drop {}, 0.03)
  end)

  it("adds up the resistances that share a layer", function()
    local function gap(depth) return { outline = EVERYWHERE, depth = depth, height = 0.05 } end
    for _, defects in ipairs {
      { voids = { gap(3.55), gap(3.75) } },
      { voids = { gap(3.52) }, holes = { { outline = EVERYWHERE, depth = 3.17 } } },
    } do
      local function lit_face(layers)
        return rise(layered(with(defects, { layers = layers, resolve = 1e9 })):advance(100), "rear")
      end
      assert.near(1, lit_face(20) / lit_face(200), 0.02)
    end
  end)

  it("keeps the matter over a void in front of it, wherever the layers fall", function()
    local foam = { conductivity = 0.005, density = 25, heat_capacity = 100 }
    for _, depth in ipairs { 0.7, 0.8, 0.9, 1 } do
      local plate <close> = layered {
        source = heat.flux(1e4, { face = "front" }),
        course = heat.pulse(1),
        resolve = 1e9,
        inclusions = { { outline = EVERYWHERE, depth = depth, height = 5, material = foam } },
      }
      assert.near(1, rise(plate:advance(10)) / (1e4 / (CAPACITY * depth * 1e-3)), 0.02)
    end
  end)

  it("stores next to nothing in a void", function()
    local function front(defects)
      local flash = { source = heat.flux(1e4, { face = "front" }), course = heat.pulse(1) }
      return rise(layered(with(with(flash, { material = "PLA" }), defects)):advance(30))
    end
    local shape = { outline = EVERYWHERE, depth = 0.7, height = 2.1 }
    local air = { conductivity = 0.026, density = 25, heat_capacity = 100 }
    local real = front { inclusions = { with(shape, { material = air }) } }
    assert.near(1, front { voids = { shape } } / real, 0.015)
  end)

  it("films the same however time was cut up before", function()
    local function film(prepare)
      local plate <close> = slab { course = heat.step(60) }
      prepare(plate)
      return plate:camera({ rate = 3, face = "rear" }):record(90)
    end
    local whole = film(function(plate) plate:advance(50.005) end)
    local fast = film(function(plate)
      local camera = plate:advance(50):camera { rate = 1000 }
      for _ = 1, 5 do
        camera:record(1)
      end
    end)
    assert_near(whole, fast, 0.01)
    assert_near(whole, film(function(plate) plate:advance(50.005):advance(1e-12) end), 0.01)
  end)

  it("takes the energy of any course", function()
    local courses = {
      [15] = heat.ramps { { 1, 0 }, { 6, 2 }, { 11, 2 }, { 11, 0 } },
      [20] = heat.curve(function(t) return 1 + math.sin(t * math.pi / 2) end, { duration = 20 }),
      [30] = heat.step(),
    }
    for seconds, course in pairs(courses) do
      assert.near(5e-3 * seconds, slab({ course = course }):advance(30):energy(), 1e-5)
    end
    assert.near(5e-3 * 6, slab():advance(2, 3):advance(5, 0):energy(), 1e-6)
  end)
end)

describe("a plate", function()
  local SMALL = { size = { 21, 21 }, pixels = { 44, 44 }, course = heat.step(20), resolve = 1e3 }

  it("spreads heat along each axis by that axis's conductivity", function()
    local spot = array.zeros { 81, 81 }
    spot:set(41, 41, 1e4)
    local material = { conductivity = { 2, 0.5, 0.3 }, density = 1500, heat_capacity = 1000 }
    local plate <close> = slab(with(SMALL, {
      size = { 40.5, 40.5 },
      pixels = { 81, 81 },
      thickness = 0.5,
      layers = 2,
      material = material,
      source = heat.flux(spot),
      course = heat.pulse(1e-3),
    }))
    local warmth = plate:advance(5):face():astype "f64" - plate:face():get(1, 1)
    local squared = (array.range(-40, 40) * 0.5) ^ 2
    for axis, conductivity in ipairs { 2, 0.5 } do -- the variance grows by 2 a t
      assert.near(
        1,
        warmth:sum(axis):matmul(squared) / warmth:sum() / (2 * conductivity / 1.5 * 5),
        0.01
      )
    end
  end)

  it("keeps all the light that enters its holes, round or not", function()
    local lamp = heat.points { { x = 30, y = -10, distance = 40, power = 200 } }
    local function energy(more)
      return slab(with(SMALL, with(more, { source = lamp }))):advance(60):energy()
    end
    local function quadrant(x, y)
      local slant = math.sqrt(x * x + y * y + 40 ^ 2)
      return math.atan(x * y, 40 * slant)
    end
    local solid_angle = quadrant(40.5, 20.5)
      - quadrant(19.5, 20.5)
      - quadrant(40.5, -0.5)
      + quadrant(19.5, -0.5)
    local ell = { { 0, 0 }, { 6, 0 }, { 6, 2 }, { 2, 2 }, { 2, 6 }, { 0, 6 } }
    assert.near(1, energy {
      holes = {
        { x = -5, y = -4, diameter = 5, depth = 4.1 },
        { x = 1, outline = ell, depth = 6.9 },
      },
      voids = { { x = 5, y = -5, diameter = 4, depth = 2, height = 1.3 } },
      inclusions = {
        { x = -5, y = 5, outline = square(2), depth = 0, height = 2, material = "CFRP" },
      },
    } / (200 * 20 * solid_angle / (4 * math.pi)), 3e-4)
  end)

  local function contrast(hole, more)
    local setup = with(
      with(
        SMALL,
        { size = { 42.48, 42.48 }, pixels = { 89, 89 }, material = "PETG", thickness = 7 }
      ),
      more
    )
    local front =
      heat.plate(with(setup, { course = heat.step(60), holes = { hole } })):advance(60):face()
    local sound = heat.plate(with(setup, { course = heat.step(60) })):advance(60):face()
    return front:get(45, 45) - sound:get(45, 45), sound:get(45, 45) - AMBIENT
  end

  -- From an axisymmetric solver with cells of 0.025 mm.
  it("shows one hole with the known contrast, as a circle and as a polygon", function()
    local light = { source = heat.flux(6000) }
    local round, sound = contrast({ diameter = 4.2, depth = 2.8 }, light)
    assert.near(9.297, sound, 0.03)
    assert.near(2.785, round, 0.02 * 2.785)
    assert.near(round, contrast({ outline = polygon(2.1, 200), depth = 2.8 }, light), 0.003)
  end)

  it("gains the known contrast from radiation inside its holes", function()
    local lamp = heat.lamp { power = 1070, x = -17.5 * 2, y = -17.5 * 2 }
    local hole = { diameter = 7, depth = 4.2 }
    local gain = contrast(hole, { source = lamp, radiosity = true })
      / contrast(hole, { source = lamp })
    assert.near(11.89 / 11.23, gain, 0.01)
  end)

  it("takes an outline in either sense, with repeated corners and sides on one line", function()
    local function front(outline)
      local holes = { { outline = outline, depth = 5 } }
      return slab(with(SMALL, { holes = holes })):advance(10):face()
    end
    local along = array.range(0, 9) * 0.7
    local slope = array.concat { array.stack({ along, along * 0.3 }):transpose(), { { 0, 5 } } }
    local plain = front { { 0, 0 }, { 6.3, 1.89 }, { 0, 5 } }
    assert_near(plain, front(slope), 1e-3)
    assert_near(plain, front { { 0, 0 }, { 0, 5 }, { 0, 5 }, { 6.3, 1.89 }, { 1e-16, 0 } }, 1e-3)
  end)

  it("shows the floors of its holes from the rear", function()
    local plate <close> =
      slab(with(SMALL, { holes = { { diameter = 10, depth = 3.5 } } })):advance(10)
    local volume = plate:temperature()
    assert.near(3.5, plate.z[11], 1e-9)
    assert.near(volume:get(11, 22, 22), plate:face("rear"):get(22, 22), 1e-3)
    assert.is_true(volume:slice({ 12, -1 }, 22, 22):isnan():all())
    assert.equal(1, plate:defect_map():get(22, 22))
    assert.near(math.pi * 25, plate:defect_map():sum() * (21 / 44) ^ 2, 4)
  end)

  it("stays between its bounds, however stiff", function()
    local copper = { conductivity = 400, density = 8900, heat_capacity = 385 }
    for _, stiff in ipairs {
      { inclusions = { { diameter = 1, depth = 0.1, height = 0.3, material = copper } } },
      { convection = 1e6 },
      { source = heat.flux(3e5), radiosity = true, holes = { { diameter = 1.5, depth = 0.99 } } },
      {
        layers = 1,
        holes = { { diameter = 0.01, depth = 0.5 }, { x = 0.6, diameter = 0.7, depth = 1e-3 } },
      },
    } do
      local base =
        { size = { 2, 2 }, pixels = { 7, 5 }, thickness = 1, layers = 5, radiation = true }
      local frames = slab(with(base, stiff)):camera({ rate = 2, face = "rear" }):record(8)
      assert.is_true(frames:min() >= AMBIENT - 1e-3)
      assert.is_true(
        (frames:slice { 2, -1 } - frames:slice { 1, -2 }):min() > -0.01 * (frames:max() - AMBIENT)
      )
    end
  end)

  it("stays stable where deep holes meet in a point", function()
    local rim, holes = polygon(3, 8):totable(), {}
    for i = 1, 8 do
      holes[i] = { outline = { { 0, 0 }, rim[i], rim[i % 8 + 1] }, depth = 2.99 }
    end
    local plate <close> =
      slab { size = { 10, 10 }, pixels = { 21, 17 }, thickness = 3, holes = holes }
    assert.is_true(plate:advance(0.5):face():min() >= AMBIENT - 1e-3)
    assert.near(1, plate:energy() / (5000 * 1e-4 * 0.5), 0.01)
  end)

  it("films a short spell the same in bands of rows #threads", function()
    local setup = with(
      SMALL,
      { size = { 60, 60 }, pixels = { 61, 125 }, holes = { { diameter = 20, depth = 3 } } }
    )
    local function film() return slab(setup):camera({ rate = 20 }):record(2) end
    assert.is_true(
      support.with(runtime.threads, 1, film):equals(support.with(runtime.threads, 3, film))
    )
  end)

  it("films the same on any number of threads, with fresh noise in each frame", function()
    local holes = { { diameter = 20, depth = 3 }, { x = 20, diameter = 5, depth = 2 } }
    local setup = with(SMALL, { size = { 60, 60 }, pixels = { 127, 125 }, holes = holes })
    local function film(threads, noise)
      return support.with(
        runtime.threads,
        threads,
        function() return slab(setup):camera({ rate = 2, noise = noise }):record(6) end
      )
    end
    local noisy = film(1, 0.05)
    assert.is_true(noisy:equals(film(3, 0.05)))
    local noise = noisy - film(2, 0)
    assert.near(0.05, noise:std(), 5e-4)
    assert.near(0, lamina.stats.correlation(noise[1]:flatten(), noise[6]:flatten()), 0.03)
  end)

  it("names what cannot be", function()
    local function small(changes) return slab(with(SMALL, changes)) end
    local bow_tie = { { 0, 0 }, { 3, 2 }, { 3, 0 }, { 0, 1 } }
    local twice = array.concat { square(1), square(1) }
    local hole = { diameter = 2, depth = 1 }
    support.assert_refusals {
      {
        "hole 1 reaches outside the plate",
        small,
        { holes = { { x = 10, diameter = 2, depth = 1 } } },
      },
      {
        "hole 1 is 7 mm deep and goes through",
        small,
        { holes = { { diameter = 2, depth = 7 } } },
      },
      { "hole 2 overlaps hole 1", small, { holes = { hole, hole } } },
      { "crosses itself", small, { holes = { { outline = bow_tie, depth = 1 } } } },
      { "touches or crosses itself", small, { holes = { { outline = twice, depth = 1 } } } },
      { "hole 1: unknown option 'radius'", small, { holes = { { radius = 2, depth = 1 } } } },
      { "must be a list", small, { holes = hole } },
      { "void 1 lies 6 to 8 mm", small, { voids = { { diameter = 2, depth = 6, height = 2 } } } },
      { "conductivity", small, { material = { base = "PLA", conductivity = -1 } } },
      { "ambient is in kelvin", small, { ambient = 20 } },
      { "must have 44 rows of 44", small, { source = heat.flux { { 1, 2 } } } },
      { "must have 44 rows of 44", small, { source = heat.flux {} } },
      { "nearer than a pixel's", small, { source = heat.lamp { power = 1, distance = 0.1 } } },
      { "flux must be finite", small, { source = heat.flux(0 / 0) } },
      { "pixels must be whole", small, { pixels = { 1e6, 1 } } },
      { "check the source's power", function() slab({ source = heat.flux(1e9) }):advance(1) end },
      { "too many steps", function() slab({ convection = 1e15 }):advance(1e3) end },
    }
  end)

  it("lines a hole with a bounded number of facets, however long its pixels are", function()
    local plate <close> = slab {
      size = { 1e9, 5 },
      pixels = { 1, 3 },
      layers = 1,
      holes = { { outline = { { 0, 0 }, { 1e8, 0 }, { 0, 1 } }, depth = 1 } },
      radiation = true,
      radiosity = true,
    }
    assert.near(1, plate:advance(0.1):energy() / (5000 * 5e3 * 0.1), 0.005)
  end)

  it("leaks nothing when memory runs out", function()
    support.starve(20000, function()
      local more = { holes = { { diameter = 3, depth = 2 } }, radiation = true, radiosity = true }
      local plate <close> = slab(with(SMALL, more))
      return plate:advance(1):energy()
    end)
  end)
end)

-- From an independent finite-volume solver, on grids two and three times as fine.
describe("the paper's plate", function()
  local holed, sound
  lazy_setup(function()
    holed = plates.record(plates.paper())
    sound = plates.record(with(plates.paper(), { holes = {} }))
  end)

  it("has the known temperatures", function()
    local times = { 30, 60, 120, 360 }
    assert.near(314.36, holed[60]:max(), 0.1)
    assert_near({ 295.169, 305.420, 319.098, 307.282 }, sound:slice({}, 111, 111):take(times), 0.02)
    assert_near({ 294.084, 298.495, 303.338, 297.423 }, sound:slice({}, 1, 1):take(times), 0.02)
    assert_near({ 304.399, 313.439, 311.584, 302.638 }, holed:slice({}, 184, 184):take(times), 0.1)
    assert_near({ 295.100, 303.661, 314.273, 304.105 }, holed:take(times):mean(3):mean(2), 0.03)
  end)

  it("has the known contrast over every hole, at 60 s and at its peak", function()
    local centres = { 37, 74, 111, 147, 184 }
    local function over_holes(sequence) return sequence:take(centres, 2):take(centres, 3) end
    local contrast = over_holes(holed) - over_holes(sound)
    for found, known in pairs {
      [contrast[60]] = {
        { 0.061, 0.361, 0.915, 1.562, 2.117 },
        { 0.090, 0.682, 1.815, 3.076, 4.078 },
        { 0.109, 1.115, 3.093, 5.155, 6.667 },
        { 0.071, 1.374, 4.226, 7.189, 9.286 },
        { -0.019, 1.082, 4.464, 8.273, 11.097 },
      },
      [contrast:max(1)] = {
        { 0.063, 0.370, 0.936, 1.599, 2.175 },
        { 0.091, 0.689, 1.831, 3.107, 4.129 },
        { 0.109, 1.117, 3.099, 5.169, 6.696 },
        { 0.081, 1.387, 4.235, 7.190, 9.290 },
        { 0.033, 1.199, 4.594, 8.365, 11.122 },
      },
    } do
      assert_near(0, (found - known) / (0.02 + 0.02 * array.from(known):abs()), 1)
    end
  end)
end)

describe("thermo simulate", function()
  local FILE = [[return {
    size = { 20, 10 }, pixels = { 40, 20 }, material = "pla",
    holes = { { x = 5, diameter = 4, depth = 5 } },
    source = lamina.heat.lamp { power = 500 }, camera = { frames = 30 },
  }]]

  it("runs a plate file", function()
    local scratch <close> = shell.scratch()
    scratch:write("plate.lua", FILE)
    local run = { file = scratch:path "plate.lua", out = scratch:path "out" }
    local result = require "lamina.thermo.simulate"(run)
    local sequence = array.load(scratch:path "out/sequence.npy")
    assert.same({ 30, 20, 40 }, sequence:shape())
    assert.equal(sequence:max(), result.peak.temperature)
    assert.near(29.5, result.peak.col, 1)
    assert.matches("The front face peaks at", scratch:read "out/report.html")
  end)

  it("finds the power for a peak temperature", function()
    local setup = with(plates.paper(), load(FILE, "plate", "t", { lamina = lamina })())
    setup.camera.rate = 1
    setup.source = heat.lamp { power = plates.calibrate(setup, 310, 30) }
    assert.near(310, plates.record(setup)[30]:max(), 0.01)
    setup.source = heat.flux(100)
    support.assert_refusals { { "only a lamp or points", plates.calibrate, setup, 310, 30 } }
  end)
end)
