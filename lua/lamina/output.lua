-- The folder that a study writes. It is opened before the work starts, so that a bad path costs
-- nothing.
local file = require "lamina.core.file"
local folders = require "lamina.folders"
local json = require "lamina.json"
local lfs = require "lfs"
local options = require "lamina.options"

local RESULT, REPORT = "result.json", "report.html"
local RECORD = ".lamina-files" -- the size of each file of the last run, by its name
local STAGING, EARLIER = ".lamina-staging", "earlier-run"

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

---@package
---@param path string
---@return boolean
function Folder:is_input(path)
  for _, input in pairs(self.inputs) do
    if type(input) == "string" and same_file(path, input) then return true end
  end
  return false
end

---The path of a file in the folder. Raises if that file is one of the inputs.
---@param name string
---@return string
function Folder:path(name)
  local path = self.dir .. "/" .. name
  if self:is_input(path) then
    error(("writing '%s' would replace the input; choose another folder"):format(path), 0)
  end
  return path
end

---@param path string
local function check_replaceable(path)
  if (lfs.attributes(path, "mode") or "file") ~= "file" then
    error(("cannot write '%s': it is not a regular file"):format(path), 0)
  end
end

---@param from string
---@param to string
local function move(from, to)
  local moved, reason = os.rename(from, to)
  if not moved then error(("cannot write '%s': %s"):format(to, reason), 0) end
end

---The last run's files that this one does not replace. One of another size is the user's by now.
---@package
---@param writers table<string, function>
---@return string[] names
function Folder:stale(writers)
  local path, names = self:path(RECORD), {}
  local record <close> = io.open(path, "rb")
  for name, size in pairs(record and json.decode(record:read "a") or {}) do
    path = ("%s/%s"):format(self.dir, name)
    local found = not (writers[name] or tostring(name):find "/") and lfs.symlinkattributes(path)
    if found and found.mode == "file" and found.size == size and not self:is_input(path) then
      names[#names + 1] = name
    end
  end
  return names
end

---Writes every file into the staging folder, with the record of them.
---@package
---@param writers table<string, fun(path: string)>
function Folder:stage(writers)
  local staging, sizes = self:path(STAGING), {}
  folders.create(staging)
  for name, write in pairs(writers) do
    write(staging .. "/" .. name)
    sizes[name] = lfs.attributes(staging .. "/" .. name, "size")
  end
  file.write(staging .. "/" .. RECORD, json.pretty(sizes))
end

---Only renames, which need no room on the disk. The earlier result goes first and the new one
---comes last, so that a folder with a result.json is whole and of one run.
---@package
---@param writers table<string, function>
function Folder:publish(writers)
  local stale = self:stale(writers)
  local function unstage(name) move(self:path(STAGING .. "/" .. name), self:path(name)) end
  if #stale > 0 then folders.create(self:path(EARLIER)) end
  os.remove(self:path(RESULT))
  for _, name in ipairs(stale) do
    move(self:path(name), self:path(EARLIER .. "/" .. name))
  end
  unstage(RECORD)
  for name in pairs(writers) do
    if name ~= RESULT then unstage(name) end
  end
  unstage(RESULT)
end

---@class lamina.output_files
---@field result table becomes result.json
---@field report? table a `lamina.report` page; becomes report.html
---@field arrays? table<string, lamina.array|lamina.spool> each becomes NAME.npy
---@field files? table<string, string|fun(path: string)> others by name: bytes, or their writer

---@param o lamina.output_files
---@return table<string, fun(path: string)> writers by the file's name
local function writers_of(o)
  local writers = { [RESULT] = function(path) file.write(path, json.pretty(o.result)) end }
  local function add(name, write)
    if writers[name] or name:find "/" then
      error(("each file needs a name of its own, without a '/', got '%s'"):format(name), 0)
    end
    writers[name] = write
  end
  if o.report then add(REPORT, function(path) o.report:save(path) end) end
  for name, values in pairs(o.arrays) do
    add(name .. ".npy", function(path) values:save(path) end)
  end
  for name, content in pairs(o.files) do
    add(name, function(path)
      if type(content) == "function" then return content(path) end
      file.write(path, content)
    end)
  end
  return writers
end

---Writes a study's files, and replaces no earlier one until all are written. The last run's other
---files move to the folder `earlier-run`. Runs that share the folder take turns.
---@param given lamina.output_files
function Folder:write(given)
  local writers = writers_of(options.read(given, {
    result = { "table", required = true },
    report = { "table" },
    arrays = { "table", {} },
    files = { "table", {} },
  }))
  for name in pairs(writers) do
    check_replaceable(self:path(name))
  end
  check_replaceable(self:path(RECORD))
  local _ <close> = file.lock(self:path "")
  folders.remove(self:path(STAGING)) -- a killed run's
  local staged, problem = pcall(self.stage, self, writers)
  if staged then self:publish(writers) end
  folders.remove(self:path(STAGING))
  if not staged then error((tostring(problem):gsub("/" .. STAGING:gsub("%p", "%%%0"), "")), 0) end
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
  check_replaceable(folder:path(RESULT))
  check_replaceable(folder:path(REPORT))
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
  folders.create(dir)
  local folder = setmetatable({ dir = dir:gsub("/+$", ""), inputs = o.inputs }, Folder)
  check_writable(folder)
  return folder
end

return output
