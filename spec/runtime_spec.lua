local lamina = require "lamina"
local progress = require "lamina.progress"
local shell = require "spec.support.shell"
local support = require "spec.support"

local runtime = lamina.runtime

describe("lamina.runtime", function()
  it("uses the cores that the process may use", function()
    local scratch <close> = shell.scratch()
    local cores = scratch:check "env -u OMP_NUM_THREADS nproc"
    assert.equal(cores, scratch:check "lamina -e 'return lamina.runtime.threads()'")
  end)

  it("sets the thread count and returns the one before", function()
    local before = runtime.threads(3)
    assert.equal(3, runtime.threads(before))
    assert.error_matches(function() runtime.threads(0) end, "threads must be in 1..256, got 0")
    assert.equal(before, runtime.threads())
  end)

  it("sets the instruction set", function()
    local before = runtime.isa "baseline"
    assert.equal("baseline", runtime.isa(before))
    assert.error_matches(function() runtime.isa "avx" end, "did you mean 'avx2'")
  end)

  it("counts an object's memory until it is closed", function()
    local before = support.settled_memory()
    local histogram = lamina.histogram { bins = 1000, range = { 0, 1 } }
    assert.is_true(runtime.memory() - before >= 8 * 1000)
    histogram:close()
    assert.equal(before, runtime.memory())
  end)

  it("frees temporary arrays long before they are as large as the live ones", function()
    local live, most = lamina.array.zeros(2e8, "u8"), 0
    collectgarbage()
    local before, part = collectgarbage "count", live:slice { 1, 4e6 }
    for _ = 1, 50 do
      part = part:copy()
      most = math.max(most, collectgarbage "count")
    end
    assert.is_true((most - before) * 1024 < #live / 2)
  end)

  it("collects old objects before they fill a small limit", function()
    local scratch <close> = shell.scratch()
    local script = [[
      lamina.runtime.memory_limit(12e6)
      local kept = {}
      for i = 1, 100 do kept[i % 4 + 1] = lamina.histogram { bins = 20000, range = { 0, 1 } } end
      return #kept]]
    assert.matches("^4%s*$", scratch:check("lamina -e '" .. script .. "'"))
  end)

  it("finalises small objects that grew old among temporary arrays", function()
    local scratch <close> = shell.scratch()
    local script = [[
      local finalised, temporary = false, lamina.array.zeros(1e6):slice { 1, 3e4 }
      local old = setmetatable({}, { __gc = function() finalised = true end })
      collectgarbage()
      old = nil
      local deadline = os.clock() + 10
      while not finalised and os.clock() < deadline do temporary:copy() end
      return finalised]]
    assert.matches("true", scratch:check("lamina -e '" .. script .. "'"))
  end)

  it("refuses memory past the limit", function()
    local before = runtime.memory_limit(support.settled_memory() + 1000)
    local ok, message = pcall(lamina.histogram, { bins = 1 << 20, range = { 0, 1 } })
    runtime.memory_limit(before)
    assert.is_false(ok)
    assert.matches("memory", message)
    assert.error_matches(function() runtime.memory_limit(-1) end, "cannot be negative")
  end)

  it(
    "has a clock that does not go back",
    function() assert.is_true(runtime.clock() <= runtime.clock()) end
  )

  it("takes no file for a terminal, open or closed", function()
    local file = io.tmpfile()
    assert.is_false(runtime.is_terminal(file))
    file:close()
    assert.is_false(runtime.is_terminal(file))
  end)

  it("finds a name or suggests the nearest", function()
    local known = { "bulk", "fusion" }
    assert.equal(2, runtime.check_name("region", "fusion", known))
    assert.error_matches(
      function() runtime.check_name("region", "fuson", known) end,
      "unknown region 'fuson'; did you mean 'fusion'"
    )
  end)
end)

describe("lamina.progress", function()
  -- What `work` shows on standard error. It moves time by setting clock.now.
  local function shown(on_terminal, work)
    local stderr, read_clock, is_terminal = io.stderr, runtime.clock, runtime.is_terminal
    local screen <close>, clock = io.tmpfile(), { now = 100 }
    rawset(io, "stderr", screen)
    runtime.clock = function() return clock.now end
    runtime.is_terminal = function() return on_terminal end
    pcall(work, clock)
    rawset(io, "stderr", stderr)
    runtime.clock, runtime.is_terminal = read_clock, is_terminal
    screen:seek "set"
    return screen:read "a"
  end

  local function solves(quiet)
    return function(clock)
      local bar <close> = progress.start("solves", 8, quiet)
      clock.now = 101
      bar:update(2)
      bar:update(3) -- too soon to draw
      bar:update(8, "done")
    end
  end

  it(
    "writes one line to a log",
    function() assert.equal("solves: 8 in 1.0 s, done\n", shown(false, solves())) end
  )

  it("draws the share done and the time left on a terminal", function()
    local bar = "solves " .. ("━"):rep(6) .. ("·"):rep(18) .. "  25%  3 s left  "
    assert.equal("\r\27[K" .. bar .. "\r\27[Ksolves: 8 in 1.0 s, done\n", shown(true, solves()))
  end)

  it("shows nothing when quiet", function() assert.equal("", shown(true, solves(true))) end)

  it("only clears its line after an error", function()
    local text = shown(true, function()
      local _ <close> = progress.start("solves", 8)
      error "failed"
    end)
    assert.equal("\r\27[K", text)
  end)
end)
