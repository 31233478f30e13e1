-- The list of defects, for the page, the terminal and CSV. Depths need a model that fits.
local array = require "lamina.array"
local text = require "lamina.core.table"
local figures = require "lamina.thermo.inspect.figures"

local MOST_LINES = 20 -- in the terminal

local listing = {}

---@alias lamina.defect_column { key: string, title: string, unit: string?, decimals: integer }

---@param result table
---@return lamina.defect_column[]
local function columns_of(result)
  local place = result.rig.pixel and "mm" or "px"
  local columns = {
    { key = "number", title = "No.", decimals = 0 },
    { key = "x", title = "x", unit = place, decimals = 1 },
    { key = "y", title = "y", unit = place, decimals = 1 },
    { key = "diameter", title = "Diameter", unit = result.unit, decimals = 1 },
  }
  if result.fits_model then
    columns[5] = { key = "depth", title = "Depth", unit = "mm", decimals = 2 }
    columns[6] = { key = "depth_low", title = "At least", unit = "mm", decimals = 2 }
    columns[7] = { key = "depth_high", title = "At most", unit = "mm", decimals = 2 }
  end
  columns[#columns + 1] = { key = "score", title = "Score", decimals = 2 }
  return columns
end

---@param result table
---@param number integer
---@return table<string, number>
local function values_of(result, number)
  local defect = result.defects[number]
  local x, y = figures.position(result, defect.col), figures.position(result, defect.row)
  return setmetatable({ number = number, x = x, y = y }, { __index = defect })
end

---@param result table
---@return string[] titles, string[][] rows
function listing.cells(result)
  local columns, titles, rows = columns_of(result), {}, {}
  for i, column in ipairs(columns) do
    titles[i] = column.unit and ("%s (%s)"):format(column.title, column.unit) or column.title
  end
  for number = 1, #result.defects do
    local values, row = values_of(result, number), {}
    for i, column in ipairs(columns) do
      local value = values[column.key]
      row[i] = value and ("%." .. column.decimals .. "f"):format(value) or "-"
    end
    rows[number] = row
  end
  return titles, rows
end

---@param result table
---@return string[]
function listing.lines(result)
  local titles, rows = listing.cells(result)
  local function line(cells)
    local padded = {}
    for i, cell in ipairs(cells) do
      padded[i] = (" "):rep(#titles[i] + 2 - #cell) .. cell
    end
    return table.concat(padded, " ")
  end
  local lines = { line(titles) }
  for i = 1, math.min(#rows, MOST_LINES) do
    lines[i + 1] = line(rows[i])
  end
  if #rows > MOST_LINES then lines[#lines + 1] = ("  and %d more"):format(#rows - MOST_LINES) end
  return lines
end

---Only numbers, under names that end in their unit. A depth that is not known is empty.
---@param result table
---@return string
function listing.csv(result)
  local columns, names = columns_of(result), {}
  for i, column in ipairs(columns) do
    names[i] = column.unit and column.key .. "_" .. column.unit or column.key
  end
  local numbers = array.zeros { #result.defects, #columns }
  for number = 1, #result.defects do
    local values = values_of(result, number)
    for i, column in ipairs(columns) do
      numbers:set(number, i, values[column.key] or (0 / 0))
    end
  end
  local body = text.format((numbers * 1e4):round() / 1e4)
  return table.concat(names, ",") .. "\n" .. body:gsub("nan", "")
end

return listing
