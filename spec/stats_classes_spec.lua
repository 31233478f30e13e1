local array = require "lamina.array"
local runtime = require "lamina.runtime"
local stats = require "lamina.stats"
local support = require "spec.support"

describe("scores of classes", function()
  it("count class numbers and masks", function()
    local counts = stats.confusion({ 1, 2, 3, 3, 1 }, { 1, 3, 3, 2, 2 })
    assert.same({ { 1, 1, 0 }, { 0, 0, 1 }, { 0, 1, 1 } }, counts:totable())
    assert.same({ { 1, 2 }, { 0, 1 } }, stats.confusion({ 0, 0, 0, 255 }, { 0, 1, 1, 1 }):totable())
    assert.same({ 4, 4 }, stats.confusion({ 1 }, { 2 }, { classes = 4 }):shape())
  end)

  it("rate two classes", function()
    local truth, called =
      array.from { 1, 1, 1, 1, 0, 0, 0, 0 }, array.from { 1, 1, 1, 0, 1, 1, 0, 0 }
    local scores = stats.binary_scores(truth, called)
    assert.same({
      tp = 3,
      fp = 2,
      tn = 2,
      fn = 1,
      accuracy = 5 / 8,
      tpr = 3 / 4,
      tnr = 1 / 2,
      precision = 3 / 5,
      f1 = 2 / 3,
      iou = 1 / 2,
    }, scores)
    assert.same(scores, stats.binary_scores(truth + 1, called + 1))
    assert.equal(0, stats.binary_scores({ 0, 1 }, { 0, 0 }).precision)
  end)

  it("give scikit-learn's ROC curve", function()
    local roc = stats.roc({ 0, 0, 1, 1, 0, 1, 1, 1 }, { 0.1, 0.4, 0.4, 0.8, 0.2, 0.9, 0.7, 0.6 })
    assert.same({ 0, 0, 0, 1 / 3, 1 }, roc.fpr:totable())
    assert.same({ 0, 0.2, 0.8, 1, 1 }, roc.tpr:totable())
    assert.same({ math.huge, 0.9, 0.6, 0.4, 0.1 }, roc.thresholds:totable())
    assert.equal(14.5 / 15, roc.auc)
  end)

  it(
    "name what is wrong",
    function()
      support.assert_refusals {
        { "one shape, got 2 and 1", stats.confusion, { 1, 2 }, { 1 } },
        { "count from 1.* truth is neither", stats.confusion, { 0, 1, 2 }, { 0, 1, 1 } },
        { "predicted must hold integers", stats.confusion, { 1 }, { 1.5 } },
        { "one is numbered 3", stats.confusion, { 1 }, { 3 }, { classes = 2 } },
        { "must not be negative, got %-1", stats.binary_scores, { 0, 1 }, { -1, 1 } },
        { "the other is a mask", stats.binary_scores, { 1, 2 }, { 0, 1 } },
        { "with a threshold first", stats.binary_scores, { 0, 1 }, { 0.1, 0.9 } },
        { "needs both classes", stats.roc, { 1, 1 }, { 0.2, 0.3 } },
        { "scores holds NaN", stats.roc, { 0, 1 }, { 0.2, 0 / 0 } },
      }
    end
  )
end)

describe("sampling by group", function()
  local groups = array.concat { array.full(100, 1), array.full(3, 2), array.full(20, 5) }
  local function sizes(indices)
    local chosen = groups:take(indices)
    return { chosen:eq(1):sum(), chosen:eq(2):sum(), chosen:eq(5):sum() }
  end

  it("puts every group in every part", function()
    local parts = { stats.stratified_split(groups, { 0.7, 0.15, 0.15 }, { seed = 4 }) }
    assert.same({ 70, 1, 14 }, sizes(parts[1]))
    assert.same({ 15, 1, 3 }, sizes(parts[2]))
    assert.same(array.range(1, 123):totable(), stats.sort(array.concat(parts)):totable())
    assert.is_true(
      parts[1]:equals((stats.stratified_split(groups, { 0.7, 0.15, 0.15 }, { seed = 4 })))
    )
    assert.is_false(parts[1]:equals((stats.stratified_split(groups, { 0.7, 0.15, 0.15 }))))
  end)

  it("keeps the fractions over many small groups", function()
    local first, second = stats.stratified_split(array.range(1, 100), { 0.8, 0.2 })
    assert.same({ 80, 20 }, { #first, #second })
  end)

  it("balances with as few repeats as it can", function()
    local indices = stats.balance(groups, { count = 20 })
    assert.same({ 20, 20, 20 }, sizes(indices))
    local uses = stats.histograms(indices:reshape { 1, -1 }, { bins = 123, range = { 1, 124 } })[1]
    assert.same({ 6, 7, 7 }, stats.sort(uses:slice { 101, 103 }):totable())
    assert.equal(40, uses:eq(1):sum())
    assert.same({ 4, 0, 9 }, sizes(stats.balance(groups, { count = { 4, 0, [5] = 9 } })))
    assert.same({ 100, 100, 100 }, sizes(stats.balance(groups)))
  end)

  it(
    "names what is wrong",
    function()
      support.assert_refusals {
        { "add up to more than 1", stats.stratified_split, groups, { 0.7, 0.7 } },
        { "part 1 is 70", stats.stratified_split, groups, { 70, 30 } },
        { "part 2 is empty", stats.stratified_split, { 1 }, { 0.7, 0.3 } },
        { "groups must hold integers in 0..4096", stats.balance, { 0.5 } },
        { "for group 5", stats.balance, groups, { count = { 1, 1 } } },
        { "'std' must be a number that is not negative", stats.add_noise, groups, -1 },
      }
    end
  )
end)

describe("stats.add_noise", function()
  it("adds noise that depends on the seed and sample alone", function()
    local x = array.full({ 300, 333 }, 300, "f32")
    local function noise(given) return stats.add_noise(x, 0.03, given) - x end
    local first = noise()
    assert.equal("f32", first:dtype())
    assert.near(0, first:mean(), 4e-4)
    assert.near(0.03, first:std(), 3e-4)
    assert.is_true(first:equals(support.with(runtime.threads, 1, noise)))
    assert.near(0, stats.correlation(first:flatten(), noise({ sample = 2 }):flatten()), 0.013)
    support.assert_near(first, stats.add_noise(x:astype "f64", 0.03) - 300, 2e-5)
  end)
end)

describe("groups", function()
  local groups = require "lamina.stats.groups"

  it("are listed by rising number, without the empty ones", function()
    local numbers, found = array.from({ 7, 0, 7, 2, 0, 7 }, "i32"), {}
    for i, group in ipairs(groups.list(numbers)) do
      found[i] = { group.number, group.members:totable() }
    end
    assert.same({ { 0, { 2, 5 } }, { 2, { 4 } }, { 7, { 1, 3, 6 } } }, found)
    assert.same({ 0, 1, 0 }, groups.sizes(numbers, 3):totable())
    assert.same({}, groups.list(array.zeros(0)))
  end)
end)
