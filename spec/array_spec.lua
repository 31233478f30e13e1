local array = require "lamina.array"

local function same(expected, got) assert.same(expected, got:totable()) end
local function rejects(message, call, ...)
  local arguments = table.pack(...)
  assert.error_matches(
    function() call(table.unpack(arguments, 1, arguments.n)) end,
    message,
    1,
    true
  )
end
local function grid() return array.range(1, 12):reshape { 3, 4 } end

describe("array constructors", function()
  it("fill a shape", function()
    same({ { 0, 0 }, { 0, 0 } }, array.zeros { 2, 2 })
    same({ 1, 1 }, array.ones(2, "u8"))
    local a = array.full({ 2, 1, 3 }, 7, "i32")
    assert.same(
      { { 2, 1, 3 }, 6, 3, 3, 2, "i32" },
      { a:shape(), a:size(), a:size(3), a:rank(), #a, a:dtype() }
    )
    assert.equal("integer", math.type(a:totable()[2][1][3]))
    assert.is_true(array.is(a))
    assert.is_false(array.is {})
  end)

  it("include both ends of a range", function()
    same({ 5, 3, 1 }, array.range(5, 0, -2))
    same({}, array.range(1, 0))
    assert.equal(4, #array.range(0, 0.3, 0.1))
    same({ 0, 0.25, 0.5, 0.75, 1 }, array.linspace(0, 1, 5))
    same({ 2 }, array.linspace(2, 3, 1))
  end)

  it("round and saturate on conversion to integers", function()
    same({ 0, 2, 2, 255, 0 }, array.from({ -1, 1.5, 2.5, 1e9, 0 / 0 }, "u8"))
    same({ -2147483648, 2147483647 }, array.from({ -1 / 0, 1e10 }):astype "i32")
    assert.equal(string.pack("=I2I2", 2, 1), array.from({ 1, 2 }, "u16"):flip(1):bytes())
  end)

  it("join arrays in a type that holds them all", function()
    local bytes = array.from({ { 1 }, { 2 } }, "u8")
    same({ { 1, 0.5 }, { 2, -1 } }, array.concat({ bytes, { { 0.5 }, { -1 } } }, 2))
    same({ 1, 2, 3 }, array.concat { { 1 }, {}, { 2, 3 } })
    same({ { 1, 2 }, { 3, 4 } }, array.stack { { 1, 2 }, array.range(3, 4) })
    assert.equal("i32", array.stack({ bytes, bytes:astype "i32" }):dtype())
  end)

  it("name what is wrong", function()
    rejects("ragged table", array.from, { { 1, 2 }, { 3 } })
    rejects("an array holds numbers, got a string", array.from, { "1" })
    rejects("unknown dtype 'f23'", array.zeros, 1, "f23")
    rejects("a size cannot be negative, got -1", array.zeros, { 2, -1 })
    rejects("a shape takes integers, got 1.5", array.ones, 1.5)
    rejects("1 to 6 axes, got 7", array.zeros, { 1, 1, 1, 1, 1, 1, 1 })
    rejects("1 to 6 axes, got 7", array.stack, { array.zeros { 1, 1, 1, 1, 1, 1 } })
    rejects("not enough memory", array.zeros, { 1 << 40, 1 << 40 })
    rejects("not enough memory", array.range, 0, 1e300)
    rejects("not enough memory", grid().totable, array.zeros(0):reshape { 1 << 44, 0 })
    rejects("a shape is one list", array.zeros, 2, 3)
    rejects("the step cannot be 0", array.range, 1, 2, 0)
    rejects("cannot join shapes 3 x 4 and 4 (entry 2)", array.concat, { grid(), grid()[1] })
    rejects("entry 2 must be an array or a table, got number", array.stack, { { 1 }, 2 })
    rejects("the list is empty", array.concat, {})
  end)
end)

describe("array views", function()
  it("share their items", function()
    local a = grid()
    a[1][2] = -2
    a[2] = 0
    a[3] = { 4, 3, 2, 1 }
    a:transpose():set(4, 1, -4)
    a:slice({}, 1):fill(9)
    same({ { 9, -2, 3, -4 }, { 9, 0, 0, 0 }, { 9, 3, 2, 1 } }, a)
    a:copy():fill(0)
    array.from(a):fill(0)
    assert.equal(2, a:get(3, 3))
  end)

  it("slice inclusively, from either end", function()
    local a = grid()
    same({ { 6, 8 }, { 10, 12 } }, a:slice({ 2, -1 }, { 2, 4, 2 }))
    same({ 12, 9 }, a:slice(-1, { -1, 1, -3 }))
    same({ 8, 12 }, a:slice({ 2 }, 4))
    same({ { 1, 2, 3, 4 } }, a:slice { 1, 3, math.maxinteger })
    assert.equal(7, a:slice(2, 3))
    assert.same({ 0, 4 }, a:slice({ 4, 3 }):shape())
    same({ 4, 3, 2, 1 }, a:flip(2)[1])
    assert.same({ 3, 4, 2 }, array.zeros({ 2, 3, 4 }):transpose({ 2, 3, 1 }):shape())
  end)

  it("reshape without a copy where the strides allow", function()
    local a = grid()
    a:slice({ 1, 3, 2 }):reshape({ 2, -1, 2 }):set(2, 2, 1, 0)
    assert.equal(0, a:get(3, 3))
    local copied = a:transpose():flatten()
    same({ 1, 5, 9, 2 }, copied:slice { 1, 4 })
    copied:fill(0)
    assert.equal(1, a:get(1, 1))
  end)

  it("assign rightly between overlapping parts", function()
    local a = array.range(1, 5)
    a:slice({ 2, 5 }):assign(a:slice { 1, 4 })
    same({ 4, 3, 2, 1, 1 }, a:assign(a:flip(1)))
    local square = array.from { { 1, 2 }, { 3, 4 } }
    same({ { 1, 3 }, { 2, 4 } }, square:assign(square:transpose()))
    same({ { 7, 7 }, { 8, 8 } }, square:assign { { 7 }, { 8 } })
  end)

  it("outlive a closed parent", function()
    local parent, row
    do
      local a <close> = grid()
      parent, row = a, a[2]
    end
    collectgarbage()
    same({ 5, 6, 7, 8 }, row)
    assert.equal("lamina.array (closed)", tostring(parent))
    rejects("attempt to use a closed lamina.array", parent.sum, parent)
    rejects("attempt to use a closed lamina.array", function() return row + parent end)
  end)

  it("name what is wrong", function()
    local a = grid()
    rejects("index 0 is outside 1..3 on axis 1", function() return a[0] end)
    rejects("takes integers, got 1.5", function() return a[1.5] end)
    rejects("not ipairs", function()
      for _, row in ipairs(a) do
        row:fill(0)
      end
    end)
    rejects("index 5 is outside 1..4 on axis 2", a.get, a, 1, 5)
    rejects("one index per axis, got 1", a.set, a, 1, 5)
    rejects("index -5 is outside 1..4 on axis 2", a.slice, a, {}, { -5, 2 })
    rejects("a range is {first, last, step}", a.slice, a, { step = 2 })
    rejects("cannot slice 3 axes", a.slice, a, 1, 1, 1)
    rejects("cannot reshape 3 x 4 into 5 x -1", a.reshape, a, { 5, -1 })
    rejects("each axis in 1..2 once", a.transpose, a, { 1, 1 })
    rejects("axis must be in 1..2, got 3", a.flip, a, 3)
    rejects("cannot assign shape 3 to shape 3 x 4", a.assign, a, { 1, 2, 3 })
  end)
end)

describe("array selection", function()
  it("takes positions along any axis of any layout", function()
    local a = grid()
    same({ { 9, 10, 11, 12 }, { 1, 2, 3, 4 } }, a:take { 3, 1 })
    same({ { 4, 4 }, { 8, 8 }, { 12, 12 } }, a:astype("u8"):take({ 4, 4 }, 2))
    same({ { 2, 6, 10 } }, a:transpose():take(array.from({ 2 }, "i32")))
    assert.same({ 0, 4 }, a:take({}):shape())
    local long = array.range(1, 100000)
    assert.is_true(long:take(long:flip(1)):equals(long:flip(1)))
    rejects("index 4 is outside 1..3 on axis 1", a.take, a, { 1, 4 })
    rejects("take takes integers, got 1.5", a.take, a, { 1.5 })
  end)

  it("follows a mask in row order", function()
    local a = grid():transpose()
    same({ 3, 6, 9, 11, 12 }, a:ge(8):find())
    same({ 9, 10, 11, 8, 12 }, a:select(a:ge(8)))
    same({}, a:select(a:gt(12)))
    rejects("a mask of shape 2 cannot select from shape 4 x 3", a.select, a, { 1, 0 })
  end)
end)

describe("an array as text", function()
  it("aligns decimal points", function()
    local text = "lamina.array (2 x 2, f64)\n[[  1.5  -20   ]\n [nan      0.25]]"
    assert.equal(text, tostring(array.from { { 1.5, -20 }, { 0 / 0, 0.25 } }))
  end)

  it("shows only the edges of a large one", function()
    local text = "lamina.array (999, i32)\n[  1   2   3 ... 997 998 999]"
    assert.equal(text, tostring(array.range(1, 999):astype "i32"))
    assert.equal("lamina.array (0 x 2, f64)", tostring(array.zeros { 0, 2 }))
  end)
end)
