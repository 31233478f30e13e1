-- Finite-element solvers on plane meshes.

---@class lamina.fem
local fem = {}

fem.elastic = require("lamina.core.fem").elastic
fem.thermal = require("lamina.fem.thermal").new

return fem
