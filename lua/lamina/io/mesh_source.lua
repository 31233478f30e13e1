-- The bytes of a mesh file, and errors that name a place in it.
local array = require "lamina.array"
local lfs = require "lfs"
local scan = require "lamina.core.scan"

---@class lamina.mesh_source
---@field path string
---@field text string
---@field binary? boolean places are then named by byte, not by line
local Source = {}
Source.__index = Source

---Where some records stand in a file.
---@class lamina.mesh_origin
---@field source lamina.mesh_source
---@field places lamina.array the byte at which each begins

---@param path string
---@return lamina.mesh_source
function Source.load(path)
  require("lamina.io.read").head(path) -- names what keeps the file from being read
  local size = lfs.attributes(path, "size")
  if size > scan.max_bytes then
    error(("%s is over the limit of %d MiB for a mesh"):format(path, scan.max_bytes >> 20), 0)
  end
  local file <close> = assert(io.open(path, "rb"))
  local text = file:read(size) or ""
  if text:find "^\xEF\xBB\xBF" then text = text:sub(4) end
  if not text:find("\n", 1, true) then text = text:gsub("\r", "\n") end
  return setmetatable({ path = path, text = text }, Source)
end

---@param place number a byte
---@param message string a format
---@param ... any
---@return string
function Source:complaint(place, message, ...)
  local byte = math.min(math.floor(place), #self.text)
  local where = self.binary and "byte " .. byte
    or "line " .. select(2, self.text:sub(1, byte - 1):gsub("\n", "")) + 1
  return ("%s, %s: %s"):format(self.path, where, (message:format(...):gsub("%c", "?")))
end

---Raises a complaint.
---@param place number
---@param message string
---@param ... any
function Source:fail(place, message, ...) error(self:complaint(place, message, ...), 0) end

---@class lamina.mesh_rows: lamina.scanned_rows, lamina.mesh_origin

---Makes the places of scanned rows count from the start of the file.
---@param rows lamina.scanned_rows
---@param first integer
---@return lamina.mesh_rows
function Source:adopt(rows, first)
  ---@cast rows lamina.mesh_rows
  rows.source, rows.places = self, rows.places + first
  return rows
end

---The lines of numbers between two bytes.
---@param first integer
---@param last integer
---@param commas? boolean
---@return lamina.mesh_rows
function Source:rows(first, last, commas)
  local rows, fault, after = scan.text(self.text, first, last, commas)
  if not rows then
    self:fail(fault, "expected a number, got '%s'", self.text:sub(fault, after - 1):sub(1, 40))
  end
  return self:adopt(rows --[[@as lamina.scanned_rows]], first)
end

---Fails at the first record with a fault. The message may show that record's faulty value.
---@param origin lamina.mesh_origin
---@param faults lamina.array a mask, [record] or [record, item]
---@param message string
---@param values? lamina.array in the shape of `faults`
function Source.refuse(origin, faults, message, values)
  if not faults:any() then return end
  local item = faults:flatten():argmax() --[[@as integer]]
  local record = (item - 1) // (faults:size() // #faults) + 1
  origin.source:fail(origin.places[record], message, values and values:flatten()[item])
end

---The `width` values from each start on, as [start, width].
---@param values lamina.array
---@param starts lamina.array
---@param width integer
---@return lamina.array
function Source.gather(values, starts, width)
  local positions = starts:reshape { -1, 1 } + array.range(0, width - 1)
  return values:take(positions:flatten()):reshape { -1, width }
end

return Source
