local array = require "lamina.array"
local dkjson = require "dkjson"
local file = require "lamina.core.file"
local nn = require "lamina.nn"

describe("a network's file", function()
  local net = nn.sequential(
    { nn.linear(3, 5), nn.silu(), nn.dropout(1 / 3), nn.linear(5, 2) },
    { seed = 9 }
  )
  local path

  before_each(function()
    path = os.tmpname()
    nn.save(path, net, { arrays = { flags = array.from({ 1, 2, 3 }, "u8"), scale = { 0.1 } } })
  end)
  after_each(function() os.remove(path) end)

  local function content()
    local stream <close> = assert(io.open(path, "rb"))
    return stream:read "a"
  end

  it("opens as stored in format version 1", function()
    local stored, extras = nn.load "spec/networks/version-1.safetensors"
    -- relu(x [[1, -2], [3, 4]] + [0.5, -7]) [2, -1] + 0.25
    assert.same({ { 15.25 }, { 10.25 } }, stored:predict({ { 1, 2 }, { -1, 3 } }):totable())
    assert.same(
      { { unit = "MPa" }, { 0.1, 7 } },
      { extras.metadata, extras.arrays.scale:totable() }
    )
  end)

  local function parts()
    local text, after = string.unpack("<s8", content())
    return dkjson.decode(text), content():sub(after)
  end

  local function edit_header(edit)
    local header, data = parts()
    header.__metadata__.checksum = nil
    edit(header, header.__metadata__)
    file.write(path, string.pack("<s8", dkjson.encode(header)) .. data)
  end

  local function assert_refused(text)
    assert.error_matches(function() nn.load(path) end, "cannot load '.*': .*" .. text)
  end

  it("brings back the network and its extras exactly", function()
    local metadata =
      { name = 'é "q"\n', range = { 0.1 + 0.2, 1e-300 }, bins = 100, on = { a = false } }
    local arrays =
      { mean = array.from { { math.pi }, { 0 / 0 } }, none = array.zeros({ 0, 2 }, "i32") }
    nn.save(path, net, { metadata = metadata, arrays = arrays })
    local loaded, extras = nn.load(path)
    assert.same(net:architecture(), loaded:architecture())
    assert.equal(net:predict({ { 1, 2, 3 } }):bytes(), loaded:predict({ { 1, 2, 3 } }):bytes())
    assert.same(metadata, extras.metadata)
    for name, values in pairs(arrays) do
      local found = extras.arrays[name]
      assert.same(
        { values:dtype(), values:shape(), values:bytes() },
        { found:dtype(), found:shape(), found:bytes() }
      )
    end
  end)

  it("is laid out as safetensors asks", function()
    local header, data = parts()
    assert.equal(0, (#content() - #data) % 8)
    assert.equal(8 + 4 * 32 + 3, #data)
    assert.same({ dtype = "F64", shape = { 1 }, data_offsets = { 0, 8 } }, header["arrays.scale"])
    assert.same({ dtype = "F32", shape = { 3, 5 }, data_offsets = { 28, 88 } }, header["1.weight"])
    assert.equal(net:parameters()["1.weight"]:bytes(), data:sub(29, 88))
    for _, value in pairs(header.__metadata__) do
      assert.is_string(value)
    end
  end)

  it("is refused if newer, or written by another program", function()
    edit_header(function(_, metadata) metadata.version = "2" end)
    assert_refused "format version 2, and this lamina reads up to version 1"
    edit_header(function(_, metadata) metadata.format = "pt" end)
    assert_refused "not a lamina network"
  end)

  it("can name layers only, and must hold their parameters", function()
    edit_header(function(_, metadata) metadata.layers = '[["load","x"]]' end)
    assert_refused "layer 1 is of unknown kind 'load'"
    edit_header(function(_, metadata) metadata.layers = '[["linear",4,5]]' end)
    assert_refused "'1.weight' must be f32 4 x 5, got f32 3 x 5"
  end)

  it("is refused if its header disagrees with its data", function()
    edit_header(function(header) header["1.bias"].shape = { 1 << 62, 4 } end)
    assert_refused "the shape of '1.bias' does not match its 20 bytes"
    edit_header(function(header) header["1.bias"] = nil end)
    assert_refused "'1.weight' overlaps another array or follows a gap"
  end)

  it("is refused if cut, extended or changed", function()
    local whole = content()
    for damaged, text in pairs {
      [""] = "not a safetensors file",
      ["return os.exit(1)"] = "not a safetensors file",
      [whole:sub(1, 40)] = "cut short inside its header",
      [whole:sub(1, -2)] = "cut short inside 'arrays.flags'",
      [whole .. "xx"] = "2 bytes follow the last array",
      [whole:sub(1, -2) .. "x"] = "checksum does not match",
      [whole:gsub("silu", "relu")] = "checksum does not match",
      [whole:gsub("}", " ", 1)] = "header is not valid JSON",
    } do
      file.write(path, damaged)
      assert_refused(text)
    end
    os.remove(path)
    assert_refused "No such file"
  end)

  it("is not written from extras that it cannot hold", function()
    local before, cycle = content(), {}
    cycle.again = cycle
    for extras, text in pairs {
      [{ metadata = { f = print } }] = "cannot hold a function",
      [{ metadata = { 0 / 0 } }] = "no NaN",
      [{ metadata = cycle }] = "nested deeper",
      [{ arrays = { mean = 1 } }] = "got a number under 'mean'",
      [{ array = {} }] = "did you mean 'arrays'",
    } do
      assert.error_matches(function() nn.save(path, net, extras) end, text)
    end
    assert.equal(before, content())
  end)
end)
