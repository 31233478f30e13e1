-- What the fuzzer calls. A target lists readers, each of which gets the input's path and bytes.
-- `file` names the input, and `mend` puts right the lengths that a change has spoilt.
local lamina = require "lamina"
local material = require "lamina.design.material"
local measurement = require "lamina.modulus.measurement"

local function info(options)
  return function(path) lamina.io.info(path, options) end
end

local function variables(path)
  local file <close> = lamina.io.variables(path)
  for _, variable in ipairs(file.variables) do
    file:read(variable.name)
  end
end

-- A deck may include other files, but none outside its folder.
local function mesh(path, bytes)
  if not bytes:upper():find "INPUT[^\n]*[/\\]" then lamina.io.info(path) end
end

local function dic_result(path) measurement.load { files = { path }, stress = 10 } end

local function data_set(path) require("lamina.dataset").load(path:match "^(.*)/") end

local function mend_npy(bytes)
  local start, header, values = bytes:match "^(\x93NUMPY\1\0)..([^\n]*\n)(.*)"
  return start and #header < 1 << 16 and start .. ("<s2"):pack(header) .. values
end

local function mend_safetensors(bytes)
  local header, values = bytes:match("^(%b{} *)(.*)", 9)
  return header and ("<s8"):pack(header) .. values
end

return {
  table = { file = "input.csv", function(path) lamina.io.table(path) end },
  strain = { file = "input_Eyy.csv", info(), info { step = 0.5, pixel = 0.1 } },
  thermal = { file = "input.txt", info(), info { unit = "C", rate = 10 } },
  npy = { file = "input.npy", mend = mend_npy, lamina.array.load, info() },
  mat_check = { file = "input.mat", check_mat },
  containers = { file = "input.mat", info(), variables },
  bmp = { file = "input.bmp", lamina.io.image },
  picture = { file = "input.tif", info() },
  flir = { file = "input.seq", info() },
  gmsh = { file = "input.msh", mesh },
  abaqus = { file = "input.inp", mesh },
  network = { file = "input.safetensors", mend = mend_safetensors, lamina.nn.load },
  result = { file = "result.json", material, dic_result },
  manifest = { file = "manifest.json", data_set },
}
