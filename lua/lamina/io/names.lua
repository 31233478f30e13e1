-- Column names and units as people spell them. Bytes are matched as they are, never decoded, and
-- character classes are written out, because %a and %s follow the locale.
local names = {}

-- stylua: ignore
local FOLDED = {
  ["\u{B5}"] = "u", ["\xB5"] = "u", ["\u{3BC}"] = "u", ["\u{39C}"] = "u", -- micro; \xB5 is Latin-1
  ["\u{3B5}"] = "e", ["\u{395}"] = "e", ["\u{3F5}"] = "e", -- epsilon
  ["\u{A0}"] = "", ["\xA0"] = "", [" "] = "", ["\t"] = "", ["\r"] = "", ["\n"] = "",
  ["_"] = "", ["-"] = "", ["."] = "", ['"'] = "",
}
for letter = 0, 25 do
  FOLDED[string.char(65 + letter)] = string.char(97 + letter)
end

---Millimetres in each unit of length, by key. Pixels have no size of their own.
---@type table<string, number|"px">
-- stylua: ignore
names.LENGTHS = {
  mm = 1, millimetre = 1, millimeter = 1, millimetres = 1, millimeters = 1,
  um = 1e-3, micron = 1e-3, microns = 1e-3, cm = 10, m = 1e3, ["in"] = 25.4, inch = 25.4,
  px = "px", pixel = "px", pixels = "px",
}

---Plain strain in each unit of strain, by key. "[-]" and "[ ]" have the empty key.
---@type table<string, number>
-- stylua: ignore
names.STRAINS = {
  [""] = 1, ["1"] = 1, s = 1, plain = 1, strain = 1, ["mm/mm"] = 1, ["m/m"] = 1, ["in/in"] = 1,
  ["%"] = 1e-2, percent = 1e-2, pct = 1e-2, ["mm/m"] = 1e-3, millistrain = 1e-3,
  microstrain = 1e-6, ustrain = 1e-6, ue = 1e-6, ueps = 1e-6, ["um/m"] = 1e-6,
}

---What is left of a name without letter case and word breaks: "E_yy" and "ε yy" give "eyy".
---@param name string
---@return string
function names.key(name) return (name:gsub("[\xC2-\xDF][\x80-\xBF]", FOLDED):gsub(".", FOLDED)) end

---@param text string
---@return boolean
function names.is_unit(text)
  local key = names.key(text)
  return key ~= "" and (names.LENGTHS[key] or names.STRAINS[key]) ~= nil
end

---Whether a row's label says that it sums up the rows above.
---@param label string
---@return boolean
function names.is_summary(label)
  local words = " total totals grandtotal sum mean average avg median min max std stdev sd "
  return words:find(" " .. names.key(label):gsub(":$", "") .. " ", 1, true) ~= nil
end

---Splits "X (mm)", "Eyy [%]" or "x_mm" into name and unit. Without brackets, only a known unit
---is told from the rest of the name.
---@param heading string
---@return string name
---@return string? unit
function names.split(heading)
  local name, unit = heading:match "^(.-)[ \t\r\n]*[[(]([^][()]*)[])]$"
  if name then return name, unit end
  if heading:find "[^ _/]%%$" then return heading:sub(1, -2), "%" end
  for before, after in heading:gmatch "()[ _/]+()" do
    unit = heading:sub(after)
    if before > 1 and unit:find "[^sS1]" and names.is_unit(unit) then
      return (heading:sub(1, before - 1):gsub("[ _]in$", "")), unit
    end
  end
  return heading
end

return names
