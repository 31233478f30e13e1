-- Choosing, dividing and augmenting the samples of a data set.
local array = require "lamina.array"
local core = require "lamina.core.stats"
local input = require "lamina.stats.input"
local list_groups = require("lamina.stats.groups").list
local options = require "lamina.options"
local random = require "lamina.random"

local fail = input.fail

local sampling = {}

---Where each part ends. Rounding the running sum lets fractions that add up to 1 use every index.
---@param count integer
---@param parts number[]
---@return integer[]
local function part_ends(count, parts)
  if type(parts) ~= "table" or #parts == 0 then fail "parts must list counts or fractions" end
  local ends, sum, fractions = {}, 0.0, false
  for i, part in ipairs(parts) do
    local positive = type(part) == "number" and part > 0
    if i == 1 then fractions = positive and part < 1 end
    if not positive or fractions ~= (part < 1) or not fractions and part % 1 ~= 0 then
      fail("parts must be all counts or all fractions below 1; part %d is %s", i, tostring(part))
    end
    sum = sum + part
    if sum > (fractions and 1 + 1e-9 or count) then
      fail("the parts add up to more than %d", fractions and 1 or count)
    end
    ends[i] = math.min(math.floor((fractions and sum * count or sum) + 0.5), count)
    if ends[i] == (ends[i - 1] or 0) then fail("part %d of %d samples is empty", i, count) end
  end
  return ends
end

---Deals the indices 1..count at random into parts that share none.
---@param count integer
---@param parts number[] counts, or fractions of `count`
---@param given? { seed: integer? }
---@return lamina.array ... the i32 indices of each part
function sampling.split(count, parts, given)
  local o = options.read(given, { seed = { "integer", 1 } })
  count = options.read({ count = count }, { count = { "count", required = true } }).count
  local ends = part_ends(count, parts)
  local order = random.stream({ seed = o.seed, purpose = "split" }):permutation(count)
  local indices = {}
  for i, last in ipairs(ends) do
    indices[i] = order:slice { (ends[i - 1] or 0) + 1, last }
  end
  return table.unpack(indices)
end

---@param seed integer
---@param purpose string
---@return fun(items: lamina.array): lamina.array
local function shuffler(seed, purpose)
  local stream = random.stream { seed = seed, purpose = purpose }
  return function(items) return items:take(stream:permutation(#items)) end
end

---@param parts any
---@return number total
local function sum_fractions(parts)
  if type(parts) ~= "table" or #parts == 0 then fail "parts must list fractions" end
  local total = 0
  for i = 1, #parts do
    if type(parts[i]) ~= "number" or not (parts[i] > 0 and parts[i] < 1) then
      fail("parts must be fractions between 0 and 1; part %d is %s", i, tostring(parts[i]))
    end
    total = total + parts[i]
  end
  if total > 1 + 1e-9 then fail "the parts add up to more than 1" end
  return total
end

---How many of a group's members go to each part. Those left after rounding down go to the parts
---that are furthest behind, so that many small groups still add up to the fractions.
---@param size integer
---@param parts number[]
---@param owed number[] by how many samples each part is behind; updated
---@return integer[]
local function shares(size, parts, owed)
  local least = size >= #parts and 1 or 0
  local spare = math.max(math.floor(sum_fractions(parts) * size + 0.5), least * #parts)
  local counts, exact = {}, {}
  for i, fraction in ipairs(parts) do
    exact[i] = fraction * size
    counts[i] = math.max(least, math.floor(exact[i]))
    owed[i] = (owed[i] or 0) + exact[i] - counts[i]
    spare = spare - counts[i]
  end
  local step = spare > 0 and 1 or -1
  for _ = 1, math.abs(spare) do
    local best
    for i = 1, #parts do
      local may = step > 0 and counts[i] <= exact[i] or step < 0 and counts[i] > least
      if may and (not best or step * owed[i] > step * owed[best]) then best = i end
    end
    counts[best], owed[best] = counts[best] + step, owed[best] - step
  end
  return counts
end

---Deals each group's members at random into parts that share none. A group with as many members as
---there are parts is in every part.
---@param groups lamina.array|table the group number of each sample
---@param parts number[] fractions
---@param given? { seed: integer? }
---@return lamina.array ... the shuffled i32 indices of each part
function sampling.stratified_split(groups, parts, given)
  local o = options.read(given, { seed = { "integer", 1 } })
  sum_fractions(parts)
  local shuffled = shuffler(o.seed, "stratified split")
  local pieces, owed = {}, {}
  for _, group in ipairs(list_groups(input.whole_numbers(groups, "groups"))) do
    local members, used = shuffled(group.members), 0
    for i, count in ipairs(shares(#members, parts, owed)) do
      pieces[i] = pieces[i] or {}
      if count > 0 then table.insert(pieces[i], members:slice { used + 1, used + count }) end
      used = used + count
    end
  end
  local indices = {}
  for i, piece in ipairs(pieces) do
    if #piece == 0 then fail("there are too few samples: part %d is empty", i) end
    indices[i] = shuffled(array.concat(piece))
  end
  return table.unpack(indices)
end

---@param count integer|table
---@param group integer
---@return integer
local function wanted_count(count, group)
  local wanted = type(count) == "table" and count[group] or count
  if type(wanted) ~= "number" or wanted % 1 ~= 0 or wanted < 0 or wanted >= 2 ^ 31 then
    fail("option 'count' needs an integer in 0..2^31 - 1 for group %d", group)
  end
  return math.floor(wanted --[[@as number]])
end

---Indices that give each group a number of members. A member repeats only where the group is too
---small, and then all repeat equally often, give or take one.
---@param groups lamina.array|table the group number of each sample
---@param given? { count: (integer|table)?, seed: integer? } by default, the largest group's size
---@return lamina.array indices i32, shuffled
function sampling.balance(groups, given)
  local o = options.read(given, { count = { "count|table" }, seed = { "integer", 1 } })
  local shuffled = shuffler(o.seed, "balance")
  local found, largest, pieces = list_groups(input.whole_numbers(groups, "groups")), 0, {}
  for _, group in ipairs(found) do
    largest = math.max(largest, #group.members)
  end
  for _, group in ipairs(found) do
    local members, count = shuffled(group.members), wanted_count(o.count or largest, group.number)
    if count > 0 then
      local copies = array.zeros({ (count - 1) // #members + 1, #members }, "i32")
      copies:assign(members)
      pieces[#pieces + 1] = copies:flatten():slice { 1, count }
    end
  end
  if #pieces == 0 then fail "option 'count' leaves no sample" end
  return shuffled(array.concat(pieces))
end

---A copy with Gaussian noise added. Each seed and sample has noise of its own.
---@param x lamina.array|table
---@param std number
---@param given? { seed: integer?, sample: integer? }
---@return lamina.array f64 for f64 or i32, otherwise f32
function sampling.add_noise(x, std, given)
  local o = options.read(given, { seed = { "integer", 1 }, sample = { "count", 1 } })
  std = options.read({ std = std }, { std = { "nonnegative", required = true } }).std
  return core.add_noise(input.to_array(x, "x"), std, o.seed, o.sample)
end

---A seed for another draw.
---@param stream lamina.stream
---@return integer
function sampling.seed(stream) return stream:integers(nil, 1, 1 << 30) end

---Gaussian noise with a standard deviation of 1. It takes one number from the stream, at any size.
---@param shape integer[]
---@param stream lamina.stream
---@return lamina.array f32
function sampling.white(shape, stream)
  return core.add_noise(array.zeros(shape, "f32"), 1, sampling.seed(stream), 1)
end

return sampling
