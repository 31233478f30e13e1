local shell = require "spec.support.shell"
local support = require "spec.support"
local trials = require "spec.support.trials"

local OK, ERROR, CANCELLED, OUT_OF_TIME, OUT_OF_MEMORY = 0, 1, 2, 3, 4

describe("a host", function()
  local scratch
  setup(function()
    scratch = shell.scratch()
    trials.build_host(scratch, "host")
  end)
  teardown(function() scratch:__close() end)

  ---The library itself must never write to standard error.
  local function host(...)
    local words = { "./host" }
    for i, word in ipairs { ... } do
      words[i + 1] = shell.quote(word)
    end
    local run = scratch:run(table.concat(words, " "))
    assert.same({ 0, "" }, { run.status, run.err })
    return run.out
  end

  it(
    "lends and borrows arrays without a copy, and gets its memory back when no view is left",
    function()
      local out =
        host("buffers", "print(a:get(1, 2)); a:set(1, 1, 9); b = a[2]; a = nil; collectgarbage()")
      assert.matches(
        "^log: 4.0\n0 \noffset 1, stride 3\nan array needs a rank.*\nreleased 9\n$",
        out
      )
      assert.matches("^released 1\n0 \n", host("buffers", "a = nil; collectgarbage()"))
    end
  )

  it("attaches to its own state, which goes on afterwards", function()
    local out = host(
      "attached",
      "lamina.design.run { problem = 'mbb', iterations = 2 }; print 'mine'",
      "error 'no'"
    )
    assert.matches(
      "can be restricted.*\nlog: iterations: 2 in .*\nmine\n0 \n1 script:1: no\nstack 0, later \z
        0\n$",
      out
    )
  end)

  it(
    "cancels from another thread, also a script that catches errors, and runs on #threads",
    function()
      local endless =
        "x = 1; while true do pcall(coroutine.wrap(function() while true do end end)) end"
      local expected = ("%d the run was cancelled\nlog: 1\n%d \n%d script:1: a script cannot \z
      end"):format(CANCELLED, OK, ERROR)
      assert.equal(expected, host("cancel", endless, "print(x)", "os.exit()"):sub(1, #expected))
    end
  )

  it("opens and closes 1,000 states without growing", function()
    local script =
      "local a = lamina.array.ones(1 << 17); kept = lamina.mesh.rectangle { width = a:sum(), \z
        height = 1, columns = 9, rows = 9 }"
    local bytes = host("many", script):match "^failures 0, threads 0, bytes (%-?%d+)"
    assert.is_true(tonumber(bytes) < 16000)
  end)

  it("runs two studies at once, with the same answer #threads", function()
    local script = [[
      local specimens = { bulk = { 1200, 400 }, fusion = { 400, 200 }, count = 9 }
      local counts, side, frames
      if os.getenv "SANITIZE" == "thread" then -- which would take minutes over the full size
        counts = lamina.modulus.plate({ pairs = 4, columns = 8 }):solve(specimens).strain
        side, frames = 16, 3
      else
        counts, side, frames = select(3, lamina.modulus.simulate(specimens)), 40, 20
      end
      local plate = { size = { 9, 9 }, pixels = { side, side }, camera = { frames = frames } }
      answer = counts:std() + lamina.thermo.simulate({ setup = plate }).peak.temperature
        + lamina.design.run({ problem = "mbb", iterations = 3 }).compliance]]
    local first, second = host("threads", script):match "^([%d.]+)\n([%d.]+)\n$"
    assert.is_true(tonumber(first) > 293)
    assert.equal(first, second)
  end)

  describe("that is restricted", function()
    local function assert_all(status, text, seconds, scripts)
      local lines = host("restricted", seconds, table.unpack(scripts)):gmatch "[^\n]+"
      for _, script in ipairs(scripts) do
        assert.matches("^" .. status .. " .*" .. text, lines(), script)
      end
    end

    it("computes", function()
      local script =
        "print(('%.1f'):format(lamina.design.run({ problem = 'mbb', quiet = true }).compliance))"
      assert.equal("log: 233.7\n0 \n", host("restricted", "100", script))
    end)

    it("matches everyday patterns, and lays their misuse at the script's line", function()
      local out = host(
        "restricted",
        "100",
        "print(('on 2024-01-05 at 12:30, gain = 7'):match '(%d+)-(%d+)-(%d+).-(%w+)%s*=%s*(%w+)')",
        "local n = 0; for _ in ('1,2\\n'):rep(9999):gmatch '[^\\n]+' do n = n + 1 end; print(n)",
        "print(#(' x'):rep(300):match '^%s*(.-)%s*$')"
      )
      assert.equal("log: 2024\t01\t05\tgain\t7\n0 \nlog: 9999\n0 \nlog: 599\n0 \n", out)
      assert_all(ERROR, "script:1: bad argument #1 to 'find'", "10", { "string.find(nil)" })
      assert_all(ERROR, "script:1: malformed pattern", "10", { "('a'):find '[a'" })
    end)

    it("has no files, processes or bytecode", function()
      assert_all(ERROR, "not available", "10", {
        "io.open 'host'",
        "dofile 'host'",
        "os.execute 'true'",
        "os.remove 'host'",
        "require 'io'",
        "require('lfs').mkdir 'made'",
        "package.loadlib('libc.so.6', 'system')",
        "debug.sethook()",
        "lamina.array.ones(2):save 'made.npy'",
        "lamina.array.load 'host'",
        "lamina.io.read 'host'",
        "lamina.design.run { problem = 'mbb', out = 'made' }",
        "lamina.runtime.memory_limit(1 << 40)",
      })
      assert_all(ERROR, "binary chunk", "10", { "\27Lua", "assert(load('\\27Lua', 'x', 'b'))" })
      assert.same({ "host" }, shell.list(scratch.dir))
    end)

    it("runs out of time wherever it loops", function()
      assert_all(OUT_OF_TIME, "longer than its limit", "0.1", {
        "while true do end",
        "local function spin() while true do end end; while true do xpcall(spin, spin) end",
        "local x <close> = setmetatable({}, { __close = function() while true do end end }); \z
          error()",
        "coroutine.wrap(function() while true do end end)()",
        "local a = lamina.array.ones(1 << 20); while true do a:sum() end",
      })
      assert_all(ERROR, "not available", "10", {
        "setmetatable({}, { __gc = function() while true do end end })",
        "('a'):rep(9999):find '.*.*.*b'",
        "('a'):rep(9999):find '[]a]*%a-a+b'",
        "('^'):rep(9999):find '(^*)(^*)(^*)b'",
        "string.rep('', 1 << 60)",
        "table.move({}, 1, 1 << 60, 2)",
      })
    end)

    it(
      "runs out of memory, native or not, and goes on",
      function()
        assert_all(OUT_OF_MEMORY, "not enough memory", support.SANITIZED and "200" or "30", {
          "local s = 'x'; while true do s = s .. s end",
          "local t = {}; while true do t[#t + 1] = lamina.array.ones(1 << 20) end",
          "lamina.mesh.rectangle { width = 1, height = 1, columns = 1200, rows = 1200 }",
          "local t = {}; while true do t[#t + 1] = lamina.histogram { bins = 1 << 20, range = { \z
            0, 1 } } end",
        })
      end
    )
  end)
end)
