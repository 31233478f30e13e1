-- The problem that `lamina design` is asked to solve: a built-in one or the user's own, with the
-- changes that the options make to it.
local options = require "lamina.options"
local script = require "lamina.script"
local topopt = require "lamina.topopt"

local EXAMPLE = '{ size = { 60, 20 }, fix = { { at = "left" } }, loads = { ... } }'
local CHANGES = { "size", "element", "thickness", "volume", "radius", "force" }
local PRESETS = { mbb = topopt.mbb, cantilever = topopt.cantilever }
local GRID = {
  size = { "counts", required = true },
  element = { "positive", 1 },
  radius = { "positive" },
}

---Places are in mm, so a new size or element of a user's problem refines the same domain.
---@param own table
---@param o lamina.design_options
---@return table grid the new size, element and radius
local function regrid(own, o)
  local old = options.read({ size = own.size, element = own.element, radius = own.radius }, GRID)
  local ratio = o.size and o.size[1] / old.size[1] or old.element / o.element
  local size = o.size or {}
  for axis, count in ipairs(old.size) do
    size[axis] = size[axis] or math.floor(ratio * count + 0.5)
    if o.size and math.abs(size[axis] - ratio * count) > 1e-9 then
      error(
        ("option 'size' must keep the problem's shape, %d by %d"):format(table.unpack(old.size)),
        0
      )
    elseif o.element and math.abs(size[axis] * o.element / (count * old.element) - 1) > 1e-6 then
      local width, height = old.size[1] * old.element, old.size[2] * old.element
      error(
        ("option 'element' must fill the problem's %g x %g mm with %s elements"):format(
          width,
          height,
          o.size and "the given number of" or "whole"
        ),
        0
      )
    end
  end
  return { size = size, element = old.element / ratio, radius = old.radius and old.radius * ratio }
end

---@param o lamina.design_options
---@return lamina.problem
return function(o)
  local changes, name = {}, o.problem
  for _, key in ipairs(CHANGES) do
    changes[key] = o[key]
  end
  local preset = type(name) == "string" and PRESETS[name:lower()]
  if preset then return preset(changes) end
  if type(name) == "string" and not name:find "[./]" then
    error(("unknown problem '%s': give mbb, cantilever or a Lua file"):format(name), 0)
  elseif o.force then
    error("option 'force' is for mbb and cantilever; other problems state their loads", 0)
  end
  local own = type(name) == "string" and script.load(name, EXAMPLE) or name --[[@as table]]
  local grid = (o.size or o.element) and regrid(own, o) or {}
  return topopt.problem(options.join(own, grid, changes))
end
