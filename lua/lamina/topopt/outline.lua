-- From densities to a part that can be made: a smooth outline, as SVG and as an extruded solid.
local array = require "lamina.array"
local check = require "lamina.topopt.check"
local image = require "lamina.image"
local places = require "lamina.topopt.places"
local stats = require "lamina.stats"
local stl = require "lamina.core.stl"

local NODES = 40000 -- a coarser design is interpolated to about so many
local MOST_REFINEMENT = 4
local SMOOTHING = 0.6 -- elements; with less, the grid shows as ripples on slanting edges
local LEVELS = { 0.2, 0.7 }

---@class lamina.outline
---@field polygons lamina.array[] [corner, 2] in mm, y up; holes run clockwise
---@field area number mm²
---@field pieces integer
---@field carries boolean whether every load meets the part
---@field private problem lamina.problem
---@field private values lamina.array [row, col] at the nodes
---@field private level number
---@field private spacing number
local Outline = {}
Outline.__index = Outline

---The outline as a drawing.
---@return string svg at its true size
function Outline:svg()
  local width, height = self.problem.width, self.problem.height
  local paths = {}
  for i, polygon in ipairs(self.polygons) do
    local corners = (polygon * { 1, -1 } + { 0, height }):totable()
    for k, corner in ipairs(corners) do
      corners[k] = ("%.6g,%.6g"):format(corner[1], corner[2])
    end
    paths[i] = "M" .. table.concat(corners, " ") .. "Z"
  end
  local page =
    '<svg xmlns="http://www.w3.org/2000/svg" width="%gmm" height="%gmm" viewBox="0 0 %g %g">\n\z
    <path fill-rule="evenodd" d="%s"/>\n</svg>\n'
  return page:format(width, height, width, height, table.concat(paths, "\n"))
end

---The outline, extruded to the problem's thickness.
---@return string bytes of a binary STL file, in mm
function Outline:stl()
  return stl.extrude(
    self.values,
    { level = self.level, spacing = self.spacing, thickness = self.problem.thickness }
  )
end

---@param count integer of elements
---@param refinement integer
---@return lamina.array weights [element, node]
local function smoothing(count, refinement)
  local apart = array.range(0.5, count):reshape { -1, 1 }
    - array.range(0, count * refinement) / refinement
  local weights = (-(apart / SMOOTHING) ^ 2 / 2):maximum(-60):exp()
  return weights / weights:sum(1)
end

---Clears the regions that no support holds.
---@param problem lamina.problem
---@param values lamina.array [row, col]
---@param level number
---@param refinement integer
---@return integer pieces that are left
---@return boolean carries
local function drop_loose_pieces(problem, values, level, refinement)
  local labels, regions = image.regions(values:gt(level), { connectivity = 4 })
  local function at_nodes(fine)
    return fine:slice({ 1, -1, refinement }, { 1, -1, refinement }):flatten()
  end
  local supported, is_held = at_nodes(labels):select(problem.held), { 0 }
  for label = 1, #regions do
    is_held[label + 1] = supported:eq(label):any() and 1 or 0
  end
  local held = array.from(is_held)
  local part = held:take(labels:flatten() + 1):reshape(values:shape())
  values:assign(values * (labels:eq(0) + part))
  -- A load on the edge of a hole may lie just outside the smoothed outline.
  local near = image.gaussian(part, { sigma = refinement / 2 }):gt(0.1)
  return math.floor(held:sum()), at_nodes(near):select(problem.loaded):all()
end

---A drawing needs no corners within a straight side.
---@param points lamina.array [corner, 2]
---@return lamina.array
local function corners_of(points)
  local function shifted(by)
    local from_zero = (array.range(0, #points - 1) + by) % #points
    return points:take(from_zero + 1)
  end
  points = points:take((shifted(1) - points):abs():max(2):gt(0):find())
  local turn = (points - shifted(-1)) * (shifted(1) - points):flip(2)
  return points:take(turn:slice({}, 1):ne(turn:slice({}, 2)):find())
end

---The smooth outline of a design, for SVG and STL files.
---@param problem lamina.problem
---@param density lamina.array [element]
---@return lamina.outline
return function(problem, density)
  check.problem(problem)
  check.elements("the density", density, problem)
  local columns, rows = table.unpack(problem.size)
  local refinement =
    math.max(1, math.min(math.floor(math.sqrt(NODES / (columns * rows))), MOST_REFINEMENT))
  local values = smoothing(rows, refinement)
    :transpose()
    :matmul(density:reshape { rows, columns })
    :matmul(smoothing(columns, refinement))
  -- The level at which the part has the design's volume.
  local level = math.max(LEVELS[1], math.min(stats.quantile(values, 1 - density:mean()), LEVELS[2]))
  local pieces, carries = drop_loose_pieces(problem, values, level, refinement)
  local spacing, polygons, area = problem.element / refinement, {}, 0
  -- A cliff round the domain puts the contours on its sides.
  for i, contour in ipairs(image.contours(places.with_margin(values, -1e30), level)) do
    local points = ((contour.points - 2) * spacing):clip(0, { problem.width, problem.height })
    polygons[i], area = corners_of(points), area + contour.area * spacing ^ 2
  end
  return setmetatable({
    polygons = polygons,
    area = area,
    pieces = pieces,
    carries = carries,
    problem = problem,
    values = values,
    level = level,
    spacing = spacing,
  }, Outline)
end
