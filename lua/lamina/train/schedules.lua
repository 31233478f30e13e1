-- Schedules: the learning rate of each epoch.
local options = require "lamina.options"

---Gives the rate of an epoch, counted from 1, from the rate that the optimiser started with.
---@alias lamina.schedule fun(epoch: integer, epochs: integer, rate: number): number

local schedules = {}

---Falls along half a cosine, from the full rate towards `final` times it.
---@param given? { final?: number }
---@return lamina.schedule
function schedules.cosine(given)
  local final = options.read(given, { final = { "fraction", 0 } }).final
  return function(epoch, epochs, rate)
    return rate * (final + (1 - final) * (1 + math.cos(math.pi * (epoch - 1) / epochs)) / 2)
  end
end

---Multiplies the rate by `factor` after each `every` epochs.
---@param given { every: integer, factor?: number }
---@return lamina.schedule
function schedules.step(given)
  local o =
    options.read(given, { every = { "count", required = true }, factor = { "positive", 0.1 } })
  return function(epoch, _, rate) return rate * o.factor ^ ((epoch - 1) // o.every) end
end

---Climbs in equal steps for `epochs`, then gives the remaining epochs to the schedule `after`.
---@param given { epochs: integer, after?: lamina.schedule }
---@return lamina.schedule
function schedules.warmup(given)
  local o = options.read(given, { epochs = { "count", required = true }, after = { "function" } })
  return function(epoch, epochs, rate)
    if epoch <= o.epochs then return rate * epoch / (o.epochs + 1) end
    return o.after and o.after(epoch - o.epochs, epochs - o.epochs, rate) or rate
  end
end

return schedules
