local files = require "spec.support.flir"
local flir = require "lamina.io.flir"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, block = lamina.array, files.block

-- The formula in Python's doubles, for files.COUNTS. The count 6000 has no temperature.
local KELVIN = { 290.6827, 289.6772, 295.3888, 348.5500, 449.8387 }

describe("FLIR files", function()
  local scratch, written = nil, 0
  setup(function() scratch = shell.scratch() end)
  teardown(function() scratch:remove() end)

  local function save(bytes)
    written = written + 1
    scratch:write(written, bytes)
    return scratch:path(written)
  end

  local function open(bytes, options) return lamina.io.read(save(bytes), options) end

  local function read(bytes, options)
    local sequence <close> = open(bytes, options)
    return sequence:read(), sequence
  end

  local function assert_standard(frames)
    for i = 1, #frames do
      local pixels = frames:slice(i):flatten()
      assert.same({ 4 }, pixels:isnan():find():totable())
      support.assert_near(KELVIN, pixels:select(pixels:isfinite()), 2e-4)
    end
  end

  for _, coding in ipairs { "raw", "PNG", "JPEG-LS" } do
    it("read " .. coding .. " frames in every byte order", function()
      for outer, order in ("<< <> >< >>"):gmatch "([<>])([<>])" do
        local bytes = block { coding = coding, order = order, header_order = outer }
        local frames, sequence = read(bytes)
        assert_standard(frames)
        assert.equal(coding, sequence.details.coding)
        assert.same({ files.COUNTS }, read(bytes, { field = "counts" }):totable())
      end
    end)
  end

  it("are found in a JPEG beyond its first 4096 bytes, in chunks of any order", function()
    local frames, sequence = read(files.jpeg(block {}, { 1, 0, 2 }))
    assert_standard(frames)
    assert.equal("FLIR JPEG", sequence.format)
    assert.is_false(flir.recognise("\xff\xd8\xff", save(files.jpeg("", {}))))
  end)

  it("show the stored settings", function()
    local details = select(2, read(block { ms = 26, humidity = 50 })).details
    assert.near(0.993943, details.air_transmission, 1e-6)
    details.air_transmission = nil
    assert.same({
      camera = "FLIR E60",
      coding = "raw",
      recorded = "2013-03-12 16:31:23.026 UTC",
      nominal_rate = 30,
      emissivity = 0.95,
      reflected_temperature = 293.14,
      distance = 1,
      air_temperature = 293.15,
      humidity = 0.5,
      window_temperature = 293.15,
      window_transmission = 1,
      calibrated_from = 253.15,
      calibrated_to = 393.15,
      pixels_without_temperature = 1,
      pixels_outside_range = 1,
    }, details)
  end)

  it("take each setting from an option", function()
    for kelvin, options in pairs {
      [289.2212] = { emissivity = 0.6 },
      [286.6862] = { reflected_temperature = 350 },
      [290.5841] = { distance = 50 },
      [290.4945] = { air_temperature = 310 },
      [290.6783] = { humidity = 0.9 },
      [290.0753] = { air_transmission = 0.8 },
      [289.6063] = { window_transmission = 0.7 },
      [280.6321] = { window_transmission = 0.7, window_temperature = 310 },
    } do
      local frames, sequence = read(block {}, options)
      assert.near(kelvin, frames:get(1, 1, 1), 2e-4)
      for name, value in pairs(options) do
        assert.equal(value, sequence.details[name])
      end
    end
    assert.equal(0, open(block { emissivity = 0 }, { emissivity = 1 }).details.stored_emissivity)
  end)

  it("give NaN wherever the formula has no answer", function()
    assert.is_true(read(block { f = 500, counts = { { 0 } } }):isnan():all())
    assert.is_true(read(block { f = -50, counts = { { 65535 } } }):isnan():all())
  end)

  it("convert each frame with its own settings, or else the last ones", function()
    local frames, sequence = read(block {} .. block { emissivity = 0.6 } .. block { bare = true })
    support.assert_near({ 290.6827, 289.2212, 289.2212 }, frames:slice({}, 1, 1), 2e-4)
    assert.equal(2, sequence.details.settings_change_at_frame)
  end)

  it("count each frame's pixels once", function()
    local sequence <close> = open(files.recording { 0, 33, 67 })
    sequence:read(1, 2)
    sequence:read(2, 3)
    assert.equal(3, sequence.details.pixels_outside_range)
    assert.equal(3, sequence.details.pixels_without_temperature)
  end)

  it("pass over padding, and are not misled by pixels that spell a signature", function()
    local spelt =
      block { counts = { { 0xd8ff, 0xf7ff, 1 }, { 0x4646, 0x46, 1 } }, padding = "\7\7" }
    local frames = read(spelt .. block {} .. ("\0"):rep(300) .. block { coding = "PNG" } .. "\0")
    assert.equal(3, #frames)
    assert_standard(frames:slice { 2, 3 })
  end)

  it("read any part of a .csq", function()
    local sequence <close> =
      open(files.recording(array.range(0, 780, 20):astype("i32"):totable(), "JPEG-LS"))
    assert.same({ "FLIR CSQ", 40, 50 }, { sequence.format, sequence.frames, sequence.rate })
    assert_standard(sequence:read(3, 39))
  end)

  it("respect dropped frames", function()
    local sequence <close> = open(files.recording { 0, 33, 67, 167, 200, 233, 300, 333 })
    assert.same(
      { "FLIR SEQ", 30, 3 },
      { sequence.format, sequence.rate, sequence.details.dropped_frames }
    )
    support.assert_near({ 0, 0.033, 0.067, 0.167, 0.2, 0.233, 0.3, 0.333 }, sequence.times, 1e-12)
  end)

  it("take the stated rate only where the stamps are of no use", function()
    assert.equal(0.5, open(files.recording { 0, 2000, 4000 }).rate)
    local stopped = open(files.recording { 0, 0, 0 })
    assert.same({ 30 }, { stopped.rate, stopped.times })
    local reset = open(files.recording { 50, 100, 0 }, { rate = 20 })
    assert.same({ 20 }, { reset.rate, reset.times })
  end)

  it("name what is wrong", function()
    local good, png = block {}, block { coding = "PNG" }
    local function coded(payload) return block { payload = payload } end
    support.assert_refusals {
      { "^cannot read '.*': frame 2: the file is cut short", read, good .. good:sub(1, -2) },
      { "frame 2: no frame begins at byte 1320", read, good .. "G" .. good },
      { "frame 1: the header is damaged", read, files.patch(good, 0x14, "\9") },
      { "frame 1: it holds no thermal image", read, files.patch(good, 64, "\9") },
      { "frame 1: it holds no camera record", read, block { bare = true } },
      { "frame 1: the camera record is damaged", read, block { order_mark = 3 } },
      { "frame 1: 12 bytes are not the counts of 2 rows of 2", read, block { cols = 2 } },
      { "1 to 2%^25 pixels, got 65535 rows", read, block { rows = 65535, cols = 65535 } },
      { "frame 2: it has 1 rows of 1, and those", read, good .. block { counts = { { 1 } } } },
      { "frame 2: cannot decode the PNG: .*CRC", read, png .. files.patch(png, #png - 14, "?") },
      { "PNG: its size is not the frame's", read, block { coding = "PNG", rows = 3 } },
      { "JPEG%-LS: its size is not the frame's", read, block { coding = "JPEG-LS", rows = 3 } },
      {
        "frame 2: .*end marker is missing",
        read,
        coded(files.JPEG_LS) .. coded(files.JPEG_LS:sub(1, -9)),
      },
      { "chunk 2 of 3 of the temperatures is missing", read, files.jpeg(good, { 0, 2 }) },
      { "chunk 1 of the temperatures comes twice", read, files.jpeg(good, { 0, 0, 1, 2 }) },
      { "cut short at byte 5500", read, files.jpeg(good):sub(1, 5500) },
      { "older AFF format", read, "AFF\0" .. good },
      { "no temperature calibration; pass field", read, block { r1 = 0 } },
      {
        "frame 2: the stored emissivity .* is 0; pass emissivity",
        read,
        good .. block { emissivity = 0 },
      },
      { "frame 3: its time stamp is before .* pass rate", read, files.recording { 5, 9, 7 } },
      {
        "'rate' is 25, but the time stamps give 10",
        read,
        files.recording { 0, 100 },
        { rate = 25 },
      },
      { "'emissivity' must be above 0", read, good, { emissivity = 0 } },
      { "'air_temperature' is in K", read, good, { air_temperature = 20 } },
      { "'unit' is 'C'", read, good, { unit = "C" } },
      { "unknown field 'count'", read, good, { field = "count" } },
      { "'distance' does not apply to counts", read, good, { field = "counts", distance = 2 } },
    }
  end)

  it("refuse a file that is cut anywhere inside a frame", function()
    local frame = block { coding = "PNG" }
    for length = 1, #frame - 1, 13 do
      assert.error_matches(
        function() read(frame .. frame:sub(1, length)) end,
        "frame 2: .*cut short"
      )
    end
  end)

  it("read a large raw frame from the file, and notice that it has shrunk", function()
    local counts = (array.range(0, 131 * 257 - 1) * 7 % 65536):astype "u16"
    local bytes = block { rows = 131, cols = 257, payload = counts:bytes() }
    local path = save(bytes)
    local sequence <close> = lamina.io.read(path, { field = "counts" })
    support.assert_near(counts, sequence:read():flatten(), 0)
    assert(io.open(path, "wb")):write(bytes:sub(1, 50000)):close()
    assert.error_matches(function() sequence:read() end, "frame 1: the file is cut short")
  end)

  it("check the arrays that the look-up gets", function()
    local convert, table = require("lamina.core.flir").convert, array.zeros({ 65536 }, "f32")
    support.assert_refusals {
      { "expected 2 contiguous f32 items", convert, table, "abcd", false, table, 0, 1 },
      { "expected 65536", convert, table:slice { 1, 2 }, "abcd", false, array.zeros { 9 }, 0, 1 },
    }
  end)
end)

describe("real FLIR files (need LAMINA_DATA)", function()
  local DATA = os.getenv "LAMINA_DATA"
  local on_real_data = DATA and it or pending
  local function path(name) return DATA .. "/thermal/flir-" .. name end

  for name in ("infracam i7 b60 ex320 e60 e30bx b360 sc640"):gmatch "%S+" do
    on_real_data(name .. ".jpg is within 0.001 K of FLIR Tools", function()
      local sequence <close> = lamina.io.read(path("jpeg/" .. name .. ".jpg"))
      local celsius = sequence:read():slice(1):astype "f64" - 273.15
      local vendor = lamina.io.table(path("jpeg/" .. name .. ".csv"), { decimal = "." }).columns
      support.assert_near(array.stack(vendor):transpose(), celsius:maximum(-40.01), 1e-3)
      if name == "b60" then assert.near(-71.35, celsius:min(), 0.01) end -- FLIR Tools clamps
    end)
  end

  -- The last frame's count at (30, 50), then its least, mean and greatest temperature in Celsius.
  for name, listed in pairs {
    ["fff/duo-pro-r.fff"] = { 2679, { 9.715, 11.616, 12.693 }, "2018-11-05 11:14:43.084 UTC" },
    ["fff/t420.fff"] = { 18035, { 22.943, 23.577, 29.497 }, "2024-08-23 14:29:24.092 UTC" },
    ["seq/SampleSEQ.seq"] = {
      17833,
      { 18.617, 22.303, 37.348 },
      "2012-06-13 19:52:08.699 UTC",
      { 0, 3.967 },
    },
  } do
    on_real_data(name .. " has its listed values", function()
      local sequence <close> = lamina.io.read(path(name))
      local counts <close> = lamina.io.read(path(name), { field = "counts" })
      local celsius = sequence:read(sequence.frames):astype "f64" - 273.15
      assert.equal(listed[1], counts:read():get(counts.frames, 31, 51))
      support.assert_near(listed[2], { celsius:min(), celsius:mean(), celsius:max() }, 1e-3)
      assert.equal(listed[3], sequence.details.recorded)
      assert.same(listed[4], sequence.times and sequence.times:totable())
    end)
  end
end)
