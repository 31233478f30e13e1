-- Which files of a folder are frames, and in which order.
local lfs = require "lfs"

local names = {}

-- Parts of a name, between points, that mark a file as no frame.
local UNRELATED = [[ readme license licence copying notice times thumbs db ini md pdf html json xml
 yaml yml log py m lua sh zip part bak ]]

---@param name string
---@return boolean
local function is_unrelated(name)
  local lower = name:lower()
  if lower:find "^[.~]" or lower:find "~$" or lower:find "^thumb" then return true end
  local stem, extension = lower:match "^[^.]*", lower:match "%.([^.]+)$"
  for word in UNRELATED:gmatch "%S+" do
    if word == extension or word == stem and #word > 2 then return true end
  end
  return false
end

---@param name string
---@return string
local function extension_of(name) return name:lower():match "%.([^.]*)$" or "" end

---Beside numbered files, one of another extension and without a number is no frame.
---@param list string[]
---@return string[]
local function without_strays(list)
  local numbered, kept = {}, {}
  for _, name in ipairs(list) do
    if name:find "%d" then numbered[extension_of(name)] = true end
  end
  for _, name in ipairs(list) do
    if numbered[extension_of(name)] or not next(numbered) then kept[#kept + 1] = name end
  end
  return kept
end

---Puts 2 before 10. It compares bytes, since `<` on strings follows the locale.
---@param list string[]
local function sort_naturally(list)
  local keys = {}
  for _, name in ipairs(list) do
    local padded = name:lower():gsub("%d+", function(run) return ("0"):rep(40 - #run) .. run end)
    keys[name] = (padded .. "\0" .. name):gsub(".", function(c) return ("%03d"):format(c:byte()) end)
  end
  table.sort(list, function(a, b) return keys[a] < keys[b] end)
end

---@param folder string
---@return string[] names in order
function names.frames(folder)
  local list = {}
  for name in lfs.dir(folder) do
    if not is_unrelated(name) and lfs.attributes(folder .. "/" .. name, "mode") ~= "directory" then
      list[#list + 1] = name
    end
  end
  list = without_strays(list)
  sort_naturally(list)
  return list
end

---Raises unless numbered files are of one series, so that "dark.tif" is not taken for a frame.
---@param folder string
---@param list string[]
function names.check_series(folder, list)
  local function letters(name) return (name:lower():gsub("%.[^.]*$", ""):gsub("[%d%s%p]", "")) end
  if not table.concat(list):find "%d" then return end
  for _, name in ipairs(list) do
    if letters(name) ~= letters(list[1]) then
      local message = "%s: '%s' and '%s' are not of one series; move one of them away"
      error(message:format(folder, list[1], name), 0)
    end
  end
end

---The place of each file in the numbering, from 0, in steps of the numbers' common divisor.
---@param list string[]
---@return integer[]? nil unless the names differ in one number alone
function names.places(list)
  local first, last = {}, {}
  list[1]:gsub("%d+", function(run) first[#first + 1] = run end)
  list[#list]:gsub("%d+", function(run) last[#last + 1] = run end)
  local varying = 1
  while first[varying] and first[varying] == last[varying] do
    varying = varying + 1
  end
  local places, step = {}, 0
  for i, name in ipairs(list) do
    local position = 0
    for run in name:gmatch "%d+" do
      position = position + 1
      if position == varying and #run <= 9 and first[varying] then
        places[i] = tonumber(run) - tonumber(first[varying])
      elseif run ~= first[position] then
        return
      end
    end
    if not places[i] or i > 1 and places[i] <= places[i - 1] then return end
    local rest = places[i]
    while rest ~= 0 do
      step, rest = rest, step % rest
    end
  end
  for i, place in ipairs(places) do
    places[i] = place // math.max(step, 1)
  end
  return places
end

return names
