-- Input past a reader's stated limit is refused in a second of processor time and 2 GB of memory.
local flir = require "spec.support.flir"
local pictures = require "spec.support.pictures"
local shell = require "spec.support.shell"
local support = require "spec.support"

-- AddressSanitizer reserves terabytes of addresses, and is slower.
local CAPS = not support.SANITIZED and "ulimit -v 2000000; ulimit -t 1; " or ""
local GIB = 1 << 30

-- The file is `bytes`, and then a hole up to `size`.
local function refuses(name, message, bytes, size)
  it(name, function()
    local scratch <close> = shell.scratch()
    scratch:write("file", bytes)
    if size then scratch:check(("truncate -s %d file"):format(size)) end
    local run = scratch:run(CAPS .. "lamina info file")
    assert.matches(message, run.err, 1, true)
    assert.equal(1, run.status)
  end)
end

local function picture(format, image)
  image.rows, image.cols, image.bits, image.sample = 2, 2, 8, function() return 0 end
  return pictures[format](image)
end

local function jpeg(side)
  local file <close> = assert(io.open("spec/pictures/grey.jpg", "rb"))
  local bytes = file:read "a"
  return flir.patch(bytes, bytes:find "\xff\xc0" + 4, (">I2I2"):pack(side, side))
end

local function npy(shape)
  local header = ("{'descr': '|u1', 'fortran_order': False, 'shape': (%s)}\n"):format(shape)
  return "\x93NUMPY\1\0" .. ("<s2"):pack(header) .. "\0"
end

local function empty_members(count)
  local entry = ("<c4c22I2I2"):pack("PK\3\4", "", 5, 0) .. "a.npy"
  local index = (("<c4c24I2c16"):pack("PK\1\2", "", 5, "") .. "a.npy"):rep(count)
  return entry .. index .. ("<c8I2I2I4I4I2"):pack("PK\5\6", count, count, #index, #entry, 0)
end

local MAT = ("c124"):pack "MATLAB 5.0 MAT-file" .. "\0\1IM"

local function element(type, data) return ("<I4s4"):pack(type, data) .. ("\0"):rep(-#data % 8) end

local function variable(class, name, content)
  local heading = element(6, ("<I4I4"):pack(class, 0)) .. element(5, ("<i4i4"):pack(1, 1))
  return element(14, heading .. element(1, name) .. content)
end

local function number(name) return variable(6, name, element(9, ("<d"):pack(1))) end

local function cells(levels)
  return levels == 1 and number "a" or variable(1, "a", cells(levels - 1))
end

describe("a text file", function()
  local rows = ("1,2,3\n"):rep(1000)
  local wide = (("1.5,"):rep(4096) .. "1.5\n"):rep(3)
  refuses("of strain past 1 GiB", "1 GiB", "x,y,eyy\n" .. rows, GIB + 1)
  refuses("of temperatures past 1 GiB", "1 GiB", "T [K]\n" .. rows, GIB + 1)
  refuses("of strain past 4,096 columns", "the limit is 4096", wide)
  refuses("of temperatures past 4,096 columns", "the limit is 4096", "T [K]\n" .. wide)
  refuses("with a header past row 200", "200 rows", ("title\n"):rep(200) .. "x,y,eyy\n" .. rows)
  refuses("of Gmsh past 1 GiB", "limit of 1024 MiB", "$MeshFormat\n", GIB + 1)
  refuses("of Abaqus past 1 GiB", "limit of 1024 MiB", "*Node\n", GIB + 1)
end)

describe("a picture", function()
  local side, message = (1 << 14) + 1, "1 to 2^28 pixels"
  refuses("in PNG past 2^28 pixels", message, picture("png", { claim = side }))
  refuses("in BMP past 2^28 pixels", message, picture("bmp", { claim = side }))
  refuses("in JPEG past 2^28 pixels", message, jpeg(side))
  local tags = { [256] = side, [257] = side, [278] = side }
  refuses("in TIFF past 2^28 pixels", message, picture("tiff", { tags = tags }))
  refuses("in TIFF past 8 samples", "9 samples", picture("tiff", { channels = 9 }))

  message = "too short for"
  refuses("in PNG far larger than its file", message, picture("png", { claim = side - 1 }))
  refuses("in JPEG far larger than its file", message, jpeg(side - 1))
  tags = { [322] = side - 1, [323] = side - 1 }
  local tiled = picture("tiff", { tile = 16, channels = 8, tags = tags })
  refuses("in TIFF with a tile far larger than its file", message, tiled)
end)

describe("a FLIR file", function()
  local block = flir.block {}
  refuses("past 2^25 pixels", "1 to 2^25 pixels", flir.block { rows = 4097, cols = 8192 })
  refuses("past 2^21 frames", "2^21 frames", block:rep(1100), #block * ((1 << 21) + 1))
  refuses("in JPEG past 256 MiB", "256 MiB", flir.jpeg(block), (256 << 20) + 1)
end)

describe("a container", function()
  refuses("past 6 axes", "more than 6 axes", npy "1, 1, 1, 1, 1, 1, 1")
  refuses("past 2,048 members", "limit of 2048 members", empty_members(2049))
  refuses("past 65,536 variables", "limit of 65536 variables", MAT .. number("a"):rep(65537))
  local heading = element(6, ("<I4I4"):pack(6, 0)) .. element(5, ("<i4i4"):pack(16000, 16000))
  local huge = element(14, heading .. element(1, "a") .. ("<I4I4"):pack(9, 8 * 16000 * 16000))
  local packed = ("<c3I2i2"):pack("\x78\1\1", #huge, ~#huge) .. huge
  refuses("far larger than its file", "damaged in the variable", MAT .. ("<I4s4"):pack(15, packed))
  refuses("past 32 levels", "limit of 32 levels", MAT .. cells(33))
  refuses("with a name past 255 bytes", "limit of 255 bytes", MAT .. number(("a"):rep(256)))
end)
