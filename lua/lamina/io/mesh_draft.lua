-- Gathers nodes, elements and groups as a file gives them, and makes a mesh of them.
local array = require "lamina.array"
local errors = require "lamina.errors"
local scan = require "lamina.core.scan"

---@class lamina.draft_block: lamina.mesh_origin
---@field nodes lamina.array [element, node], positions among the draft's nodes
---@field numbers lamina.array the file's
---@field positions lamina.array among the draft's elements

---@class lamina.mesh_draft
---@field path string
---@field blocks lamina.draft_block[]
---@field private coordinates lamina.array[]
---@field private numbers lamina.array[]
---@field private nodes integer
---@field private elements integer
---@field private groups table<string, table<string, lamina.array[]>>
local Draft = {}
Draft.__index = Draft

---@param path string
---@return lamina.mesh_draft
function Draft.new(path)
  local draft = { path = path, coordinates = {}, numbers = {}, nodes = 0 }
  draft.blocks, draft.elements, draft.groups = {}, 0, { regions = {}, edges = {}, points = {} }
  return setmetatable(draft, Draft)
end

---@param numbers lamina.array
---@param coordinates lamina.array [node, 3]
---@return lamina.array positions
function Draft:add_nodes(numbers, coordinates)
  table.insert(self.numbers, numbers:astype "i32")
  table.insert(self.coordinates, coordinates)
  self.nodes = self.nodes + #numbers
  return array.range(self.nodes - #numbers + 1, self.nodes)
end

---@param numbers lamina.array
---@param nodes lamina.array [element, node], as positions
---@param origin lamina.mesh_origin
---@return lamina.array positions
function Draft:add_elements(numbers, nodes, origin)
  local block = { numbers = numbers, nodes = nodes, source = origin.source, places = origin.places }
  block.positions = array.range(self.elements + 1, self.elements + #numbers)
  self.elements = self.elements + #numbers
  table.insert(self.blocks, block)
  return block.positions
end

---@param kind "regions"|"edges"|"points"
---@param name string
---@param members lamina.array positions of elements, of segments' nodes, or of nodes
function Draft:add_to_group(kind, name, members)
  if #members == 0 then return end
  self.groups[kind][name] = self.groups[kind][name] or {}
  table.insert(self.groups[kind][name], members:astype "i32")
end

---@param rows lamina.array
---@return lamina.array rows without repeats, in their order
function Draft.distinct(rows)
  if #rows == 0 then return rows end
  return rows:take(scan.match(rows, rows):eq(array.range(1, #rows)):find())
end

---@param blocks lamina.draft_block[]
---@param key string
---@return lamina.array
local function joined(blocks, key)
  local parts = {}
  for i, block in ipairs(blocks) do
    parts[i] = key == "nodes" and block.nodes:flatten() or block[key]
  end
  return array.concat(parts)
end

---@private
---@return lamina.draft_block[][] kinds the blocks of each node count, in order of first appearance
---@return lamina.draft_block[] ordered all of those, one after another
function Draft:by_kind()
  local kinds, of_width, ordered = {}, {}, {}
  for _, block in ipairs(self.blocks) do
    local width = block.nodes:size(2)
    if not of_width[width] then
      of_width[width] = {}
      table.insert(kinds, of_width[width])
    end
    table.insert(of_width[width], block)
  end
  for _, blocks in ipairs(kinds) do
    table.move(blocks, 1, #blocks, #ordered + 1, ordered)
  end
  return kinds, ordered
end

---@private
---@param kept lamina.array positions of nodes
---@return lamina.array [node, 2]
function Draft:plane(kept)
  local nodes = array.concat(self.coordinates):take(kept)
  local low, high = nodes:min(1), nodes:max(1)
  local extent = (high - low) --[[@as lamina.array]]
  if extent[3] > 1e-6 * math.max(extent[1], extent[2]) then
    local message = "%s: the mesh must lie in a plane of constant z, but z runs from %g to %g"
    error(message:format(self.path, low[3], high[3]), 0)
  end
  return nodes:slice({}, { 1, 2 })
end

---A group in the mesh's numbers, without what lies off the mesh.
---@private
---@param kind string
---@param numbers lamina.array for each position, or 0
---@param outside string[] receives the names of groups that have nothing on the mesh
---@return table<string, lamina.array>
function Draft:renumbered(kind, numbers, outside)
  local groups = {}
  for name, parts in pairs(self.groups[kind]) do
    local members = array.concat(parts)
    members = numbers:take(members:flatten()):reshape(members:shape())
    local least = members:rank() == 2 and members:min(2) or members --[[@as lamina.array]]
    members = Draft.distinct(members:take(least:gt(0):find()))
    if #members > 0 then
      groups[name] = members
    else
      outside[#outside + 1] = name
    end
  end
  table.sort(outside)
  return groups
end

---Raises the mesh's complaint in the file's numbers, at the line of the first element that it
---names.
---@private
---@param problem string
---@param ordered lamina.draft_block[]
---@param node_numbers lamina.array
function Draft:blame(problem, ordered, node_numbers)
  local numbers = { element = joined(ordered, "numbers"), node = node_numbers }
  local element = tonumber(problem:match "elements? (%d+)")
  for what, list in pairs(numbers) do
    local function renumber(digits) return ("%.0f"):format(list:get(tonumber(digits))) end
    local function in_phrase(phrase) return (phrase:gsub("%d+", renumber)) end
    problem = problem:gsub(what .. "s %d+ and %d+", in_phrase):gsub(what .. " %d+", in_phrase)
  end
  problem = errors.cause(problem)
  for _, block in ipairs(element and ordered or {}) do
    if element <= #block.numbers then block.source:fail(block.places[element], "%s", problem) end
    element = element - #block.numbers
  end
  error(("%s: %s"):format(self.path, problem), 0)
end

---Nodes of no element, such as the centres of arcs, are left out: nothing would hold them.
---@param scale number mm in the file's unit
---@param details table receives what was left out
---@return table content the fields of a `lamina.mesh_file` that every format has
function Draft:finish(scale, details)
  if self.elements == 0 then error(self.path .. " has no triangles or quadrilaterals", 0) end
  local kinds, ordered = self:by_kind()
  local used = scan.match(joined(ordered, "nodes"), array.range(1, self.nodes)):gt(0)
  local kept, node_of = used:find(), (used:cumsum() * used):astype "i32"
  local element_of = scan.match(joined(ordered, "positions"), array.range(1, self.elements))
  local elements, outside = {}, {}
  for i, blocks in ipairs(kinds) do
    elements[i] = node_of:take(joined(blocks, "nodes")):reshape { -1, blocks[1].nodes:size(2) }
  end
  local made, mesh = pcall(require("lamina.mesh").new, {
    nodes = self:plane(kept) * scale,
    elements = elements,
    regions = self:renumbered("regions", element_of, outside),
    edges = self:renumbered("edges", node_of, outside),
    points = self:renumbered("points", node_of, outside),
  })
  local node_numbers = array.concat(self.numbers):take(kept)
  if not made then self:blame(tostring(mesh), ordered, node_numbers) end
  details.unused_nodes = #kept < self.nodes and self.nodes - #kept or nil
  details.unused_groups = outside[1] and outside
  return {
    mesh = mesh,
    node_numbers = node_numbers,
    element_numbers = joined(ordered, "numbers"):astype "i32",
    details = details,
  }
end

return Draft
