-- From densities to a part that can be made: a smooth outline, as SVG and as an extruded solid.
local array = require "lamina.array"
local check = require "lamina.topopt.check"
local image = require "lamina.image"
local stats = require "lamina.stats"
local stl = require "lamina.core.stl"

local NODES = 40000 -- a coarser design is interpolated to about so many
local MOST_REFINEMENT = 4
local SMOOTHING = 0.45 -- elements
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
  local width, height =
    self.problem.size[1] * self.problem.element, self.problem.size[2] * self.problem.element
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
  local labels, regions = image.regions(values:gt(level), { connectivity = 4 })
  local at_nodes = labels:slice({ 1, -1, refinement }, { 1, -1, refinement }):flatten()
  local held, pieces = array.zeros(#regions + 1), 0
  for label = 1, #regions do
    held[label + 1] = at_nodes:select(problem.fixed:max(2)):eq(label):any() and 1 or 0
    pieces = pieces + math.tointeger(held[label + 1])
  end
  local adrift = labels:gt(0):flatten() * held:take(labels:flatten() + 1):eq(0)
  values = array.where(adrift:reshape(values:shape()), 0, values)
  local spacing, polygons, area = problem.element / refinement, {}, 0
  for i, contour in ipairs(image.contours(values, level)) do
    polygons[i] = ((contour.points - 1) * spacing):clip(
      0,
      array.from(problem.size) * problem.element
    )
    local next_corner = array.concat { polygons[i]:slice { 2, -1 }, polygons[i]:slice { 1, 1 } }
    area = area + ((polygons[i] * next_corner:flip(2)):sum(1) * { 0.5, -0.5 }):sum()
  end
  return setmetatable({
    polygons = polygons,
    area = area,
    pieces = pieces,
    carries = held:take(at_nodes:select(problem.forces:abs():sum(3):sum(1)) + 1):all(),
    problem = problem,
    values = values,
    level = level,
    spacing = spacing,
  }, Outline)
end
