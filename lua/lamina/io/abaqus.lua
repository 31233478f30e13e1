-- The mesh of an Abaqus input file: its parts, as its instances place them, and its sets.
local Scope = require "lamina.io.abaqus_scope"
local array = require "lamina.array"
local deck = require "lamina.io.abaqus_deck"
local options = require "lamina.options"

local READ = { NODE = true, ELEMENT = true, NSET = true, ELSET = true, SURFACE = true }
local OPENING = { PART = true, INSTANCE = true, ASSEMBLY = true }

-- These make or move nodes and elements, so skipping one would give another mesh.
local REFUSED = {}
for keyword in ("NGEN NFILL NCOPY NMAP ELGEN ELCOPY IMPORT SYSTEM"):gmatch "%S+" do
  REFUSED[keyword] = true
end

---@param card lamina.abaqus_card
---@return boolean
local function is_read(card)
  if card.keyword ~= "SURFACE" then return READ[card.keyword] end
  local type = (card.parameters.TYPE or "ELEMENT"):upper()
  return (type == "ELEMENT" or type == "NODE") and not card.parameters.COMBINE
end

---@class lamina.abaqus_body
---@field card lamina.abaqus_card that opens it
---@field [integer] lamina.abaqus_card

---@param cards lamina.abaqus_card[]
---@param source lamina.mesh_source
---@return table<string, lamina.abaqus_body[]> bodies by their keyword
---@return lamina.abaqus_card[] outer the cards of no part or instance
---@return table details
local function outline(cards, source)
  local bodies, outer, open = { PART = {}, INSTANCE = {}, ASSEMBLY = {} }, {}, {}
  local skipped, types = {}, {}
  for _, card in ipairs(cards) do
    local keyword, inner = card.keyword, open[#open]
    if OPENING[keyword] then
      open[#open + 1] = { card = card }
      table.insert(bodies[keyword], open[#open])
    elseif inner and keyword == "END" .. inner.card.keyword then
      open[#open] = nil
    elseif is_read(card) then
      table.insert(inner and inner.card.keyword ~= "ASSEMBLY" and inner or outer, card)
      if keyword == "ELEMENT" then types[deck.required(card, "TYPE"):upper()] = true end
    elseif REFUSED[keyword] and (keyword ~= "SYSTEM" or card.data[1]) then
      local message = "*%s is not supported; write the file with every node and element listed"
      card.source:fail(card.place, message, card.title)
    else
      skipped["*" .. card.title] = true
    end
  end
  if open[1] then
    source:fail(#source.text, "the file ends inside *%s; it is cut short", open[#open].card.title)
  end
  local details = { skipped = next(skipped) and options.sorted_keys(skipped) }
  details.types = options.sorted_keys(types)
  return bodies, outer, details
end

---An instance's data lines are a translation, then a rotation about the axis through two points.
---@param card lamina.abaqus_card
---@return (fun(coordinates: lamina.array): lamina.array)?
local function placement(card)
  local lines = {}
  for _, data in ipairs(card.data) do
    local rows = data.source:rows(data.first, data.last, true)
    for row = 1, #rows.starts do
      local start = rows.starts[row]
      local values = rows.values:slice { start, start + rows.lengths[row] - 1 }
      lines[#lines + 1] = array.concat { values, array.zeros(7) }
    end
  end
  if not lines[1] then return end
  local shift, turn = lines[1]:slice { 1, 3 }, lines[2]
  if not turn or turn[7] == 0 then
    return function(nodes) return nodes + shift end
  end
  local origin = turn:slice { 1, 3 }
  local axis = turn:slice { 4, 6 } - origin
  if not axis:ne(0):any() then
    card.source:fail(card.place, "the axis of rotation has no length")
  end
  axis = axis / math.sqrt((axis * axis):sum())
  local x, y, z, angle = axis[1], axis[2], axis[3], math.rad(turn[7])
  local rotation = math.cos(angle) * array.from { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
    + math.sin(angle) * array.from { { 0, z, -y }, { -z, 0, x }, { y, -x, 0 } }
    + (1 - math.cos(angle)) * axis:reshape { 3, 1 } * axis
  return function(nodes) return (nodes + shift - origin):matmul(rotation) + origin end
end

---Without instances, each part stands for itself.
---@param model lamina.abaqus_model
---@param bodies table<string, lamina.abaqus_body[]>
local function read_instances(model, bodies)
  local parts = {}
  for _, part in ipairs(bodies.PART) do
    parts[deck.required(part.card, "NAME"):upper()] = part
  end
  for _, body in ipairs(bodies.INSTANCE[1] and bodies.INSTANCE or bodies.PART) do
    local card, cards = body.card, {}
    if card.keyword == "INSTANCE" then
      local part = parts[deck.required(card, "PART"):upper()]
      if not part then
        card.source:fail(card.place, "there is no part '%s'", card.parameters.PART)
      end
      table.move(part, 1, #part, 1, cards)
    end
    local scope = Scope.new(model, deck.required(card, "NAME"), placement(card))
    model.instances[scope.name:upper()] = scope
    scope:read(table.move(body, 1, #body, #cards + 1, cards))
  end
end

---@param model lamina.abaqus_model
---@param set lamina.abaqus_set
---@param name string
local function add_group(model, set, name)
  for _, members in ipairs(set.parts) do
    if set.kind == "element" then
      model.draft:add_to_group("regions", name, members:select(members:gt(0)))
      for _, segments in ipairs(Scope.nodes_of(members, model.lines)) do
        model.draft:add_to_group("edges", name, segments)
      end
    else
      model.draft:add_to_group(set.kind == "node" and "points" or "edges", name, members)
    end
  end
end

---A set of an instance takes the instance's name only where its own would be ambiguous.
---@param model lamina.abaqus_model
local function add_groups(model)
  local uses = {}
  local function key(set) return set.kind .. set.name:upper() end
  for _, entry in ipairs(model.sets) do
    uses[key(entry.set)] = (uses[key(entry.set)] or 0) + 1
  end
  for _, entry in ipairs(model.sets) do
    local set, owner = entry.set, entry.scope.name
    local name = owner and uses[key(set)] > 1 and owner .. "." .. set.name or set.name
    if not set.hidden then add_group(model, set, name) end
  end
end

local abaqus = {}

---@param head string
---@param path string
---@return boolean
function abaqus.recognise(head, path)
  if not head:find "^%s*%*" then return false end
  for keyword in ("\n" .. head:upper()):gmatch "\n[ \t]*%*(%a+)" do
    if READ[keyword] or OPENING[keyword] or keyword == "HEADING" then return true end
  end
  return path:lower():find "%.inp$" ~= nil
end

---@param source lamina.mesh_source
---@param draft lamina.mesh_draft
---@return string format
---@return table details
function abaqus.read(source, draft)
  local bodies, outer, details = outline(deck.cards(source), source)
  local model = { draft = draft, instances = {}, sets = {}, lines = {}, line_count = 0 }
  local assembly = Scope.new(model)
  for _, body in ipairs(bodies.ASSEMBLY) do
    model.instances[(body.card.parameters.NAME or ""):upper()] = assembly
  end
  read_instances(model, bodies)
  assembly:read(outer)
  add_groups(model)
  return "Abaqus input", details
end

return abaqus
