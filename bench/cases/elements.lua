-- Meshes, random fields, set-up, recovery and conduction, beside scikit-fem, SciPy and CHOLMOD.
local lamina = require "lamina"
local measure = require "bench.measure"

local array, fem, field = lamina.array, lamina.fem, lamina.field

local function rectangle(columns, rows, triangles)
  local o = { width = columns, height = rows, columns = columns, rows = rows }
  o.triangles = triangles
  return lamina.mesh.rectangle(o)
end

-- Triangles of which no two are alike.
local function scattered(columns, rows)
  local grid <close> = rectangle(columns, rows, true)
  local nodes = grid:nodes()
  local inner = nodes:reshape({ rows + 1, columns + 1, 2 }):slice({ 2, -2 }, { 2, -2 })
  inner:assign(inner + lamina.random.stream():uniform(inner:shape(), -0.2, 0.2))
  local edges = { left = grid:segments "left", right = grid:segments "right" }
  return { nodes = nodes, elements = grid:blocks(), edges = edges }
end

local function elastic(mesh)
  return fem.elastic {
    mesh = mesh,
    poisson = 0.3,
    fix = { left = "xy" },
    load = { right = { x = 1 } },
  }
end

local function thermal(mesh, in_time)
  return fem.thermal {
    mesh = mesh,
    conductivity = 0.3,
    density = in_time and 1200,
    specific_heat = in_time and 1300,
    temperature = { left = 350 },
    convection = { right = { film = 10, ambient = 293 } },
  }
end

local function points(count, columns, rows)
  return lamina.random.stream():uniform { count, 2 } * array.from { columns, rows }
end

local function on_meshes(columns, rows)
  local parts, size = scattered(columns, rows), (" %dx%d"):format(columns, rows)
  local mesh, places = lamina.mesh.new(parts), points(columns * rows, columns, rows)
  local solution = elastic(mesh):solve(1000)
  local tasks = {
    { "grid_mesh", function() rectangle(columns, rows):close() end },
    { "triangle_mesh", function() lamina.mesh.new(parts):close() end },
    { "elastic_set_up", function() elastic(mesh):close() end },
    { "stress_at_centres", function() return solution:stress "xx" end },
    { "stress_at_nodes", function() return solution:stress("xx", "nodes") end },
    { "read_at_points", function() return solution:displacement("x", places) end },
    { "steady_conduction", function() thermal(mesh):solve():close() end, repeats = 3 },
    {
      "20_steps_of_conduction",
      function() thermal(mesh, true):step(60, 20):close() end,
      repeats = 2,
    },
  }
  for _, task in ipairs(tasks) do
    task.label, task[1] = task[1]:gsub("_", " ") .. size, task[1] .. "_" .. columns
  end
  return tasks
end

local function on_fields()
  local function task(name, o)
    return { name, function() field.kl(o):close() end, label = name:gsub("_", " "), repeats = 3 }
  end
  local small, large = lamina.mesh.new(scattered(31, 23)), lamina.mesh.new(scattered(61, 47))
  return {
    task("field_on_37x23", { mesh = rectangle(37, 23), length = 4 }),
    task("field_on_1201x401", { mesh = rectangle(1201, 401), length = 30 }),
    task(
      "rough_field_on_601x401",
      { mesh = rectangle(601, 401), length = 30, kernel = "exponential" }
    ),
    task("field_on_1426_triangles", { mesh = small, length = 4 }),
    task("30_terms_on_5734_triangles", { mesh = large, length = 12, terms = 30 }),
  }
end

local MESH_TO_READINGS = [[
local side = tonumber((...))
local grid = { width = 1, height = 1, columns = side, rows = side, triangles = true }
local mesh = lamina.mesh.rectangle(grid)
local field = lamina.field.kl { mesh = mesh, length = 0.1 }
local conductivity = field:lognormal { mean = 0.3, std = 0.1 }
local body = lamina.fem.thermal {
  mesh = mesh, conductivity = conductivity, temperature = { left = 300 }, source = 1e6,
}
body:solve():temperature(lamina.random.stream():uniform { side * side, 2 })]]

return function()
  local tasks = measure.joined(on_meshes(23, 17), on_meshes(311, 203), on_fields())
  return measure.joined(
    measure.beside_peer { script = "elements_peer.py", tasks = tasks },
    measure.growth {
      "mesh, field and conduction",
      time = 10 ^ 1.5, -- of a nested dissection
      run = function(scale)
        return measure.command("-e", MESH_TO_READINGS, scale == 1 and 211 or 667)
      end,
    }
  )
end
