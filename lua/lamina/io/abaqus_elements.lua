-- Abaqus's nodes and elements: their data lines, types and faces.
local Source = require "lamina.io.mesh_source"
local array = require "lamina.array"
local deck = require "lamina.io.abaqus_deck"
local scan = require "lamina.core.scan"

-- The digit after a family's name counts the nodes. Plane ones are in Gmsh's order.
local PLANE =
  { "CPS", "CPE", "CAX", "DC2D", "DCC2D", "DCAX", "AC2D", "M3D", "R3D", "STRI", "DS", "S" }
local LINES = { ["T[23]D2"] = 2, ["T[23]D3"] = 3, ["B[23]1"] = 2, ["B[23]2"] = 3 }
local CORNERS = { [3] = 3, [4] = 4, [6] = 3, [8] = 4, [9] = 4 }

local elements = {}

---@param card lamina.abaqus_card
---@return integer nodes
---@return boolean is_line
function elements.type_of(card)
  local type = deck.required(card, "TYPE"):upper()
  for _, family in ipairs(PLANE) do
    local nodes = tonumber(type:match("^" .. family .. "(%d)%a*5?$") or "0", 10)
    if CORNERS[nodes] then return nodes, false end
  end
  for family, nodes in pairs(LINES) do
    if type:find("^" .. family .. "%a*$") then return nodes, true end
  end
  local cause = type:find "C3D" and "is three-dimensional" or "is not supported"
  local rule = "a mesh has triangles and quadrilaterals, such as CPS3 or CPE8R"
  error(card.source:complaint(card.place, "element type %s %s; %s", type, cause, rule), 0)
end

---Coordinates that a line leaves out are 0.
---@param data lamina.abaqus_data
---@return lamina.array numbers
---@return lamina.array coordinates [node, 3]
---@return lamina.mesh_origin
function elements.read_nodes(data)
  local rows = data.source:rows(data.first, data.last, true)
  local faults = rows.lengths:lt(2):maximum(rows.lengths:gt(7))
  Source.refuse(rows, faults, "expected a node's number and its coordinates")
  local padded = array.concat { rows.values, { 0, 0 } }
  local given = rows.lengths:reshape({ -1, 1 }):gt { 1, 2, 3 }
  return rows.values:take(rows.starts), Source.gather(padded, rows.starts + 1, 3) * given, rows
end

---An element may run over several lines, but begins one.
---@param data lamina.abaqus_data
---@param width integer nodes of each element
---@return lamina.array records [element, 1 + node]
---@return lamina.mesh_origin
function elements.read_elements(data, width)
  local rows = data.source:rows(data.first, data.last, true)
  local filled = (rows.starts - 1) % (width + 1)
  local message = ("expected an element's number and its %d nodes"):format(width)
  local begins = filled:eq(0):find()
  local origin = { source = data.source, places = rows.places:take(begins) }
  local bounds = array.concat { rows.starts:take(begins), { #rows.values + 1 } }
  Source.refuse(origin, (bounds:slice { 2, -1 } - bounds:slice { 1, -2 }):ne(width + 1), message)
  return rows.values:reshape { -1, width + 1 }, origin
end

---Face n runs from corner n to the next.
---@param nodes lamina.array [element, node]
---@param face integer
---@return lamina.array? segments nothing if the elements have no such face
function elements.face(nodes, face)
  local corners = CORNERS[nodes:size(2)]
  if face < 1 or face > corners then return end
  local middle = nodes:size(2) > corners and corners + face or nil
  return nodes:take({ face, face % corners + 1, middle }, 2)
end

---The faces of some elements that no other element shares.
---@param nodes lamina.array [element, node]
---@param blocks lamina.draft_block[] the whole mesh
---@return lamina.array segments
function elements.free_faces(nodes, blocks)
  local function faces_of(some, list)
    for face = 1, CORNERS[some:size(2)] do
      list[#list + 1] = elements.face(some, face)
    end
    return list
  end
  local function ends_of(faces)
    local ends = faces:slice({}, { 1, 2 })
    return array.stack({ ends:min(2), ends:max(2) }):transpose()
  end
  local all = {}
  for _, block in ipairs(blocks) do
    for _, faces in ipairs(faces_of(block.nodes, {})) do
      all[#all + 1] = ends_of(faces)
    end
  end
  local every, own = array.concat(all), array.concat(faces_of(nodes, {}))
  local first, from_end = scan.match(every, ends_of(own)), scan.match(every:flip(1), ends_of(own))
  return own:take((first + from_end):eq(#every + 1):find())
end

return elements
