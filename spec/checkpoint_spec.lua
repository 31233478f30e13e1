local checkpoint = require "lamina.train.checkpoint"
local lamina = require "lamina"
local lfs = require "lfs"
local progress = require "lamina.progress"
local shell = require "spec.support.shell"
local support = require "spec.support"

local array, nn, train = lamina.array, lamina.nn, lamina.train

-- The sanitizers slow the solvers twentyfold, and other specs take them through the same code.
local simulated = support.SANITIZED and function() end or it

local function weights_of(net)
  local all = {}
  for name, values in pairs(net:parameters()) do
    all[name] = values:bytes()
  end
  return all
end

-- Runs `work` until the bar of that label reaches `count`.
local function interrupt(label, count, work)
  local function watch(shown, done)
    if shown == label and done >= count then error "killed" end
  end
  progress.redirect { progress = watch, log = function() end }
  local _, problem = pcall(work)
  progress.redirect()
  assert.matches("killed$", problem)
end

describe("an interrupted", function()
  local scratch
  local seconds, share = checkpoint.SECONDS, checkpoint.SHARE
  before_each(function()
    scratch, checkpoint.SECONDS, checkpoint.SHARE = shell.scratch(), 0, math.huge
  end)
  after_each(function()
    checkpoint.SECONDS, checkpoint.SHARE = seconds, share
    lamina.cache.folder(false)
    scratch:remove()
  end)

  describe("train.fit", function()
    -- The validation targets are noise, so the best epoch is an early one.
    local function fit(changes)
      local c, stream = changes or {}, lamina.random.stream()
      local layers = { nn.linear(4, 9), nn.tanh(), nn.dropout(0.3), nn.linear(9, 1) }
      local net, x = nn.sequential(layers, { seed = c.net_seed }), stream:normal { 40, 4 }
      local data, trained = train.data(x, x:slice({}, { 1, 1 }) * (c.slope or 1)), 0
      local history = train.fit {
        net = net,
        data = data,
        validation = train.data(x, stream:normal { 40, 1 }),
        optimiser = (c.method or nn.adam)(net, { rate = 0.05, weight_decay = c.decay }),
        schedule = train.cosine { final = c.final },
        epochs = 8,
        batch = c.batch or 16,
        seed = c.seed,
        checkpoint = c.path or scratch:path "fit",
        keep_checkpoint = c.keep,
        quiet = not c.shown,
        on_epoch = function()
          trained = trained + 1
          data.x:assign(data.x * 1.01)
        end,
      }
      return { weights_of(net), history }, trained
    end
    local function stop_in_sixth(method)
      interrupt("training epochs", 6, function() fit { shown = true, method = method } end)
    end

    it("goes on to the same bytes, and removes its file", function()
      for _, method in ipairs { nn.adam, nn.sgd } do
        local whole = fit { method = method }
        assert.is_true(whole[2].best_epoch < 6)
        stop_in_sixth(method)
        assert.same({ whole, 3 }, { fit { method = method } })
        assert.same({}, shell.list(scratch.dir))
      end
    end)

    it("starts again after any change, or from a damaged file", function()
      stop_in_sixth()
      local saved = scratch:read "fit"
      local changes =
        { net_seed = 2, slope = 2, method = nn.sgd, decay = 0.1, final = 0.5, batch = 8, seed = 2 }
      for key, value in pairs(changes) do
        scratch:write("fit", saved)
        assert.equal(8, select(2, fit { [key] = value }), key)
      end
      local flipped = saved:sub(1, -2) .. string.char(saved:byte(-1) ~ 1)
      for _, damaged in ipairs { "", saved:sub(1, -9), flipped } do
        scratch:write("fit", damaged)
        assert.equal(8, select(2, fit()))
      end
    end)

    it("trains no more from a checkpoint that was kept", function()
      local whole = fit { keep = true }
      assert.same({ whole, 0 }, { fit() })
    end)

    it("refuses a bad path or state", function()
      local adam = nn.adam(nn.sequential { nn.linear(1, 1) })
      local other = nn.adam(nn.sequential { nn.linear(9, 9) }):state()
      support.assert_refusals {
        { "must name a file in an existing folder", fit, { path = scratch:path "no/fit" } },
        { "must name a file in an existing folder", fit, { path = scratch.dir } },
        { "'moments' must be an array of 128 items", adam.restore, adam, other },
        { "out of range", adam.restore, adam, { counters = array.from { 1, 0 / 0 } } },
      }
    end)
  end)

  -- `build(quiet)` returns a network. `spied` is a module and the name of its costly function.
  local function assert_resumes(build, label, count, spied, calls)
    lamina.cache.folder(scratch:path "whole")
    local whole = weights_of(build(true))
    lamina.cache.folder(scratch:path "broken")
    interrupt(label, count, build)
    local kept = "broken/" .. shell.list(scratch:path "broken", "%.unfinished$")[1]
    scratch:write(kept .. "/" .. shell.list(scratch:path(kept), "safetensors$")[1], "damaged")
    local made, original = 0, spied[1][spied[2]]
    finally(function() spied[1][spied[2]] = original end)
    spied[1][spied[2]] = function(...)
      made = made + 1
      return original(...)
    end
    assert.is_true(pcall(assert.same, whole, weights_of(build(true))), "the weights differ")
    assert.equal(calls, made)
    assert.same(shell.list(scratch:path "whole"), shell.list(scratch:path "broken"))
  end

  simulated("detector keeps its plates and its steps", function()
    local material = lamina.materials.get "PETG"
    local scene = require("lamina.thermo.detector.scene").new(
      { material = material, thickness = 3, pixel = 1, heating = 5, mode = "transmission" },
      { diffusivity = 0.135, losses = 11, noise = 1e-3, interval = 1, span = { 1, 60 } }
    )
    local function build(quiet)
      local o = { count = 8, steps = 12, seed = 1, quiet = quiet or false }
      return require("lamina.thermo.detector").for_scene(scene, o).net
    end
    local plates = require "lamina.thermo.detector.random_plates"
    assert_resumes(build, "training steps", 12, { plates, "simulate" }, 1)
  end)

  simulated("estimator keeps its specimens", function()
    local rig = { view = { 4, 4 }, spacing = { 0.1, 0.1 }, pitch = 0.52, dic = "exact" }
    local setup = require("lamina.modulus.estimator.setup").new(rig)
    local function build(quiet)
      local o = { count = 192, epochs = 2, seed = 1, quiet = quiet or false }
      return require("lamina.modulus.estimator").for_setup(setup, o).posterior.net
    end
    local features = require "lamina.modulus.estimator.features"
    assert_resumes(build, "specimens simulated", 128, { features, "of" }, 2)
  end)

  it("build is cleared from the cache after a week", function()
    lamina.cache.folder(scratch.dir)
    for name, days in pairs { ["a-1.unfinished"] = 8, ["a-2.unfinished"] = 6, mine = 8 } do
      assert(lfs.mkdir(scratch:path(name)))
      scratch:write(name .. "/piece", "")
      assert(lfs.touch(scratch:path(name), os.time() - days * 86400))
    end
    lamina.cache.network("b", {}, function() return nn.sequential { nn.relu() } end)
    assert.same({ "a-2.unfinished", "mine" }, shell.list(scratch.dir, "^[^b]"))
  end)
end)
