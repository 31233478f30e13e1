-- Thermography: holes behind a plate's face, from its temperature under a lamp.
-- Each function loads on first use, so that a simulation does not wait for the study's modules.

---Defects behind a plate's face, from a thermal video.
---@class lamina.thermo
---@field contrast fun(frames: lamina.array, options?: table): lamina.array
---@field tsr fun(frames: lamina.array, options: table): lamina.tsr
---@field phase fun(frames: lamina.array, options?: table): lamina.array, lamina.array, lamina.array
---@field components fun(frames: lamina.array, options?: table): lamina.array, ...
---@field plates lamina.plates
---@field simulate fun(options?: lamina.thermo_simulate_options): table, string
---@field study fun(options?: lamina.thermo_study_options): table, string
---@field inspect fun(options: lamina.inspect_options): table, string, table
---@field plan fun(options: lamina.thermo_plan_options): table, string
local thermo = {}

local CLASSICS = { contrast = true, tsr = true, phase = true, components = true }
local MODULES = { plates = true, simulate = true, study = true, inspect = true, plan = true }

return setmetatable(thermo, {
  __index = function(_, name)
    if CLASSICS[name] then return require("lamina.thermo.classics")[name] end
    return MODULES[name] and require("lamina.thermo." .. name) or nil
  end,
})
