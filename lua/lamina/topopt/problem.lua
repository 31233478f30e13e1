-- A design problem: a grid of square elements with supports, load cases and passive regions.
local array = require "lamina.array"
local errors = require "lamina.errors"
local image = require "lamina.image"
local options = require "lamina.options"
local places = require "lamina.topopt.places"

local MOST_ELEMENTS = 1 << 23

---@class lamina.problem_options
---@field size [integer, integer] elements along x and y
---@field element? number their side, mm; 1 by default
---@field thickness? number mm; 1 by default
---@field modulus? number MPa; 1 by default
---@field poisson? number 0.3 by default
---@field volume? number the share of the domain to fill; 0.5 by default
---@field radius? number of the filter, in elements; a 25th of the length by default
---@field fix { at: lamina.place, axes: "x"|"y"|"xy"? }[]
---@field loads? { at: lamina.place, force: [number, number] }[] N, together in one case
---@field cases? table[] several such lists; their compliances add
---@field solid? lamina.place[]
---@field void? lamina.place[]
---@field name? string

local RULES = {
  size = { "counts", required = true },
  element = { "positive", 1 },
  thickness = { "positive", 1 },
  modulus = { "positive", 1 },
  poisson = { "number", 0.3 },
  volume = { "fraction", 0.5 },
  radius = { "positive" },
  fix = { "table", {} },
  loads = { "table" },
  cases = { "table" },
  solid = { "table", {} },
  void = { "table", {} },
  name = { "string", "Design" },
}
local SUPPORT = { at = { "string|table", required = true }, axes = { { "x", "y", "xy" }, "xy" } }
local LOAD = { at = { "string|table", required = true }, force = { "pair", required = true } }

---@class lamina.problem: lamina.problem_options
---@field width number mm
---@field height number mm
---@field fixed lamina.array u8 [node, 2]
---@field forces lamina.array [case, node, 2]
---@field held lamina.array [node]: whether it is fixed along either axis
---@field loaded lamina.array [node]: whether a force acts on it in any case
---@field low lamina.array [element]: the least density
---@field high lamina.array
local Problem = { __name = "lamina.problem" }
Problem.__index = Problem

function Problem:__tostring()
  return ("lamina.problem (%d x %d elements, %d load cases)"):format(
    self.size[1],
    self.size[2],
    #self.forces
  )
end

---A view of one value for each element as a picture, with the top row first.
---@param values lamina.array [element]
---@return lamina.array [row, col]
function Problem:picture(values) return values:reshape({ self.size[2], self.size[1] }):flip(1) end

---@param key string
---@param list table
---@return table
local function listed(key, list)
  if type(list) ~= "table" or #list == 0 and next(list) then
    error(("option '%s' must be a list, as in { { ... }, { ... } }"):format(key), 0)
  end
  return list
end

---@param what string for the message
---@param given any
---@param rules table
---@return table
local function entry(what, given, rules)
  if type(given) ~= "table" then
    error(what .. ' must be a table, as in { at = "left", ... }', 0)
  end
  return errors.labelled(what, options.read, given, rules)
end

---@param o lamina.problem
---@return lamina.array fixed [row, col, 2]
local function supports(o)
  local fixed = array.zeros({ o.size[2] + 1, o.size[1] + 1, 2 }, "u8")
  for i, given in ipairs(listed("fix", o.fix)) do
    local support = entry("support " .. i, given, SUPPORT)
    local mask = places.find("support " .. i, support.at, o, "node")
    for axis, name in ipairs { "x", "y" } do
      local held = fixed:slice({}, {}, axis)
      if support.axes:find(name) then held:assign(held:maximum(mask)) end
    end
  end
  return fixed
end

---@param o lamina.problem
---@param fixed lamina.array
---@return lamina.array forces [case, row, col, 2]
local function load_cases(o, fixed)
  if o.loads and o.cases then error("give either 'loads' or 'cases'", 0) end
  local cases = {}
  for number, loads in ipairs(listed("cases", o.cases or { o.loads })) do
    local forces, case = array.zeros(fixed:shape()), o.cases and " of case " .. number or ""
    for i, given in ipairs(listed(o.cases and "cases" or "loads", loads)) do
      local load = entry("load " .. i .. case, given, LOAD)
      local shares = places.shares(places.find("load " .. i .. case, load.at, o, "node"))
      forces = forces + shares:reshape { #shares, -1, 1 } * load.force
    end
    cases[number] = forces * fixed:eq(0)
    if not cases[number]:any() then
      error(("there is no load%s, or the supports take all of it"):format(case:gsub("of", "in")), 0)
    end
  end
  if #cases == 0 then error("there is no load: give 'loads' or 'cases'", 0) end
  return array.stack(cases)
end

---@param o lamina.problem
---@param key "solid"|"void"
---@return lamina.array mask [row, col]
local function passive(o, key)
  local all = array.zeros { o.size[2], o.size[1] }
  for i, place in ipairs(listed(key, o[key])) do
    all = all:maximum(places.find(("%s region %d"):format(key, i), place, o, "element"))
  end
  return all
end

---@param elements lamina.array [row, col], none negative
---@return lamina.array [row + 1, col + 1] the largest value round each node
local function at_nodes(elements)
  local padded = places.with_margin(elements, 0)
  local rows = padded:slice({ 1, -2 }):maximum(padded:slice { 2, -1 })
  return rows:slice({}, { 1, -2 }):maximum(rows:slice({}, { 2, -1 }))
end

---A force must reach a support by way of elements that may hold material.
---@param void lamina.array [row, col]
---@param loaded lamina.array [row + 1, col + 1]
---@param held lamina.array the same
local function check_load_paths(void, loaded, held)
  local labels = image.label(void:eq(0), { connectivity = 4 })
  local pieces = at_nodes(labels)
  local adrift = pieces:select(loaded)
  if adrift:min() == 0 then
    error("a load acts inside a void region, where there is nothing to carry it", 0)
  end
  while adrift:any() do
    local piece = adrift:max()
    if not (at_nodes(labels:eq(piece)) * held):any() then
      error("the void regions cut a load off from every support", 0)
    end
    adrift = adrift * adrift:ne(piece)
  end
end

---A grid of square elements with supports, load cases and passive regions.
---@param given lamina.problem_options
---@return lamina.problem
return function(given)
  local o = options.read(given, RULES)
  o.size = { math.tointeger(o.size[1]), math.tointeger(o.size[2]) }
  if (o.size[1] + 0.0) * o.size[2] > MOST_ELEMENTS then
    error(
      ("a design has at most %d elements, got %d x %d"):format(MOST_ELEMENTS, table.unpack(o.size)),
      0
    )
  end
  o.radius = o.radius or math.max(math.max(o.size[1], o.size[2]) / 25, 1.5)
  if o.radius <= 1 then
    error(
      ("a filter radius of %g elements reaches no neighbour: it must be above 1"):format(o.radius),
      0
    )
  end
  o.width, o.height = o.size[1] * o.element, o.size[2] * o.element
  local fixed, solid, void = supports(o), passive(o, "solid"), passive(o, "void")
  local forces = load_cases(o, fixed)
  local held, loaded = fixed:max(3), forces:ne(0):max(4):max(1)
  solid = solid * (1 - void) -- so that a solid ring is a disc less a smaller one
  if not (solid:mean() < o.volume and o.volume < 1 - void:mean()) then
    local problem =
      "a volume of %g is ruled out: with these passive regions it must lie between %.4g and %.4g"
    error(problem:format(o.volume, solid:mean(), 1 - void:mean()), 0)
  elseif void:any() and fixed:any() then
    check_load_paths(void, loaded, held)
  end
  o.fixed, o.forces = fixed:reshape { -1, 2 }, forces:reshape { #forces, -1, 2 }
  o.held, o.loaded = held:flatten(), loaded:flatten()
  o.low, o.high = solid:flatten(), 1 - void:flatten()
  return setmetatable(o, Problem)
end
