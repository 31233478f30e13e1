-- Texts and numbers as figures and reports show them.
local text = {}

local REPLACEMENT = "\u{FFFD}"
local MINUS = "\u{2212}"
-- stylua: ignore
local SUPERSCRIPTS = {
  ["0"] = "⁰", ["1"] = "¹", ["2"] = "²", ["3"] = "³", ["4"] = "⁴", ["5"] = "⁵",
  ["6"] = "⁶", ["7"] = "⁷", ["8"] = "⁸", ["9"] = "⁹", ["-"] = "⁻",
}

---@param character string a lead byte and its continuation bytes, or stray ones
---@return string?
local function replace_invalid(character)
  if utf8.len(character) ~= 1 then return REPLACEMENT end
  local code = utf8.codepoint(character)
  local is_noncharacter = code & 0xFFFE == 0xFFFE or (code >= 0xFDD0 and code <= 0xFDEF)
  return (is_noncharacter or code < 0xA0) and REPLACEMENT or nil
end

---One line of valid UTF-8: control characters become spaces, and invalid bytes U+FFFD.
---@param value string
---@return string
function text.clean(value)
  return (value:gsub("[\0-\31\127]", " "):gsub("[\128-\255][\128-\191]*", replace_invalid))
end

---A number with a true minus sign, and a decimal point in any locale.
---@param value number
---@param decimals integer
---@return string
function text.fixed(value, decimals)
  local digits = ("%." .. decimals .. "f"):format(math.abs(value)):gsub("%D+", ".")
  return (value < 0 and digits:find "[1-9]" and MINUS or "") .. digits
end

---Ten to a power, as in 10⁻⁴.
---@param exponent integer
---@return string
function text.power(exponent) return "10" .. ("%d"):format(exponent):gsub(".", SUPERSCRIPTS) end

---A finite number to so many significant digits, without trailing zeros after the point.
---@param value number
---@param digits integer
---@return string
function text.significant(value, digits)
  local mantissa, power = ("%." .. digits - 1 .. "e"):format(value):match "(.*)e(.*)"
  local exponent = tonumber(power) --[[@as integer]]
  local function trimmed(number, decimals)
    local fixed = text.fixed(number, math.max(decimals, 0))
    return decimals > 0 and fixed:gsub("%.?0*$", "") or fixed
  end
  if exponent >= -4 and exponent < math.max(digits, 6) then
    return trimmed(tonumber(mantissa .. "e" .. power), digits - 1 - exponent)
  end
  return trimmed(tonumber(mantissa), digits - 1) .. "\u{A0}×\u{A0}" .. text.power(exponent)
end

return text
