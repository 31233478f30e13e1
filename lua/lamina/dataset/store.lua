-- A data set on disk: a manifest, and a .npy file for each block of rows. A block's name holds a
-- checksum of its place, its settings and its values, so one rename publishes a block with its
-- proof, and writers need no lock.
local array = require "lamina.array"
local bytes = require "lamina.core.bytes"
local file = require "lamina.core.file"
local json = require "lamina.json"
local lfs = require "lfs"
local output = require "lamina.output"

local FORMAT, VERSION = "lamina.dataset", 1
local MANIFEST = "manifest.json"
local LARGEST_MANIFEST = 1 << 20

local store = { MOST_BLOCKS = 1000000 }

---Everything that the rows depend on.
---@class lamina.manifest
---@field format? string
---@field version? integer
---@field name string
---@field count integer of rows
---@field block integer rows in each block but the last
---@field settings table
---@field lamina string the version that made them
---@field isa string the instruction set that made them

---@class lamina.store
---@field manifest lamina.manifest
---@field blocks integer how many
---@field key string the manifest's text
---@field folder? lamina.output_folder
---@field private seed integer the text's checksum
---@field private dir string
---@field private found table<integer, string[]> the files that claim to be each block
local Store = {}
Store.__index = Store

---@param first integer block
---@param last? integer
---@return [integer, integer] rows
function Store:rows(first, last)
  local block = self.manifest.block
  return { (first - 1) * block + 1, math.min((last or first) * block, self.manifest.count) }
end

---@private
---@param block integer
---@param values lamina.array
---@return string
function Store:name(block, values)
  local layout = ("%d %s %s\n"):format(block, values:dtype(), table.concat(values:shape(), "x"))
  local sum = bytes.checksum(values:bytes(), bytes.checksum(layout, self.seed))
  return ("%06d-%016x.npy"):format(block, sum)
end

---@param block integer
---@return lamina.array? values nil if the block is missing, damaged or another's
function Store:read(block)
  for _, name in ipairs(self.found[block] or {}) do
    local ok, values = pcall(array.load, self.dir .. "/" .. name)
    if ok and self:name(block, values) == name then return values end
  end
end

---@param block integer
---@param values lamina.array
function Store:write(block, values) values:save(self.folder:path(self:name(block, values))) end

---@param dir string
function Store:list(dir)
  self.dir = dir
  for name in lfs.dir(dir) do
    local block = tonumber(name:match "^(%d+)%-%x+%.npy$")
    if block then
      self.found[block] = self.found[block] or {}
      table.insert(self.found[block], name)
    end
  end
end

---@param dir string
---@return lamina.manifest? manifest nil if it is missing or damaged
---@return string? text
local function read_manifest(dir)
  local path = dir .. "/" .. MANIFEST
  local source <close> = lfs.attributes(path, "mode") == "file" and io.open(path, "rb") or nil
  local text = source and source:read(LARGEST_MANIFEST)
  local manifest = json.decode(text)
  if not manifest or manifest.format ~= FORMAT or not math.type(manifest.version) then return end
  if manifest.version > VERSION then
    local problem =
      "the data set '%s' has format version %s, and this lamina reads up to version %d"
    error(problem:format(dir, manifest.version, VERSION), 0)
  end
  return manifest, text
end

---Opens the set's own folder under `parent`. Its name ends in the manifest's checksum, so runs with
---other settings never meet.
---@param parent string
function Store:attach(parent)
  local dir = ("%s/%s-%016x"):format(parent, self.manifest.name, self.seed)
  local _, text = read_manifest(dir)
  self.folder = output.open(dir)
  if text ~= self.key then file.write(self.folder:path(MANIFEST), self.key) end
  self:list(dir)
end

---@param manifest lamina.manifest
---@param text string
---@return lamina.store
local function new(manifest, text)
  return setmetatable({
    manifest = manifest,
    blocks = (manifest.count - 1) // manifest.block + 1,
    key = text,
    seed = bytes.checksum(text),
    found = {},
  }, Store)
end

---A set without a folder, until it is attached.
---@param manifest lamina.manifest
---@return lamina.store
function store.new(manifest)
  manifest.format, manifest.version = FORMAT, VERSION
  local ok, problem = pcall(json.encode, manifest)
  if not ok then
    error("option 'settings' must hold only plain values: " .. tostring(problem), 0)
  end
  local text = json.pretty(json.with_integers(manifest))
  if #text > LARGEST_MANIFEST then error("option 'settings' must fit in 1 MB of JSON", 0) end
  return new(manifest, text)
end

---@param value any
---@return boolean
local function is_count(value) return math.type(value) == "integer" and value > 0 end

---Opens a set's own folder, only to read it.
---@param dir string
---@return lamina.store
function store.open(dir)
  local manifest, text = read_manifest(dir)
  if not (manifest and text and is_count(manifest.count) and is_count(manifest.block)) then
    error(("'%s' is not a data set: its %s is missing or damaged"):format(dir, MANIFEST), 0)
  end
  local self = new(manifest, text)
  self:list(dir)
  return self
end

return store
