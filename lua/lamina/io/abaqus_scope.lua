-- One name space of an Abaqus model: an instance, or the assembly around the instances.
local Numbering = require "lamina.io.mesh_numbering"
local Source = require "lamina.io.mesh_source"
local array = require "lamina.array"
local deck = require "lamina.io.abaqus_deck"
local elements = require "lamina.io.abaqus_elements"
local scan = require "lamina.core.scan"

local LONGEST_REFERENCE = 1024 -- bytes in Assembly.Instance.name, which is taken apart dot by dot

---@class lamina.abaqus_set
---@field name string as first written
---@field kind "node"|"element"|"surface"
---@field parts lamina.array[] positions in the draft, negative for line elements; or segments
---@field internal? boolean made by Abaqus/CAE for its own use
---@field hidden? boolean

---@class lamina.abaqus_model
---@field draft lamina.mesh_draft
---@field instances table<string, lamina.abaqus_scope> by names in capitals
---@field sets { scope: lamina.abaqus_scope, set: lamina.abaqus_set }[]
---@field lines { nodes: lamina.array, positions: lamina.array }[] blocks of line elements
---@field line_count integer

---@class lamina.abaqus_scope
---@field name? string of an instance
---@field private model lamina.abaqus_model
---@field private place fun(coordinates: lamina.array): lamina.array
---@field numbering table<string, lamina.mesh_numbering>
---@field sets table<string, lamina.abaqus_set> by kind and name in capitals
local Scope = {}
Scope.__index = Scope

---@param model lamina.abaqus_model
---@param name? string
---@param place? fun(coordinates: lamina.array): lamina.array
---@return lamina.abaqus_scope
function Scope.new(model, name, place)
  local scope = { model = model, name = name, place = place, sets = {} }
  scope.numbering = { node = Numbering.new "node", element = Numbering.new "element" }
  return setmetatable(scope, Scope)
end

---The set of a name, which is made if it is new.
---@param kind "node"|"element"|"surface"
---@param name string
---@return lamina.abaqus_set
function Scope:set(kind, name)
  local key = kind .. name:upper()
  if not self.sets[key] then
    self.sets[key] = { name = name, kind = kind, parts = {} }
    table.insert(self.model.sets, { scope = self, set = self.sets[key] })
  end
  return self.sets[key]
end

---@param card lamina.abaqus_card
function Scope:read_nodes(card)
  if (card.parameters.SYSTEM or "R"):upper() ~= "R" then
    card.source:fail(card.place, "nodes must have rectangular coordinates, SYSTEM=R")
  end
  for _, data in ipairs(card.data) do
    local numbers, coordinates, origin = elements.read_nodes(data)
    local placed = self.place and self.place(coordinates) or coordinates
    local positions = self.model.draft:add_nodes(numbers, placed)
    self.numbering.node:define(numbers, positions, origin)
    if card.parameters.NSET then
      table.insert(self:set("node", card.parameters.NSET).parts, positions)
    end
  end
end

---@param card lamina.abaqus_card
function Scope:read_elements(card)
  local model, name = self.model, card.parameters.ELSET
  local width, is_line = elements.type_of(card)
  for _, data in ipairs(card.data) do
    local records, origin = elements.read_elements(data, width)
    local numbers = records:slice({}, 1)
    local nodes = self.numbering.node:find(records:slice({}, { 2, -1 }), origin)
    local positions
    if is_line then
      positions = -array.range(model.line_count + 1, model.line_count + #numbers)
      model.line_count = model.line_count + #numbers
      local ends_first = width == 3 and nodes:take({ 1, 3, 2 }, 2) or nodes
      table.insert(model.lines, { nodes = ends_first, positions = positions })
    else
      positions = model.draft:add_elements(numbers, nodes, origin)
    end
    self.numbering.element:define(numbers, positions, origin)
    if name then table.insert(self:set("element", name).parts, positions) end
  end
end

---What a cell names: a number or a set, perhaps after the names of the assembly and an instance.
---@param kind string "node" or "element"
---@param cell string
---@param source lamina.mesh_source
---@param place integer
---@return lamina.array positions
---@return lamina.abaqus_set? set
function Scope:resolve(kind, cell, source, place)
  local set = self.sets[kind .. cell:upper()]
  if set then
    set.parts = { set.parts[1] and self.model.draft.distinct(array.concat(set.parts)) }
    return set.parts[1] or array.zeros(0), set
  end
  if cell:find "^%d+$" then
    local origin = { source = source, places = array.from { place } }
    return self.numbering[kind]:find(array.from { tonumber(cell) }, origin):astype "f64"
  end
  local prefix, rest = cell:match "^([^.]+)%.(.+)"
  local owner = prefix and #cell <= LONGEST_REFERENCE and self.model.instances[prefix:upper()]
  if not owner then source:fail(place, "there is no %s set '%.80s'", kind, cell) end
  ---@cast owner lamina.abaqus_scope
  return owner:resolve(kind, rest, source, place)
end

---@param rows lamina.mesh_rows each a first number, a last and perhaps a step
---@param numbering lamina.mesh_numbering
---@param parts lamina.array[]
local function generate(rows, numbering, parts)
  local rule = "GENERATE takes a first number, a last one that is no smaller, and a step"
  Source.refuse(rows, rows.lengths:lt(2):maximum(rows.lengths:gt(3)), rule)
  for row = 1, #rows.starts do
    local start, origin =
      rows.starts[row], { source = rows.source, places = rows.places:slice { row, row } }
    local step = rows.lengths[row] == 3 and rows.values[start + 2] or 1
    local first, last = rows.values[start], rows.values[start + 1]
    if last < first or step < 1 then rows.source:fail(origin.places[1], rule) end
    parts[#parts + 1] = numbering:between(first, last, step, origin)
  end
end

---@param card lamina.abaqus_card *NSET or *ELSET
function Scope:read_set(card)
  local kind, instance = card.keyword == "NSET" and "node" or "element", card.parameters.INSTANCE
  local set = self:set(kind, deck.required(card, card.keyword))
  local owner = instance and self.model.instances[instance:upper()] or not instance and self
  if not owner then card.source:fail(card.place, "there is no instance '%s'", instance) end
  ---@cast owner lamina.abaqus_scope
  set.internal = card.parameters.INTERNAL ~= nil
  if kind == "node" and card.parameters.ELSET then
    local members = owner:resolve("element", card.parameters.ELSET, card.source, card.place)
    for _, nodes in ipairs(Scope.nodes_of(members, self.model.draft.blocks, self.model.lines)) do
      table.insert(set.parts, nodes:flatten():astype "f64")
    end
  end
  for _, data in ipairs(card.data) do
    owner:read_members(set, data, card.parameters.GENERATE ~= nil)
  end
end

---@param set lamina.abaqus_set
---@param data lamina.abaqus_data
---@param generated boolean
function Scope:read_members(set, data, generated)
  local source, numbering = data.source, self.numbering[set.kind]
  if generated then
    return generate(source:rows(data.first, data.last, true), numbering, set.parts)
  end
  if source.text:sub(data.first, data.last):find "[^%d%s,]" then
    for _, line in ipairs(deck.lines(data)) do
      for _, cell in ipairs(line.cells) do
        local members = self:resolve(set.kind, cell, source, line.place) -- may renew set.parts
        table.insert(set.parts, members)
      end
    end
    return
  end
  local rows = source:rows(data.first, data.last, true)
  if #rows.values == 0 then return end
  local row_of = scan.match(rows.starts, array.range(1, #rows.values)):gt(0):cumsum()
  local origin = { source = source, places = rows.places:take(row_of) }
  table.insert(set.parts, numbering:find(rows.values, origin):astype "f64")
end

---The node lists of those elements that lie in the blocks.
---@param members lamina.array positions
---@param ... { nodes: lamina.array, positions: lamina.array }[] lists of blocks
---@return lamina.array[] nodes [element, node], for each block with a member
function Scope.nodes_of(members, ...)
  local found = {}
  for _, blocks in ipairs { ... } do
    for _, block in ipairs(blocks) do
      local rows = members * (block.positions[1] > 0 and 1 or -1) - math.abs(block.positions[1]) + 1
      rows = rows:select(rows:ge(1) * rows:le(#block.nodes))
      if #rows > 0 then found[#found + 1] = block.nodes:take(rows) end
    end
  end
  return found
end

---@param surface lamina.abaqus_set
---@param line { cells: string[], place: integer }
---@param source lamina.mesh_source
function Scope:add_faces(surface, line, source)
  local members, set = self:resolve("element", line.cells[1], source, line.place)
  local label, blocks = line.cells[2], self.model.draft.blocks
  local face = label and math.tointeger(tonumber(label:match "^[SsEe](%d)$")) or 0
  if set then set.hidden = set.internal end
  for _, nodes in ipairs(Scope.nodes_of(members, blocks)) do
    local segments = label and elements.face(nodes, face)
      or not label and elements.free_faces(nodes, blocks)
    if not segments then source:fail(line.place, "'%s' has no edge %s", line.cells[1], label) end
    table.insert(surface.parts, segments)
  end
end

---@param card lamina.abaqus_card
function Scope:read_surface(card)
  local of_nodes = (card.parameters.TYPE or ""):upper() == "NODE"
  local surface = self:set(of_nodes and "node" or "surface", deck.required(card, "NAME"))
  for _, data in ipairs(card.data) do
    for _, line in ipairs(deck.lines(data)) do
      if of_nodes then
        local nodes = self:resolve("node", line.cells[1], data.source, line.place)
        table.insert(surface.parts, nodes)
      else
        self:add_faces(surface, line, data.source)
      end
    end
  end
end

local PASSES = {
  { NODE = Scope.read_nodes },
  { ELEMENT = Scope.read_elements },
  { NSET = Scope.read_set, ELSET = Scope.read_set },
  { SURFACE = Scope.read_surface },
}

---A deck may use a node or an element before it defines it.
---@param cards lamina.abaqus_card[]
function Scope:read(cards)
  for _, readers in ipairs(PASSES) do
    for _, card in ipairs(cards) do
      if readers[card.keyword] then readers[card.keyword](self, card) end
    end
  end
end

return Scope
