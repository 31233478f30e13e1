-- Gmsh's MSH files, versions 2 and 4.1, as text or binary.
local Numbering = require "lamina.io.mesh_numbering"
local Section = require "lamina.io.gmsh_section"
local Source = require "lamina.io.mesh_source"
local array = require "lamina.array"
local scan = require "lamina.core.scan"

-- By Gmsh's element type; 0 where it is not supported.
local NODES = { 2, 3, 4, 0, 0, 0, 0, 3, 6, 9, 0, 0, 0, 0, 1, 8 }
local DIMENSION = { 1, 2, 2, [8] = 1, [9] = 2, [10] = 2, [15] = 0, [16] = 2 }
local KINDS = { [0] = "points", "edges", "regions" }
local UNNAMED = { [0] = "point_%d", "curve_%d", "surface_%d" }

---@class lamina.gmsh_reading
---@field draft lamina.mesh_draft
---@field nodes lamina.mesh_numbering
---@field names table<string, string> by dimension and physical tag
---@field physicals table<string, integer[]> by dimension and entity

---@param dimension integer
---@param tag number
---@return string
local function key(dimension, tag) return ("%d %.0f"):format(dimension, tag) end

---@param source lamina.mesh_source
---@param place integer
---@param type number
local function check_type(source, place, type)
  if DIMENSION[type] then return end
  local solid = type >= 4 and type <= 19 and type % 1 == 0
  local cause = solid and "is three-dimensional" or "is not supported"
  local rule = "a mesh has triangles and quadrilaterals of first or second order"
  source:fail(place, "element type %g %s; %s", type, cause, rule)
end

---@param reading lamina.gmsh_reading
---@param numbers lamina.array
---@param coordinates lamina.array
---@param origin lamina.mesh_origin
local function add_nodes(reading, numbers, coordinates, origin)
  reading.nodes:define(numbers, reading.draft:add_nodes(numbers, coordinates), origin)
end

---A negative tag only reverses the entity within its group.
---@param reading lamina.gmsh_reading
---@param dimension integer
---@param tag number
---@param members lamina.array
local function add_to_group(reading, dimension, tag, members)
  tag = math.floor(math.abs(tag))
  local name = reading.names[key(dimension, tag)] or UNNAMED[dimension]:format(tag)
  reading.draft:add_to_group(
    KINDS[dimension],
    name,
    dimension == 0 and members:flatten() or members
  )
end

---@alias lamina.gmsh_readers table<string, fun(r: lamina.gmsh_reading, s: lamina.gmsh_section)>

---@type lamina.gmsh_readers, lamina.gmsh_readers
local version2, version4 = {}, {}

function version2.Nodes(reading, section)
  local count = section:count()
  if count == 0 then return end
  local records, origin = section:records("iddd", count)
  add_nodes(reading, records:slice({}, 1), records:slice({}, { 2, 4 }), origin)
end

---@param section lamina.gmsh_section
---@param count integer
---@return lamina.mesh_rows
local function element_rows(section, count)
  local source, first = section.source, section.at
  if not source.binary then return section:lines(count) end
  local rows, after = scan.gmsh_elements(source.text, first, section.last, count, NODES)
  if not rows then
    if after + 4 <= section.last then
      check_type(source, after, (string.unpack("<i4", source.text, after)))
    end
    section:cut_short()
  end
  section.at = after
  return source:adopt(rows --[[@as lamina.scanned_rows]], first)
end

---A row is: number, type, count of tags, the tags (the physical one first), the nodes.
---@param reading lamina.gmsh_reading
---@param rows lamina.mesh_rows
---@param chosen lamina.array the rows of one type
---@param type number
local function add_rows(reading, rows, chosen, type)
  local origin = { source = rows.source, places = rows.places:take(chosen) }
  check_type(rows.source, origin.places[1], type)
  local starts, width, dimension = rows.starts:take(chosen), NODES[type], DIMENSION[type]
  local tags = rows.values:take(starts + 2)
  local faults = rows.lengths:take(chosen):ne(tags + (3 + width)):maximum(tags:lt(0))
  Source.refuse(origin, faults, ("an element of type %d has %d nodes"):format(type, width))
  local members = reading.nodes:find(Source.gather(rows.values, starts + 3 + tags, width), origin)
  if dimension == 2 then -- an element is listed once for each of its groups
    local first = scan.match(members, members)
    local is_new = first:eq(array.range(1, #first))
    local new = is_new:find()
    origin.places = origin.places:take(new)
    local numbers = rows.values:take(starts:take(new))
    local positions = reading.draft:add_elements(numbers, members:take(new), origin)
    members = positions:take(is_new:cumsum():take(first))
  end
  local physical = (rows.values:take(starts + 3) * tags:gt(0)):astype "i32"
  for _, tag in ipairs(reading.draft.distinct(physical):totable()) do
    if tag ~= 0 then
      add_to_group(reading, dimension, tag, members:take(physical:eq(tag):find()))
    end
  end
end

function version2.Elements(reading, section)
  local count = section:count()
  if count == 0 then return end
  local rows = element_rows(section, count)
  Source.refuse(rows, rows.lengths:lt(4), "an element needs a number, a type, tags and nodes")
  local types = rows.values:take(rows.starts + 1):astype "i32"
  for _, type in ipairs(reading.draft.distinct(types):totable()) do
    add_rows(reading, rows, types:eq(type):find(), type)
  end
end

---@param section lamina.gmsh_section
---@return integer[]
local function tag_list(section)
  local tags = {}
  for i = 1, section:count "l" do
    tags[i] = section:integer "i"
  end
  return tags
end

function version2.ParametricNodes(_, section)
  section.source:fail(section.at, "parametric nodes are read only from MSH 4.1; save as that")
end

function version4.Entities(reading, section)
  local counts = { section:count "l", section:count "l", section:count "l", section:count "l" }
  for dimension = 0, 3 do
    for _ = 1, counts[dimension + 1] do
      local entity = section:integer "i"
      for _ = 1, dimension == 0 and 3 or 6 do -- its place, or its bounding box
        section:number "d"
      end
      reading.physicals[key(dimension, entity)] = tag_list(section)
      if dimension > 0 then tag_list(section) end
    end
  end
end

function version4.PartitionedEntities(_, section)
  section.source:fail(section.at, "the mesh is partitioned; save it as one part")
end

---Calls `read` with the heading of each block that is not empty.
---@param section lamina.gmsh_section
---@param read fun(dimension: integer, entity: integer, form: integer, count: integer)
local function each_block(section, read)
  for _ = 1, math.floor(section:records("llll", 1):clip(0, 2 ^ 31):get(1, 1)) do
    local dimension, entity, form = section:integer "i", section:integer "i", section:integer "i"
    local count = section:count "l"
    if dimension < 0 or dimension > 3 then
      section.source:fail(section.at, "a dimension is 0 to 3, got %d", dimension)
    end
    if count > 0 then read(dimension, entity, form, count) end
  end
end

function version4.Nodes(reading, section)
  each_block(section, function(dimension, _, parametric, count)
    local numbers, origin = section:records("l", count)
    local coordinates = section:records(("d"):rep(parametric == 0 and 3 or 3 + dimension), count)
    add_nodes(reading, numbers:flatten(), coordinates:slice({}, { 1, 3 }), origin)
  end)
end

function version4.Elements(reading, section)
  each_block(section, function(_, entity, type, count)
    check_type(section.source, section.at, type)
    local records, origin = section:records(("l"):rep(1 + NODES[type]), count)
    local dimension, members = DIMENSION[type], records:slice({}, { 2, -1 })
    members = reading.nodes:find(members, origin)
    if dimension == 2 then
      members = reading.draft:add_elements(records:slice({}, 1), members, origin)
    end
    for _, tag in ipairs(reading.physicals[key(dimension, entity)] or {}) do
      add_to_group(reading, dimension, tag, members)
    end
  end)
end

---@param source lamina.mesh_source
---@return { name: string, first: integer, last: integer }[]
local function sections_of(source)
  local text, sections = source.text, {}
  local at = text:find "%S"
  while at do
    local name, first = text:match("^%$(%w+)[ \t\r]*\n()", at)
    if not name then source:fail(at, "expected a section, such as $Nodes") end
    local last, after = text:find("$End" .. name, first, true)
    if not last then source:fail(#text, "the file ends inside $%s; it is cut short", name) end
    sections[#sections + 1] = { name = name, first = first, last = last - 1 }
    at = text:find("%S", after + 1)
  end
  return sections
end

---@param source lamina.mesh_source
---@return lamina.gmsh_readers
---@return string format
local function read_format(source)
  local at, version, binary, size, after =
    source.text:match "%$MeshFormat%s+()(%S+)%s+([01])%s+(%d+)[ \t\r]*\n()"
  if not at then source:fail(1, "$MeshFormat must give a version, a file type and a data size") end
  local readers = version:find "^2" and version2 or tonumber(version) == 4.1 and version4
  if not readers then source:fail(at, "MSH %s is not supported; save as 4.1 or 2.2", version) end
  source.binary = binary == "1"
  if source.binary and (size ~= "8" or source.text:sub(after, after + 3) ~= "\1\0\0\0") then
    source:fail(at, "binary data must be little-endian and 64-bit; save the mesh as ASCII")
  end
  local format = ("Gmsh %s %s"):format(version, source.binary and "binary" or "ASCII")
  return assert(readers), format
end

local gmsh = {}

---@param head string
---@return boolean
function gmsh.recognise(head) return head:find "^%s*%$MeshFormat" ~= nil end

---@param source lamina.mesh_source
---@param draft lamina.mesh_draft
---@return string format
---@return table details
function gmsh.read(source, draft)
  local readers, format = read_format(source)
  local reading = { draft = draft, nodes = Numbering.new "node", names = {}, physicals = {} }
  local sections = sections_of(source)
  for _, found in ipairs(sections) do
    local text = found.name == "PhysicalNames" and source.text:sub(found.first, found.last) or ""
    for dimension, tag, name in text:gmatch '(%d)[ \t]+(%d+)[ \t]+"([^\n]+)"' do
      reading.names[dimension .. " " .. tag] = name
    end
  end
  for _, found in ipairs(sections) do
    if readers[found.name] then
      local section = Section.new(source, found.name, found.first, found.last)
      readers[found.name](reading, section)
      section:finish()
    end
  end
  return format, {}
end

return gmsh
