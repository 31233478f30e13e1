-- The simulations behind a cached network, kept until it is trained so that a killed run goes on.
-- Like the cache itself this only saves time: a folder that cannot be written is done without.
local folders = require "lamina.folders"
local lfs = require "lfs"
local safetensors = require "lamina.nn.safetensors"

local SUFFIX = ".unfinished"
local ABANDONED_AFTER = 7 * 86400 -- seconds without a write

local unfinished = {}

---@class lamina.unfinished
---@field package dir? string
---@field private key string
local Unfinished = {}
Unfinished.__index = Unfinished

---The path for a file of the caller's own, which goes when the pieces do.
---@param name string
---@return string? path nil if nothing is kept
function Unfinished:path(name) return self.dir and self.dir .. "/" .. name end

---Removes all that is kept, and keeps no more.
function Unfinished:remove()
  if self.dir then folders.remove(self.dir) end
  self.dir = nil
end

---Calls a function that writes here. If that fails, the room goes back to the results.
---@param write function
---@param ... any
function Unfinished:attempt(write, ...)
  if not pcall(write, ...) then self:remove() end
end

---The arrays that `make` returns, or those that it returned in an earlier run.
---@param name string
---@param make fun(): table<string, lamina.array>
---@return table<string, lamina.array>
function Unfinished:piece(name, make)
  local path = self:path(name .. ".safetensors")
  if not path then return make() end
  local function checksum(arrays) return safetensors.checksum(arrays, self.key .. name) end
  local found, arrays, header = pcall(safetensors.read, path)
  if found and header.checksum == checksum(arrays) then return arrays end
  arrays = make()
  self:attempt(safetensors.write, path, arrays, { checksum = checksum(arrays) })
  return arrays
end

---@param parent string
---@param own string
local function remove_abandoned(parent, own)
  for _, name in ipairs(folders.list(parent)) do
    local dir = parent .. "/" .. name
    local written = name:find("%-%x+%" .. SUFFIX .. "$") and lfs.attributes(dir, "modification")
    if written and name ~= own and os.time() - written > ABANDONED_AFTER then
      folders.remove(dir)
    end
  end
end

---@param parent? string the cache's folder
---@param name string
---@param key string everything that the pieces depend on
---@return lamina.unfinished
function unfinished.open(parent, name, key)
  local self = setmetatable({ key = key }, Unfinished)
  if not parent then return self end
  name = name .. SUFFIX
  remove_abandoned(parent, name)
  self.dir = parent .. "/" .. name
  self:attempt(folders.create, self.dir)
  return self
end

---Removes what a run has left that was killed just as it finished.
---@param parent string
---@param name string
function unfinished.remove(parent, name) folders.remove(parent .. "/" .. name .. SUFFIX) end

return unfinished
