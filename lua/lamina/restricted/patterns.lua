-- An upper bound on the work of a pattern match, which cannot be interrupted once it has begun.

local find, match, sub, max = string.find, string.match, string.sub, math.max

---@param pattern string
---@param at integer
---@return integer? last of the character class that starts there; nil if it is malformed
local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first == "%" then return at < #pattern and at + 1 or nil end
  if first ~= "[" then return at end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat -- the first character of a set may be a bracket
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
    if at > #pattern then return nil end
  until sub(pattern, at, at) == "]"
  return at
end

---@param text string
---@param class string
---@return integer
local function longest_run(text, class)
  if class == "." then return #text end
  local run, longest = (find(class, "^%p$") and "%" or "") .. class .. "+", 0
  local first, last = find(text, run)
  while first do
    longest = max(longest, last - first + 1)
    first, last = find(text, run, last + 1)
  end
  return longest
end

---@param text string
---@return integer
local function whole_length(text) return #text end

---In how many ways the items of a pattern can be tried at one place of the text.
---@param text string
---@param pattern string without its anchor
---@param reach fun(text: string, class: string): integer the most that a repetition can take
---@return number
local function ways(text, pattern, reach)
  local count, at = 1.0, 1
  while at <= #pattern do
    local special = match(pattern, "^[()]", at) or match(pattern, "^%%[bf%d]", at)
    if special == "%f" then
      at = (class_end(pattern, at + 2) or #pattern) + 1
    elseif special then
      count = count * (#special == 2 and #text + 1 or 1)
      at = at + (special == "%b" and 4 or #special)
    else
      local last = class_end(pattern, at)
      if not last then break end -- the match itself will say what is wrong
      local times = match(pattern, "^[*+?-]", last + 1)
      -- A last repetition cannot fail, so nothing that it takes is tried again.
      if times and not find(pattern, "^%)*$", last + 2) then
        count = count * (times == "?" and 2 or reach(text, sub(pattern, at, last)) + 1)
      end
      at = last + (times and 2 or 1)
    end
  end
  return count
end

---@param text string
---@param pattern string
---@param anchors boolean whether a leading ^ ties the match to one place
---@param most number the caller's limit, past which any figure will do
---@return number steps
return function(text, pattern, anchors, most)
  local scan = (#text + 1.0) * #pattern
  if scan > most then return scan end
  local anchored = anchors and sub(pattern, 1, 1) == "^"
  local items, each = anchored and sub(pattern, 2) or pattern, anchored and #pattern or scan
  local steps = each * ways(text, items, whole_length)
  return steps <= most and steps or each * ways(text, items, longest_run)
end
