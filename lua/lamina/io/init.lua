-- Measurement files: tables, strain fields and photographs.
local picture = require "lamina.io.picture"
local read = require "lamina.io.read"
local strain = require "lamina.io.strain"
local tables = require "lamina.io.table"

---Reads and converts measurement files.
---@class lamina.io
local readers = {
  read = read.open,
  variables = require("lamina.io.containers").variables,
  info = require("lamina.io.info").of,
  convert = require "lamina.io.convert",
  table = tables.read,
  strain = strain.read,
  grid = strain.grid,
  image = picture.read,
  save_image = picture.write,
  save_vtu = require("lamina.io.vtu").save,
}

return readers
