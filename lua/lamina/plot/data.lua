-- Reads the numbers that a mark is given. It keeps copies, so later changes leave a figure alone.
local array = require "lamina.array"
local errors = require "lamina.errors"

local data = {}

---@param key string
---@param values lamina.plot_values
---@return lamina.array
function data.copy(key, values)
  return errors.labelled(("option '%s'"):format(key), array.from, values, "f64")
end

---@param key string
---@param values lamina.plot_values
---@param count? integer how many there must be
---@return lamina.array values, integer count
function data.vector(key, values, count)
  local copy = data.copy(key, values)
  local shape = copy:shape()
  if #shape ~= 1 then
    error(("option '%s' must have one axis, got %s"):format(key, table.concat(shape, " x ")), 0)
  end
  if count and shape[1] ~= count then
    error(("option '%s' must have %d values, got %d"):format(key, count, shape[1]), 0)
  end
  return copy, shape[1]
end

---The edges of `count` cells, from all of them or from the first and the last.
---@param key string
---@param given lamina.plot_values
---@param count integer
---@return lamina.array
function data.edges(key, given, count)
  local edges = data.vector(key, given)
  if #edges == 2 then edges = array.linspace(edges[1], edges[2], count + 1) end
  if #edges ~= count + 1 then
    error(("option '%s' must have 2 or %d edges, got %d"):format(key, count + 1, #edges), 0)
  end
  local steps = data.steps(edges)
  if not (steps:isfinite():all() and (steps:gt(0):all() or steps:lt(0):all())) then
    error(("option '%s' must be finite edges that rise or fall throughout"):format(key), 0)
  end
  return edges
end

---The edges of the cells round these points, which need not be evenly spaced.
---@param centres lamina.array
---@return lamina.array
function data.edges_round(centres)
  if #centres == 1 then return centres[1] + array.from { -0.5, 0.5 } end
  local between = (centres:slice { 1, -2 } + centres:slice { 2, -1 }) / 2
  return array.concat {
    { 2 * centres[1] - between[1] },
    between,
    { 2 * centres[#centres] - between[#between] },
  }
end

---@param edges lamina.array
---@return lamina.array steps from each edge to the next
function data.steps(edges) return edges:slice { 2, -1 } - edges:slice { 1, -2 } end

return data
