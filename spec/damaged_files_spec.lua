-- Files that once gave a raw error, a long wait or a huge allocation. Those of pictures are among
-- the readers' limits.
local json = require "lamina.json"
local lamina = require "lamina"
local measurement = require "lamina.modulus.measurement"
local runtime = require "lamina.runtime"
local shell = require "spec.support.shell"
local support = require "spec.support"

local SECONDS = support.SANITIZED and 10 or 1

-- Reads the bytes in little time and memory. Returns what pcall does.
local function attempt(read, bytes, arrays)
  local scratch <close> = shell.scratch()
  scratch:write("file", bytes)
  for name, values in pairs(arrays or {}) do
    values:save(scratch:path(name .. ".npy"))
  end
  local start, limit = os.clock(), runtime.memory() + (16 << 20)
  local outcome = support.with(
    runtime.memory_limit,
    limit,
    function() return { pcall(read, scratch:path "file") } end
  )
  assert.is_true(os.clock() - start < SECONDS)
  return table.unpack(outcome)
end

local function assert_refused(message, ...)
  local ok, problem = attempt(...)
  assert.is_false(ok)
  assert.matches(message, problem, 1, true)
end

describe("a text file", function()
  it("with brackets that never close is refused quickly", function()
    local text = ("(a "):rep(2000) .. "\n" .. ("1 "):rep(2000) .. "\n"
    assert_refused("cells, found 2000", lamina.io.table, text)
  end)

  it("does not pad every row to the empty cells of its first", function()
    local text = "T [K]\n1,2" .. (","):rep(4000) .. "\n" .. ("1,2\n"):rep(16000)
    assert_refused("line 3: expected 4002 cells, as on line 2, found 2", lamina.io.info, text)
  end)
end)

describe("an Abaqus file", function()
  local TRIANGLE = "*Node\n1,0,0\n2,1,0\n3,0,1\n*Element,type=CPS3\n1,1,2,3\n"

  it("is read quickly though a set names itself, or a keyword goes on and on", function()
    for _, set in ipairs { "\n1\n" .. ("a,"):rep(3000), ",\n" .. ("b=1,\n"):rep(10000) .. "1" } do
      local _, summary = assert(attempt(lamina.io.info, TRIANGLE .. "*Nset,nset=a" .. set))
      assert.same({ a = 1 }, summary.points)
    end
  end)

  it("with an endless reference is refused", function()
    local sets = "*Assembly,name=A\n*End Assembly\n*Nset,nset=a\n" .. ("A."):rep(16000) .. "1\n"
    assert_refused("there is no node set 'A.A.", lamina.io.info, TRIANGLE .. sets)
  end)
end)

describe("a network file", function()
  local function refused(message, header)
    assert_refused(message, lamina.nn.load, ("<s8"):pack(json.encode(header)))
  end

  local function of_layer(layer)
    local metadata = { format = "lamina.nn", version = "1", layers = json.encode { layer } }
    return { __metadata__ = metadata }
  end

  it(
    "gets no memory for weights that it does not hold",
    function()
      refused("400020000 weights, but it holds only 0", of_layer { "linear", 20000, 20000 })
    end
  )

  it("names a faulty layer or array", function()
    refused("layer 1, lstm, has impossible settings", of_layer { "lstm", 1, 1, 5 })
    local scalar = { dtype = "U8", shape = {}, data_offsets = { 0, 1 } }
    refused("'a' must have 1 to 6 axes", { a = scalar })
  end)
end)

describe("a result of image correlation", function()
  local x = lamina.array.zeros { 12, 12 } + lamina.array.range(20, 31)
  local MAPS = { x = x, y = x:transpose(), u = x * 0, v = x * 0, eyy = x * 0 + 0.002 }

  local function load(path) measurement.load { files = { path }, stress = 10, pixel = 0.1 } end

  local function refused(message, change)
    local result = { frames = { "a" }, image = { width = 99, height = 99 } }
    result.settings = { radius = 10, step = 1, strain_radius = 2 }
    change(result)
    assert_refused(message, load, json.encode(result), MAPS)
  end

  it("names a size that is missing or impossible", function()
    refused("no valid image.width", function(r) r.image.width = nil end)
    refused("no valid settings.radius", function(r) r.settings.radius = nil end)
    refused("no valid settings.strain_radius", function(r) r.settings.strain_radius = "2" end)
    refused("no valid settings.step", function(r) r.settings.step = 0 end)
    refused("no valid pixel", function(r) r.pixel = {} end)
    refused("lists 2 frames", function(r) r.frames[2] = "b" end)
  end)

  it("takes no memory for a strain window far past its grid", function()
    refused("no valid point", function(r) r.settings.strain_radius = 65536 end)
  end)
end)
