-- Commands that are killed, interrupted, or out of room.
local random = require "lamina.random"
local shell = require "spec.support.shell"
local support = require "spec.support"

-- Runs a command, and kills it at the Nth change that it makes to the disk. With 0, prints how many
-- there are. A checkpoint is saved after every epoch.
local KILLER = [[
local fatal, changes = tonumber(arg[1]), 0
local function watch(module, name)
  local change = module[name]
  module[name] = function(...)
    changes = changes + 1
    if changes == fatal then os.execute "kill -KILL $PPID" end
    return change(...)
  end
end
watch(require "lamina.core.file", "write")
watch(os, "rename")
watch(os, "remove")
local checkpoint = require "lamina.train.checkpoint"
checkpoint.SECONDS, checkpoint.SHARE = 0, math.huge
assert(require("lamina.cli").main(table.move(arg, 2, #arg, 1, { [0] = "lamina" })) == 0)
print(changes)]]

describe("a command", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  -- Every file with its checksum, except that a report tells how long the run took.
  local function contents(dir)
    local line =
      "cd %s && find . | sort && find . -type f ! -name report.html ! -name .lamina-files \z
      | sort | xargs cksum"
    return scratch:check(line:format(dir))
  end

  local function assert_survives(command, kills)
    scratch:write("killer.lua", KILLER)
    local function line(fatal, out)
      return ("lamina killer.lua %d %s --quiet --out %s"):format(fatal, command, out)
    end
    local changes = tonumber(scratch:check(line(0, "whole")))
    local whole, stream = contents "whole", random.stream { purpose = command }
    for kill = 1, kills do
      local out = "out" .. kill
      local fatal = stream:integers(nil, (kill - 1) * changes // kills + 1, kill * changes // kills)
      assert.equal(128 + 9, scratch:run(line(fatal, out) .. "; exit $?").status)
      for _, name in ipairs(shell.list(scratch:path(out), "^result%.json$")) do
        assert.equal(scratch:read("whole/" .. name), scratch:read(out .. "/" .. name))
        assert.same(shell.list(scratch:path "whole", "npy$"), shell.list(scratch:path(out), "npy$"))
      end
      scratch:check(line(0, out))
      assert.equal(whole, contents(out))
    end
  end

  it(
    "ends as an unbroken run after a kill: design",
    function()
      assert_survives(
        "design mbb --size 12x4 --radius 1.5 --iterations 5",
        support.SANITIZED and 2 or 4
      )
    end
  )

  if not support.SANITIZED then -- they slow the solver twentyfold
    it(
      "ends as an unbroken run after a kill: modulus study",
      function() assert_survives("modulus study --count 1 --epochs 6", 1) end
    )
  end

  it("clears away a file that it was killed in the middle of", function()
    local write = [[lamina -e 'lamina.array.zeros(9999):save "a.npy"']]
    scratch:check 'echo half >"a.npy.$(uname -n | cut -d. -f1)-0.part"'
    assert.matches("File too large", scratch:run("ulimit -f 8; " .. write).err)
    assert.same({}, shell.list(scratch.dir))
    scratch:check(write)
    assert.same({ "a.npy" }, shell.list(scratch.dir))
  end)

  it("leaves alone a file that another is writing", function()
    scratch:write(
      "write.lua",
      [[for _ = 1, 300 do
        require("lamina.core.file").write("a", arg[1]:rep(50000))
        local source <close> = assert(io.open "a")
        local text = source:read "a"
        assert(text == text:sub(1, 1):rep(50000))
      end]]
    )
    scratch:check "lamina write.lua 1 & lamina write.lua 2 && wait $!"
    assert.same({ "a", "write.lua" }, shell.list(scratch.dir))
  end)

  it("keeps the earlier run when the disk fills", function()
    local line = "lamina design mbb --size 12x4 --radius 1.5 --out out --iterations "
    scratch:check(line .. 3)
    local before = contents "out"
    local run = scratch:run("trap '' XFSZ; ulimit -f 16; " .. line .. 4)
    assert.matches(
      "^lamina: cannot write 'out/[%a.]+': File too large\n$",
      run.err:match "lamina:.*"
    )
    assert.same({ 1, before }, { run.status, contents "out" })
  end)

  it("names a full disk in every kind of writer, and keeps the earlier file", function()
    scratch:write(
      "write.lua",
      [[local lamina = require "lamina"
      local values = lamina.random.stream():uniform({ 64, 64 }, 290, 310)
      local function convert(path) lamina.io.convert("source.npy", path, { unit = "K" }) end
      local function plot(path) lamina.plot.heatmap({ values = values }):save(path) end
      local net = lamina.nn.sequential { lamina.nn.linear(64, 64) }
      if arg[1] then return values:save "source.npy" end
      for path, write in pairs {
        ["a.npy"] = convert, ["a.csv"] = convert, ["a.tif"] = convert, ["a.mat"] = convert,
        ["a.vtu"] = convert, ["a.png"] = plot, ["a.svg"] = plot,
        ["a.html"] = function(path) lamina.report.new({ title = "a" }):save(path) end,
        ["a.safetensors"] = function(path) lamina.nn.save(path, net) end,
      } do
        assert(io.open(path, "w")):write("earlier"):close()
        local problem = tostring(select(2, pcall(write, path)))
        assert(problem:find(path .. "': .*File too large"), path .. ": " .. problem)
        assert(io.open(path):read "a" == "earlier")
      end]]
    )
    scratch:check "lamina write.lua source && trap '' XFSZ && ulimit -f 2 && lamina write.lua"
    assert.equal(11, #shell.list(scratch.dir))
  end)

  it("refuses to write over its problem, set-up or material", function()
    for command, content in pairs {
      ["design in.lua"] = [[{ size = { 8, 4 }, fix = { { at = "left" } },
        loads = { { at = "right", force = { 0, -1 } } } }]],
      ["thermo simulate in.lua"] = "{ size = { 9, 9 }, pixels = { 8, 8 }, holes = {} }",
      ["thermo plan --thickness 3 --material in.lua"] = [[{ base = "PLA" }]],
    } do
      scratch:write("result.json", "return " .. content)
      local run = scratch:run(("ln -sf result.json in.lua; lamina %s --out ."):format(command))
      assert.matches("result.json' would replace the input", run.err, 1, true)
      assert.equal("return " .. content, scratch:read "result.json")
    end
  end)

  it("stops within a second of Ctrl-C", function()
    for _, command in ipairs { "modulus study", "thermo study", "design mbb --size 600x200" } do
      local line = "timeout --preserve-status -s INT -k 1 0.4 lamina %s; exit $?"
      assert.equal(128 + 2, scratch:run(line:format(command)).status, command)
    end
  end)
end)
