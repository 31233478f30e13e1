-- The numbers that a file gives its nodes or elements, which may have gaps and come in any order.
local Source = require "lamina.io.mesh_source"
local array = require "lamina.array"
local scan = require "lamina.core.scan"

---@class lamina.mesh_numbering
---@field private what string
---@field private numbers lamina.array[]
---@field private positions lamina.array[]
---@field private origins lamina.mesh_origin[]
---@field private known? { numbers: lamina.array, positions: lamina.array }
local Numbering = {}
Numbering.__index = Numbering

---@param what "node"|"element"
---@return lamina.mesh_numbering
function Numbering.new(what)
  return setmetatable({ what = what, numbers = {}, positions = {}, origins = {} }, Numbering)
end

---@private
---@param numbers lamina.array
---@param origin lamina.mesh_origin
---@return lamina.array
function Numbering:whole(numbers, origin)
  local whole = numbers:astype "i32"
  local message = self.what .. " numbers are whole and below 2^31, got %.15g"
  Source.refuse(origin, whole:ne(numbers), message, numbers)
  return whole
end

---@param numbers lamina.array
---@param positions lamina.array what `find` answers for them
---@param origin lamina.mesh_origin
function Numbering:define(numbers, positions, origin)
  table.insert(self.numbers, self:whole(numbers, origin))
  table.insert(self.positions, positions:astype "i32")
  table.insert(self.origins, origin)
  self.known = nil
end

---@private
---@return { numbers: lamina.array, positions: lamina.array }
function Numbering:settle()
  local none = array.zeros(0, "i32")
  if #self.numbers == 0 then return { numbers = none, positions = none } end
  local numbers, before = array.concat(self.numbers), 0
  local repeated = scan.match(numbers, numbers):ne(array.range(1, #numbers))
  for i, own in ipairs(self.numbers) do
    local faults = repeated:slice { before + 1, before + #own }
    Source.refuse(self.origins[i], faults, self.what .. " %d is defined twice", own)
    before = before + #own
  end
  return { numbers = numbers, positions = array.concat(self.positions) }
end

---The positions of defined numbers.
---@param numbers lamina.array [record] or [record, item]
---@param origin lamina.mesh_origin
---@return lamina.array
function Numbering:find(numbers, origin)
  self.known = self.known or self:settle()
  local found = scan.match(self.known.numbers, self:whole(numbers, origin):flatten())
  local missing = found:eq(0):reshape(numbers:shape())
  Source.refuse(origin, missing, self.what .. " %d is not defined", numbers)
  return self.known.positions:take(found):reshape(numbers:shape())
end

---The positions of the numbers first, first + step, ... last that are defined; some must be.
---@param first number
---@param last number
---@param step number
---@param origin lamina.mesh_origin
---@return lamina.array
function Numbering:between(first, last, step, origin)
  self.known = self.known or self:settle()
  local numbers = self.known.numbers
  local chosen = numbers:ge(first) * numbers:le(last) * ((numbers - first) % step):eq(0)
  if not chosen:any() then
    origin.source:fail(origin.places[1], "no %s from %g to %g is defined", self.what, first, last)
  end
  return self.known.positions:select(chosen):astype "f64"
end

return Numbering
