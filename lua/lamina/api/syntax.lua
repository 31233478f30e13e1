-- Enough of Lua's syntax to follow code that may be unfinished.
local syntax = {}

---@param source string
---@param at integer of a quote, a bracket or a dash
---@return integer? last where the string or comment that starts there ends; past the end if open
local function literal_end(source, at)
  local level = source:match("^%-%-%[(=*)%[", at) or source:match("^%[(=*)%[", at)
  if level then return select(2, source:find("]" .. level .. "]", at, true)) or #source + 1 end
  if source:find("^%-%-", at) then return (source:find("\n", at) or #source + 2) - 1 end
  local quote = source:match("^['\"]", at)
  if not quote then return nil end
  local stop = source:find("[\\" .. quote .. "]", at + 1)
  while stop and source:sub(stop, stop) == "\\" do
    stop = source:find("[\\" .. quote .. "]", stop + 2)
  end
  return stop or #source + 1
end

---Blanks the comments, and the insides of strings, which all get double quotes. Positions stay.
---@param source string
---@return string code
---@return integer? open where a string or comment starts that has not ended
function syntax.mask(source)
  local parts, copied, open = {}, 1, nil
  for at in source:gmatch "()[-['\"]" do
    ---@cast at any
    local last = at >= copied and literal_end(source, at)
    if last then
      local blank = source:sub(at, last):gsub("[^\n]", " ")
      if source:sub(at, at) ~= "-" then blank = '"' .. blank:sub(2, -2) .. '"' end
      parts[#parts + 1] = source:sub(copied, at - 1) .. blank
      copied, open = last + 1, last > #source and at or nil
    end
  end
  return table.concat(parts) .. source:sub(copied), open
end

syntax.CALL, syntax.INDEX = "()", "[]"

-- Read backwards, like the code that they are matched against.
local SUFFIXES = {
  ["%b)("] = syntax.CALL,
  ["%b}{"] = syntax.CALL,
  ['%b""'] = syntax.CALL,
  ["%b]["] = syntax.INDEX,
}

---The steps of the expression that ends the code: `x = a.b(1):c` gives a, b, CALL, c.
---@param code string masked
---@return string[] steps empty if it does not start with a name
function syntax.last_chain(code)
  local backwards, at, steps = code:reverse(), 1, {}
  while true do
    local step, after = backwards:match("^%s*([%w_]+)()", at)
    if step then
      step, after = step:reverse(), backwards:match("^%s*[.:]()[^.]", after)
    end
    for pattern, kind in pairs(step and {} or SUFFIXES) do
      local past = backwards:match("^%s*" .. pattern .. "()", at)
      if past then
        step, after = kind, past
      end
    end
    if not step then return {} end
    table.insert(steps, 1, step)
    if not after then return steps end
    at = after
  end
end

---The innermost bracket that is still open, and the commas directly inside it.
---@param code string masked
---@return integer? position
---@return integer commas
function syntax.open_bracket(code)
  local depth, commas = 0, 0
  for at = #code, 1, -1 do
    local character = code:sub(at, at)
    if character:find "[])}]" then depth = depth + 1 end
    if character:find "[[({]" then depth = depth - 1 end
    if depth < 0 then return at, commas end
    if depth == 0 and character == "," then commas = commas + 1 end
  end
  return nil, 0
end

return syntax
