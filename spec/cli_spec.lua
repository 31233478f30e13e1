local dkjson = require "dkjson"
local lamina = require "lamina"
local shell = require "spec.support.shell"

describe("lamina", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  local function assert_fails(status, text, line)
    local run = scratch:run(line)
    assert.matches("^lamina: [^\n]+\n$", run.err)
    assert.matches(text, run.err, 1, true)
    assert.not_matches("lamina/[%w/]+%.lua", run.err)
    assert.equal(status, run.status)
  end

  it("tells its version and its commands", function()
    assert.equal("lamina " .. lamina.version .. "\n", scratch:check "lamina --version")
    assert.matches("lamina %-e CODE.*modulus", scratch:check "lamina --help")
    assert.matches("%-%-stress MPA.*%-%-quiet", scratch:check "lamina modulus infer --help")
  end)

  describe("-e", function()
    it("prints what the code returns", function()
      assert.equal(
        "3.0\tnil\n",
        scratch:check "lamina -e 'return lamina.array.from{1,2}:sum(), nil'"
      )
      assert.equal("", scratch:check "lamina -e 'x = 1'")
    end)

    it("loads neither the parser nor the core unless they are used", function()
      local code = [[return package.loaded.argparse, package.loaded["lamina.runtime"] ]]
      assert.equal("nil\tnil\n", scratch:check("lamina -e " .. shell.quote(code)))
    end)
  end)

  describe("SCRIPT", function()
    it("gets the arguments that stock Lua gives", function()
      scratch:write("tool", "#!/usr/bin/env lamina\nprint(arg[0], #arg, arg[2], lamina, ...)")
      local rest = " tool --help 'a b' -e"
      assert.equal(scratch:check("lua5.4" .. rest), scratch:check("lamina" .. rest))
    end)

    it("may be piped in", function()
      assert.equal(lamina.version .. "\n", scratch:check "echo 'print(lamina.version)' | lamina")
      assert_fails(1, "stdin:1: stop", [[echo 'error "stop"' | lamina]])
    end)

    it("fails with one line that names its own file and line", function()
      scratch:write("a.lua", '\nerror "first\\nsecond"')
      assert_fails(1, "lamina: a.lua:2: first second", "lamina a.lua")
      scratch:write("a.lua", '\n\nrequire("lamina").io.strain "none.csv"')
      assert_fails(1, "lamina: a.lua:3: cannot read 'none.csv'", "lamina a.lua")
      scratch:write("a.lua", 'require("lamina.progress").start("x", nil, true).update()')
      assert_fails(1, "lamina: a.lua:1: attempt to index", "lamina a.lua")
      scratch:write("a.lua", "x = = 1")
      assert_fails(1, "a.lua:1: unexpected symbol", "lamina a.lua")
      assert_fails(1, "the error is a table value", "lamina -e 'error {}'")
      assert_fails(1, "cannot open b.lua: No such file", "lamina b.lua")
    end)
  end)

  it("has a prompt that prints expressions, joins lines and outlives errors", function()
    scratch:write("typed", "x = 20\nerror 'oops'\nx +\n1\nfor i = 1, 2 do\nprint(i)\nend\n)\nx\n")
    local run = scratch:run [[lamina -e 'os.exit(require("lamina.cli.repl").run(), true)' <typed]]
    assert.equal("> > > >> 21\n> >> >> 1\n2\n> > 20\n> \n", run.out:match "\n(.*)")
    assert.equal("lamina: stdin:2: oops\nlamina: stdin:8: unexpected symbol near ')'\n", run.err)
    assert.equal(0, run.status)
  end)

  it("refuses wrong usage with status 2", function()
    local simulate, infer = "modulus simulate --fusion 400,0 ", "modulus infer a.csv "
    for words, text in pairs {
      ["modulos"] = "unknown command 'modulos'; did you mean 'modulus'?",
      ["modulus"] = "a command is required (see 'lamina modulus --help')",
      ["-e"] = "option '-e' requires an argument",
      ["modulus study --cont 4"] = "did you mean '--count'?",
      ["modulus study --count 40001"] = "--count must be at most 40000",
      ["modulus infer a.csv --stress 1 --count 5"] = "--count must be from 128 to",
      ["modulus study --count"] = "option '--count' requires an argument",
      ["modulus study --count 2.5"] = "--count must be a positive integer, got '2.5'",
      ["modulus study --threads 0"] = "--threads must be an integer from 1 to 256",
      [simulate] = "missing option '--bulk'",
      [simulate .. "--bulk 1200"] = "as in 1200,400, got '1200'",
      [simulate .. "--bulk -1200,400"] = "--bulk must be a positive mean",
      [infer] = "strains alone fix only ratios",
      [infer .. "--stress nan"] = "--stress must be a positive number, or one for each frame",
      [infer .. "--stress 1e999"] = "got '1e999'",
      [infer .. "--force 10"] = "--force N and --section WxT go together",
      [infer .. "--stress 1 --force 10 --section 2x5"] = "not both",
    } do
      assert_fails(2, text, "lamina " .. words)
    end
    assert.same({}, shell.list(scratch.dir))
  end)

  it("passes a command's options to its function", function()
    scratch:write(
      "spy.lua",
      [[
      require("lamina").modulus = { infer = function(options)
        options.threads = options.threads or require("lamina.runtime").threads() .. " in force"
        return {}, require("lamina.json").encode(options)
      end }
      require("lamina.cli").main(arg)]]
    )
    local out = scratch:check(
      "lamina spy.lua modulus infer a.csv --force 500 --section 25X4 --layers '0.3, .1' "
        .. "--dic 20,4,5 --subset circle "
        .. "--length-unit um --separator tab --count 1e3 --seed -7 --threads 3"
    )
    assert.same({
      files = { "a.csv" },
      stress = { 5 },
      width = 25,
      dic = { radius = 20, step = 4, strain_radius = 5, subset = "circle" },
      layers = { 0.3, 0.1 },
      reading = { length_unit = "um", separator = "\t" },
      count = 1000,
      seed = -7,
      out = "out/modulus-infer",
      threads = "3 in force",
    }, (dkjson.decode(out)))
    assert.matches("\nReport: out/modulus%-infer/report.html\n$", out)
  end)

  describe("modulus", function()
    local SIMULATE = "lamina modulus simulate --bulk 1200,400 --fusion 400,100 "

    it("writes its files and, when quiet, nothing else", function()
      assert.same({ status = 0, out = "", err = "" }, scratch:run(SIMULATE .. "--count 2 --quiet"))
      local files = shell.list(scratch:path "out/modulus-simulate")
      assert.same({ "blocks", "histograms.npy", "report.html", "result.json" }, files)
    end)

    it("names the cause of a failure, and options as they are typed", function()
      assert_fails(1, "cannot read 'a.csv': No such file", "lamina modulus infer a.csv --stress 1")
      scratch:write("a.csv", "x (mm),y (mm),eyy\n0,0,900\n1,0,1100\n")
      assert_fails(1, "pass --unit", "lamina modulus infer a.csv --stress 1")
      assert_fails(1, "--pixel is given", "lamina modulus infer a.csv --stress 1 --pixel 0.1")
      assert_fails(1, "'a.csv' is a file", SIMULATE .. "--out a.csv")
    end)

    it("ends on Ctrl-C and leaves no result", function()
      local run =
        scratch:run("timeout --preserve-status -s INT -k 20 0.3 " .. SIMULATE .. "--count 50000")
      assert.equal(128 + 2, run.status)
      assert.equal("", scratch:check "find . -name result.json")
    end)
  end)
end)
