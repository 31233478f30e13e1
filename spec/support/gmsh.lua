-- One small mesh in each of Gmsh's forms, put together from the format's description.

-- Records are { layout, numbers... }; a string is a line of text in either form.
local function gmsh(version, binary, sections)
  local parts = { ("$MeshFormat\n%s %d 8\n"):format(version, binary and 1 or 0) }
  parts[2] = (binary and "\1\0\0\0\n" or "") .. "$EndMeshFormat\n"
  for _, section in ipairs(sections) do
    parts[#parts + 1] = "$" .. section.name .. "\n"
    for _, record in ipairs(section) do
      parts[#parts + 1] = type(record) == "string" and record .. "\n"
        or binary and string.pack("<" .. record[1], table.unpack(record, 2))
        or table.concat(record, " ", 2) .. "\n"
    end
    parts[#parts + 1] = (binary and "\n$End" or "$End") .. section.name .. "\n"
  end
  return table.concat(parts)
end

-- A unit square, a clockwise triangle on its right, and a node of no element.
local NODES =
  { { 10, 0, 0 }, { 7, 1, 0 }, { 99, 5, 5 }, { 2000000, 1, 1 }, { 3, 0, 1 }, { 4, 2, 0 } }
local NAMES = { name = "PhysicalNames", "3", '1 1 "left side"', '2 1 "all"', '2 2 "wedge"' }

local function version2(binary)
  local nodes, elements = { name = "Nodes", "6" }, { name = "Elements", "5" }
  for _, node in ipairs(NODES) do
    nodes[#nodes + 1] = { "iddd", node[1], node[2], node[3], 0 }
  end
  local rows = { { 15, 8, 4 }, { 1, 1, 10, 3 }, { 3, 1, 10, 7, 2000000, 3 } }
  rows[4], rows[5] = { 2, 1, 7, 2000000, 4 }, { 2, 2, 7, 2000000, 4 }
  for number, row in ipairs(rows) do
    local record = binary and { row[1], 1, 2, number } or { number, row[1], 2 }
    table.move({ row[2], 1, table.unpack(row, 3) }, 1, #row, #record + 1, record)
    elements[#elements + 1] = { ("i"):rep(#record), table.unpack(record) }
  end
  return gmsh("2.2", binary, { NAMES, nodes, elements })
end

local function version4(binary)
  local nodes = { name = "Nodes", { "llll", 1, 6, 3, 2000000 }, { "iiil", 2, 1, 0, 6 } }
  for i, node in ipairs(NODES) do
    nodes[2 + i], nodes[8 + i] = { "l", node[1] }, { "ddd", node[2], node[3], 0 }
  end
  -- stylua: ignore
  return gmsh("4.1", binary, {
    NAMES,
    { name = "Entities", { "llll", 1, 1, 2, 0 }, { "idddli", 1, 2, 0, 0, 1, 8 },
      { "iddddddlil", 1, 0, 0, 0, 0, 1, 0, 1, -1, 0 },
      { "iddddddlil", 1, 0, 0, 0, 1, 1, 0, 1, 1, 0 },
      { "iddddddliil", 2, 1, 0, 0, 2, 1, 0, 2, 1, 2, 0 } },
    nodes,
    { name = "Elements", { "llll", 4, 4, 1, 4 }, { "iiil", 0, 1, 15, 1 }, { "ll", 1, 4 },
      { "iiil", 1, 1, 1, 1 }, { "lll", 2, 10, 3 },
      { "iiil", 2, 1, 3, 1 }, { "lllll", 3, 10, 7, 2000000, 3 },
      { "iiil", 2, 2, 2, 1 }, { "llll", 4, 7, 2000000, 4 } },
    { name = "NodeData", '"passed over"' },
  })
end

return { version2 = version2, version4 = version4 }
