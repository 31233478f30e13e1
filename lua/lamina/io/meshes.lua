-- Mesh files, as `io.read` opens them.
local Draft = require "lamina.io.mesh_draft"
local Source = require "lamina.io.mesh_source"
local names = require "lamina.io.names"
local read = require "lamina.io.read"
local runtime = require "lamina.runtime"

---@type { recognise: (fun(head: string, path: string): boolean), read: function }[]
local FORMATS = { require "lamina.io.gmsh", (require "lamina.io.abaqus") }
local UNITS = { "mm", "um", "cm", "m", "in" }

---@class lamina.mesh_file
---@field kind "mesh"
---@field format string
---@field mesh lamina.mesh it outlives the file
---@field node_numbers lamina.array the file's number for each node of the mesh
---@field element_numbers lamina.array and for each element
---@field details table
local File = { kind = "mesh" }
File.__index = File

---Nothing stays open; this lets a caller close whatever `io.read` gives.
function File.close() end
File.__close = File.close

local meshes = {}

---@param head string
---@param path string
---@return table?
local function format_of(head, path)
  for _, format in ipairs(FORMATS) do
    if format.recognise(head:gsub("^\xEF\xBB\xBF", ""), path) then return format end
  end
end

---@param head string
---@param path string
---@return boolean
function meshes.recognise(head, path) return format_of(head, path) ~= nil end

---@param path string
---@param o table
---@return lamina.mesh_file
function meshes.open(path, o)
  for name in pairs(o) do
    if name ~= "describe" and name ~= "length_unit" then
      error(("option '%s' does not apply to the mesh %s"):format(name, path), 0)
    end
  end
  local scale =
    names.LENGTHS[UNITS[runtime.check_name("length unit", o.length_unit or "mm", UNITS)]]
  local reader = format_of(read.head(path) or "", path)
    or error(path .. " is neither a Gmsh mesh nor an Abaqus input file", 0)
  local draft = Draft.new(path)
  local format, details = reader.read(Source.load(path), draft)
  local file = draft:finish(scale --[[@as number]], details)
  file.format = format
  return setmetatable(file, File)
end

---Reads a Gmsh or Abaqus mesh with its named groups.
---@param path string
---@param given? { length_unit?: "mm"|"um"|"cm"|"m"|"in" } of the file; mm by default
---@return lamina.mesh
---@return lamina.mesh_file
function meshes.read(path, given)
  if type(path) ~= "string" then error("expected the name of a file, got " .. type(path), 2) end
  local o = require("lamina.options").read(given, { length_unit = { "string" } })
  local file = meshes.open(path, o)
  return file.mesh, file
end

return meshes
