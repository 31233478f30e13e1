-- A design problem's two solvers: multigrid for one design after another, and the ensemble solver
-- for one design in many materials.
local core = require "lamina.core.topopt"
local fem = require "lamina.fem"
local mesh = require "lamina.mesh"

---The options of `fem.elastic` that describe a material.
---@alias lamina.law { poisson: number?, material: table? }

local analysis = {}

---@param problem lamina.problem
---@return lamina.mesh
function analysis.mesh(problem)
  local columns, rows = table.unpack(problem.size)
  return mesh.rectangle {
    width = problem.width,
    height = problem.height,
    columns = columns,
    rows = rows,
  }
end

---@param problem lamina.problem
---@param law lamina.law
---@return lamina.elastic
function analysis.solver(problem, law)
  local grid <close> = analysis.mesh(problem)
  local points, fix, cases = {}, {}, {}
  for axis, name in ipairs { "x", "y" } do
    points[name], fix[name] = problem.fixed:slice({}, axis):find(), name
  end
  for i = 1, #problem.forces do
    cases[i] = { load = problem.forces[i] }
  end
  local held <close> = mesh.new { nodes = grid:nodes(), elements = grid:blocks(), points = points }
  return fem.elastic {
    mesh = held,
    poisson = law.poisson,
    material = law.material,
    thickness = problem.thickness,
    fix = fix,
    cases = cases,
  }
end

---@param problem lamina.problem
---@param law? lamina.law the problem's own by default
---@return lamina.design_grid
function analysis.grid(problem, law)
  law = law or { poisson = problem.poisson }
  local square <close> = mesh.rectangle { width = 1, height = 1, columns = 1, rows = 1 }
  local one <close> = fem.elastic {
    mesh = square,
    poisson = law.poisson,
    material = law.material,
    thickness = problem.thickness,
    fix = { left = "xy" },
  }
  return core.grid {
    columns = problem.size[1],
    rows = problem.size[2],
    matrix = one:matrix(1),
    fixed = problem.fixed,
    loads = problem.forces,
  }
end

return analysis
