-- NumPy's .npy files, and its .npz archives of them.
local container = require "lamina.io.container"
local npy = require "lamina.core.npy"

local numpy = {}

---An archive's first member names it, as other programs' files are ZIP archives too.
---@param head string
---@return boolean
local function is_archive(head)
  if #head < 30 or head:sub(1, 4) ~= "PK\3\4" then return false end
  return head:sub(31, 30 + ("<I2"):unpack(head, 27)):find "%.npy$" ~= nil
end

---@param head string
---@return boolean
function numpy.recognise(head) return head:find "^\x93NUMPY" ~= nil or is_archive(head) end

---@param path string
---@param format string
---@param names string[]
---@param open fun(name: string): lamina.npy?
---@return lamina.container
local function of_members(path, format, names, open)
  local stored = {}
  for _, name in ipairs(names) do
    local member <close> = open(name)
    if member then
      stored[#stored + 1] = member:variable()
      stored[#stored].name = name
    end
  end
  local self = { path = path, format = format, frames = "first", customary = true }
  function self.open(variable)
    return open(variable.name) or error(path .. " changed while it was read", 0)
  end
  return container.new(self, stored)
end

---The one array of a .npy file has the name "array".
---@param path string
---@param head string the file's first bytes
---@return lamina.container
function numpy.container(path, head)
  if not is_archive(head) then
    return of_members(path, "NumPy .npy", { "array" }, function() return npy.open(path) end)
  end
  local npz, names = require "lamina.optional" "npz", {}
  for _, member in ipairs(npz.names(path)) do
    names[#names + 1] = member:match "^(.*)%.npy$"
  end
  return of_members(
    path,
    "NumPy .npz",
    names,
    function(name) return npz.open(path, name .. ".npy") end
  )
end

return numpy
