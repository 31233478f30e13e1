-- Thermography: holes behind a plate's face, from its temperature under a lamp.
-- Each function loads on first use, so that a simulation does not wait for the study's modules.

---@class lamina.thermo
---@field plates table
---@field simulate fun(options?: lamina.thermo_simulate_options): table, string
---@field study fun(options?: lamina.thermo_study_options): table, string
local thermo = {}

local MODULES = { plates = true, simulate = true, study = true }

return setmetatable(thermo, {
  __index = function(_, name) return MODULES[name] and require("lamina.thermo." .. name) or nil end,
})
