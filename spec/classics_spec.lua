local heated = require "spec.support.heated"
local lamina = require "lamina"
local support = require "spec.support"

local array, thermo, near = lamina.array, lamina.thermo, support.assert_near
local ROWS, COLUMNS = 29, 31 -- more than one run of pixels, and no multiple of a vector

local function ramp(from, to)
  local values = array.linspace(from, to, ROWS * COLUMNS)
  return values:reshape { ROWS, -1 }
end
local function along_time(values) return values:reshape { -1, 1, 1 } end
local function noise(shape) return lamina.random.stream({ seed = 1 }):normal(shape) end

describe("thermo.contrast", function()
  local frames = { { { 12, 12, 13 } }, { { 14, 14, 19 } } }
  local function contrast(method)
    local sound = { rows = { 1, 1 }, columns = { 1, 2 } }
    return thermo.contrast(frames, { sound = sound, baseline = 10, method = method }):flatten()
  end
  it("compares each rise with the sound one", function()
    near({ 0, 0, 1, 0, 0, 5 }, contrast "absolute", 1e-6)
    near({ 0, 0, 1 / 2, 0, 0, 5 / 4 }, contrast "relative", 1e-6)
    near({ 0, 0, 3 / 6 - 2 / 3, 0, 0, 9 / 6 - 4 / 3 }, contrast "normalised", 1e-6)
  end)
end)

describe("thermo.tsr", function()
  local times = array.range(1, 103) / 10

  support.on_each_isa("recovers a parabola on log-log axes, and its derivatives", function()
    local logs, slope, bend = along_time(times:log()), ramp(-0.6, 0.5), ramp(0.1, -0.1)
    local fit = thermo.tsr(20 + (2 + slope * logs + bend * logs ^ 2):exp(), {
      times = times,
      baseline = array.full({ ROWS, COLUMNS }, 20),
    })
    near(math.exp(2), fit:rise(1), 1e-4)
    near(slope + 2 * bend * math.log(3), fit:derivative(3), 1e-4)
    near(2 * bend, fit:derivative(3, 2), 1e-4)
    near(0, fit:derivative(3, 6), 0)
  end)

  it("finds the peak of a flashed slab's curvature at thickness^2 / (pi diffusivity)", function()
    local ages, rise = array.linspace(-2, 2, 80):exp(), 1
    for n = 1, 30 do
      rise = rise + 2 * (-n * n * math.pi * ages):exp()
    end
    local fit = thermo.tsr(along_time(rise), { times = ages, baseline = 0, degree = 9 })
    local function bend(time) return fit:derivative(time, 2):max() end
    assert.is_true(bend(1) > math.max(bend(0.9), bend(1.1)))
  end)

  it("keeps a missing pixel missing, and floors a rise below 0", function()
    local frames = along_time(times) * { { 1, 0 / 0, -1 } }
    local rise = thermo.tsr(frames, { times = times, baseline = 0, floor = 0.01 }):rise(2)[1]
    assert.same({ 1, 0, 1 }, rise:isfinite():totable())
    near({ 2, 0.01 }, { rise[1], rise[3] }, 1e-4)
  end)
end)

describe("thermo.phase", function()
  local function wave(times, angle)
    local turned = along_time(times) * math.pi / 5
    return 300 + 2 * (turned + angle):cos()
  end

  support.on_each_isa("gives a cosine's phase and amplitude", function()
    local times, angle = array.range(0, 99) / 5, ramp(-3.1, 3.1)
    local phase, amplitude =
      thermo.phase(wave(times, angle), { times = times, frequencies = { 0.1, 0.25 } })
    near(angle, phase[1], 1e-4)
    near(along_time(array.from { 2, 0 }), amplitude, 1e-4)
  end)

  it("weighs uneven frames by their durations", function()
    local times = array.concat { array.range(0, 199) / 40, 5 + array.range(0, 99) / 20 }
    near(1, thermo.phase(wave(times, 1), { times = times, frequencies = { 0.1 } }), 0.01)
  end)

  it("takes one cycle over the recording by default", function()
    local phase, _, frequencies = thermo.phase(wave(array.range(0, 9), 1))
    near(0.1, frequencies, 1e-12)
    near(1, phase, 1e-4)
  end)
end)

describe("thermo.components", function()
  -- Three orthogonal waves, of which each pixel holds one: the rank and spectrum are known.
  support.on_each_isa("recovers a known singular value decomposition", function()
    local waves = (array.range(1, 3):reshape { -1, 1 } * array.range(0, 39) * math.pi / 20):cos()
    local kinds = ramp(0, 1):gt(0.6) + ramp(0, 1):gt(0.9)
    local owners = kinds:eq(along_time(array.range(0, 2))):astype "f64"
    local frames = waves:transpose():matmul(owners:reshape { 3, -1 }):reshape { 40, ROWS, COLUMNS }
    local images, curves, strengths = thermo.components(300 + frames * ramp(1, 5), { count = 3 })
    near((40 * owners:reshape({ 3, -1 }):sum(2)):sqrt(), strengths, 1e-2)
    near(waves:abs() / math.sqrt(20), curves:abs(), 1e-3)
    near(owners * math.sqrt(40), images:abs(), 1e-2)
  end)

  it("finds a component that the rows sampled for a first guess lack", function()
    local waves = (array.range(1, 2):reshape { -1, 1 } * array.range(0, 19) * math.pi / 10):cos()
    local frames = array.zeros({ 20, 120, 101 }, "f32"):assign(along_time(waves[1]))
    frames:slice({}, { 2, 3 }):assign(along_time(waves[2]))
    local _, curves, strengths = thermo.components(frames, { count = 2 })
    near((20 * 101 * array.from { 118, 2 }):sqrt(), strengths, 1e-2)
    near(waves:abs() / math.sqrt(10), curves:abs(), 1e-3)
  end)

  it("does not depend on the thread count, and leaves missing pixels out #threads", function()
    local frames = noise({ 30, 60, 70 }):astype "f32"
    frames[4][5][6] = 0 / 0
    local function curves() return (select(2, thermo.components(frames))) end
    near(support.with(lamina.runtime.threads, 1, curves), curves(), 0)
  end)
end)

describe("the classics", function()
  local frames, times = noise { 8, 4, 5 } + 10, array.range(1, 8)

  it(
    "name the cause of a refusal",
    function()
      support.assert_refusals {
        { "expected a sequence .* 4 x 5", thermo.phase, frames[1] },
        { "at least 9 frames", thermo.components, frames, { count = 8 } },
        { "expected 8 times", thermo.phase, frames, { times = { 1, 2 } } },
        { "rise from frame to frame", thermo.phase, frames, { times = -times } },
        { "half of the frame rate", thermo.phase, frames, { frequencies = { 0.6 } } },
        { "must be positive", thermo.tsr, frames, { times = times - 1, baseline = 0 } },
        { "baseline must be 4 x 5", thermo.tsr, frames, { times = times, baseline = { 1 } } },
        { "at most 10", thermo.tsr, frames, { times = times, baseline = 0, degree = 11 } },
      }
    end
  )

  it("survive a lack of memory", function()
    assert.equal(4, support.starve(4096, function() return #thermo.components(frames) end))
  end)
end)

describe("the gallery", function()
  it("shows a hole in every kind of picture", function()
    local film, map = heated.film("reflection flash", {
      holes = { { x = 3, y = -2, diameter = 6, depth = 2 } },
    })
    local best = {}
    for _, picture in ipairs(require "lamina.thermo.classics.gallery"(film)) do
      local kind, values = picture.title:match "%a+", picture.values
      local sound = values:select(map:eq(0))
      local contrast = math.abs(values:select(map:gt(0)):mean() - sound:mean()) / sound:std()
      best[kind] = math.max(best[kind] or 0, contrast)
    end
    for _, kind in ipairs { "Contrast", "TSR", "Phase", "Principal" } do
      assert.is_true(best[kind] > 3, kind)
    end
  end)

  it("leaves out TSR when no frame shows the plate at rest", function()
    local frames = along_time(10 / array.range(1, 10):sqrt()) + 0.01 * noise { 10, 8, 8 }
    for _, picture in
      ipairs(require "lamina.thermo.classics.gallery"(heated.film_of(frames:astype "f32", 1)))
    do
      assert.is_nil(picture.title:find "TSR")
      assert.is_true(picture.values:isfinite():all())
    end
  end)
end)
