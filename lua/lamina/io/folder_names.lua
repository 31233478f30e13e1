-- Which files of a folder are frames, and in which order.
local lfs = require "lfs"

local names = {}

-- Parts of a name, between points, that mark a file as no frame.
local UNRELATED = {}
for word in
  ([[readme license licence copying notice times thumbs db ini md pdf html json xml yaml yml log
  py m lua sh zip part bak]]):gmatch "%S+"
do
  UNRELATED[word] = true
end

-- Each byte as three digits.
local SPELT = {}
for byte = 0, 255 do
  SPELT[string.char(byte)] = ("%03d"):format(byte)
end

---@param name string
---@return boolean
local function is_unrelated(name)
  local lower = name:lower()
  if lower:find "^[.~]" or lower:find "~$" or lower:find "^thumb" then return true end
  local stem, extension = lower:match "^[^.]*", lower:match "%.([^.]+)$"
  return UNRELATED[extension] or #stem > 2 and UNRELATED[stem] or false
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

---@param name string
---@return string
local function stem_of(name) return (name:lower():gsub("%.%a%w*$", "")) end

---Puts 2 before 10. It spells out the bytes, since `<` on strings follows the locale.
---@param text string
---@return string
local function natural_key(text)
  local padded = text:gsub("%d+", function(run) return ("0"):rep(40 - #run) .. run end)
  return (padded:gsub(".", SPELT))
end

---@param list string[]
local function sort_naturally(list)
  local keys = {}
  for _, name in ipairs(list) do
    keys[name] = natural_key(stem_of(name) .. "\0" .. name)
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

---The numbers in a name, where a decimal fraction, a date and a time of day each count as one.
---@param name string
---@param counted boolean whether the last number counts frames, and so is no milliseconds
---@return string[]
local function numbers_of(name, counted)
  local stem = stem_of(name):gsub("%f[%d](%d%d%d%d)[-_.](%d%d)[-_.](%d%d)%f[%D]", "%1%2%3")
  stem = stem:gsub("%f[%d](%d%d)[-_.:h](%d%d)[-_.:m](%d%d)%f[%D]", "%1%2%3")
  stem = stem:gsub("(%d%d%d%d%d%d%d%d)[-_ t]+(%d%d%d%d%d%d)", "%1%2"):gsub("(%d)[.,](%d)", "%1%2")
  if not counted then stem = stem:gsub("(%d%d%d%d%d%d)[-_s]+(%d%d%d+)", "%1%2") end
  local numbers = {}
  for run in stem:gmatch "%d+" do
    numbers[#numbers + 1] = run
  end
  return numbers
end

---Two neighbours that begin different runs, as "run1_9" and "run2_1" do: the first number that
---varies is the same in several files, so it numbers something other than frames.
---@param list string[]
---@return integer? second the position of the later one
local function second_run(list)
  local function last_number(name) return tonumber(stem_of(name):match "(%d+)%D*$") or math.huge end
  local counted = #list > 2 and last_number(list[2]) - last_number(list[1]) == 1
  local varying, second, steps = math.huge, nil, {}
  local before = numbers_of(list[1], counted)
  for i = 2, #list do
    local numbers, place = numbers_of(list[i], counted), 1
    while numbers[place] and numbers[place] == before[place] do
      place = place + 1
    end
    if place < varying then
      varying, second = place, i
    end
    steps[place], before = (steps[place] or 0) + 1, numbers
  end
  return second and steps[varying] < #list - 1 and second or nil
end

---Raises unless numbered files are of one series, so that neither "dark.tif", the copy
---"f2 (1).tif" nor another run is taken for a frame.
---@param folder string
---@param list string[]
function names.check_series(folder, list)
  local function letters(name) return (stem_of(name):gsub("[%d%s%p]", "")) end
  local function numbers(name) return select(2, stem_of(name):gsub("%d[%d.,]*", "")) end
  if not table.concat(list):find "%d" then return end
  for i = 2, #list do
    local before, name = list[i - 1], list[i]
    local copied = numbers(before) > 0 and numbers(name) ~= numbers(before)
    if copied or letters(name) ~= letters(before) then
      local message = "%s: '%s' and '%s' are not of one series; move one of them away"
      error(message:format(folder, before, name), 0)
    end
  end
  local second = second_run(list)
  if second then
    local message = "%s: '%s' and '%s' seem to be of different recordings; give each a folder, or \z
      list the names and times in times.csv"
    error(message:format(folder, list[second - 1], list[second]), 0)
  end
end

---A stem whose natural order is that of its day-first date, or of its decimal fractions.
---@param name string
---@param fractions boolean
---@return string
local function other_reading(name, fractions)
  local stem, dates = stem_of(name):gsub("%f[%d](%d%d)([.-])(%d%d)%2(%d%d%d%d)%f[%D]", "%4-%3-%1")
  if dates > 0 or not fractions then return stem end
  local function padded(whole, part) return whole .. "." .. part .. ("0"):rep(20 - #part) end
  return (stem:gsub("(%d+)[.,]?(%d*)", padded))
end

---Raises if the names could mean another order than the natural one.
---@param folder string
---@param list string[] in natural order
function names.check_order(folder, list)
  local function negative(name) return ("_" .. name):find "[_ =]%-%d" ~= nil end
  -- Fractions of uneven length never end in 0, so "run1.9" and "run1.10" count frames.
  local fractions = not table.concat(list, "/"):find "%d[.,]%d+0%f[%D]"
  local before = natural_key(other_reading(list[1], fractions))
  for i = 2, #list do
    local key = natural_key(other_reading(list[i], fractions))
    if key < before or negative(list[i]) ~= negative(list[1]) then
      local message = "%s: '%s' could come before or after '%s'; number the files, or list their \z
        names and times in times.csv"
      error(message:format(folder, list[i], list[i - 1]), 0)
    end
    before = key
  end
end

---The place of each file in the numbering, from 0, in steps of the numbers' common divisor.
---@param list string[]
---@return integer[]? nil unless the names differ in one number alone, which counts frames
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
  local adjacent = false -- milliseconds, such as 0, 33, 67, have no step of their divisor
  for i, place in ipairs(places) do
    places[i] = place // math.max(step, 1)
    adjacent = adjacent or places[i] - 1 == places[i - 1]
  end
  return adjacent and places or nil
end

return names
