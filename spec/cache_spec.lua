local array = require "lamina.array"
local cache = require "lamina.cache"
local lamina = require "lamina"
local nn = require "lamina.nn"
local shell = require "spec.support.shell"

describe("cache.network", function()
  local scratch, builds

  before_each(function()
    scratch, builds = shell.scratch(), 0
    cache.folder(scratch:path "new/cache")
  end)
  after_each(function()
    cache.folder(false)
    scratch:remove()
  end)

  local function build()
    builds = builds + 1
    return nn.sequential({ nn.linear(3, 4), nn.silu(), nn.linear(4, 2) }, { seed = builds }),
      { metadata = { third = 1 / 3, list = { 2.0, 3 } }, arrays = { scale = { 0.1, 0.7 } } }
  end

  local function is_cached(setup, kind)
    local _, _, was_cached = cache.network(kind or "a", setup, build)
    return was_cached
  end

  local function entry() return "new/cache/" .. shell.list(scratch:path "new/cache")[1] end

  it("builds once, and returns the same from then on", function()
    local net, extras, was_cached = cache.network("a", { width = 22 }, build)
    local again, extras_again, cached = cache.network("a", { width = 22.0 }, build)
    assert.same({ false, true, 1 }, { was_cached, cached, builds })
    local x = array.from { { 1, 2, 3 } }
    assert.is_true(net:predict(x):equals(again:predict(x)))
    assert.same({ third = 1 / 3, list = { 2, 3 } }, extras_again.metadata)
    assert.same(extras.metadata, extras_again.metadata)
    assert.equal(extras.arrays.scale:bytes(), extras_again.arrays.scale:bytes())
  end)

  it("tells apart kinds, versions and the last digit of a set-up", function()
    is_cached { layers = { 0.39, 0.13 } }
    assert.is_false(is_cached({ layers = { 0.39, 0.13 } }, "b"))
    assert.is_false(is_cached { layers = { 0.39, 0.13 + 3e-17 } })
    local version = lamina.version
    finally(function() lamina.version = version end)
    lamina.version = "0.0.0"
    assert.is_false(is_cached { layers = { 0.39, 0.13 } })
  end)

  it("rebuilds an entry that is damaged, or another set-up's", function()
    is_cached { n = 1 }
    local other = scratch:read(entry())
    os.remove(scratch:path(entry()))
    is_cached { n = 2 }
    local whole = scratch:read(entry())
    local flipped = whole:sub(1, -2) .. string.char(whole:byte(-1) ~ 1)
    for _, content in ipairs { "", whole:sub(1, -9), flipped, other } do
      scratch:write(entry(), content)
      assert.is_false(is_cached { n = 2 })
      assert.is_true(is_cached { n = 2 })
    end
  end)

  it("loses only the caching to a folder that cannot be written", function()
    scratch:write("new", "a file")
    local _, extras = cache.network("a", {}, build)
    assert.same({ 0.1, 0.7 }, extras.arrays.scale:totable())
    assert.is_false(is_cached {})
  end)

  local SCRIPT = [[
    local lamina = require "lamina"
    print((select(3, lamina.cache.network("a", {}, function()
      return lamina.nn.sequential { lamina.nn.linear(300, 300) }
    end))))]]

  it("leaves nothing behind on a full disk", function()
    scratch:write("use.lua", SCRIPT)
    local line = "trap '' XFSZ; ulimit -f 8; LAMINA_CACHE=full lamina use.lua"
    assert.equal("false\n", scratch:check(line))
    assert.same({}, shell.list(scratch:path "full"))
  end)

  it("is shared by processes", function()
    scratch:write("use.lua", SCRIPT)
    local line = "export LAMINA_CACHE=c; lamina use.lua & lamina use.lua; wait; lamina use.lua"
    assert.matches("^%a+\n%a+\ntrue\n$", scratch:check(line))
    assert.equal(1, #shell.list(scratch:path "c"))
  end)

  it("takes its folder from the environment", function()
    local function folder(own, xdg)
      local line = [[LAMINA_CACHE=%s XDG_CACHE_HOME=%s HOME=/h lamina -e '%s']]
      return scratch:check(line:format(own, xdg, 'io.write(require("lamina.cache").folder())'))
    end
    assert.equal("/own", folder("/own", "/x"))
    assert.equal("/x/lamina", folder("", "/x"))
    assert.equal("/h/.cache/lamina", folder("", "relative"))
  end)

  it("names what is wrong with a call", function()
    assert.error_matches(function() is_cached({}, "../a") end, "is a word")
    assert.error_matches(function() is_cached { f = print } end, "only plain values")
    assert.error_matches(function() cache.network("a", {}, os.clock) end, "must return a network")
    assert.equal(0, builds)
  end)
end)
