-- Random chains of views against a model in plain tables, whose items are places in the storage.
local lamina = require "lamina"

local array = lamina.array
local DTYPES = { "f32", "f64", "i32", "u16", "u8" }

local function build(shape, item, index)
  index = index or {}
  if #index == #shape then return item(index) end
  local list, depth = {}, #index + 1
  for i = 1, shape[depth] do
    index[depth] = i
    list[i] = build(shape, item, index)
  end
  index[depth] = nil
  return list
end

local function at(model, index)
  for _, i in ipairs(index) do
    model = model[i]
  end
  return model
end

local function shape_of(model)
  if type(model) ~= "table" then return end
  return #model, shape_of(model[1])
end

local function flat(model, list)
  list = list or {}
  if type(model) ~= "table" then table.insert(list, model) end
  for _, part in ipairs(type(model) == "table" and model or {}) do
    flat(part, list)
  end
  return list
end

local function along(model, axis, change)
  if axis == 1 then return change(model) end
  return build({ #model }, function(i) return along(model[i[1]], axis - 1, change) end)
end

local function stepped(first, last, step)
  return function(list)
    local kept = {}
    for i = first, last, step do
      kept[#kept + 1] = list[i]
    end
    return kept
  end
end

local function slice(a, axis, range)
  local ranges = build({ axis }, function() return {} end)
  ranges[axis] = range
  return a:slice(table.unpack(ranges))
end

-- Each takes an array, its model and one of its axes, and returns a view and its model.
local VIEWS = {
  function(a, model, axis)
    local reversed = stepped(a:size(axis), 1, -1)
    return a:flip(axis), along(model, axis, reversed)
  end,
  function(a, model, axis)
    local size = a:size(axis)
    local first, last = math.random(size), math.random(size)
    local step = math.random(3) * (last < first and -1 or 1)
    local range = { first, last - math.random(0, 1) * (size + 1), step }
    return slice(a, axis, range), along(model, axis, stepped(first, last, step))
  end,
  function(a, model, axis)
    if a:rank() == 1 then return a, model end
    local i = math.random(a:size(axis))
    return slice(a, axis, i), along(model, axis, function(list) return list[i] end)
  end,
  function(a, model)
    local axes, shape = {}, {}
    for axis = 1, a:rank() do
      local place = math.random(axis)
      table.insert(axes, place, axis)
      table.insert(shape, place, a:size(axis))
    end
    return a:transpose(axes),
      build(shape, function(index)
        local source = {}
        for i, axis in ipairs(axes) do
          source[axis] = index[i]
        end
        return at(model, source)
      end)
  end,
}

-- Calls check(view, model, storage) for 400 views. Item i of the storage holds i.
local function each_view(check)
  math.randomseed(10)
  for _ = 1, 400 do
    local shape, count = build({ math.random(4) }, function() return math.random(3) end), 0
    shape[math.random(#shape)] = math.random(9)
    local model = build(shape, function()
      count = count + 1
      return count
    end)
    local storage = array.range(1, count):astype(DTYPES[math.random(#DTYPES)])
    local view = storage:reshape(shape)
    for _ = 1, math.random(5) do
      view, model = VIEWS[math.random(#VIEWS)](view, model, math.random(view:rank()))
    end
    check(view, model, storage)
  end
end

describe("a chain of views", function()
  it("reads as the model does, also reshaped or copied", function()
    each_view(function(view, model)
      assert.same({ shape_of(model) }, view:shape())
      assert.same({ model, model }, { view:totable(), view:copy():totable() })
      assert.same(flat(model), view:reshape({ -1, 1 }):flatten():totable())
    end)
  end)

  it("writes its own items and no others, also from a view that overlaps it", function()
    each_view(function(view, model, storage)
      local axis, expected = math.random(view:rank()), storage:totable()
      local sources = flat(along(model, axis, stepped(view:size(axis), 1, -1)))
      for i, place in ipairs(flat(model)) do
        expected[place] = sources[i]
      end
      view:assign(view:flip(axis))
      assert.same(expected, storage:totable())
    end)
  end)

  it("computes, reduces and selects as the model does", function()
    each_view(function(view, model)
      local items, sum, odd, squares = flat(model), 0, {}, {}
      for i, item in ipairs(items) do
        sum, squares[i] = sum + item, item * item - 1
        odd[#odd + 1] = item % 2 == 1 and item or nil
      end
      assert.same(squares, flat((view * view - 1):totable()))
      assert.same(odd, view:select(view % 2):totable())
      assert.same({ sum, math.max(table.unpack(items)) }, { view:sum(), items[view:argmax()] })
      local axis = math.random(view:rank())
      local ends = along(model, axis, function(list) return { list[#list], list[1] } end)
      assert.same(ends, view:take({ view:size(axis), 1 }, axis):totable())
    end)
  end)
end)
