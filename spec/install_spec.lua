local shell = require "spec.support.shell"
local support = require "spec.support"

-- A uniform plate stretched by 1% has that strain everywhere.
local SOLVE_AND_PLOT = [[
local lamina = require "lamina"
lamina.runtime.threads(2)
local mesh = lamina.mesh.layered { width = 4, pairs = 5, bulk = 0.3, fusion = 0.1 }
local field = lamina.field.kl { mesh = mesh, region = "fusion", length = 1 }
local fusion = field:lognormal { mean = 900, std = 0, count = 64 }
local moduli = mesh:assign { bulk = 900, fusion = fusion }
local solver = lamina.fem.elastic {
  mesh = mesh, poisson = 0, fix = { bottom = "xy" }, move = { top = { y = 0.02 } },
}
local strain = solver:solve(moduli):strain "yy"
lamina.plot.line({ y = { 1, 2 } }):save "plot.png"
print(("%.5f %.5f"):format(strain:min(), strain:max()), package.searchpath("lamina", package.path))
]]

describe("make install", function()
  local scratch, prefix

  local function make(target)
    local line = "make -s -C %s %s DESTDIR=%s PREFIX=/opt/lamina"
    scratch:check(line:format(shell.quote(shell.ROOT), target, shell.quote(scratch:path "st age")))
  end

  local function assert_solves_and_plots(interpreter)
    local expected = ("0.01000 0.01000\t%s/share/lua/5.4/lamina/init.lua\n"):format(prefix)
    assert.same({ status = 0, out = expected, err = "" }, scratch:run(interpreter .. " user.lua"))
    assert.equal("\137PNG", scratch:read("plot.png"):sub(1, 4))
    os.remove(scratch:path "plot.png")
  end

  setup(function()
    scratch = shell.scratch()
    prefix = scratch:path "st age/opt/lamina"
    scratch:write("user.lua", SOLVE_AND_PLOT)
    make "install"
  end)

  teardown(function() scratch:remove() end)

  it(
    "leaves no link into the checkout",
    function() assert.equal("", scratch:check "find . -type l ! -lname liblamina.so.0") end
  )

  it(
    "gives a lamina that finds its own modules",
    function() assert_solves_and_plots(shell.quote(prefix .. "/bin/lamina")) end
  )

  it("gives a module that stock Lua loads, uses and closes", function()
    if support.SANITIZED then pending "stock Lua cannot load a sanitized module" end
    local lua = "LUA_PATH='@/share/lua/5.4/?.lua;@/share/lua/5.4/?/init.lua;;' "
      .. "LUA_CPATH='@/lib/lua/5.4/?.so;;' lua5.4"
    assert_solves_and_plots((lua:gsub("@", { ["@"] = prefix })))
  end)

  it("gives a library that the C and C++ examples build against", function()
    local flags = ("PKG_CONFIG_PATH=%s pkg-config --cflags --libs lamina"):format(
      shell.quote(prefix .. "/lib/pkgconfig")
    )
    local function built(compiler, name)
      local source = shell.quote(shell.ROOT .. "/examples/hosts/" .. name)
      return scratch:check(
        ('eval "%s %s $(%s) -lm -o host" && ./host'):format(compiler, source, flags)
      )
    end
    assert.equal("strain in the middle: 0.010\n", built("cc", "strain.c"))
    local designs = built("c++ -std=c++17 -pthread", "designs.cpp")
    assert.matches("mbb: Compliance 233.7.*cantilever: the run was cancelled", designs)
  end)

  it("is undone by make uninstall", function()
    make "uninstall"
    assert.equal("", scratch:check "find 'st age' -type f")
  end)
end)
