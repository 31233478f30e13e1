-- Rows of samples, made in fixed blocks: by one process, by the ranks of an MPI job or by the
-- shards of a job array, and in one go or over several runs, always with the same bytes.
local array = require "lamina.array"
local bytes = require "lamina.core.bytes"
local cluster = require "lamina.cluster"
local json = require "lamina.json"
local lamina = require "lamina"
local options = require "lamina.options"
local progress = require "lamina.progress"
local runtime = require "lamina.runtime"
local store = require "lamina.dataset.store"

---Rows of samples, with the same bytes from one process, from MPI ranks or from shards.
---@class lamina.dataset
local dataset = {}

---@class lamina.dataset_options: lamina.cluster_options
---@field count integer of rows
---@field make fun(first: integer, last: integer): lamina.array_like those rows, along axis 1
---@field settings table of plain values: everything that the rows depend on
---@field out? string the blocks are kept in its folder `blocks`
---@field name? string what a row is, in the plural; "rows" by default
---@field block? integer rows in a block; 1 by default
---@field batch? integer rows that `make` may be asked for, if its values do not depend on that
---@field quiet? boolean

local RULES = options.join(cluster.RULES, {
  count = { "count", required = true },
  make = { "function", required = true },
  settings = { "table", required = true },
  out = { "string" },
  name = { "string", "rows" },
  block = { "count", 1 },
  batch = { "count" },
  quiet = { "boolean", false },
})

---Calls `make`, and packs its rows so that they can go to another rank.
---@param make function
---@param rows [integer, integer]
---@return string
local function make_packed(make, rows)
  local made = make(rows[1], rows[2])
  local values = (array.is(made) or type(made) == "table") and array.from(made)
  if not values or #values ~= rows[2] - rows[1] + 1 then
    local got = values and #values .. " rows" or type(made)
    error(
      ("make(%d, %d) must return an array of those rows, got %s"):format(rows[1], rows[2], got),
      0
    )
  end
  return json.encode { values:dtype(), values:shape() } .. "\n" .. values:bytes()
end

---@param packed string
---@return lamina.array
local function unpack_rows(packed)
  local header, start = packed:match "^([^\n]*)\n()"
  local dtype, shape = table.unpack(assert(json.decode(header)))
  return bytes.to_array(packed:sub(start), dtype):reshape(shape)
end

---@param values lamina.array
---@return string
local function row_layout(values)
  return ("%s [%s]"):format(values:dtype(), table.concat(values:shape(), ", ", 2))
end

---Puts a block in its place. The first one tells the type and the shape of the whole.
---@param all? lamina.array
---@param set lamina.store
---@param block integer
---@param values lamina.array
---@return lamina.array all
local function place(all, set, block, values)
  local shape, rows = values:shape(), set:rows(block)
  shape[1] = set.manifest.count
  all = all or array.zeros(shape, values:dtype())
  if row_layout(values) ~= row_layout(all) then
    local problem = "row %d is %s, but others are %s"
    error(problem:format(rows[1], row_layout(values), row_layout(all)), 0)
  end
  all:slice(rows):assign(values)
  return all
end

---@param o lamina.dataset_options
---@return lamina.store
local function describe(o)
  if not o.name:find "^%w[%w_-]*$" then error("option 'name' must be a word, such as 'rows'", 0) end
  if o.out == "" then error("the output folder needs a name", 0) end
  if (o.count - 1) // o.block >= store.MOST_BLOCKS then
    local problem = "option 'count' must be at most %d blocks of %d, got %d"
    error(problem:format(store.MOST_BLOCKS, o.block, o.count), 0)
  end
  return store.new {
    name = o.name,
    count = o.count,
    block = math.min(o.count, o.block),
    settings = o.settings,
    lamina = lamina.version,
    isa = runtime.isa(),
  }
end

---@param set lamina.store
---@param blocks integer[]
---@return integer
local function rows_in(set, blocks)
  local count = 0
  for _, block in ipairs(blocks) do
    local rows = set:rows(block)
    count = count + rows[2] - rows[1] + 1
  end
  return count
end

---Makes the rows that `out` does not hold yet. Under mpirun, every rank must call it alike.
---@param given lamina.dataset_options
---@return lamina.array? rows nil in a shard, and on every rank but the first
function dataset.generate(given)
  local o = options.read(given, RULES)
  local set, role = describe(o), cluster.role(o)
  if o.out and role.leads then set:attach(o.out:gsub("/+$", "") .. "/blocks") end
  local bar <close> = progress.start(o.name, o.count, role.quiet)
  local all, recalled = nil, {}
  local function collect(block, values)
    if role.finishes then all = place(all, set, block, values) end
  end
  local job = {
    name = "blocks of " .. o.name,
    key = set.key,
    pieces = set.blocks,
    together = o.batch and math.max(o.batch // o.block, 1),
    folder = set.folder,
  }
  function job.recall(block)
    local values = set:read(block)
    if not values then return false end
    collect(block, values)
    recalled[#recalled + 1] = block
    return true
  end
  function job.begin(pending)
    local earlier = rows_in(set, recalled)
    bar:expect(rows_in(set, pending))
    bar:update(0, earlier > 0 and ("%d kept from before"):format(earlier) or nil)
  end
  function job.make(first, last) return make_packed(o.make, set:rows(first, last)) end
  function job.keep(first, last, packed)
    local made, before = unpack_rows(packed), set:rows(first)[1] - 1
    for block = first, last do
      local rows = set:rows(block)
      local values = made:slice { rows[1] - before, rows[2] - before }
      collect(block, values)
      if set.folder then set:write(block, values) end
    end
    bar:advance(#made)
  end
  cluster.run(job, role)
  return all
end

---Reads a finished data set, and checks every block.
---@param dir string the folder that holds its manifest.json
---@return lamina.array rows
---@return lamina.manifest
function dataset.load(dir)
  if type(dir) ~= "string" then error("dataset.load takes a folder, got " .. type(dir), 2) end
  local set, all = store.open(dir), nil
  for block = 1, set.blocks do
    local values = set:read(block)
    if not values then error(("block %d of '%s' is missing or damaged"):format(block, dir), 2) end
    all = place(all, set, block, values)
  end
  return assert(all), set.manifest
end

return dataset
