local lamina = require "lamina"
local pictures = require "spec.support.pictures"
local shell = require "spec.support.shell"
local support = require "spec.support"

local ROWS, COLS = 19, 21
local PHOTOMETRIC, ORIENTATION, COLOUR_MAP, SAMPLE_FORMAT = 262, 274, 320, 339

local function tabulate(value)
  local rows = {}
  for row = 0, ROWS - 1 do
    rows[row + 1] = {}
    for col = 0, COLS - 1 do
      rows[row + 1][col + 1] = value(row, col, 0)
    end
  end
  return lamina.array.from(rows)
end

local function luminance(sample)
  return function(row, col)
    return 0.299 * sample(row, col, 0) + 0.587 * sample(row, col, 1) + 0.114 * sample(row, col, 2)
  end
end

-- Pillow and tifffile wrote the files in spec/pictures from this ramp.
local function ramp(row, col, channel) return 3 * row + 7 * col + 20 * channel end

-- An image for the builders whose samples use all their bits.
local function scrambled(bits, image)
  image = image or {}
  image.rows, image.cols, image.bits = ROWS, COLS, bits
  function image.sample(row, col, channel)
    local noise = (row * 97 + col + channel * 5003) ^ 2 * 40503 // 64 | 0
    return bits <= 16 and noise % (1 << bits) or noise % 4096 / 8 - 100
  end
  return image
end

local function fixture(name)
  local file <close> = assert(io.open("spec/pictures/" .. name, "rb"))
  return file:read "a"
end

describe("picture files", function()
  local folder
  setup(function() folder = shell.scratch() end)
  teardown(function() folder:remove() end)

  local function read(bytes)
    folder:write("picture", bytes)
    return lamina.io.image(folder:path "picture")
  end

  local function assert_reads(format, image)
    local grey, facts = read(pictures[format:lower()](image))
    local colour, floats = (image.channels or 1) >= 3, image.bits > 16
    local white = floats and math.huge or (1 << image.bits) - 1
    local bits = math.min(image.bits, 32)
    assert.same({ format = format, bits = bits, colour = colour, pages = 1, white = white }, facts)
    assert.equal(floats and "f32" or bits > 8 and "u16" or "u8", grey:dtype())
    assert.same({ ROWS, COLS }, grey:shape())
    -- Half a level of rounding, and the weights' own rounding to 65536ths.
    local tolerance = not colour and 0 or floats and 0.01 or 0.5 + white / 65536 / 2
    support.assert_near(
      tabulate(colour and luminance(image.sample) or image.sample),
      grey,
      tolerance
    )
  end

  local function entry(index, channel) return (index * (37 + 50 * channel) + 11) % 256 end

  local function palette_of(entries)
    local bytes = {}
    for i = 0, 3 * entries - 1 do
      bytes[i + 1] = string.char(entry(i // 3, i % 3))
    end
    return table.concat(bytes)
  end

  local function assert_palette(image, grey, facts)
    local function sample(row, col, channel) return entry(image.sample(row, col, 0), channel) end
    support.assert_near(tabulate(luminance(sample)), grey, 0.502)
    assert.same({ "u8", 8, 255, true }, { grey:dtype(), facts.bits, facts.white, facts.colour })
  end

  it("reads PNG of every depth and kind, plain and interlaced", function()
    for _, interlaced in ipairs { false, true } do
      for _, bits in ipairs { 1, 2, 4, 8, 16 } do
        for channels = 1, bits >= 8 and 4 or 1 do
          assert_reads("PNG", scrambled(bits, { channels = channels, interlaced = interlaced }))
        end
      end
    end
  end)

  it("ignores a PNG's gamma and a faulty colour profile", function()
    local gamma = pictures.png_chunk("gAMA", (">I4"):pack(100000))
    assert_reads("PNG", scrambled(8, { chunks = gamma .. pictures.png_chunk("iCCP", "x\0\0?") }))
  end)

  it("reads the palettes of PNG and BMP", function()
    for format, depths in pairs { png = { 1, 2, 4, 8 }, bmp = { 1, 4, 8 } } do
      for _, bits in ipairs(depths) do
        local image = scrambled(bits, { palette = palette_of(1 << bits) })
        assert_palette(image, read(pictures[format](image)))
      end
    end
  end)

  it("keeps the values behind a palette that is a grey ramp", function()
    local greys = {}
    for i = 0, 255 do
      greys[i + 1] = string.char(i, i, i)
    end
    assert_reads("BMP", scrambled(8, { palette = table.concat(greys) }))
    assert_reads("BMP", scrambled(8, { palette = table.concat(greys), top_down = true }))
  end)

  it("reads BMP from the bottom up and from the top down", function()
    assert_reads("BMP", scrambled(8, { channels = 3 }))
    assert_reads("BMP", scrambled(8, { channels = 3, top_down = true }))
  end)

  it("reads TIFF of every depth, in strips or tiles and either byte order", function()
    for _, bits in ipairs { 1, 4, 8, 10, 12, 14, 16, 32, 64 } do
      for channels = 1, 4 do
        assert_reads("TIFF", scrambled(bits, { channels = channels, order = "<" }))
        assert_reads("TIFF", scrambled(bits, { channels = channels, tile = 16, planar = true }))
      end
      assert_reads("TIFF", scrambled(bits, { channels = 3, tile = 16 }))
      assert_reads("TIFF", scrambled(bits, { channels = 3, planar = true }))
    end
  end)

  it("inverts a min-is-white TIFF", function()
    for _, bits in ipairs { 1, 8, 12, 16 } do
      local image = scrambled(bits, { tags = { [PHOTOMETRIC] = 0 } })
      support.assert_near((1 << bits) - 1 - tabulate(image.sample), read(pictures.tiff(image)), 0)
    end
  end)

  it("gives a TIFF's palette the depth that its entries have", function()
    local function with_map(value)
      local map = {}
      for i = 0, 47 do
        map[i + 1] = value(i % 16, i // 16)
      end
      local image = scrambled(4, { tags = { [PHOTOMETRIC] = 3, [COLOUR_MAP] = map } })
      return image, read(pictures.tiff(image))
    end
    for _, scale in ipairs { 1, 256, 257 } do
      assert_palette(with_map(function(index, channel) return entry(index, channel) * scale end))
    end
    local image, grey, facts = with_map(function(index) return index * 4001 end)
    support.assert_near(tabulate(image.sample) * 4001, grey, 0)
    assert.same({ 65535, false }, { facts.white, facts.colour })
  end)

  it("turns a TIFF upright", function()
    local stored = tabulate(scrambled(8).sample)
    local turned = stored:transpose()
    for orientation, upright in ipairs {
      stored,
      stored:flip(2),
      stored:flip(1):flip(2),
      stored:flip(1),
      turned,
      turned:flip(2),
      turned:flip(1):flip(2),
      turned:flip(1),
    } do
      local grey = read(pictures.tiff(scrambled(8, { tags = { [ORIENTATION] = orientation } })))
      assert.same(upright:totable(), grey:totable())
    end
  end)

  it("reads compressed files from other programs", function()
    for name, case in pairs {
      ["lzw.tif"] = { "TIFF", false, 0 },
      ["palette.tif"] = { "TIFF", false, 0 },
      ["packbits.tif"] = { "TIFF", false, 0 },
      ["jpeg.tif"] = { "TIFF", true, 2 },
      ["rgb.png"] = { "PNG", true, 0.5 },
      ["grey.jpg"] = { "JPEG", false, 1 },
      ["progressive.jpg"] = { "JPEG", true, 2 },
    } do
      local grey, facts = read(fixture(name))
      assert.same({ case[1], case[2] }, { facts.format, facts.colour })
      support.assert_near(tabulate(facts.colour and luminance(ramp) or ramp), grey, case[3], name)
    end
  end)

  it("reads the first page of a BigTIFF, and counts the pages", function()
    local grey, facts = read(fixture "big.tif")
    support.assert_near(tabulate(ramp) * 257, grey, 0)
    assert.equal(2, facts.pages)
  end)

  it("names the file and the cause of a refusal", function()
    local function tiff(bits, tags) return pictures.tiff(scrambled(bits, { tags = tags })) end
    local function cut(bytes) return bytes:sub(1, -9) end
    local png, bmp = pictures.png(scrambled(8)), pictures.bmp(scrambled(8))
    local short_palette = scrambled(8, { palette = palette_of(100) })
    local cases = {}
    for i, case in ipairs {
      { "the file is empty", "" },
      { "it is not a PNG, TIFF, JPEG or BMP file", "GIF89a" },
      { "the file is cut short", cut(png) },
      { "the file is cut short", cut(bmp) },
      { "the file is cut short", cut(tiff(8)) },
      { "the file is cut short", cut(fixture "grey.jpg") },
      { "Corrupt JPEG data", cut(fixture "grey.jpg") .. "\xff\xd9" },
      { "IDAT: ", png:sub(1, 99) .. "??" .. png:sub(102) },
      { "a pixel names a colour that the palette does not have", pictures.png(short_palette) },
      { "a pixel names a colour that the palette does not have", pictures.bmp(short_palette) },
      { "an image must have 1 to 2^28 pixels", pictures.png(scrambled(8, { claim = 2e9 })) },
      { "an image must have 1 to 2^28 pixels", pictures.bmp(scrambled(8, { claim = 16385 })) },
      { "an image must have 1 to 2^28 pixels", tiff(8, { [256] = 2e9 }) },
      { "compressed BMP files", pictures.bmp(scrambled(8, { compression = 1 })) },
      { "its BMP header is damaged", "BM" .. ("?"):rep(60) },
      { "a JPEG file must be grey or RGB, and this has 4 channels", fixture "cmyk.jpg" },
      { "8%-bit signed samples are not supported", tiff(8, { [SAMPLE_FORMAT] = 2 }) },
      { "16%-bit samples in TIFF colour space 32803", tiff(16, { [PHOTOMETRIC] = 32803 }) },
      { "its first page is only a preview", tiff(8, { [254] = 1 }) },
      { "it has 1 samples for each pixel", tiff(16, { [PHOTOMETRIC] = 2 }) },
    } do
      cases[i] = { "cannot read '.*/picture': " .. case[1], read, case[2] }
    end
    support.assert_refusals(cases)
    support.assert_refusals {
      { "cannot read '.*absent.png': No such file", lamina.io.image, folder:path "absent.png" },
      { "it is a folder", lamina.io.image, folder.dir },
    }
  end)

  local function samples()
    local files = { pictures.bmp(scrambled(4, { palette = palette_of(16) })) }
    for _, name in ipairs(shell.list "spec/pictures") do
      if name ~= "cmyk.jpg" then files[#files + 1] = fixture(name) end
    end
    return files
  end

  it("never makes up the pixels of a file that is cut short", function()
    for _, bytes in ipairs(samples()) do
      local whole = read(bytes)
      for length = 1, #bytes - 1, 7 do
        local ok, result = pcall(read, bytes:sub(1, length))
        assert(ok and result:equals(whole) or not ok and result:find "cannot read '.*/picture': .")
      end
    end
  end)

  it("prints nothing and survives when bytes are damaged", function()
    local count = 0
    for _, bytes in ipairs(samples()) do
      for at = 3, #bytes, 11 do
        count = count + 1
        local flipped = string.char(bytes:byte(at) ~ 1 << count % 8)
        folder:write(count .. ".damaged", bytes:sub(1, at - 1) .. flipped .. bytes:sub(at + 1))
      end
    end
    local script = "for i = 1, %d do pcall(require('lamina').io.image, i .. '.damaged') end"
    local run = folder:run("lamina -e " .. shell.quote(script:format(count)))
    assert.same({ status = 0, out = "", err = "" }, run)
  end)

  it("leaks nothing when memory runs out", function()
    for _, bytes in ipairs(samples()) do
      support.starve(300, function() read(bytes):close() end)
    end
  end)

  it("saves u8 and u16 as PNG and TIFF, views included", function()
    for dtype, bits in pairs { u8 = 8, u16 = 16 } do
      local image = tabulate(scrambled(bits).sample):astype(dtype):transpose()
      for name, format in pairs { ["a.png"] = "PNG", ["a.tif"] = "TIFF", ["A.TIFF"] = "TIFF" } do
        lamina.io.save_image(folder:path(name), image)
        local grey, facts = lamina.io.image(folder:path(name))
        assert.same({ format, bits, image:totable() }, { facts.format, facts.bits, grey:totable() })
      end
    end
  end)

  it("refuses to save what it cannot, and keeps the earlier file", function()
    local save, zeros, path = lamina.io.save_image, lamina.array.zeros, folder:path "kept.png"
    folder:write("kept.png", "earlier")
    support.assert_refusals {
      { "must be u8 or u16, or for TIFF f32, got f64; scale it", save, path, zeros { 2, 2 } },
      { "must be %[row, col%], or for TIFF .* 2 x 2 x 3", save, path, zeros({ 2, 2, 3 }, "u8") },
      { "1 to 2^28 pixels, got 0 rows of 2", save, path, zeros({ 0, 2 }, "u8") },
      { "must end in .png, .tif or .tiff", save, folder:path "a.jpg", zeros({ 2, 2 }, "u8") },
      { "cannot write .*: No such file", save, folder:path "no/a.tif", zeros({ 2, 2 }, "u8") },
    }
    assert.equal("earlier", folder:read "kept.png")
  end)

  it("names the packages to install when its module is missing", function()
    local cpath = package.cpath
    finally(function() package.cpath = cpath end)
    package.cpath = ""
    assert.error_matches(
      function() return require "lamina.optional"("picture").read end,
      "libpng%-dev, libtiff%-dev"
    )
  end)

  local data = os.getenv "LAMINA_DATA"
  local it_with_data = data and it or pending
  it_with_data("agrees with Pillow on public photographs", function()
    for name, expected in pairs { -- the shape, the sum, and the pixel in row 11 and column 21
      ["fracture/img_0000.tif"] = { { 1242, 822 }, 44031607136, 0 },
      ["open-hole/dice-00.tiff"] = { { 1040, 400 }, 33461499, 18 },
      ["sample5/reference.tif"] = { { 512, 512 }, 25517349, 87 },
      ["star/deformed.bmp"] = { { 501, 2000 }, 115693016, 103 },
    } do
      local grey = lamina.io.image(data .. "/dic/" .. name)
      assert.same(expected, { grey:shape(), grey:sum(), grey:get(11, 21) })
    end
  end)
end)
