-- lamina measures what is inside a 3D print without cutting it open.
-- Its modules load on first use, so that start-up stays quick.

---Measures what is inside a 3D print. Try help(lamina.mesh), help "fem.elastic" or help(object).
---@class lamina
---@field array lamina.arrays
---@field random lamina.random
---@field runtime lamina.runtime
---@field mesh lamina.meshes
---@field field lamina.fields
---@field fem lamina.fem
---@field histogram fun(options: lamina.histogram_options): lamina.histogram
---@field stats lamina.stats
---@field image lamina.image
---@field materials lamina.materials
---@field nn lamina.nn
---@field train lamina.train
---@field cache lamina.cache
---@field dataset lamina.dataset
---@field io lamina.io
---@field plot lamina.plot
---@field report lamina.reports
---@field output lamina.output
---@field heat lamina.heat
---@field dic lamina.dic
---@field modulus lamina.modulus
---@field thermo lamina.thermo
---@field topopt lamina.topopt
---@field design lamina.design
---@field help fun(subject?: any)
---@field show fun(subject: any, options?: table)
---@field save fun(subject: any, path: string, options?: table)
local lamina = { version = "0.1.0" }

local MODULES = {
  array = true,
  random = true,
  runtime = true,
  mesh = true,
  field = true,
  fem = true,
  histogram = true,
  stats = true,
  image = true,
  materials = true,
  nn = true,
  train = true,
  cache = true,
  dataset = true,
  io = true,
  plot = true,
  report = true,
  output = true,
  heat = true,
  dic = true,
  modulus = true,
  thermo = true,
  topopt = true,
  design = true,
  help = true,
  show = true,
  save = true,
}

return setmetatable(lamina, {
  __index = function(_, name)
    if MODULES[name] then lamina[name] = require("lamina." .. name) end
    return rawget(lamina, name)
  end,
})
