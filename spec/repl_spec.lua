local complete = require "lamina.cli.repl.complete"
local lamina = require "lamina"
local pretty = require "lamina.cli.repl.pretty"
local session = require "lamina.cli.repl.session"
local shell = require "spec.support.shell"
local start = require "spec.support.terminal"

describe("the prompt in a terminal", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  local function prompt(command)
    local terminal = start(scratch, command or "lamina")
    terminal:expect "\n>$"
    return terminal
  end

  it("keeps locals, and recalls a whole input in the next run", function()
    local terminal <close> = prompt "lamina; lamina"
    terminal:enter "local width = 20"
    terminal:enter "width + 1"
    terminal:expect "\n21\n>$"
    terminal:enter "#'µ' +"
    terminal:expect ">>$"
    terminal:enter "40"
    terminal:expect "\n42\n>$"
    terminal:press "C-d"
    terminal:expect "leaves.*leaves.\n>$"
    terminal:press "Up Enter"
    terminal:expect "leaves.*leaves.*\n42\n>$"
    terminal:press "C-d"
    terminal:expect "status 0"
    assert.equal("600\n", scratch:check "stat -c %a state/lamina/history")
  end)

  it("completes on Tab, and lists the choices", function()
    local terminal <close> = prompt()
    terminal:type "lamina.mesh.lay\t { wi\t2, \t"
    terminal:expect "\nbulk +columns.*\n> lamina.mesh.layered { width = 2,$"
  end)

  it("points to the line of an error in an earlier input", function()
    local terminal <close> = prompt()
    terminal:enter "function make()\rlocal mesh = lamina.mesh.layered { widht = 1 }\rend\rmake()"
    terminal:expect "stdin:2: unknown option 'widht'.-\n  local mesh = lamina"
    terminal:enter "lamina.mesh.layered {}"
    terminal:expect "stdin:5: option 'bulk' is required\n>$"
  end)

  it("drops an unfinished input on Ctrl-C", function()
    local terminal <close> = prompt()
    terminal:enter "for i = 1, 2 do"
    terminal:type "print("
    terminal:expect ">> print%($"
    terminal:press "C-c"
    terminal:expect "\n>$"
    terminal:enter "6 * 7"
    terminal:expect "\n42\n>$"
  end)

  it("interrupts work wherever it runs, and keeps the variables", function()
    local terminal <close> = prompt()
    terminal:enter "function spin() print('spinning', round) while true do end end"
    for round, work in ipairs {
      "spin()",
      "while true do pcall(spin) end",
      "while true do xpcall(pcall, print, spin) end",
      "coroutine.wrap(function() while true do pcall(coroutine.wrap(spin)) end end)()",
      "while true do coroutine.resume(coroutine.create(spin)) end",
      "do local _ <close> = setmetatable({}, { __close = function() tidy = 7 end }) spin() end",
    } do
      terminal:enter(("round = %d %s"):format(round, work))
      terminal:expect("spinning%s+" .. round .. "$")
      terminal:press "C-c"
      terminal:expect("spinning%s+" .. round .. "\n.*stdin:%d+: interrupted.*\n>$")
    end
    terminal:enter "round * tidy"
    terminal:expect "\n42\n>$"
  end)

  it("ends a stuck C call on the second Ctrl-C", function()
    local terminal <close> = prompt()
    terminal:enter "print(6 * 7) string.find(('a'):rep(200), ('a*'):rep(20) .. 'b')"
    terminal:expect "\n42$"
    terminal:press "C-c"
    terminal:expect "another Ctrl%-C ends lamina.$"
    terminal:press "C-c"
    terminal:expect "status 130"
  end)

  it("is the only place where Ctrl-C does not end the process", function()
    local terminal <close> =
      start(scratch, "lamina -e 'print(42) while true do pcall(os.time) end'")
    terminal:expect "42"
    terminal:press "C-c"
    terminal:expect "status 130"
  end)

  it("draws in colour within the window", function()
    local terminal <close> = prompt()
    terminal:enter "show(lamina.array.range(1, 400):reshape { 10, 40 })"
    local screen = terminal:expect "▀ 400\n>$"
    for line in screen:gmatch "[^\n]+" do
      assert.is_true(utf8.len(line) <= 80)
    end
    assert.matches("\27%[38;2;", terminal:tmux "capture-pane -p -e")
  end)
end)

describe("a session", function()
  local function run(...)
    local state, results = session.new(), nil
    for _, source in ipairs { ... } do
      results = { assert(state:compile(source))() }
    end
    return results
  end

  it("keeps every form of top-level local", function()
    local first = "local a, b <const> = 1, 2 local c; local function d() a = a + 1 end"
    assert.same({ 2, 2, 3 }, run(first, "d() c = 3", "a, b, c"))
    assert.same({}, run("local a = 1", "local a", "a"))
  end)

  it("leaves inner locals, strings and comments alone", function()
    local source = "do local a = 1 end local b = 'local c' .. [[ do ]] -- if\nlocal d = 4"
    assert.same({ nil, "local c do ", 4 }, run(source, "a, b, d"))
  end)

  it("does not let a local replace a global", function()
    assert.same({ 5 }, run("local table = 5", "table"))
    assert.is_table(table)
  end)
end)

describe("completion", function()
  local scope = { lamina = lamina, values = lamina.array.zeros(3), mine = { alpha = 1 } }
  for typed, inserted in pairs {
    ["x = lam"] = "ina",
    ["lamina.ther"] = "mo",
    ["lamina.thermo.insp"] = "ect",
    ["print(values:resh"] = "ape",
    ["mine.al"] = "pha",
    ["('a'):len() .. val"] = "ues",
    ["lamina.fem.elastic { a = 1 }:solve(1):strain 'yy' + values:abs():cums"] = "um",
    ["lamina.fem.elastic({\n  mesh = f(1, 2), -- {\n  pois"] = "son = ",
    ["lamina.nn.adam(net, { wei"] = "ght_decay = ",
    ["lamina.plot.line { x_axis = { rev"] = "erse = ",
    ["lamina.mesh.layered { width = val"] = "ues",
  } do
    it("continues " .. typed, function() assert.equal(inserted, (complete(typed, scope))) end)
  end

  it("offers nothing in a string, or for an unknown name", function()
    for _, typed in ipairs { "print 'lam", "nothing.a", "values[1].", ").", "{ a = { zz" } do
      assert.is_nil((complete(typed, scope)))
    end
  end)
end)

describe("a printed table", function()
  it("has its list first, sorted keys, and one line for each object", function()
    local value = { 7, "a\n", z = lamina.array.zeros(2), ["a b"] = {} }
    assert.equal('{ 7, "a\\n", ["a b"] = {}, z = lamina.array (2, f64) }', pretty.text(value))
  end)

  it("stays short when it is long or holds itself", function()
    local loop = {}
    loop.self = loop
    assert.equal("{ self = <cycle> }", pretty.text(loop))
    assert.matches("40.0,%s+... 960 more", pretty.text(lamina.array.range(1, 1000):totable()))
  end)
end)
