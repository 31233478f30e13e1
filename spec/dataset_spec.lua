local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, dataset = lamina.array, lamina.dataset

describe("a data set", function()
  local SQUARES = array.range(1, 10) ^ 2
  local scratch, asked
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  -- Ten rows in blocks of three. `asked` lists the first row of each call.
  local function generate(changes)
    local o = { count = 10, block = 3, settings = { power = 2 }, out = scratch.dir, quiet = true }
    function o.make(first, last)
      asked[#asked + 1] = first
      return array.range(first, last) ^ o.settings.power
    end
    for key, value in pairs(changes or {}) do
      o[key] = value
    end
    asked = {}
    return dataset.generate(o)
  end

  local function folder() return "blocks/" .. shell.list(scratch:path "blocks")[1] end
  local function block(number)
    return folder() .. "/" .. shell.list(scratch:path(folder()), "npy$")[number]
  end

  it("has the same rows for any batch, and reads back", function()
    assert.is_true(generate({ batch = 7 }):equals(SQUARES))
    assert.same({ 1, 7 }, asked)
    assert.is_true(generate({ settings = { power = 2.0 } }):equals(SQUARES))
    assert.same({}, asked)
    local rows, manifest = dataset.load(scratch:path(folder()))
    assert.is_true(rows:equals(SQUARES))
    assert.same({ power = 2 }, manifest.settings)
    assert.same({ 100 }, array.load(scratch:path(block(4))):totable())
  end)

  it("makes again only a block that is lost, cut short, altered or another's", function()
    generate()
    local path = block(2)
    local sound = scratch:read(path)
    for _, content in ipairs { false, "", sound:sub(1, -2) .. "\1", scratch:read(block(1)) } do
      os.remove(scratch:path(path))
      if content then scratch:write(path, content) end
      assert.error_matches(function() dataset.load(scratch:path(folder())) end, "block 2 of")
      assert.is_true(generate():equals(SQUARES))
      assert.same({ 4 }, asked)
      assert.equal(sound, scratch:read(path))
    end
  end)

  it("never uses a block of other settings, even in its own folder", function()
    generate { out = scratch:path "cubes", settings = { power = 3 } }
    generate()
    scratch:check(("rm %s/*.npy; cp cubes/blocks/*/* %s"):format(folder(), folder()))
    assert.is_true(generate():equals(SQUARES))
    assert.equal(4, #asked)
  end)

  it("gives each block to one shard, and names the shards that a merge lacks", function()
    local function merge() return generate { merge = true } end
    assert.error_matches(merge, "no shard has run here")
    assert.is_nil(generate { shard = "1/3" })
    assert.same({ 1, 10 }, asked)
    assert.error_matches(merge, "shards 2/3, 3/3 are missing")
    generate { shard = { 3, 3 } }
    assert.error_matches(merge, "shard 2/3 is missing")
    assert.is_true(generate():equals(SQUARES))
    assert.same({ 4 }, asked)
    assert.is_true(merge():equals(SQUARES))
  end)

  it("refuses a newer format by name, and mends a damaged manifest", function()
    generate()
    local path = folder() .. "/manifest.json"
    local text = scratch:read(path)
    scratch:write(path, (text:gsub('"version": 1', '"version": 2')))
    support.assert_refusals {
      { "format version 2, and this lamina reads up to version 1", generate },
      { "format version 2", dataset.load, scratch:path(folder()) },
    }
    scratch:write(path, text:sub(1, 20))
    support.assert_refusals { { "is not a data set", dataset.load, scratch:path(folder()) } }
    generate()
    assert.same({ text, {} }, { scratch:read(path), asked })
  end)

  it("reads a stored set of format version 1", function()
    local rows = dataset.load "spec/datasets/version-1"
    assert.same({ { 1, 1 }, { 2, 4 }, { 3, 9 } }, rows:totable())
  end)

  it("names what is wrong with its options and its rows", function()
    local function ragged(first) return array.zeros { 1, first } end
    support.assert_refusals {
      { "'shard' must be K/N with K from 1", generate, { shard = "0/3" } },
      { "exclude each other", generate, { shard = "1/3", merge = true } },
      { "only plain values", generate, { settings = { print } } },
      { "'name' must be a word", generate, { name = "../rows" } },
      { "at most 1000000 blocks of 3", generate, { count = 1 << 40 } },
      { "make%(1, 3%) must return .* got 1 rows", generate, { make = ragged } },
      { "row 2 is f64 %[2%], but others are f64 %[1%]", generate, { make = ragged, block = 1 } },
    }
  end)

  it("resumes after a kill, beside other runs in the same folder", function()
    scratch:write(
      "run.lua",
      [[
local lamina = require "lamina"
local power, fatal = tonumber(arg[1]), tonumber(arg[2])
local function make(row)
  if row == fatal then os.execute "kill -KILL $PPID" end
  return { row ^ power }
end
local rows = lamina.dataset.generate { count = 200, settings = { power }, make = make, out = "." }
lamina.output.open("."):write { result = { sum = rows:sum() }, arrays = { rows = rows } }
print(rows:sum())]]
    )
    assert.equal(128 + 9, scratch:run("lamina run.lua 2 51; exit $?").status)
    assert.equal(50, #shell.list(scratch:path(folder()), "npy$"))
    local sums = scratch:check "{ for p in 2 1 2 1; do lamina run.lua $p & done; wait; } | sort -n"
    assert.equal("20100.0\n20100.0\n2686700.0\n2686700.0\n", sums)
    local result = require("lamina.json").decode(scratch:read "result.json")
    assert.equal(result.sum, array.load(scratch:path "rows.npy"):sum())
  end)
end)
