-- What the lines above a matrix of temperatures say of it.
local temperature = require "lamina.io.temperature"

local header = {}

local BYTES, SETTINGS_BYTES = 4096, 65536
local LINE_BYTES = 512 -- enough to tell a row of numbers from a title

-- A title with one of these words is not about the frame's own temperatures.
local SURROUNDINGS = { "ambient", "room", "refl", "atmos", "optics" }

---@class lamina.thermal_header
---@field format? string nil where nothing marks the file as thermal
---@field unit? string "K", "C", "F", "counts", or the name of what is none of these
---@field usual_unit? string the format's, where the file states none
---@field rows? integer
---@field columns? integer
---@field time? number s, from an origin that the files of a recording share
---@field details table<string, any>

---@param line string
---@return integer count of the runs of digits, if the line has few letters among them
local function numbers_in(line)
  local count = select(2, line:gsub("%d+", ""))
  local letters = select(2, line:gsub("[Nn][Aa][Nn]", ""):gsub('[^%d%s.,;|"eE+-]', ""))
  return (letters == 0 or 4 * letters <= count - 8) and count or 0
end

---@param head string
---@return string[] titles the lines above the first that holds only numbers, without padding
---@return string[] numbers that line and the next
local function split(head)
  local titles, numbers = {}, {}
  for whole in head:gmatch("[^\r\n]+", head:find "^\xEF\xBB\xBF" and 4 or 1) do
    local line = whole:sub(1, LINE_BYTES)
    local list = (#numbers > 0 or numbers_in(line) > 1) and numbers or titles
    list[#list + 1] = line:gsub('"', ""):match "[^%s,;|#].*"
    if #numbers == 2 then break end
  end
  for i, title in ipairs(titles) do
    titles[i] = title:sub(1, 256):match ".*[^%s,;|]"
  end
  return titles, numbers
end

---The lines "Key=value" and "Key:,value", by the key's letters in lower case.
---@param titles string[]
---@return table<string, string>
local function settings_in(titles)
  local settings = {}
  for _, title in ipairs(titles) do
    local key, value = title:gsub("^[Pp]%a+[Ss]:[%s,;|]+", ""):match "^([^=:]+)[=:][%s,;|]*(.*)"
    if key then settings[key:gsub("[^A-Za-z]", ""):lower()] = value end
  end
  return settings
end

---@param text string?
---@return number?
local function number_in(text)
  return text and tonumber(((text:match "^-?[%d.,]+" or ""):gsub(",", ".")))
end

---@param clock string? ending in hours:minutes:seconds
---@param days number
---@return number?
local function seconds_at(clock, days)
  local hours, minutes, rest = (clock or ""):match "(%d+):(%d+):([%d.,]+)[ UTC]*$"
  local seconds = number_in(rest)
  return seconds and ((days * 24 + tonumber(hours)) * 60 + tonumber(minutes)) * 60.0 + seconds
end

---The days up to a date, counted from March so that a leap day comes last in its year.
---@param date string? year-month-day
---@return number
local function day_of(date)
  local year, month, day = (date or ""):match "^(%d%d%d%d)-(%d%d)-(%d%d)"
  if not year then return 0 end
  local months = (tonumber(year) - 2000) * 12 + tonumber(month) - 3
  local years = months // 12
  local leaps = years // 4 - years // 100 + years // 400
  return years * 365 + leaps + (153 * (months % 12) + 2) // 5 + tonumber(day)
end

---@param stamp string? such as "2021-10-12 13:48:49.893"
---@return number? s
function header.seconds(stamp) return seconds_at(stamp, day_of(stamp)) end

---@param settings table<string, string>
---@return lamina.thermal_header
local function infratec(settings)
  local unit = settings.tempunit and settings.tempunit:gsub("^\xB0", "°")
  -- A lock-in amplitude may be in K too, but it is a difference and not a temperature.
  local absolute = not settings.content or settings.content:lower():find "temp"
  local other = unit and ((settings.content or "") .. " in " .. unit):match "^ ?(.*)"
  return {
    format = "InfraTec ASCII",
    unit = absolute and unit and temperature.unit(unit) or other,
    rows = number_in(settings.imageheight),
    columns = number_in(settings.imagewidth),
    time = seconds_at(settings.paramsrectime, day_of(settings.paramsrecdate)),
    details = { date = settings.paramsrecdate, time = settings.paramsrectime },
  }
end

---The unit of "Temperature (°C)", "Temperature in K", "T [°F]", "°C" or "Unit: Celsius".
---@param title string
---@return string?
local function unit_in(title)
  local text = title:lower():gsub("^units?[%s=:,;|]+", "temp ")
  for _, word in ipairs(SURROUNDINGS) do
    if text:find(word) then return end
  end
  local after = text:match "^temp%a*(.*)"
    or text:match "temperatures?(.*)"
    or text:match "^t?( ?[[(][^][()]*[])])$"
    or text:match "^\xC2?\xB0 ?%a$"
  if not after or after:find "%d" then return end
  local unit = after:match "[[(](.-)[])]" or after:match "^ in (.*)" or after
  -- A difference takes no offset, and millikelvin are used for little else.
  if unit == "mk" or text:find "difference" or text:find "%f[%a]rise" then return title end
  return temperature.unit(unit)
end

---ResearchIR names its unit. FLIR Tools shows it only in the reflected temperature.
---@param settings table<string, string>
---@param unit string?
---@return lamina.thermal_header
local function flir(settings, unit)
  local units = settings.units
  local day = number_in((settings.time or ""):match "^(%d+):%d+:%d+:")
  return {
    format = "FLIR CSV",
    unit = unit
      or units and (units:lower():find "count" and "counts" or units)
      or temperature.unit(settings.refltemp or ""),
    time = seconds_at(settings.time, day or day_of(settings.time)),
    details = { emissivity = number_in(settings.emissivity) },
  }
end

---Optris puts the width and the height above the rows.
---@param numbers string[]
---@return boolean
local function is_optris(numbers)
  local width = (numbers[1] or ""):match "^(%d+)[%s,;|]+%d+[%s,;|]*$"
  local enough = math.max(3, math.min(tonumber(width or 0) or 0, 32) - 2) -- the row is seen in part
  return width ~= nil and numbers_in(numbers[2] or "") >= enough
end

---@param path string
---@param rest? number
---@return string
local function head_of(path, rest)
  local file <close>, problem = io.open(path, "rb")
  if not file then error("cannot read " .. tostring(problem), 0) end
  if rest then file:seek("end", -math.floor(rest)) end
  local head = file:read(BYTES) or ""
  return head:find("[Settings]", 1, true) and head .. (file:read(SETTINGS_BYTES) or "") or head
end

---@param path string of a text file
---@param rest? number for a later frame, the bytes from its titles to the end of the file
---@return lamina.thermal_header
function header.read(path, rest)
  local titles, numbers = split(head_of(path, rest))
  local settings, text, unit = settings_in(titles), "\n" .. table.concat(titles, "\n"):lower(), nil
  if text:find "\n%[settings%]" and settings.imagewidth then return infratec(settings) end
  for _, title in ipairs(titles) do
    unit = unit or unit_in(title)
  end
  if settings.refltemp or settings.units and (settings.framenumber or settings.filename) then
    return flir(settings, unit)
  end
  for _, pattern in ipairs { "strain", "e_?[xy][xy]", "displacement", "[,;\t] ?v%f[%W]" } do
    if text:find(pattern) then return { unit = unit, details = {} } end
  end
  if text:find "\nframe ?%d+[,;\t]+-?%d" then return flir(settings, unit) end
  local optris = is_optris(numbers)
  local format = optris and "Optris CSV" or unit and "matrix" or nil
  return { format = format, unit = unit, usual_unit = optris and "C" or nil, details = {} }
end

return header
