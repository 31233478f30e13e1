local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"
local trials = require "spec.support.trials"

local SEED = math.tointeger(tonumber(os.getenv "LAMINA_SEED" or 1))

describe("no binding crashes or leaks", function()
  local function survives(kind, rounds)
    return function()
      local scratch <close> = shell.scratch()
      local code = ("require 'spec.trials.misuse'(%q, %d, %d)"):format(kind, SEED, rounds or 1)
      local found, lost = trials.run(scratch, "lamina -e", code):match "^(%d+)\t(%d+)\n$"
      assert.is_true(tonumber(found) > 300)
      assert.equal("0", lost)
    end
  end

  it("on wrong types, sizes, shapes and strides", survives("values", 5))
  it("under constant collection, when a finaliser closes its arguments", survives "finalisers")
  it("when a callback closes its arguments or lets go of them", survives "callbacks")
  it("when the objects that another was made from are closed", survives "orphans")
end)

describe("an object that is closed in the middle of a call", function()
  it("is closed at once, and serves that call to its end", function()
    local mesh = lamina.mesh.rectangle { width = 2, height = 1, columns = 2, rows = 1 }
    local function pull()
      mesh:close()
      assert.equal("lamina.mesh (closed)", tostring(mesh))
      return 3, 0
    end
    local solver <close> = lamina.fem.elastic {
      mesh = mesh,
      poisson = 0,
      fix = { left = "xy" },
      traction = { right = pull },
    }
    support.assert_near(3, solver:solve(1):stress "xx", 1e-12)
    assert.error_matches(function() mesh:area() end, "closed lamina.mesh")
  end)

  it("does not delay later closing if the callback raises", function()
    local mesh = lamina.mesh.rectangle { width = 2, height = 1, columns = 2, rows = 1 }
    local given = { mesh = mesh, poisson = 0, pressure = { right = function() error "mine" end } }
    assert.error_matches(function() lamina.fem.elastic(given) end, "mine")
    local histogram = lamina.histogram { bins = 1000, range = { 0, 1 } }
    local before = lamina.runtime.memory()
    histogram:close()
    assert.is_true(lamina.runtime.memory() <= before - 8000)
  end)
end)

describe("NaN", function()
  it("in a matrix is an error, and gives no eigenvectors", function()
    local matrix = lamina.array.from { { 1, 0 }, { 0, 0 / 0 } }
    local eigen = require("lamina.core.temporal").eigen
    assert.error_matches(function() eigen(matrix) end, "row 2 of a symmetric matrix is not finite")
  end)
end)
