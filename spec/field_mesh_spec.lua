local array = require "lamina.array"
local field = require "lamina.field"
local mesh = require "lamina.mesh"
local runtime = require "lamina.runtime"
local support = require "spec.support"

local KERNELS = require "spec.support.kernels"

-- Triangles on the unit square, whose areas grow more than tenfold from one corner to the other.
local function graded(cells)
  local grid = mesh.rectangle { width = 1, height = 1, columns = cells, rows = cells }
  local nodes, quads = grid:nodes(), grid:elements()
  return mesh.new {
    nodes = nodes * (0.3 + 0.7 * nodes),
    elements = { quads:take({ 1, 2, 3 }, 2), quads:take({ 1, 3, 4 }, 2) },
    regions = { most = array.range(11, 2 * #quads) },
  }
end

-- Of exp(-|x - y| / length) on [0, 1], from Ghanem and Spanos, "Stochastic Finite Elements".
local ANALYTIC = {
  [1] = { 0.738811, 0.138004, 0.045088, 0.021329, 0.012279, 0.007945 },
  [0.2] = { 0.330921, 0.209776, 0.123906, 0.075965, 0.049622, 0.034389 },
}

local function on_square(x, y)
  local products = (array.from(ANALYTIC[x]):reshape { -1, 1 } * ANALYTIC[y]):flatten():totable()
  table.sort(products, function(a, b) return a > b end)
  return array.from(products):slice { 1, 6 }
end

local function moments(a, b) return a:astype("f64"):transpose():matmul(b:astype "f64") / #a end

describe("a field on unequal triangles", function()
  local large = graded(28)

  local function eigenvalue_error(m, length)
    local f <close> = field.kl { mesh = m, kernel = "exponential", length = length }
    return (f:eigenvalues(6) / m:size() / on_square(length[1], length[2]) - 1):abs():max()
  end

  it("has the analytic eigenvalues of the exponential kernel, pairs included", function()
    for _, length in ipairs { { 1, 1 }, { 0.2, 0.2 }, { 1, 0.2 } } do
      assert.near(0, eigenvalue_error(graded(70), length), 0.003)
    end
  end)

  it("approaches them at second order on small meshes", function()
    local coarse, fine =
      eigenvalue_error(graded(7), { 1, 1 }), eigenvalue_error(graded(14), { 1, 1 })
    assert.near(2, math.log(coarse / fine, 2), 0.25)
  end)

  for kernel, correlation in pairs(KERNELS) do
    it("has the covariance of the " .. kernel .. " kernel", function()
      local count, probes = 500, { 1, 300, 400, 784, 1200 }
      for _, length in ipairs { { 0.2, 0.3 }, { 3, 3 } } do
        local f <close> =
          field.kl { mesh = large, region = "most", kernel = kernel, length = length }
        local g = f:gaussian { count = count }
        local centres = large:centres():take(large:region "most") / length
        local x, y = centres:slice({}, 1), centres:slice({}, 2)
        local expected =
          correlation(x:take(probes):reshape { -1, 1 } - x, y:take(probes):reshape { -1, 1 } - y)
        local standard_error = ((1 + expected ^ 2) / count):sqrt()
        support.assert_near(0, (moments(g:take(probes, 2), g) - expected) / standard_error, 4.8)
      end
    end)

    -- The power method on the full matrix.
    it("has the first eigenvalue of the " .. kernel .. " kernel's matrix", function()
      local x, y = large:centres():slice({}, 1) / 0.5, large:centres():slice({}, 2) / 0.3
      local matrix = correlation(x:reshape { -1, 1 } - x, y:reshape { -1, 1 } - y) * large:areas()
      local vector = array.ones { #x, 1 }
      for _ = 1, 20 do
        vector = matrix:matmul(vector / vector:max())
      end
      local f <close> = field.kl { mesh = large, kernel = kernel, length = { 0.5, 0.3 } }
      assert.near(1, f:eigenvalues(1)[1] / #x / vector:max(), 0.003)
    end)

    it("is independent or constant at extreme lengths of the " .. kernel .. " kernel", function()
      local function draw(length)
        return field.kl({ mesh = large, kernel = kernel, length = length }):gaussian()
      end
      local rough = draw(1e-300)
      assert.near(1, rough:std(), 0.08)
      assert.near(0, (rough:slice { 2, -1 } * rough:slice { 1, -2 }):mean(), 0.11)
      assert.near(0, draw(1e300):std(), 0.1)
    end)
  end

  it("keeps the leading terms of a large mesh, at full variance", function()
    local options = { mesh = large, kernel = "exponential", length = 1 }
    options.variance = 0.7
    local f = field.kl(options)
    assert.equal(3, f:terms())
    assert.near(on_square(1, 1):slice({ 1, 3 }):sum(), f:variance_kept(), 0.002)
    support.assert_near(1, f:gaussian({ count = 2000 }):std(1), 4.5 / math.sqrt(4000))
    options.variance, options.terms = nil, 1
    local flat = field.kl(options):gaussian()
    support.assert_near(flat[1], flat, 1e-4)
  end)

  it("has the same bytes for any batches and threads #threads", function()
    local f = field.kl { mesh = large, kernel = "radial_exponential", length = 0.3 }
    local function draw(threads, first, count)
      local function bytes() return f:gaussian({ first = first, count = count }):bytes() end
      return support.with(runtime.threads, threads, bytes)
    end
    assert.is_true(draw(1, 1, 7) == draw(2, 1, 3) .. draw(2, 4, 4))
  end)

  it("refuses more terms than it can find, and leaks nothing when memory runs out", function()
    local f = field.kl { mesh = large, length = 1 }
    support.assert_refusals {
      { "at most 261 terms", field.kl, { mesh = large, length = 1, terms = 999 } },
      { "say how many", f.eigenvalues, f },
      { "count must be positive", f.eigenvalues, f, 0 },
    }
    support.starve(
      1 << 18,
      function() return field.kl({ mesh = large, length = 1, terms = 3 }):gaussian() end
    )
  end)
end)
