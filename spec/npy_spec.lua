local array = require "lamina.array"
local shell = require "spec.support.shell"
local file = require "lamina.core.file"

describe(".npy files", function()
  local path
  before_each(function() path = os.tmpname() end)
  after_each(function() os.remove(path) end)

  local function load_bytes(bytes)
    file.write(path, bytes)
    return array.load(path)
  end
  local function npy(descr, shape, data, fortran, version)
    local header = ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"):format(
      descr,
      fortran or "False",
      shape
    )
    return "\x93NUMPY"
      .. string.pack(version and "<BBs4" or "<BBs2", version or 1, 0, header)
      .. data
  end
  local function rejects(message, bytes)
    assert.error_matches(function() load_bytes(bytes) end, message, 1, true)
  end

  it("are written byte for byte as by numpy.save", function()
    array.from({ 1, 2, 3 }, "i32"):flip(1):save(path)
    local saved <close> = assert(io.open(path, "rb"))
    local header = "{'descr': '<i4', 'fortran_order': False, 'shape': (3,), }" .. (" "):rep(60)
    assert.equal(
      "\x93NUMPY\1\0v\0" .. header .. "\n" .. string.pack("<i4i4i4", 3, 2, 1),
      saved:read "a"
    )
  end)

  it("keep every type and shape", function()
    for _, dtype in ipairs { "f32", "f64", "i32", "u16", "u8" } do
      for _, a in ipairs { array.range(1, 24):reshape { 2, 3, 4 } / 3, array.zeros { 0, 2 } } do
        a:astype(dtype):transpose():save(path)
        assert.equal(dtype, array.load(path):dtype())
        assert.is_true(array.load(path):equals(a:astype(dtype):transpose()))
      end
    end
  end)

  it("give NumPy's other types exactly, in either byte order", function()
    for _, case in ipairs {
      { "b1", "BB", { 1, 0 }, "u8" },
      { "i1", "bb", { -128, 127 }, "i32" },
      { "i2", "i2i2", { -32768, 300 }, "i32" },
      { "u2", "I2I2", { 65535, 1 }, "u16" },
      { "u4", "I4I4", { 4294967295, 1 }, "f64" },
      { "i8", "i8i8", { math.mininteger, 1 << 53 }, "f64" },
      { "f4", "ff", { -1.5, math.huge }, "f32" },
      { "f8", "dd", { 0.1, -1e300 }, "f64" },
      {
        "f2",
        "I2I2I2I2",
        { 0xc100, 1, 0x7bff, 0x7c00 },
        "f32",
        { -2.5, 2 ^ -24, 65504, math.huge },
      },
    } do
      local name, layout, stored, dtype, values = table.unpack(case)
      for order in ("<>"):gmatch "." do
        local data = string.pack(order .. layout, table.unpack(stored))
        local a = load_bytes(npy("'" .. order .. name .. "'", "(" .. #stored .. ",)", data))
        assert.same({ dtype, values or stored }, { a:dtype(), a:totable() })
      end
    end
  end)

  it("may be in Fortran order, of one number, or of a later version", function()
    assert.same(
      { { 1, 3, 5 }, { 2, 4, 6 } },
      load_bytes(npy("'|u1'", "(2L, 3L)", "\1\2\3\4\5\6", "True", 2)):totable()
    )
    assert.same({ 7 }, load_bytes(npy("'|u1'", "()", "\7", "False", 3)):totable())
  end)

  it("are refused with the reason", function()
    rejects("it is not a .npy file", "PK\3\4 an archive")
    rejects("version 4 is not supported", npy("'|u1'", "()", "\7", "False", 4))
    rejects("type '<c16', not real numbers", npy("'<c16'", "(0,)", ""))
    rejects("it holds records", npy("[('x', '<f8')]", "(0,)", ""))
    rejects(
      "needs 8000000000000 bytes of data, but it holds 1",
      npy("'<f8'", "(1000000, 1000000)", "x")
    )
    rejects("impossibly large", npy("'<f8'", "(0, 99999999999999999999)", ""))
    rejects("shape in its header is damaged", npy("'<f8'", "(-1,)", ""))
    rejects("more than 6 axes", npy("'|u1'", "(1, 1, 1, 1, 1, 1, 1)", "x"))
    rejects("beyond 2^53", npy("'<i8'", "(1,)", string.pack("<i8", (1 << 53) + 1)))
    rejects("beyond 2^53", npy("'<u8'", "(1,)", ("\255"):rep(8)))
    local whole = npy("'<u2'", "(2,)", "abcd")
    for length = 0, #whole - 1 do
      rejects("cannot read '" .. path .. "'", whole:sub(1, length))
    end
    assert.error_matches(function() array.load(path .. ".absent") end, "No such file")
  end)
end)

describe("a spool", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  it("saves what stacking would, also after growing, and leaves no other file", function()
    local spool <close> = array.spool(scratch.dir)
    local parts = {}
    for i = 1, 3 do
      parts[i] = (array.range(1, 30000) * i):astype("f32"):reshape({ 100, 300 }):transpose()
      spool:append(parts[i])
      spool:save(scratch:path "spool.npy")
      array.stack(parts):save(scratch:path "stack.npy")
      assert.is_true(scratch:read "stack.npy" == scratch:read "spool.npy")
    end
    assert.same({ "spool.npy", "stack.npy" }, shell.list(scratch.dir))
  end)

  it("refuses misuse", function()
    assert.error_matches(function() array.spool(scratch:path "none") end, "cannot write in")
    local spool = array.spool(scratch.dir)
    assert.error_matches(function() spool:save(scratch:path "a.npy") end, "the spool is empty")
    assert.error_matches(function() spool:append(array.zeros { 1, 1, 1, 1, 1, 1 }) end, "5 axes")
    spool:append(array.zeros(2))
    for _, other in ipairs { array.zeros(3), array.zeros { 2, 0 }, array.zeros(2, "u8") } do
      assert.error_matches(function() spool:append(other) end, "first one's type and shape")
    end
    spool:close()
    assert.error_matches(function() spool:append(array.zeros(2)) end, "closed")
  end)
end)
