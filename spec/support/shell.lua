-- Scratch folders and child processes, for specs that use lamina as a user does.
local lfs = require "lfs"

local shell = { ROOT = lfs.currentdir() }
shell.LAMINA = os.getenv "LAMINA" or shell.ROOT .. "/build/lamina"

function shell.quote(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

local Scratch = {}
Scratch.__index = Scratch

function Scratch:path(name) return self.dir .. "/" .. name end

function Scratch:write(name, text) assert(io.open(self:path(name), "wb")):write(text):close() end

function Scratch:read(name)
  local file <close> = assert(io.open(self:path(name), "rb"))
  return file:read "a"
end

-- Runs a shell line in the folder, with lamina on the PATH. Returns { status, out, err }.
function Scratch:run(line)
  local pipe = io.popen(
    ("cd %s && PATH=%s:$PATH timeout 600 sh -c %s </dev/null 2>../stderr"):format(
      shell.quote(self.dir),
      shell.quote(shell.LAMINA:match "^(.*)/"),
      shell.quote(line)
    )
  )
  local out = pipe:read "a"
  return { status = select(3, pipe:close()), out = out, err = self:read "../stderr" }
end

-- Returns what a shell line prints, and raises unless it succeeds.
function Scratch:check(line)
  local run = self:run(line)
  if run.status ~= 0 then error(("%s\nexited with %d: %s"):format(line, run.status, run.err), 2) end
  return run.out
end

function Scratch:remove() os.execute("rm -rf " .. shell.quote(self.parent)) end
Scratch.__close = Scratch.remove

-- An empty folder; hold it with <close>.
function shell.scratch()
  local pipe <close> = io.popen "mktemp -d"
  local parent = assert(pipe:read "l")
  assert(lfs.mkdir(parent .. "/work"))
  return setmetatable({ parent = parent, dir = parent .. "/work" }, Scratch)
end

-- The sorted names in a folder that match a pattern, without an output folder's hidden record.
function shell.list(dir, pattern)
  local names = {}
  for name in lfs.dir(dir) do
    local shown = name ~= "." and name ~= ".." and name ~= ".lamina-files"
    if shown and name:find(pattern or "") then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

return shell
