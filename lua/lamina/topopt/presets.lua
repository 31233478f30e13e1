-- The two problems that every optimiser is tried on. Each takes a problem's options in place of its
-- own, and a `force` in N.
local options = require "lamina.options"
local problem = require "lamina.topopt.problem"

---@class lamina.preset_options
---@field size? [integer, integer] elements along x and y
---@field force? number N; 1 by default
---@field element? number their side, mm; 1 by default
---@field thickness? number mm; 1 by default
---@field modulus? number MPa; 1 by default
---@field poisson? number 0.3 by default
---@field volume? number the share of the domain to fill; 0.5 by default
---@field radius? number of the filter, in elements
---@field solid? lamina.place[]
---@field void? lamina.place[]
---@field name? string

local presets = {}

---@param given? table
---@param defaults table
---@param describe fun(o: table, width: number, height: number, force: number[])
---@return lamina.problem
local function preset(given, defaults, describe)
  local o = options.join(defaults, given or {})
  local own = options.read({ size = o.size, element = o.element, force = o.force }, {
    size = { "counts" },
    element = { "positive", 1 },
    force = { "positive", 1 },
  })
  o.force = nil
  describe(o, own.size[1] * own.element, own.size[2] * own.element, { 0, -own.force })
  return problem(o)
end

---Half of a beam on two rollers with a load in the middle, as in "Efficient topology optimization
---in MATLAB using 88 lines of code".
---@param given? lamina.preset_options
---@return lamina.problem
function presets.mbb(given)
  return preset(
    given,
    { size = { 60, 20 }, name = "Half MBB beam" },
    function(o, width, height, force)
      o.fix = { { at = "left", axes = "x" }, { at = { x = width, y = 0 }, axes = "y" } }
      o.loads = { { at = { x = 0, y = height }, force = force } }
    end
  )
end

---A beam that is clamped on the left, with a load in the middle of its right side.
---@param given? lamina.preset_options
---@return lamina.problem
function presets.cantilever(given)
  return preset(given, { size = { 80, 40 }, name = "Cantilever" }, function(o, width, height, force)
    local reach = 0.51 * height / o.size[2] -- one node, or the two next to the middle
    o.fix = { { at = "left" } }
    o.loads =
      { { at = { x = width, y = { height / 2 - reach, height / 2 + reach } }, force = force } }
  end)
end

return presets
