-- The folder that a study writes. It is opened before the work starts, so that a bad path costs
-- nothing.
local file = require "lamina.core.file"
local json = require "lamina.json"
local lfs = require "lfs"
local options = require "lamina.options"

local RESULT, REPORT = "result.json", "report.html"

---@class lamina.output_folder
---@field private dir string
---@field private inputs string[]
local Folder = {}
Folder.__index = Folder

---Compares inodes, since links and ".." give one file many names.
---@param first string
---@param second string
---@return boolean
local function same_file(first, second)
  local a, b = lfs.attributes(first), lfs.attributes(second)
  return a and b and a.dev == b.dev and a.ino == b.ino or false
end

---The path of a file in the folder. Raises if that file is one of the inputs.
---@param name string
---@return string
function Folder:path(name)
  local path = self.dir:gsub("/+$", "") .. "/" .. name
  for _, input in ipairs(self.inputs) do
    if same_file(path, input) then
      error(("writing '%s' would replace the input; choose another folder"):format(path), 0)
    end
  end
  return path
end

---@class lamina.output_files
---@field result table becomes result.json
---@field report? table a `lamina.report` page; becomes report.html
---@field arrays? table<string, lamina.array|lamina.spool> each becomes NAME.npy
---@field files? table<string, string|fun(path: string)> others by name: bytes, or their writer

---Writes a study's files. The result goes last and an earlier one first, so that a folder with a
---result.json is whole and of one run. Runs that share the folder take turns.
---@param given lamina.output_files
function Folder:write(given)
  local o = options.read(given, {
    result = { "table", required = true },
    report = { "table" },
    arrays = { "table", {} },
    files = { "table", {} },
  })
  local text, paths = json.pretty(o.result), {}
  for name in pairs(o.arrays) do
    paths[name] = self:path(name .. ".npy")
  end
  for name in pairs(o.files) do
    paths[name] = self:path(name)
  end
  local _ <close> = file.lock(self.dir)
  os.remove(self:path(RESULT))
  for name, content in pairs(o.files) do
    if type(content) == "function" then
      content(paths[name])
    else
      file.write(paths[name], content)
    end
  end
  for name, array in pairs(o.arrays) do
    array:save(paths[name])
  end
  if o.report then o.report:save(self:path(REPORT)) end
  file.write(self:path(RESULT), text)
end

---@param dir string
local function create_with_parents(dir)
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

---Only a real write tells: permission bits say nothing of read-only mounts, quotas or root.
---@param folder lamina.output_folder
local function check_writable(folder)
  local probe = folder:path ".lamina-probe"
  local ok, reason = pcall(file.write, probe, "\n")
  if not ok then
    error(("cannot write in '%s': %s"):format(folder:path "", tostring(reason):match ".*: (.*)"), 0)
  end
  os.remove(probe)
  for _, name in ipairs { RESULT, REPORT } do
    local path = folder:path(name)
    if (lfs.attributes(path, "mode") or "file") ~= "file" then
      error(("cannot write '%s': it is not a regular file"):format(path), 0)
    end
  end
end

---The folder that a study writes.
---@class lamina.output
local output = {}

---Creates the folder with its parents, and raises unless it can be written.
---@param dir string
---@param given? { inputs?: string[] } files that nothing written here may replace
---@return lamina.output_folder
function output.open(dir, given)
  local o = options.read(given, { inputs = { "table", {} } })
  if type(dir) ~= "string" or not dir:find "^[^\0]+$" then
    error("the output folder needs a name", 2)
  end
  create_with_parents(dir)
  local folder = setmetatable({ dir = dir, inputs = o.inputs }, Folder)
  check_writable(folder)
  return folder
end

return output
