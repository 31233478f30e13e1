-- Wrong values, drawn with math.random.
local array = require "lamina.array"
local bindings = require "spec.trials.bindings"

local spoil = {}

local DTYPES = { "f32", "f64", "i32", "u16", "u8" }
-- stylua: ignore
local NUMBERS = {
  0, 1, 2, 3, -1, -2, 7, 0.5, -0.5, 1e-30, 1e-300, 1e30, 1e300, -1e300, 0 / 0, 1 / 0, -1 / 0, 65536,
  (1 << 31) - 1, 1 << 31, -(1 << 31), 1 << 32, (1 << 32) + 1, 1 << 53, 1 << 62, math.maxinteger,
  math.mininteger,
}
local SHAPES =
  { { 0 }, { 1 }, { 3 }, { 0, 2 }, { 2, 0 }, { 1, 1 }, { 3, 2 }, { 2, 3, 4 }, { 1, 2, 1, 2 } }

local function pick(list) return list[math.random(#list)] end

local function number() return pick(NUMBERS) end

local function hostile() error "a metamethod ran" end
local HOSTILE = { __index = hostile, __len = hostile, __tostring = hostile }

local MAKERS = {
  number,
  number,
  function() return nil end,
  function()
    return pick { true, false, "", "x", "xy", "1", "a\0b", "%s%n", ("y"):rep(3000), math.abs }
  end,
  function()
    return pick { {}, { {} }, { number() }, { number(), number() }, { x = number() }, { "x" } }
  end,
  function() return array.full(pick(SHAPES), number(), pick(DTYPES)) end,
  function() return array.ones(pick(SHAPES), pick(DTYPES)) end,
  function()
    local closed <close> = array.ones(2)
    return closed
  end,
  function() return setmetatable({}, HOSTILE) end,
  function()
    local loop = {}
    loop[1] = loop
    return loop
  end,
}

function spoil.any() return pick(MAKERS)() end

local function resized(a, resize)
  local shape = a:shape()
  resize(shape, math.random(#shape))
  return array.ones(shape, a:dtype())
end

-- Near misses get past the first checks.
local ARRAY_CHANGES = {
  function(a) return a:astype(pick(DTYPES)) end,
  function(a) return a:flip(math.random(a:rank())) end,
  function(a) return a:transpose() end,
  function(a) return a:transpose():copy():transpose() end,
  function(a) return a:flatten() end,
  function(a) return a[1] end,
  function(a) return array.stack { a, a } end,
  function(a) return a:slice { 1, -1, 2 } end,
  function(a) return a:fill(number()) end,
  function(a) return a * number() end,
  function(a)
    a:flatten()[math.random(a:size())] = number()
    return a
  end,
  function(a)
    return resized(a, function(shape, axis) shape[axis] = math.random(0, 1) end)
  end,
  function(a)
    return resized(a, function(shape, axis) shape[axis] = shape[axis] + pick { -1, 1 } end)
  end,
}

local function near(value, places)
  if type(value) == "number" then
    return pick { number(), number(), value + 1, value - 1, -value }
  end
  if type(value) == "string" then return value:sub(1, math.random(0, #value)) end
  if type(value) == "function" then
    return function() return spoil.any(), spoil.any() end
  end
  if array.is(value) then
    local other = pick(places).value -- which makes two arguments overlap
    return pick(ARRAY_CHANGES)(array.is(other) and math.random(5) == 1 and other or value)
  end
  if type(value) == "table" and #value > 0 then
    value[#value + math.random(0, 1)] = pick { value[1], nil }
    return value
  end
  return pick(places).value
end

-- A copy of nested tables and their arrays. Other objects are shared.
function spoil.clone(value)
  if array.is(value) then return value:copy() end
  if type(value) ~= "table" or getmetatable(value) then return value end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = spoil.clone(item)
  end
  return copy
end

local function add_places(holder, path, places)
  for _, key in ipairs(bindings.sorted_keys(holder)) do
    local value, name = holder[key], path .. "." .. key
    if name ~= ".n" and not (math.type(key) and key > 9) then
      places[#places + 1] = { holder = holder, key = key, value = value, name = name }
      if type(value) == "table" and not getmetatable(value) then add_places(value, name, places) end
    end
  end
  return places
end

-- Every { holder, key, value, name } in packed arguments, at any depth.
function spoil.places(arguments) return add_places(arguments, "", {}) end

-- Changes one or two places, and says how.
function spoil.some(arguments)
  local places, changes = spoil.places(arguments), {}
  for i = 1, pick { 1, 1, 2 } do
    local place = pick(places)
    local ok, value = pcall(near, place.value, places)
    if not ok or math.random(4) == 1 then value = spoil.any() end
    place.holder[place.key] = value
    changes[i] = ("%s = %.99s"):format(
      place.name,
      select(2, pcall(tostring, value)):gsub("%c", " ")
    )
  end
  return table.concat(changes, ", ")
end

return spoil
