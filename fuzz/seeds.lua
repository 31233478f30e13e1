-- Writes each target's first inputs, and the files that they refer to: lamina fuzz/seeds.lua DIR.
-- Prints the targets' names.
local flir = require "spec.support.flir"
local gmsh = require "spec.support.gmsh"
local json = require "lamina.json"
local lamina = require "lamina"
local options = require "lamina.options"
local output = require "lamina.output"
local pictures = require "spec.support.pictures"
local safetensors = require "lamina.nn.safetensors"
local shell = require "spec.support.shell"
local texts = require "fuzz.texts"

local array, nn = lamina.array, lamina.nn
local root = assert(arg[1], "name a folder")
local scratch <close> = shell.scratch()

local function saved(name, save, ...)
  save(scratch:path(name), ...)
  return scratch:read(name)
end

local function fixtures(folder, pattern, seeds)
  for _, name in ipairs(shell.list(folder, pattern)) do
    local file <close> = assert(io.open(folder .. "/" .. name, "rb"))
    seeds[#seeds + 1] = file:read "a"
  end
  return seeds
end

local function ramp(shape, dtype) return array.range(1, 24):reshape(shape):astype(dtype) end

local function npy(shape, dtype)
  return saved("a.npy", function(path) ramp(shape, dtype):save(path) end)
end

local function mat(variables) return saved("a.mat", require("lamina.io.mat").save, variables) end

local function picture(format, image)
  image.rows, image.cols, image.bits = 5, 6, image.bits or 8
  function image.sample(row, col, channel) return (row + col + channel) % 2 end
  return pictures[format](image)
end

-- Without its checksum, which would turn away every change.
local function network(layers)
  local path = scratch:path "net"
  nn.save(path, nn.sequential(layers), { metadata = { a = 1 }, arrays = { mean = { 1, 2 } } })
  local arrays, header = safetensors.read(path)
  header.checksum = nil
  return saved("net", safetensors.write, arrays, header)
end

local function inference()
  local estimate = {}
  for _, target in ipairs(require("lamina.modulus.parameters").TARGETS) do
    estimate[target.key] = { value = 400 }
  end
  local layers = { bulk = 0.39, fusion = 0.13 }
  return json.encode { estimate = estimate, layers = layers, fits_model = true, reasons = { "a" } }
end

local function correlation()
  local work = output.open(root .. "/result/work")
  local x = array.zeros { 12, 12 } + array.range(0, 11) * 0.5 + 2
  local maps = { x = x, y = x:transpose(), u = x * 0, v = x:transpose() / 500, eyy = x * 0 + 0.002 }
  for name, values in pairs(maps) do
    values:save(work:path(name .. ".npy"))
  end
  return json.encode {
    pixel = 0.1,
    frames = { { file = "a.png" } },
    image = { width = 100, height = 100 },
    settings = { radius = 10, step = 5, strain_radius = 2, shape = "affine", subset = "circle" },
  }
end

local function manifest()
  local description = { name = "rows", count = 6, block = 4, settings = { seed = 1 } }
  local set = require("lamina.dataset.store").new(description)
  set.folder = output.open(root .. "/manifest/work")
  set:write(1, ramp({ 4, 6 }, "f32"))
  set:write(2, ramp({ 4, 6 }, "f32"):slice { 1, 2 })
  return set.key
end

local GREYS = "\0\0\0\x80\x80\x80"
local RECORDING = { T = ramp({ 2, 3, 4 }, "f32"), time = { 0, 0.1 }, rate = 10 }
local FIELD = { eyy = ramp({ 4, 6 }, "f64") / 1e4, x = array.range(1, 6), y = array.range(1, 4) }

-- stylua: ignore
local SEEDS = {
  table = texts.TABLES, strain = texts.STRAINS, thermal = texts.TEMPERATURES, abaqus = texts.DECKS,
  npy = fixtures("spec/containers", "%.npy$", {
    npy({ 2, 3, 4 }, "f32"), npy({ 4, 6 }, "u16"), npy({ 24 }, "f64"), npy({ 1, 2, 4, 3 }, "u8") }),
  mat_check = fixtures("spec/containers", "^v[67]%.mat$", { mat(RECORDING) }),
  containers = fixtures("spec/containers", "%.[mnh][ap5][tz]?$", { mat(RECORDING), mat(FIELD) }),
  bmp = {
    picture("bmp", {}), picture("bmp", { top_down = true }), picture("bmp", { palette = GREYS }),
    picture("bmp", { palette = GREYS, bits = 1 }), picture("bmp", { palette = GREYS, bits = 4 }) },
  picture = fixtures("spec/pictures", "", {
    picture("png", { bits = 16 }), picture("png", { palette = GREYS, bits = 2, interlaced = true }),
    picture("tiff", { bits = 12 }), picture("tiff", { channels = 3, planar = true, order = "<" }),
    picture("tiff", { bits = 32, tile = 16 }),
    saved("a.tif", lamina.io.save_image, ramp({ 2, 3, 4 }, "u16"), { unit = "C", rate = 5 }) }),
  flir = {
    flir.block {}, flir.block { coding = "PNG", order = ">", header_order = "<" },
    flir.recording { 0, 33, 100 }, flir.recording({ 0, 33 }, "JPEG-LS"), flir.jpeg(flir.block {}) },
  gmsh = { gmsh.version2(false), gmsh.version2(true), gmsh.version4(false), gmsh.version4(true) },
  network = {
    network { nn.linear(2, 2), nn.relu(), nn.dropout(0.5), nn.softmax() },
    network { nn.lstm(1, 1, { memory = 4 }), nn.last() },
    network { nn.conv(1, 1, 3), nn.skip { nn.pool(), nn.upsample() } } },
  result = { inference(), correlation() },
  manifest = { manifest() },
}

for _, name in ipairs(options.sorted_keys(SEEDS)) do
  local corpus = output.open(("%s/%s/corpus"):format(root, name))
  for i, bytes in ipairs(SEEDS[name]) do
    assert(io.open(corpus:path("seed-" .. i), "wb")):write(bytes):close()
  end
  print(name)
end
