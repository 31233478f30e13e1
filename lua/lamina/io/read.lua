-- Opens any measurement file. A new format is one module, and its name in the list below.
local lfs = require "lfs"
local options = require "lamina.options"

-- Asked in turn, so the most particular come first. Strain tables take any other text.
local READERS = { "flir", "containers", "meshes", "picture", "thermal_text", "strain" }

local HEAD_BYTES = 4096

---@class lamina.reader
---@field recognise fun(head: string, path: string): any by the first bytes; true, or the variety
---@field open fun(path: string, options: table): lamina.measurement
---@field OPTIONS? table<string, lamina.reading_rule> beyond the shared ones; see `read_options`
---@field series? fun(paths: string[], options: table): table, number[]? a folder's frames at once

---@class lamina.reading_rule: lamina.option_rule
---@field of_fields? boolean whether only strain fields have a use for it

---@alias lamina.measurement lamina.sequence|lamina.strain_field|lamina.mesh_file

---@class lamina.read_options
---@field field? string the quantity or variable to take
---@field unit? string where the file states none: K, C or F; plain, percent or microstrain
---@field rate? number frames a second, where the file states none
---@field time_axis? "first"|"last" which axis of a stored array counts the frames
---@field pixel? number mm, for coordinates in pixels
---@field step? number the distance between the points of a bare matrix
---@field length_unit? string of x and y, where the file states none: mm, um, cm, m, in or px
---@field separator? string between columns: a character, or "tab"
---@field decimal? "."|","
---@field y_axis? "up"|"down" where y and v point in a strain table or matrix
---@field scale? number degrees for each count of a picture
---@field offset? number the temperature at which a picture has 0 counts
---@field frame? integer which deformed image of an Ncorr file to take
---@field strain_radius? number nodes, for an Ncorr file without strains
---@field emissivity? number in place of a FLIR file's own, like the next seven
---@field reflected_temperature? number K
---@field distance? number m
---@field air_temperature? number K
---@field humidity? number 0 to 1
---@field air_transmission? number 0 to 1
---@field window_temperature? number K
---@field window_transmission? number 0 to 1

local SHARED = {
  field = { "string", help = "The quantity or variable to take." },
  unit = {
    "string",
    help = "Where the file states none: K, C or F; plain, percent or microstrain.",
  },
  rate = { "positive", help = "Frames a second, where the file states none." },
  time_axis = { { "first", "last" }, help = "Which axis of a stored array counts the frames." },
  pixel = {
    "positive",
    help = "Size of a pixel in mm, for coordinates in pixels.",
    of_fields = true,
  },
  step = { "positive", help = "Distance between the points of a bare matrix.", of_fields = true },
  length_unit = {
    "string",
    help = "Of x and y, where the file states none: mm, um, cm, m, in or px.",
    of_fields = true,
  },
  separator = { "string", help = "Between columns: a character, or tab." },
  decimal = { { ".", "," }, help = "The decimal mark." },
}

local read = { NOUNS = { field = "strain field", mesh = "mesh" } }

---@return lamina.reader[]
local function readers()
  local modules = {}
  for i, name in ipairs(READERS) do
    modules[i] = require("lamina.io." .. name)
  end
  return modules
end

---Every option that some reader understands.
---@return table<string, lamina.reading_rule>
function read.rules()
  local groups = {}
  for i, reader in ipairs(readers()) do
    groups[i] = reader.OPTIONS or {}
  end
  return options.join(SHARED, table.unpack(groups))
end

---A file's first bytes. Raises with the cause if it has none, or cannot be read.
---@param path string
---@return string? head nil for a folder
function read.head(path)
  local mode = not path:find "\0" and lfs.attributes(path, "mode")
  if mode == "directory" then return end
  if mode and mode ~= "file" then
    error(("cannot read '%s': it is not a regular file"):format(path), 0)
  end
  local file <close>, problem = io.open(path, "rb")
  if not file then
    error(("cannot read '%s': %s"):format(path, tostring(problem):match ".*: (.*)"), 0)
  end
  return file:read(HEAD_BYTES) or error(path .. " is empty", 0)
end

---@param path string of a file
---@return lamina.reader
---@return any variety what its `recognise` said
function read.reader_of(path)
  local head = assert(read.head(path))
  for _, reader in ipairs(readers()) do
    local variety = reader.recognise(head, path)
    if variety then return reader, variety end
  end
  error(path .. " is in no format that lamina reads", 0)
end

---An option that a format has no use for would be silently lost, and the result not what was meant.
---@param reader lamina.reader
---@param o table
---@param path string
local function check_use(reader, o, path)
  for name in pairs(o) do
    if name ~= "describe" and not SHARED[name] and not (reader.OPTIONS or {})[name] then
      error(("option '%s' does not apply to %s"):format(name, path), 0)
    end
  end
end

---Opens a thermal recording, a strain field or a mesh, whatever program wrote it. The result's
---`kind` is "sequence", "field" or "mesh".
---@param path string a file, or a folder of frames
---@param given? lamina.read_options what the file leaves open
---@return lamina.measurement
function read.open(path, given)
  if type(path) ~= "string" then error("expected the name of a file, got " .. type(path), 2) end
  local rules = read.rules()
  rules.describe = { "boolean" }
  local o = options.read(given, rules)
  if lfs.attributes(path, "mode") == "directory" then return require "lamina.io.folder"(path, o) end
  local reader = read.reader_of(path)
  check_use(reader, o, path)
  return reader.open(path, o)
end

return read
