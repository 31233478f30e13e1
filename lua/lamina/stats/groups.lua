-- Items that carry the number of a group, such as a class or a region. Each function takes a time
-- that does not grow with the count of groups.
local array = require "lamina.array"
local core = require "lamina.core.stats"

local groups = {}

---How many items each of the groups 1 to `count` has.
---@param numbers lamina.array whole numbers; those of other groups are left out
---@param count integer
---@return lamina.array sizes [group]
function groups.sizes(numbers, count)
  if count == 0 then return array.zeros(0) end
  local bins = { bins = count, range = { 0.5, count + 0.5 } }
  return core.histograms(numbers:reshape { 1, -1 }, bins)[1]
end

---The groups that have members, by rising number.
---@param numbers lamina.array [item]: whole numbers from 0
---@return { number: integer, members: lamina.array }[] list with their positions, rising, as i32
function groups.list(numbers)
  if #numbers == 0 then return {} end
  numbers = numbers:astype "f64"
  local sizes = groups.sizes(numbers + 1, math.floor(numbers:max()) + 1)
  local keys = core.sort(numbers * #numbers + array.range(1, #numbers))
  local list, before = {}, 0
  for i, slot in ipairs(sizes:find():totable()) do
    local number, last = slot - 1, before + math.floor(sizes[slot])
    local members = keys:slice { before + 1, last } - number * #numbers
    list[i], before = { number = number, members = members:astype "i32" }, last
  end
  return list
end

return groups
