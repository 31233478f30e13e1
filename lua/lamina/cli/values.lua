-- Option values as people type them.

---@class lamina.cli_value
---@field expected string ends the sentence "--option must be ..."
---@field read fun(text: string): any nil for text of another form

local values = {}

---@param expected string
---@param accept fun(number: number): number|false|nil
---@return lamina.cli_value
local function number(expected, accept)
  local function read(text)
    local value = tonumber(text)
    return value and math.abs(value) < math.huge and accept(value) or nil
  end
  return { expected = expected, read = read }
end

values.number = number("a number", function(n) return n end)
values.positive = number("a positive number", function(n) return n > 0 and n end)
values.nonnegative = number("zero or more", function(n) return n >= 0 and n end)
values.integer = number("an integer", math.tointeger)
values.count = number("a positive integer", function(n) return n > 0 and math.tointeger(n) end)

---@param most integer
---@return lamina.cli_value
function values.count_up_to(most)
  local function accept(n) return n > 0 and n <= most and math.tointeger(n) end
  return number(("an integer from 1 to %d"):format(most), accept)
end

values.path = { expected = "a path", read = function(text) return text ~= "" and text or nil end }

values.character = {
  expected = "one character or 'tab'",
  read = function(text) return (text == "tab" or text == "\\t") and "\t" or text:match "^.$" end,
}

---@param ... string
---@return lamina.cli_value
function values.choice(...)
  local allowed = {}
  for _, name in ipairs { ... } do
    allowed[name] = name
  end
  return {
    expected = "one of '" .. table.concat({ ... }, "', '") .. "'",
    read = function(text) return allowed[text] end,
  }
end

---Two values with a mark between them, as in 1200,400 or 10x4.
---@param first lamina.cli_value
---@param mark string
---@param second lamina.cli_value
---@param expected string
---@return lamina.cli_value
function values.pair(first, mark, second, expected)
  local function read(text)
    local left, right = text:lower():match("^(.-)" .. mark .. "(.*)$")
    local pair = left and { first.read(left), second.read(right) }
    return pair and pair[1] and pair[2] and pair or nil
  end
  return { expected = expected, read = read }
end

---One value or several with commas between them, as in 30,60.
---@param item lamina.cli_value
---@param expected string
---@param count? integer how many there must be
---@return lamina.cli_value
function values.list(item, expected, count)
  local function read(text)
    local list = {}
    for part in (text .. ","):gmatch "(.-)," do
      local value = item.read(part)
      if not value then return nil end
      list[#list + 1] = value
    end
    return #list == (count or #list) and list or nil
  end
  return { expected = expected, read = read }
end

values.rectangle = values.list(values.integer, "four integers, as in 100,50,800,600", 4)

return values
