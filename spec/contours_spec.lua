local array = require "lamina.array"
local findings = require "lamina.thermo.findings"
local image = require "lamina.image"
local random = require "lamina.random"
local support = require "spec.support"

local ROW, COL = array.range(1, 50):reshape { 50, 1 }, array.range(1, 70)

local function distance(row, col) return ((ROW - row) ^ 2 + (COL - col) ^ 2):sqrt() end
local function disc(row, col, radius) return 0.5 + 0.5 * (radius - distance(row, col)):tanh() end

local function sides_of(contours)
  local sides = {}
  for _, contour in ipairs(contours) do
    local points = contour.points:totable()
    for i, point in ipairs(points) do
      sides[#sides + 1] = { point, points[i % #points + 1] }
    end
  end
  return sides
end

local function straddles(s, t)
  local function turn(p)
    return (s[2][1] - s[1][1]) * (p[2] - s[1][2]) - (s[2][2] - s[1][2]) * (p[1] - s[1][1])
  end
  return turn(t[1]) * turn(t[2]) < 0
end

describe("image.contours", function()
  it("traces a ring as an outline and a hole of the opposite sense", function()
    local ring = image.contours(-(distance(25.3, 30.6) - 14):abs(), -4)
    assert.equal(2, #ring)
    assert.near(math.pi * 18 ^ 2, ring[1].area, 1.5)
    assert.near(-math.pi * 10 ^ 2, ring[2].area, 1.5)
    support.assert_near(18, ((ring[1].points - { 30.6, 25.3 }) ^ 2):sum(2):sqrt(), 0.01)
  end)

  it("closes along the border", function()
    assert.equal(50 * 70, image.contours(ROW + COL, 0)[1].area)
    assert.near(50 * (70.5 - 20.25), image.contours(COL + 0 * ROW, 20.25)[1].area, 1e-9)
    assert.equal(1, image.contours({ { 1 } }, 0)[1].area)
    assert.same({}, image.contours(ROW + COL, 1000))
  end)

  it("joins diagonal pixels only over a high saddle", function()
    assert.equal(1, #image.contours({ { 1, 0 }, { 0, 1 } }, 0.4))
    assert.equal(2, #image.contours({ { 1, 0 }, { 0, 1 } }, 0.6))
  end)

  it("neither crosses nor touches, among missing pixels and values at the level", function()
    local values = random.stream():integers({ 14, 15 }, 0, 4):astype "f32"
    local sides = sides_of(image.contours(array.where(values:eq(0), 0 / 0, values), 2))
    local seen, crossings = {}, 0
    for i, s in ipairs(sides) do
      local key = ("%a %a"):format(s[1][1], s[1][2])
      assert.is_nil(seen[key])
      seen[key] = true
      for j = 1, i - 1 do
        if straddles(s, sides[j]) and straddles(sides[j], s) then crossings = crossings + 1 end
      end
    end
    assert.is_true(#sides > 100)
    assert.equal(0, crossings)
  end)

  it(
    "names bad input",
    function()
      support.assert_refusals {
        { "expected an image .* 2 x 2 x 2", image.contours, array.zeros { 2, 2, 2 }, 0 },
        { "'level' must be a finite number, got NaN", image.contours, { { 1 } }, 0 / 0 },
      }
    end
  )
end)

describe("findings.of", function()
  it("measures discs to a fraction of a pixel, counting from 0", function()
    local map = disc(12, 15, 6.3):maximum(disc(35.5, 50, 2.6))
    local labels, defects = findings.of(map, { pixel = 0.5 })
    assert.equal(2, #defects)
    support.assert_near({ 11, 14 }, { defects[1].row, defects[1].col }, 1e-9)
    support.assert_near({ 6.3, 2.6 }, { defects[1].diameter, defects[2].diameter }, 0.05)
    local outline = array.from(defects[1].outline)
    support.assert_near(6.3, ((outline - { 14, 11 }) ^ 2):sum(2):sqrt(), 0.05)
    assert.same({ 1, 2, 0 }, { labels:get(12, 15), labels:get(35, 50), labels:get(1, 1) })
    assert.is_true(labels:gt(0):equals(map:gt(0.5)))
  end)

  it("parts a chain of discs that touch", function()
    local map = disc(20, 15, 8):maximum(disc(22, 28, 5.5)):maximum(disc(32, 35, 7))
    local labels, defects = findings.of(map)
    assert.equal(3, #defects)
    for _, hole in ipairs { { 20, 15, 16 }, { 22, 28, 11 }, { 32, 35, 14 } } do
      assert.near(hole[3], defects[labels:get(hole[1], hole[2])].diameter, 0.3)
    end
    assert.is_true(labels:gt(0):equals(map:gt(0.5)))
  end)

  it("keeps a bar, an L and a ring whole", function()
    local bar = (ROW - 10):abs():lt(3) * (COL - 35):abs():lt(25)
    local upright = (ROW - 25):abs():lt(17) * (COL - 13):abs():lt(3)
    for _, map in ipairs { bar, bar:maximum(upright), disc(25, 30, 15) - disc(25, 30, 9) } do
      local _, defects = findings.of(map)
      assert.equal(1, #defects)
      assert.near(map:sum(), defects[1].area, 3)
    end
  end)

  it("drops specks", function()
    assert.same({}, select(2, findings.of(disc(9, 9, 0.8))))
    assert.equal(1, #select(2, findings.of(disc(9, 9, 0.8), { least = 1 })))
  end)
end)
