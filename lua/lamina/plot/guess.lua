-- The figure that shows a value best, for `show` and `save`.
local array = require "lamina.array"
local data = require "lamina.plot.data"
local options = require "lamina.options"
local plot = require "lamina.plot"

---@class lamina.show_options
---@field mesh? lamina.mesh a grid, to show one value for each of its elements as a map
---@field quantity? string of a strain field or a correlation; "eyy" by default
---@field frame? integer of a recording or of `[frame, row, col]`; the last by default
---@field title? string
---@field label? string of the values
---@field range? number[] the lowest and the highest value to show
---@field colours? string "sequential", "thermal", "diverging" or "grey"

local RULES = {
  mesh = { "lamina.mesh" },
  quantity = { "string" },
  frame = { "count" },
  title = { "string" },
  label = { "string" },
  range = { "range" },
  colours = { "string" },
}

---@param o lamina.show_options
---@param heatmap table the options that the kind of value suggests
---@return lamina.figure
local function map(o, heatmap)
  return plot.heatmap(options.join({ aspect = "equal" }, heatmap, {
    title = o.title,
    label = o.label,
    range = o.range,
    colours = o.colours,
  }))
end

---@param values lamina.array [element]
---@param o lamina.show_options
---@return lamina.figure
local function on_mesh(values, o)
  if not o.mesh:shape() then
    error("only a grid can be drawn; lamina.io.save_vtu writes any mesh for ParaView", 0)
  end
  local grid, nodes = o.mesh:grid(values), o.mesh:nodes()
  if grid:rank() == 3 then grid = grid[o.frame or #grid] end
  local function span(axis) return { nodes:slice({}, axis):min(), nodes:slice({}, axis):max() } end
  local heatmap = { values = grid, origin = "lower", x_axis = "Column", y_axis = "Row" }
  local rows, columns = grid:size(1), grid:size(2)
  if #nodes == (rows + 1) * (columns + 1) then
    local lattice = nodes:reshape { rows + 1, columns + 1, 2 }
    local x, y = lattice:slice(1, {}, 1), lattice:slice({}, 1, 2)
    local area = (span(1)[2] - span(1)[1]) * (span(2)[2] - span(2)[1])
    if math.abs(o.mesh:area() / area - 1) < 1e-9 then -- It fills its box, so it is a rectangle.
      heatmap.x, heatmap.y, heatmap.x_axis, heatmap.y_axis = x, y, "x (mm)", "y (mm)"
    end
  end
  return map(o, heatmap)
end

---@param values lamina.array
---@param o lamina.show_options
---@return lamina.figure
local function of_array(values, o)
  if o.mesh then return on_mesh(values, o) end
  if values:rank() == 1 then
    return plot.line { y = values, title = o.title, y_axis = { label = o.label, range = o.range } }
  end
  if values:rank() > 3 then error("an array to draw has 1 to 3 axes, got " .. values:rank(), 0) end
  if values:rank() == 3 then values = values[o.frame or #values] end
  local is_strip = math.abs(math.log(values:size(1) / values:size(2))) > math.log(8)
  return map(o, { values = values, aspect = is_strip and "auto" or "equal" })
end

---@param mesh lamina.mesh
---@param o lamina.show_options
---@return lamina.figure
local function of_mesh(mesh, o)
  local figure = plot.figure { title = o.title, aspect = "equal", x = "x (mm)", y = "y (mm)" }
  local function add(points, label)
    figure:scatter { x = points:slice({}, 1), y = points:slice({}, 2), label = label }
  end
  if #mesh:regions() == 0 then add(mesh:centres()) end
  for _, name in ipairs(mesh:regions()) do
    add(mesh:centres():take(mesh:region(name)), name)
  end
  return figure
end

---@param grid lamina.strain_grid
---@param o lamina.show_options
---@return lamina.figure
local function of_strain_grid(grid, o)
  return map(o, {
    values = grid.values,
    label = o.quantity,
    x = data.edges_round(grid.x),
    y = data.edges_round(grid.y),
    x_axis = { label = "x", unit = grid.length_unit },
    y_axis = { label = "y", unit = grid.length_unit },
  })
end

---@param subject table
---@param o lamina.show_options
---@return lamina.figure?
local function of_table(subject, o)
  if subject.kind == "field" then
    o.quantity = o.quantity or subject.names[1]
    return of_strain_grid(subject:grid(o.quantity), o)
  elseif subject.chunks then
    local frame = o.frame or subject.frames
    return map(
      o,
      { values = subject:read(frame, frame)[1], unit = subject.unit, colours = "thermal" }
    )
  elseif array.is(subject.values) and subject.x and subject.y then
    return of_strain_grid(subject, o)
  elseif array.is(subject[o.quantity or "eyy"]) then
    o.label = o.label or o.quantity or "eyy"
    return of_array(subject[o.quantity or "eyy"], o)
  elseif subject[1] then
    return of_array(array.from(subject), o)
  end
end

---@param subject any
---@param given? lamina.show_options
---@return lamina.figure|lamina.grid
return function(subject, given)
  local o, class = options.read(given, RULES), options.class_of(subject)
  if class == "lamina.figure" or class == "lamina.grid" then
    if next(o) then error("a figure is drawn as it is, and takes no options", 0) end
    return subject
  end
  if class == "lamina.array" then return of_array(subject, o) end
  if class == "lamina.mesh" then return of_mesh(subject, o) end
  if class == "lamina.histogram" then
    return plot.histogram {
      histogram = subject,
      title = o.title,
      x_axis = { label = o.label, range = o.range },
    }
  end
  if class == "lamina.field" then
    if not o.mesh then
      error("a random field needs its mesh, as in show(field, { mesh = mesh })", 0)
    end
    return on_mesh(subject:gaussian(), o)
  end
  local rule =
    "cannot draw a %s; give an array, a histogram, a mesh, a field, a recording or a figure"
  return type(subject) == "table" and of_table(subject, o) or error(rule:format(class), 0)
end
