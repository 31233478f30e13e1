-- Reads the numbers that a mark is given. It keeps copies, so later changes leave a figure alone.
local array = require "lamina.array"

local data = {}

---@param key string
---@param values lamina.plot_values
---@return lamina.array
function data.copy(key, values)
  local ok, result = pcall(array.from, values, "f64")
  if not ok then error(("option '%s': %s"):format(key, result), 0) end
  return result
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
---@return number[]
function data.edges(key, given, count)
  local edges = data.vector(key, given):totable()
  if #edges == 2 then edges = array.linspace(edges[1], edges[2], count + 1):totable() end
  if #edges ~= count + 1 then
    error(("option '%s' must have 2 or %d edges, got %d"):format(key, count + 1, #edges), 0)
  end
  local direction = edges[1] < edges[#edges] and 1 or -1
  for i = 1, count do
    local step = direction * (edges[i + 1] - edges[i])
    if not (step > 0 and step < math.huge) then
      error(("option '%s' must be finite edges that rise or fall throughout"):format(key), 0)
    end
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

return data
