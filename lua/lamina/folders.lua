-- Making and removing folders.
local lfs = require "lfs"

local folders = {}

---Creates the folder with its parents, unless it is there.
---@param dir string
function folders.create(dir)
  for after in dir:gmatch "[^/]+()" do
    local path = dir:sub(1, after - 1)
    local _, reason = lfs.mkdir(path)
    local mode = lfs.attributes(path, "mode")
    if mode ~= "directory" then
      reason = mode and ("'%s' is a file"):format(path) or reason
      error(("cannot create the folder '%s': %s"):format(dir, reason), 0)
    end
  end
end

---The sorted names in a folder; none if it is missing or cannot be read.
---@param dir string
---@return string[]
function folders.list(dir)
  local names = {}
  local opened, next_name, state = pcall(lfs.dir, dir)
  if not opened then return names end
  for name in next_name, state do
    if name ~= "." and name ~= ".." then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---Removes one of lamina's own folders with its files, if it is there. It follows no link.
---@param dir string
function folders.remove(dir)
  if lfs.symlinkattributes(dir, "mode") ~= "directory" then return end
  for _, name in ipairs(folders.list(dir)) do
    os.remove(dir .. "/" .. name)
  end
  os.remove(dir)
end

return folders
