local array = require "lamina.array"
local field = require "lamina.field"
local mesh = require "lamina.mesh"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local assert_near, on_each_isa = support.assert_near, support.on_each_isa

local KERNELS = require "spec.support.kernels"

local function correlation_matrix(m, kernel, length)
  local x, y = m:centres():slice({}, 1), m:centres():slice({}, 2)
  return KERNELS[kernel](
    (x:reshape { -1, 1 } - x) / length[1],
    (y:reshape { -1, 1 } - y) / length[2]
  )
end

local function moments(a, b) return a:astype("f64"):transpose():matmul(b:astype "f64") / #a end

-- The positive definite root, by the Newton-Schulz iteration, which knows of no eigenvectors.
local function symmetric_root(matrix)
  local index = array.range(1, #matrix)
  local identity = index:reshape({ -1, 1 }):eq(index):astype "f64"
  local root, inverse = matrix / #matrix, identity
  for _ = 1, 40 do
    local step = (3 * identity - inverse:matmul(root)) / 2
    root, inverse = root:matmul(step), step:matmul(inverse)
  end
  return root * math.sqrt(#matrix)
end

local function grid() return mesh.rectangle { width = 7, height = 2.5, columns = 7, rows = 5 } end

-- Moving one node takes the centres off their grid, and so the field off its Kronecker form.
local function nudged(m, distance)
  local shape = m:shape()
  local nodes = m:nodes():reshape { shape[1] + 1, shape[2] + 1, 2 }
  nodes:set(3, 3, 1, nodes:get(3, 3, 1) + distance)
  return mesh.mapped { nodes = nodes }
end

local WALL = { width = 66.3, pairs = 50, bulk = 0.39, fusion = 0.13 }

local function wall() return mesh.layered(WALL) end

describe("a field whose matrix has a low rank", function()
  it("keeps that matrix, and gives the modes beyond the rank no weight", function()
    local m = mesh.rectangle { width = 41, height = 1, columns = 41, rows = 1 }
    local draw = { count = 5 }
    local white = field.kl({ mesh = m, length = 1e-3, variance = 1 }):gaussian(draw):astype "f64"
    local smooth = field.kl { mesh = m, length = 9, variance = 1 }
    local matrix = correlation_matrix(m, "squared_exponential", { 9, 9 })
    local sample = smooth:gaussian(draw):astype "f64"
    -- A sample is S w with S S = P, so the products of two samples are w P w.
    local expected = white:matmul(matrix):matmul(white:transpose())
    assert_near(expected, sample:matmul(sample:transpose()), 1e-3)
    assert.near((matrix ^ 2):sum(), (smooth:eigenvalues() ^ 2):sum(), 1e-9)
    assert.equal(0, smooth:eigenvalues()[41])
  end)
end)

describe("the expansion of a printed wall", function()
  it("has NumPy's eigenvalues in both phases", function()
    for _, region in ipairs { "bulk", "fusion" } do
      local f <close> = field.kl { mesh = wall(), region = region, length = 1, variance = 1 }
      local largest = { 15.42987912, 15.40457888, 15.36250406, 15.30379253, 15.27274310 }
      assert_near(largest, f:eigenvalues():slice { 1, 5 }, 1e-8)
      assert.near(8500, f:eigenvalues():sum(), 1e-8)
      assert.same({ 8500, 1 }, { f:terms(), f:variance_kept() })
    end
  end)

  it("keeps the terms that a share of the variance needs, 99.9% by default", function()
    for terms, share in pairs { [1297] = 0.9, [2598] = 0.99, [3886] = false } do
      local f = field.kl { mesh = wall(), region = "bulk", length = 1, variance = share or nil }
      assert.equal(terms, f:terms())
      assert.near(f:eigenvalues():sum() / 8500, f:variance_kept(), 1e-12)
      assert.near(share or 0.999, f:variance_kept(), 2e-4)
    end
  end)

  it("keeps a sixth of the variance in 100 terms", function()
    local f = field.kl { mesh = wall(), region = "fusion", length = 1, terms = 100 }
    assert.near(0.16477, f:variance_kept(), 5e-6)
    assert.equal("lamina.field (8500 points; 100 terms keep 16.48% of the variance)", tostring(f))
  end)

  it("takes the radial kernel, which has no Kronecker form", function()
    local m = wall()
    local f = field.kl { mesh = m, length = 1, kernel = "radial_exponential" }
    local g = m:grid(f:gaussian { count = 20 })
    local neighbours = g:slice({}, {}, { 2, -1 }) * g:slice({}, {}, { 1, -2 })
    assert.near(math.exp(-0.39), neighbours:mean(), 0.03)
  end)

  it("is constant along an axis of very great length", function()
    local m = wall()
    local values = m:grid(field.kl({ mesh = m, length = { 1, 1e15 } }):gaussian())
    assert_near(values[1], values, 1e-5)
    assert.near(1, values:std(), 0.4)
  end)
end)

describe("Gaussian samples", function()
  local LENGTH = { 1.6, 0.6 }

  for kernel in pairs(KERNELS) do
    it("have the covariance of the " .. kernel .. " kernel", function()
      local count = 20000
      for _, m in ipairs { grid(), nudged(grid(), 0.3) } do
        local g =
          field.kl({ mesh = m, kernel = kernel, length = LENGTH }):gaussian { count = count }
        assert.same({ { count, 35 }, "f32" }, { g:shape(), g:dtype() })
        assert_near(0, g:mean(1), 4.5 / math.sqrt(count))
        local expected = correlation_matrix(m, kernel, LENGTH)
        local standard_error = ((1 + expected ^ 2) / count):sqrt()
        assert_near(0, (moments(g, g) - expected) / standard_error, 4.5)
      end
    end)

    on_each_isa("are noise times the symmetric root of the " .. kernel .. " kernel", function()
      for _, m in ipairs { grid(), nudged(grid(), 0.3) } do
        local noise = field.kl({ mesh = m, length = 1e-3, variance = 1 }):gaussian { count = 40 }
        local f = field.kl { mesh = m, kernel = kernel, length = LENGTH, variance = 1 }
        local root = symmetric_root(correlation_matrix(m, kernel, LENGTH))
        assert_near(noise:matmul(root), f:gaussian { count = 40 }, 1e-5)
      end
    end)
  end

  it("are the same from the Kronecker form and from the full matrix", function()
    for _, kernel in ipairs { "squared_exponential", "exponential" } do
      local function on(m)
        return field.kl { mesh = m, kernel = kernel, length = LENGTH, variance = 0.9 }
      end
      local kronecker, full = on(grid()), on(nudged(grid(), 1e-7))
      assert.is_true(full:terms() < 30)
      assert_near(full:eigenvalues(), kronecker:eigenvalues(), 1e-6)
      assert_near(full:gaussian { count = 9 }, kronecker:gaussian { count = 9 }, 1e-5)
    end
  end)

  it("have the mean and std asked for at every element, however few the terms", function()
    local f = field.kl { mesh = grid(), length = 1.5, terms = 3 }
    assert.is_true(f:variance_kept() < 0.7)
    local g = f:gaussian { mean = -5, std = 2, count = 20000 }
    assert_near(-5, g:mean(1), 4.5 * 2 / math.sqrt(20000))
    assert_near(2, g:std(1), 4.5 * 2 / math.sqrt(2 * 20000))
  end)

  it("keep terms of equal eigenvalue together", function()
    local square = mesh.rectangle { width = 4, height = 4, columns = 4, rows = 4 }
    assert.equal(3, field.kl({ mesh = square, length = 2, terms = 2 }):terms())
    assert.equal(16, field.kl({ mesh = square, length = 2, terms = 99 }):terms())
  end)

  it("are independent between regions, and between seeds", function()
    local m = mesh.layered { width = 4, pairs = 3, bulk = 1, fusion = 1 }
    local function draw(region, seed)
      return field
        .kl({ mesh = m, region = region, length = 2 })
        :gaussian { count = 10000, seed = seed }
    end
    assert_near(0, moments(draw("bulk", 7), draw("fusion", 7)), 4.5 / 100)
    assert_near(0, moments(draw("bulk", 7), draw("bulk", 8)), 4.5 / 100)
  end)

  on_each_isa("have the same bytes for any batches and threads #threads", function()
    for _, m in ipairs {
      grid(),
      nudged(grid(), 0.3),
      mesh.layered { width = 37, pairs = 27, bulk = 1, fusion = 1 },
    } do
      local f = field.kl { mesh = m, length = 2 }
      local function draw(threads, first, count)
        local options = { mean = 3, std = 1, seed = 5, first = first, count = count }
        return support.with(
          runtime.threads,
          threads,
          function() return f:lognormal(options):bytes() end
        )
      end
      local whole = draw(1, 1, 110)
      assert.is_true(whole == draw(2, 1, 110))
      assert.is_true(whole == draw(2, 1, nil) .. draw(1, 2, 6) .. draw(2, 8, 53) .. draw(2, 61, 50))
    end
  end)
end)

describe("lognormal samples", function()
  local f =
    field.kl { mesh = mesh.rectangle { width = 2, height = 1, columns = 2, rows = 1 }, length = 1 }

  on_each_isa("are exp(mu + s g)", function()
    local g = f:gaussian { count = 99 }
    local bulk = f:lognormal { mean = 1200, std = 1000, count = 99 }
    local fusion = f:lognormal { mean = 400, std = 430, count = 99 }
    assert_near(6.826399373 + 0.7261920722 * g, bulk:log(), 3e-6)
    assert_near(5.607424195 + 0.8764021364 * g, fusion:log(), 3e-6)
  end)

  -- Each tolerance is about 4.5 standard errors.
  it("have the moments of theory", function()
    local values = f:lognormal { mean = 1200, std = 1000, count = 200000 }
    assert_near(1200, values:mean(1), 10)
    assert_near(1000, values:std(1), 24)
    assert_near(708.1967213, 1 / (1 / values):mean(1), 6)
    assert_near(0.5, values:lt(921.8655355):mean(1), 0.005)
    local standard = (values - values:mean(1)) / values:std(1)
    assert.near(0.3083039542, moments(standard, standard):get(1, 2), 0.017)
  end)

  it("take a mean and std for each sample", function()
    local values = f:lognormal { mean = { 10, 400, 7 }, std = array.from { 1, 430, 0 } }
    assert.same({ 3, 2 }, values:shape())
    assert.is_true(values[2]:equals(f:lognormal { mean = 400, std = 430, first = 2 }))
    assert_near(7, values[3], 1e-5)
  end)
end)

describe("a field", function()
  it("names what is wrong with its options", function()
    local m, closed = grid(), grid()
    closed:close()
    support.assert_refusals {
      { "unknown option 'lenght'.*'length'", field.kl, { mesh = m, lenght = 1 } },
      { "option 'length' is required", field.kl, { mesh = m } },
      { "option 'mesh' must be a lamina.mesh", field.kl, { mesh = {}, length = 1 } },
      { "closed lamina.mesh", field.kl, { mesh = closed, length = 1 } },
      { "length must be positive, got %-1", field.kl, { mesh = m, length = { 1, -1 } } },
      { "'length' .*NaN", field.kl, { mesh = m, length = 0 / 0 } },
      { "unknown region 'bulk'", field.kl, { mesh = m, length = 1, region = "bulk" } },
      { "unknown kernel 'matern'", field.kl, { mesh = m, length = 1, kernel = "matern" } },
      { "above 0 and at most 1, got 99", field.kl, { mesh = m, length = 1, variance = 99 } },
      { "terms must be positive", field.kl, { mesh = m, length = 1, terms = 0 } },
      {
        "either 'terms' or 'variance'",
        field.kl,
        { mesh = m, length = 1, terms = 1, variance = 1 },
      },
    }
  end)

  it("names what is wrong with a draw", function()
    local f, closed = field.kl { mesh = grid(), length = 1 }, field.kl { mesh = grid(), length = 1 }
    closed:close()
    support.assert_refusals {
      { "unknown option 'sd'", f.gaussian, f, { sd = 1 } },
      { "option 'std' is required", f.lognormal, f, { mean = 1 } },
      { "mean must be positive, got %-400", f.lognormal, f, { mean = -400, std = 1 } },
      { "std cannot be negative", f.gaussian, f, { std = -1 } },
      { "sample 2 is NaN", f.gaussian, f, { mean = { 1, 0 / 0 } } },
      { "out of range for f32", f.lognormal, f, { mean = 1e30, std = 1 } },
      { "'mean' must be .* one for each sample", f.gaussian, f, { mean = { 1, 2 }, count = 3 } },
      { "count must be positive", f.gaussian, f, { count = 0 } },
      { "numbered from 1 to 2^32", f.gaussian, f, { first = 0 } },
      { "numbered from 1 to 2^32", f.gaussian, f, { first = 1 << 32, count = 2 } },
      { "not enough memory", f.gaussian, f, { count = 1 << 50 } },
      { "closed lamina.field", closed.gaussian, closed },
    }
  end)

  it("outlives its mesh, and leaks nothing when memory runs out", function()
    local m = grid()
    local function draw() return field.kl({ mesh = m, length = 1 }):gaussian() end
    local starved = support.starve(128, draw)
    local f = field.kl { mesh = m, length = 1 }
    m:close()
    assert.is_true(starved:equals(f:gaussian()))
  end)
end)
