-- Turns pixels into lines of coloured characters. Arrays do the work on pixels, and Lua only that
-- on a screenful of characters.
local array = require "lamina.array"
local colours = require "lamina.plot.colours"

---A character's size in points. A canvas has two pixels to the point.
local glyphs = { WIDTH = 4, HEIGHT = 8 }

local WHITE, RESET = 0xFFFFFF, "\27[0m"
local BRAILLE, DOT_BITS = 0x2800, { { 1, 8 }, { 2, 16 }, { 4, 32 }, { 64, 128 } }
local SHADES = { "░", "▒", "▓", "█" }
local TEXT, BACKGROUND = 38, 48

---@param layer integer
---@param colour integer
---@return string
local function escape(layer, colour)
  return ("\27[%d;2;%d;%d;%dm"):format(layer, colour >> 16, colour >> 8 & 255, colour & 255)
end

---Dark ink takes the terminal's own colour, because its background may be dark too.
---@param text string
---@param colour integer
---@param coloured boolean
---@return string
function glyphs.ink(text, colour, coloured)
  if not coloured or colours.to_oklab(colour) < 0.35 then return text end
  return escape(TEXT, colour) .. text .. RESET
end

---Two colours in one character; without colours, a shade that grows with their lightness.
---@param upper integer
---@param lower integer
---@param coloured boolean
---@return string
function glyphs.block(upper, lower, coloured)
  if upper == WHITE and lower == WHITE then return " " end
  if coloured then return escape(TEXT, upper) .. escape(BACKGROUND, lower) .. "▀" .. RESET end
  local lightness = (colours.to_oklab(upper) + colours.to_oklab(lower)) / 2
  return SHADES[math.min(math.max(math.ceil((lightness - 0.25) / 0.7 * #SHADES), 1), #SHADES)]
end

---@param first lamina.array [row, column]
---@param second lamina.array
---@param glyph fun(first: integer, second: integer): string
---@return string[]
local function lines_of(first, second, glyph)
  local lines, seconds = {}, second:astype("i32"):totable()
  for row, firsts in ipairs(first:astype("i32"):totable()) do
    local characters = {}
    for column, value in ipairs(firsts) do
      characters[column] = glyph(value, seconds[row][column])
    end
    lines[row] = table.concat(characters)
  end
  return lines
end

---For maps: each half of a character has the colour at its middle.
---@param pixels lamina.array
---@param coloured boolean
---@return string[]
function glyphs.blocks(pixels, coloured)
  local side = 2 * glyphs.WIDTH
  local halves = pixels:reshape { -1, 2, side, pixels:size(2) // side, side }
  halves = halves:slice({}, {}, side // 2, {}, side // 2)
  return lines_of(
    halves:slice({}, 1),
    halves:slice({}, 2),
    function(upper, lower) return glyphs.block(upper, lower, coloured) end
  )
end

---For curves: each character has eight Braille dots, and the strongest colour among them.
---@param pixels lamina.array
---@param coloured boolean
---@return string[]
function glyphs.dots(pixels, coloured)
  local side = glyphs.WIDTH
  local dots = pixels:reshape({ -1, 4, side, pixels:size(2) // (2 * side), 2, side }):min(6):min(3)
  local bits = dots:ne(WHITE) * array.from(DOT_BITS):reshape { 4, 1, 2 }
  return lines_of(
    bits:sum(4):sum(2),
    dots:min(4):min(2),
    function(pattern, colour)
      return pattern == 0 and " " or glyphs.ink(utf8.char(BRAILLE + pattern), colour, coloured)
    end
  )
end

return glyphs
