-- From values at points to a grid, and to slopes. Points lie on a lattice or are scattered.
local array = require "lamina.array"
local core = require "lamina.core.stats"
local scatter = require "lamina.core.scatter"

local points = {}

local MOST_NODES_PER_POINT = 50
local NAN = 0 / 0

---@class lamina.strain_grid
---@field values lamina.array f64 `[row, col]`, with NaN where there is no valid point
---@field x lamina.array of each column, rising
---@field y lamina.array of each row, rising
---@field length_unit? "mm"|"px" of x and y
---@field resampled? boolean whether the values are interpolated between scattered points

---@param lines lamina.array
---@return lamina.array
local function gaps_of(lines) return lines:slice { 2, -1 } - lines:slice { 1, -2 } end

---Puts back the lines of an even lattice that have no point, as where a crack parts a specimen.
---@param lines lamina.array
---@param values lamina.array with one row for each line
---@return lamina.array lines
---@return lamina.array values
local function with_empty_lines(lines, values)
  if #lines < 3 then return lines, values end
  local gaps = gaps_of(lines)
  local single = gaps:select(gaps:lt(1.5 * gaps:min()))
  local steps = gaps / single:mean()
  local count = steps:round():sum() + 1
  local even = (steps - steps:round()):abs():max() < 0.05 and 3 * #single >= 2 * #gaps
  if not even or count == #lines or count > 4 * #lines then return lines, values end
  local all, rows = { lines[1] }, { 1 }
  for i, step in ipairs(steps:round():totable()) do
    for k = step - 1, 0, -1 do
      all[#all + 1] = lines[i + 1] - k * gaps[i] / step
      rows[#rows + 1] = k == 0 and i + 1 or #lines + 1
    end
  end
  return array.from(all),
    array.concat({ values, array.full({ 1, values:size(2) }, NAN) }):take(rows)
end

---Places points on their lattice, or returns nil and the reason why they have none.
---@param x lamina.array|table
---@param y lamina.array|table
---@param values lamina.array|table
---@return lamina.strain_grid?
---@return string? reason
function points.lattice(x, y, values)
  local columns, rows, nodes = core.lattice(x, y, values)
  if not columns then return nil, tostring(rows) end
  ---@cast rows lamina.array
  columns, nodes = with_empty_lines(columns, nodes:transpose())
  rows, nodes = with_empty_lines(rows, nodes:transpose())
  return { values = nodes, x = columns, y = rows }
end

---@param coordinates lamina.array
---@param step number
---@return lamina.array
local function lines_across(coordinates, step)
  local low, high = coordinates:min(), coordinates:max()
  return array.linspace(low, high, high > low and math.ceil((high - low) / step) + 1 or 1)
end

---Interpolates onto a grid about as fine as the points. It depends on x and y alone.
---@param x lamina.array
---@param y lamina.array
---@param values lamina.array NaN where invalid
---@return lamina.strain_grid
function points.resample(x, y, values)
  local all <close> = scatter.new(x, y, x)
  local width, height, most = x:max() - x:min(), y:max() - y:min(), MOST_NODES_PER_POINT * #x
  local step = math.max(all:spacing(), math.sqrt(width * height / most), (width + height) / most)
  local columns, rows = lines_across(x, step), lines_across(y, step)
  local valid <close> = scatter.new(x, y, values)
  local nodes = valid:sample(points.of_lines(columns, rows))[1]
  return { values = nodes:reshape { #rows, #columns }, x = columns, y = rows, resampled = true }
end

---The x and y of every node, row by row.
---@param columns lamina.array
---@param rows lamina.array
---@return lamina.array x
---@return lamina.array y
function points.of_lines(columns, rows)
  local zeros = array.zeros { #rows, #columns }
  return (zeros + columns):flatten(), (zeros + rows:reshape { #rows, 1 }):flatten()
end

---Central differences from row to row; the first and last rows have none.
---@param nodes lamina.array
---@param lines lamina.array
---@return lamina.array
local function differences(nodes, lines)
  local slopes = array.full(nodes:shape(), NAN)
  if #lines < 3 then return slopes end
  local spans = (lines:slice { 3, -1 } - lines:slice { 1, -3 }):reshape { #lines - 2, 1 }
  slopes:slice({ 2, -2 }):assign((nodes:slice { 3, -1 } - nodes:slice { 1, -3 }) / spans)
  return slopes + 0 * nodes -- an invalid point has no slope, though its neighbours be valid
end

---A function that gives the slopes along x and y of values at these points: central differences on
---a lattice, else those of a plane through the nearest points.
---@param x lamina.array
---@param y lamina.array
---@return fun(values: lamina.array): lamina.array, lamina.array
function points.slopes(x, y)
  local grid = points.lattice(x, y, array.range(1, #x))
  if not grid then
    return function(values)
      local valid <close> = scatter.new(x, y, values)
      local planes = valid:sample(x, y) + 0 * values
      return planes[2], planes[3]
    end
  end
  local numbers = grid.values:flatten()
  local held = numbers:isfinite()
  local point_of = array.where(held, numbers, #x + 1):astype "i32"
  -- A lattice of one row, whose x are the points' numbers, brings the nodes back into their order.
  local _, _, nodes = core.lattice(numbers:select(held), array.zeros { #x }, held:find())
  local node_of = nodes[1]:astype "i32"
  return function(values)
    local placed = array.concat({ values, { NAN } }):take(point_of):reshape(grid.values:shape())
    return differences(placed:transpose(), grid.x):transpose():flatten():take(node_of),
      differences(placed, grid.y):flatten():take(node_of)
  end
end

return points
