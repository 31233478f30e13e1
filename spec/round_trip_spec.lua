-- Random content, in random layouts, reads back from every format as it was written.
local json = require "lamina.json"
local lamina = require "lamina"
local mat = require "lamina.io.mat"
local options = require "lamina.options"
local safetensors = require "lamina.nn.safetensors"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array = lamina.array
local DTYPES = { "f32", "f64", "i32", "u16", "u8" }
local ITEM_BYTES = { f32 = 4, f64 = 8, i32 = 4, u16 = 2, u8 = 1 }
local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

local function pick(list) return list[math.random(#list)] end

local function list_of(count, item)
  local list = {}
  for i = 1, count do
    list[i] = item()
  end
  return list
end

local function random_bytes(count)
  return table.concat(list_of(count, function() return string.char(math.random(0, 255)) end))
end

local function random_text()
  local function letter()
    return utf8.char(pick { math.random(0, 127), math.random(128, 0xD7FF), 0x1F600, 34, 92 })
  end
  return table.concat(list_of(math.random(0, 6), letter))
end

-- Any bit patterns, so NaN, infinities and subnormal numbers too, in a strided view.
local function random_array(rank, dtype)
  local shape = list_of(rank, function() return math.random(2, 6) end)
  local bytes = random_bytes(array.zeros(shape):size() * ITEM_BYTES[dtype])
  local values = require("lamina.core.bytes").to_array(bytes, dtype):reshape(shape)
  return pick { values, values:transpose(), values:flip(math.random(rank)) }
end

local function assert_identical(expected, actual)
  assert.same({ expected:shape(), expected:dtype() }, { actual:shape(), actual:dtype() })
  assert.is_true(expected:bytes() == actual:bytes())
end

local function from_base64(text)
  local bits, count = 0, 0
  return (
    text:gsub(".", function(letter)
      if letter == "=" then return "" end
      bits, count = bits << 6 | ALPHABET:find(letter, 1, true) - 1, count + 6
      if count < 8 then return "" end
      count = count - 8
      return string.char(bits >> count & 255)
    end)
  )
end

describe("a round trip", function()
  local scratch
  setup(function() scratch = shell.scratch() end)
  teardown(function() scratch:remove() end)

  local function holds(name, trip)
    it("through " .. name, function()
      math.randomseed(10)
      for _ = 1, 25 do
        trip(scratch:path("trip." .. name:match "%w+"))
      end
    end)
  end

  holds("npy keeps every bit", function(path)
    local values = random_array(math.random(4), pick(DTYPES))
    values:save(path)
    assert_identical(values, array.load(path))
  end)

  holds("png keeps every bit", function(path)
    local image = random_array(2, pick { "u8", "u16" })
    lamina.io.save_image(path, image)
    assert_identical(image, (lamina.io.image(path)))
  end)

  holds("tif keeps every bit", function(path)
    local image = random_array(2, pick { "u8", "u16", "f32" })
    lamina.io.save_image(path, image)
    assert_identical(image, (lamina.io.image(path)))
  end)

  holds("mat keeps every bit", function(path)
    local values = random_array(math.random(2, 4), pick(DTYPES))
    mat.save(path, { values = values })
    assert_identical(values, mat.container(path, scratch:read "trip.mat"):read "values")
  end)

  holds("safetensors keeps every bit, name and note", function(path)
    local arrays, notes = {}, { [random_text()] = random_text() }
    for _ = 1, 3 do
      arrays[random_text()] = random_array(math.random(4), pick(DTYPES))
    end
    safetensors.write(path, arrays, notes)
    local found, found_notes = safetensors.read(path)
    assert.same({ options.sorted_keys(arrays), notes }, { options.sorted_keys(found), found_notes })
    for name, values in pairs(arrays) do
      assert_identical(values, found[name])
    end
  end)

  holds("csv keeps a recording's temperatures", function(path)
    local shape = list_of(3, function() return math.random(2, 6) end)
    local frames =
      lamina.random.stream({ seed = math.random(999) }):uniform(shape, 250, 900):astype "f32"
    lamina.io.save_image(path .. ".tif", frames, { unit = "K" })
    lamina.io.convert(path .. ".tif", path)
    local recording <close> = lamina.io.read(path)
    support.assert_near(frames, recording:read(), 0)
  end)

  holds("vtu keeps every bit of the values", function(path)
    local values = random_array(1, pick(DTYPES))
    local mesh = lamina.mesh.rectangle { width = 1, height = 1, columns = #values, rows = 1 }
    lamina.io.save_vtu(path, mesh, { elements = { trip = values } })
    local text = scratch:read("trip.vtu"):match 'Name="trip".->%s*(%S+)'
    assert.is_true(values:bytes() == string.unpack("<s8", from_base64(text)))
  end)

  local function random_value(depth)
    local kind = math.random(depth < 4 and 6 or 4)
    if kind == 1 then return math.random(0) end
    if kind == 2 then return (math.random() - 0.5) * 10.0 ^ math.random(-320, 308) end
    if kind == 3 then return random_text() end
    if kind == 4 then return math.random(2) == 1 end
    local container = {}
    for i = 1, math.random(0, 4) do
      container[kind == 5 and i or random_text()] = random_value(depth + 1)
    end
    return container
  end

  holds("json keeps every digit and letter", function()
    local value = list_of(9, function() return random_value(1) end)
    assert.same(value, json.decode(json.encode(value)))
    assert.same(value, json.decode(json.pretty(value)))
  end)
end)
