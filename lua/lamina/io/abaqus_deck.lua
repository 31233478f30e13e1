-- Splits an Abaqus input file, and those that it includes, into keywords with their data lines.
local Source = require "lamina.io.mesh_source"
local lfs = require "lfs"

local MOST_FILES = 1000

---Data lines between two bytes of a file.
---@class lamina.abaqus_data
---@field source lamina.mesh_source
---@field first integer
---@field last integer

---@class lamina.abaqus_card
---@field keyword string in capitals, without blanks
---@field title string in capitals, as written
---@field parameters table<string, string> by names in capitals; "" for one without a value
---@field source lamina.mesh_source
---@field place integer
---@field data lamina.abaqus_data[]

local deck = {}

---The cells of a line, trimmed and without their quotes. Empty ones are left out.
---@param line string
---@return string[]
function deck.cells(line)
  local cells = {}
  local guarded = line:gsub('"([^"]*)"', function(quoted) return (quoted:gsub(",", "\0")) end)
  for cell in guarded:gmatch "[^,\n]+" do
    local trimmed = cell:find "%S" and cell:match "^%s*(.*%S)"
    cells[#cells + 1] = trimmed and (trimmed:gsub("\0", ","))
  end
  return cells
end

---@param source lamina.mesh_source
---@param place integer of the star
---@return lamina.abaqus_card
---@return integer after
local function read_card(source, place)
  local line, after = source.text:match("^([^\n]*)()", place + 1)
  local lines = { line }
  -- A comma continues the line, but writers also leave one before the data.
  while lines[#lines]:find ",%s*$" do
    local more, beyond = source.text:match("^\n([ \t]*%a[^\n]*)()", after)
    if not (more and (more:find "=" or more:upper():find "^%s*GENERATE")) then break end
    lines[#lines + 1], after = more, beyond
  end
  local cells, parameters = deck.cells(table.concat(lines)), {}
  for i = 2, #cells do
    local name, value = cells[i]:match "^([^=]*)=?%s*(.*)"
    parameters[name:gsub("%s", ""):upper()] = value
  end
  local title = (cells[1] or ""):upper()
  local card = { keyword = title:gsub("%s", ""), title = title, parameters = parameters }
  card.source, card.place, card.data = source, place, {}
  return card, after
end

---The next star that begins a line, blanks aside.
---@param text string
---@param at integer
---@return integer?
local function next_star(text, at)
  local star = text:find("*", at, true)
  while star do
    local before = star - 1
    while before > 0 and text:find("^[ \t]", before) do
      before = before - 1
    end
    if before == 0 or text:sub(before, before) == "\n" then return star end
    star = text:find("*", star + 1, true)
  end
end

---@param card lamina.abaqus_card
---@param open table<string, boolean> the files being read
---@return lamina.mesh_source
local function included(card, open)
  local name = (card.parameters.INPUT or ""):gsub("\\", "/")
  local path = name:find "^/" and name or (card.source.path:match "^.*/" or "") .. name
  if lfs.attributes(path, "mode") ~= "file" then
    card.source:fail(card.place, "*%s needs the file '%s', which is not there", card.title, path)
  end
  if open[path] then card.source:fail(card.place, "'%s' includes itself", path) end
  return Source.load(path)
end

local TAKES_INPUT = { INCLUDE = true, NODE = true, ELEMENT = true }

---@param main lamina.mesh_source
---@return lamina.abaqus_card[]
function deck.cards(main)
  local cards, open, files = {}, {}, 0
  local function read(source)
    local text, at = source.text, 1
    open[source.path], files = true, files + 1
    if files > MOST_FILES then source:fail(1, "over %d files are included", MOST_FILES) end
    while at <= #text do
      local star = next_star(text, at) or #text + 1
      if cards[1] and (text:find("%S", at) or star) < star then
        table.insert(cards[#cards].data, { source = source, first = at, last = star - 1 })
      end
      at = star > #text and star or text:match("^%*%*[^\n]*()", star)
      if not at then
        local card
        card, at = read_card(source, star)
        if card.keyword ~= "INCLUDE" then cards[#cards + 1] = card end
        local has_input = card.parameters.INPUT or card.keyword == "INCLUDE"
        if has_input and TAKES_INPUT[card.keyword] then read(included(card, open)) end
      end
    end
    open[source.path] = nil
  end
  read(main)
  return cards
end

---@param card lamina.abaqus_card
---@param name string
---@return string
function deck.required(card, name)
  local value = card.parameters[name] or ""
  if value == "" then card.source:fail(card.place, "*%s needs %s=", card.title, name) end
  return value
end

---The data lines of a card, where they hold names.
---@param data lamina.abaqus_data
---@return { cells: string[], place: integer }[]
function deck.lines(data)
  local lines = {}
  for offset, line in data.source.text:sub(data.first, data.last):gmatch "()([^\n]+)" do
    local cells = deck.cells(line)
    if cells[1] then lines[#lines + 1] = { cells = cells, place = data.first + offset - 1 } end
  end
  return lines
end

return deck
