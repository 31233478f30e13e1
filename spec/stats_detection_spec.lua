local stats = require "lamina.stats"

-- Sizes 1, 2, ... with these counts of hits in `each` trials.
local function pod_of(counts, each)
  local sizes, hits = {}, {}
  for size, count in ipairs(counts) do
    for trial = 1, each do
      sizes[#sizes + 1], hits[#hits + 1] = size, trial <= count and 1 or 0
    end
  end
  return stats.pod(sizes, hits)
end

describe("stats.pod", function()
  it("agrees with SciPy's maximum of the likelihood and its profile", function()
    local pod = pod_of({ 1, 3, 6, 8, 9, 10 }, 10)
    assert.near(-2.85219, pod.intercept, 1e-5)
    assert.near(3.14447, pod.slope, 1e-5)
    assert.near(2.4770, pod.a50, 1e-4)
    assert.near(4.9819, pod.a90, 1e-4)
    assert.near(7.2731, pod.a90_95, 1e-4)
    local probability, lower = pod.curve { 2.4770, 4.9819, 7.2731 }
    assert.near(0.5, probability[1], 1e-4)
    assert.near(0.9, probability[2], 1e-4)
    assert.near(0.9, lower[3], 1e-4)
    assert.is_true(lower:lt(probability):all())
  end)

  it("gives a step and a finite bound when hits and misses are separated", function()
    local pod = pod_of({ 0, 0, 10, 10, 10 }, 10)
    assert.is_true(pod.separated)
    assert.near(math.sqrt(6), pod.a90, 1e-12)
    -- Ten hits at size 3 are likely enough under POD = 0.9: 2 * 10 * ln(1 / 0.9) < 2.7055.
    assert.is_true(pod.a90_95 > 3 and pod.a90_95 < 4)
    local probability, lower = pod.curve { 1, 2.9, 3 }
    assert.near(0, probability[1], 1e-9)
    assert.near(0, lower[2], 1e-9)
    assert.near(math.exp(-2.70554 / 20), lower[3], 1e-5)
  end)

  it("keeps the share of hits at the one size that has both", function()
    local pod = pod_of({ 0, 3, 10 }, 10)
    assert.near(2, pod.a50, 1e-12)
    assert.near(0.3, pod.curve({ 2 })[1], 1e-12)
  end)

  it("bounds all hits only when there are enough: 2 n ln(1 / 0.9) > 2.7055 from n = 13", function()
    assert.is_nil(pod_of({ 12 }, 12).a90_95)
    local pod = pod_of({ 13, 13 }, 13)
    assert.is_nil(pod.a90)
    assert.near(1, pod.a90_95, 1e-4)
  end)

  it("gives no sizes for all misses, or where detection falls with size", function()
    for _, counts in ipairs { { 0, 0, 0 }, { 8, 5, 2 }, { 10, 0, 0 }, { 5 } } do
      assert.is_nil(pod_of(counts, 10).a90_95)
    end
    assert.is_nil(pod_of({ 0, 0, 0 }, 10).a50)
    assert.is_nil(pod_of({ 8, 5, 2 }, 10).a50)
    assert.near(0.5, pod_of({ 8, 5, 2 }, 10).curve({ 3 })[1], 1e-9)
  end)

  it("names bad input", function()
    assert.error_matches(function() stats.pod({ 0, 1 }, { 0, 1 }) end, "positive, got 0")
    assert.error_matches(function() stats.pod({ 1, 2 }, { 1 }) end, "2 sizes but 1 hits")
    assert.error_matches(function() stats.pod({ 1, 2 }, { 1, 2 }) end, "1 for a hit")
  end)
end)

describe("stats.wilson", function()
  it("gives Newcombe's intervals", function()
    for _, case in ipairs {
      { 81, 263, 0.255289, 0.366210 },
      { 15, 148, 0.062386, 0.160487 },
      { 0, 20, 0, 0.161125 },
      { 1, 29, 0.006113, 0.171755 },
      { 29, 29, 0.883030, 1 },
    } do
      local low, high = stats.wilson(case[1], case[2])
      assert.near(case[3], low, 1e-6)
      assert.near(case[4], high, 1e-6)
    end
  end)

  it("names bad input", function()
    assert.error_matches(function() stats.wilson(3, 2) end, "got 3 in 2")
    assert.error_matches(function() stats.wilson(1, 2, 0) end, "z must be a positive number")
  end)
end)
