local options = require "lamina.options"

describe("options.read", function()
  local rules = {
    epochs = { "count", 60 },
    rate = { "positive|function", required = true },
    shape = { { "affine", "quadratic" }, "affine" },
  }
  local function rejects(given, message)
    assert.error_matches(function() options.read(given, rules) end, message, 1, true)
  end

  it(
    "fills in defaults",
    function()
      assert.same(
        { epochs = 60, rate = 0.1, shape = "affine" },
        options.read({ rate = 0.1 }, rules)
      )
    end
  )

  it("names what is wrong", function()
    rejects({ rate = 1, epocs = 3 }, "unknown option 'epocs'; did you mean 'epochs'?")
    rejects({}, "option 'rate' is required")
    rejects({ rate = 0 / 0 }, "option 'rate' must be a positive number or a function, got NaN")
    rejects({ rate = 1, epochs = 2.5 }, "option 'epochs' must be a positive integer, got 2.5")
    rejects({ rate = 1, shape = "afine" }, "unknown shape 'afine'; did you mean 'affine'?")
    rejects({ 1 }, "every option needs a name")
  end)

  it("keeps a number within its bounds", function()
    local bounded = { a = { "count", least = 2, most = 4 }, b = { "fraction|table", most = 0.5 } }
    assert.same({ a = 4, b = {} }, options.read({ a = 4, b = {} }, bounded))
    assert.same({ a = 2, b = 0 }, options.read({ a = 2, b = 0 }, bounded))
    for given, message in pairs {
      [{ a = 1 }] = "option 'a' must be from 2 to 4, got 1",
      [{ a = 5 }] = "option 'a' must be from 2 to 4, got 5",
      [{ b = 0.6 }] = "option 'b' must be at most 0.5, got 0.6",
    } do
      assert.error_matches(function() options.read(given, bounded) end, message)
    end
  end)

  it("takes a class as a kind", function()
    local either = { x = { "number|lamina.array" } }
    local x = require("lamina.array").zeros { 1 }
    assert.equal(x, options.read({ x = x }, either).x)
    assert.error_matches(
      function() options.read({ x = {} }, either) end,
      "option 'x' must be a finite number or a lamina.array, got table"
    )
  end)
end)

describe("errors.cause", function()
  it("drops the position in front, and no other", function()
    local cause = require("lamina.errors").cause
    assert.equal("no: b.lua:2: x", cause "/a:b/it's.lua:1: no: b.lua:2: x")
    assert.equal("cannot read it: b.lua:2: x", cause "cannot read it: b.lua:2: x")
  end)
end)
