local dkjson = require "dkjson"
local file = require "lamina.core.file"
local json = require "lamina.json"
local lamina = require "lamina"
local lfs = require "lfs"
local output = require "lamina.output"
local shell = require "spec.support.shell"

local function assert_raises(text, ...)
  local ok, message = pcall(...)
  assert.is_false(ok)
  assert.matches(text, message, 1, true)
end

describe("json.pretty", function()
  it("indents objects, sorts keys and keeps a list of numbers on one line", function()
    local text = json.pretty { b = { { x = true } }, a = { 1, 2.0, 0.1 } }
    assert.equal(
      '{\n  "a": [1, 2.0, 0.1],\n  "b": [\n    {\n      "x": true\n    }\n  ]\n}\n',
      text
    )
  end)

  it(
    "keeps every digit",
    function() assert.equal(math.pi / 3, dkjson.decode(json.pretty { math.pi / 3 })[1]) end
  )

  it("replaces the values that json.encode refuses", function()
    local read = dkjson.decode(json.pretty { name = "caf\xe9 µ\xb5", r2 = 0 / 0 }, 1, "null")
    assert.same({ name = "caf\u{FFFD} µ\u{FFFD}", r2 = "null" }, read)
    assert_raises("text must be UTF-8", json.encode, { "caf\xe9" })
    assert_raises("JSON has no NaN or infinity", json.encode, { math.huge })
  end)
end)

describe("files", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  describe("from core.file.write", function()
    it("replace the old one in a single step", function()
      scratch:write("a", "old")
      local reader <close> = assert(io.open(scratch:path "a"))
      file.write(scratch:path "a", "new\0bytes")
      assert.equal("old", reader:read "a")
      assert.equal("new\0bytes", scratch:read "a")
      assert.same({ "a" }, shell.list(scratch.dir))
    end)

    it("leave the old one when the disk refuses the new", function()
      scratch:write("a", "old")
      local run = scratch:run [[trap '' XFSZ; ulimit -f 8
        lamina -e 'require("lamina.core.file").write("a", ("x"):rep(100000))']]
      assert.matches("cannot write 'a': File too large", run.err, 1, true)
      assert.equal("old", scratch:read "a")
      assert.same({ "a" }, shell.list(scratch.dir))
    end)

    it("name the cause of a bad path", function()
      assert_raises("no/a': No such file or directory", file.write, scratch:path "no/a", "")
      assert_raises("it is not a regular file", file.write, scratch.dir, "")
      assert_raises("cannot hold a zero byte", file.write, scratch:path "a\0b", "")
    end)
  end)

  describe("from lamina.output", function()
    it("go into a new folder, parents included", function()
      local folder = output.open(scratch:path "a/b//")
      assert.same({}, shell.list(scratch:path "a/b"))
      assert.equal(scratch:path "a/b/x.png", folder:path "x.png")
      folder:write {
        result = { samples = 3 },
        report = lamina.report.new { title = "Plate" },
        arrays = { counts = lamina.array.from { 4, 5 } },
      }
      assert.same({ "counts.npy", "report.html", "result.json" }, shell.list(scratch:path "a/b"))
      assert.same({ samples = 3 }, dkjson.decode(scratch:read "a/b/result.json"))
      assert.matches("<title>Plate", scratch:read "a/b/report.html")
      assert.equal(9, lamina.array.load(folder:path "counts.npy"):sum())
    end)

    it("are refused before the work when they cannot be written", function()
      scratch:write("taken", "")
      assert_raises("taken' is a file", output.open, scratch:path "taken/out")
      assert(lfs.mkdir(scratch:path "result.json"))
      assert_raises("result.json': it is not a regular file", output.open, scratch.dir)
      assert_raises("the output folder needs a name", output.open, "")
    end)

    it("never replace an input, under any of its names", function()
      scratch:write("strain.npy", "measured")
      assert(lfs.link(".", scratch:path "alias", true))
      local inputs = { scratch:path "alias/strain.npy" }
      local folder = output.open(scratch.dir, { inputs = inputs })
      local files = { result = {}, arrays = { strain = lamina.array.from { 1 } } }
      assert_raises("strain.npy' would replace the input", folder.write, folder, files)
      assert.equal("measured", scratch:read "strain.npy")
    end)

    it("move the last run's other files aside, and touch nobody else's", function()
      local one = lamina.array.from { 1 }
      local arrays = { stale = one, edited = one, input = one }
      output.open(scratch.dir):write { result = {}, arrays = arrays }
      scratch:write("edited.npy", "mine now")
      scratch:write("notes.txt", "mine")
      output.open(scratch.dir, { inputs = { scratch:path "input.npy" } }):write { result = {} }
      assert.same(
        { "earlier-run", "edited.npy", "input.npy", "notes.txt", "result.json" },
        shell.list(scratch.dir)
      )
      assert.same({ "stale.npy" }, shell.list(scratch:path "earlier-run"))
    end)

    it("leave the earlier run whole after a failed write", function()
      local folder = output.open(scratch.dir)
      folder:write { result = { run = 1 }, files = { a = "1" } }
      local files =
        { result = { run = 2 }, files = { a = "2", b = function() error "no room" end } }
      assert_raises("no room", folder.write, folder, files)
      assert(lfs.mkdir(folder:path "b"))
      assert_raises("b': it is not a regular file", folder.write, folder, files)
      assert.same(
        { "1", { run = 1 } },
        { scratch:read "a", json.decode(scratch:read "result.json") }
      )
      assert.same({ "a", "b", "result.json" }, shell.list(scratch.dir))
    end)
  end)
end)
