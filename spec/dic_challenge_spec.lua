-- Accuracy on the DIC Challenge's images and on real photographs. OpenCorr's figures are those of
-- its commit 44532cc on the same nodes with the same square subsets, by IC-GN to 0.001 px.
--
-- OpenCorr's interpolant is too steep at whole pixels, so it reads small displacements short, and
-- their noise with them. Its noise is compared at equal gain: it reads 0.9717 of Sample 14's
-- command, and 0.9869 of a 0.02 px Fourier shift of the star, where lamina reads 0.994 and 1.003.
local lamina = require "lamina"

local array, dic, stats = lamina.array, lamina.dic, lamina.stats

local DATA = os.getenv "LAMINA_DATA"
local on_real_data = DATA and it or pending

local function path(name) return DATA .. "/dic/" .. name end

local function correlate(reference, deformed, options)
  return dic.correlate(lamina.io.image(path(reference)), (lamina.io.image(path(deformed))), options)
end

-- The part of one of a field's arrays between two pixels.
local function within(field, name, left, top, right, bottom)
  local function node(axis, pixel)
    local step = field.settings.step
    return (pixel - field[axis]:get(1, 1)) // step + 1
  end
  return field[name]:slice(
    { node("y", top), node("y", bottom) },
    { node("x", left), node("x", right) }
  )
end

-- One of a field's arrays at pixels that are nodes.
local function at(field, name, x, y)
  local step = field.settings.step
  local row, column = (y - field.y:get(1, 1)) / step, (x - field.x:get(1, 1)) / step
  assert.is_true(row:equals(row:round()) and column:equals(column:round()))
  return field[name]:flatten():take(row * field.x:size(2) + column + 1)
end

local function rms(values) return math.sqrt((values:select(values:isfinite()) ^ 2):mean()) end

local function assert_at_most(bar, value, label)
  assert(value <= bar, ("%s is %.5g, over %.5g"):format(label, value, bar))
end

describe("DIC (needs LAMINA_DATA)", function()
  for _, shift in ipairs { "0.00", "0.10" } do
    on_real_data("finds Sample 5's shift of " .. shift .. " px under changing light", function()
      local options = { radius = 20, step = 4 }
      local field = correlate("sample5/reference.tif", "sample5/shift-" .. shift .. ".tif", options)
      assert.equal(field.attempted, field.valid)
      for _, name in ipairs { "u", "v" } do
        assert_at_most(
          0.002,
          math.abs(field[name]:mean() - tonumber(shift)),
          "the bias of " .. name
        )
        assert_at_most(0.0025, field[name]:std(), "the standard deviation of " .. name)
      end
    end)
  end

  on_real_data("follows Sample 14's commanded displacement as closely as OpenCorr", function()
    local options = { radius = 10, step = 8, subset = "square" }
    local field = correlate("sample14/reference.tif", "sample14/l3.tif", options)
    local function part(name) return within(field, name, 32, 32, 2008, 552) end
    local commanded = lamina.io.table(path "sample14/command.csv").columns[4]:take(part("x")[1] + 1)
    assert_at_most(290, part("u"):isnan():sum(), "the number of failed points")
    local valid = part("u"):isfinite()
    local gain = (part "u" * commanded):select(valid):sum() / (valid * commanded ^ 2):sum()
    assert.near(1, gain, 0.01)
    assert_at_most(0.020785 / 0.9717, rms(part "u" - commanded) / gain, "the error of u")
    assert_at_most(0.020132 / 0.9717, rms(part "v") / gain, "the error of v")
  end)

  for shape, opencorr in pairs {
    affine = { period = 83.49, noise = 0.007807 },
    quadratic = { period = 27.22, noise = 0.014647 },
  } do
    on_real_data("resolves the star as OpenCorr does, with " .. shape .. " subsets", function()
      local options = { radius = 10, step = 5, subset = "square", shape = shape }
      local field = correlate("star/reference.bmp", "star/deformed.bmp", options)
      -- The true v is 0.5 all along row 250. The Challenge smooths the measured one by a
      -- polynomial.
      local function row(name) return within(field, name, 30, 250, 1970, 250) end
      local kept = lamina.image.trend(row "v" / 0.5, { degree = 10 })[1]
      local periods, short = 10 + 140 * row("x")[1] / 1999, kept:lt(0.9):find()
      local i = short[#short]
      local period = periods[i]
        + (0.9 - kept[i]) / (kept[i + 1] - kept[i]) * (periods[2] - periods[1])
      assert_at_most(opencorr.period, period, "the period that keeps 90%")
      -- The two are level. Gains are known to no better than half a percent.
      local noise = within(field, "u", 1000, 30, 1970, 470):std()
      assert.near(1, noise / (opencorr.noise / 0.9869), 0.005)
    end)
  end

  describe("on the open-hole specimen", function()
    local function assert_agrees(field, x, y, u, v)
      local distance = ((at(field, "u", x, y) - u) ^ 2 + (at(field, "v", x, y) - v) ^ 2):sqrt()
      local shared = distance:select(distance:isfinite())
      assert_at_most(0.03, 1 - #shared / #x, "the share of their points that fail")
      assert_at_most(0.02, stats.median(shared), "the median distance")
    end

    on_real_data("agrees with DICe", function()
      local options = { radius = 13, step = 35, subset = "square", roi = { 26, 26, 351, 981 } }
      local field = correlate("open-hole/dice-00.tiff", "open-hole/dice-04.tiff", options)
      local theirs = lamina.io.table(path "open-hole/dice-result-04.txt").columns
      assert_agrees(field, table.unpack(theirs, 1, 4))
    end)

    on_real_data("agrees with OpenCorr", function()
      local options = { radius = 16, step = 2, subset = "square" }
      local field = correlate("open-hole/opencorr-0.bmp", "open-hole/opencorr-4.bmp", options)
      local wanted = { columns = { "x", "y", "u", "v", "ZNCC" } }
      local theirs = lamina.io.table(path "open-hole/opencorr-result-4.csv", wanted).columns
      -- OpenCorr also keeps points in the hole, whose subsets reach its rim.
      local on_specimen = ((theirs[1] - 144) ^ 2 + (theirs[2] - 472) ^ 2):gt(51 ^ 2)
      for i = 1, 4 do
        theirs[i] = theirs[i]:select(theirs[5]:ge(0.9) * on_specimen)
      end
      assert_agrees(field, table.unpack(theirs, 1, 4))
    end)
  end)

  on_real_data("finds the fracture specimen's motion, and nothing across its crack", function()
    local field =
      correlate("fracture/img_0000.tif", "fracture/img_0570.tif", { radius = 20, step = 10 })
    local x, y =
      array.from { 410, 700, 410, 700, 410, 700 }, array.from { 150, 150, 620, 620, 1000, 1000 }
    local u = { 4.29, 2.20, -16.96, -12.87, -0.60, -2.27 }
    local v = { -57.52, -53.54, -57.13, -56.14, -56.79, -59.13 }
    assert_at_most(0.1, (at(field, "u", x, y) - u):abs():max(), "the error of u")
    assert_at_most(0.1, (at(field, "v", x, y) - v):abs():max(), "the error of v")
    local over_crack = within(field, "v", 30, 580, 260, 620):isnan():sum(1)
    assert.is_true(over_crack:gt(0):all(), "a column of valid points bridges the crack")
    for _, rows in ipairs { { 30, 540 }, { 660, 1210 } } do
      local on_grip = within(field, "v", 30, rows[1], 230, rows[2]):isfinite():sum()
      assert_at_most(0, on_grip, "the number of valid points on a grip")
    end
  end)
end)
