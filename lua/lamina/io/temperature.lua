-- The spellings of the units of temperature.
local temperature = {}

local UNITS = {
  c = "C",
  celsius = "C",
  centigrade = "C",
  k = "K",
  kelvin = "K",
  f = "F",
  fahrenheit = "F",
}

---Reads "°C", "deg C", "Kelvin" and the like. The degree sign may be in any encoding.
---@param text string
---@return "K"|"C"|"F"|nil
function temperature.unit(text)
  local word = text:gsub("\u{2103}", "c"):gsub("[^A-Za-z]", ""):lower()
  return UNITS[word:match "^degrees?(.*)" or word:match "^deg(.*)" or word]
end

---The unit that a file states, or else the one that its user passes.
---@param path string
---@param stated? string
---@param passed? string
---@return "K"|"C"|"F"|nil
function temperature.choose_unit(path, stated, passed)
  local unit = passed and temperature.unit(passed)
  if passed and not unit then
    error(("%s: the unit of a temperature is K, C or F, got '%s'"):format(path, passed), 0)
  elseif stated and unit and stated ~= unit then
    error(("%s states the unit %s, but option 'unit' is %s"):format(path, stated, unit), 0)
  end
  return unit or stated
end

return temperature
