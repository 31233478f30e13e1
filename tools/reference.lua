-- Writes the API reference and the examples of `help` under a folder. Run it from the top folder.
local examples = require "lamina.api.examples"
local json = require "lamina.json"
local lfs = require "lfs"
local options = require "lamina.options"
local output = require "lamina.output"
local reference = require "lamina.api.reference"
local write = require("lamina.core.file").write

local root = ...
local pages, found = { ["README.md"] = true }, {}
for name in lfs.dir "docs" do
  pages["docs/" .. name] = name:find "%.md$"
end
for _, path in ipairs(options.sorted_keys(pages)) do
  local page <close> = assert(io.open(path))
  examples.gather(page:read "a", found)
end

write(output.open(root .. "/lua/lamina/api"):path "examples.json", json.pretty(found))
local folder = output.open(root .. "/docs/reference")
for name, text in pairs(reference(found)) do
  write(folder:path(name), text)
end
