-- Readers of measurement files.
local strain = require "lamina.io.strain"
local tables = require "lamina.io.table"

---@class lamina.io
local readers = { table = tables.read, strain = strain.read, grid = strain.grid }

return readers
