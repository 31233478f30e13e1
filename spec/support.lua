-- What several specs share.
local array = require "lamina.array"
local assert = require "luassert"
local busted = require "busted"
local random = require "lamina.random"
local runtime = require "lamina.runtime"

local support = { SANITIZED = (os.getenv "SANITIZE" or "") ~= "" }

-- Declares a test that the sanitizers, which slow the solvers twentyfold, leave pending.
support.unsanitized = support.SANITIZED and busted.pending or busted.it

-- Standard normal numbers in f32.
function support.noise(shape, sample)
  return random.stream({ seed = 7, sample = sample }):normal(shape):astype "f32"
end

-- Numbers that another program can make too.
function support.wave(shape, phase)
  local count = #array.zeros(shape):flatten()
  return (array.range(1, count) * 1.7 + phase):sin():reshape(shape)
end

function support.finite(values) return values:select(values:isfinite()) end

-- Declares the test once for each instruction set that this machine has.
function support.on_each_isa(name, test)
  for _, isa in ipairs { "baseline", "avx2", "avx512" } do
    local available, before = pcall(runtime.isa, isa)
    if available then
      runtime.isa(before)
      busted.it(name .. " on " .. isa, function() support.with(runtime.isa, isa, test) end)
    end
  end
end

-- Runs `work` under a setting such as runtime.threads, which is put back even after an error.
function support.with(setting, value, work)
  local before = setting(value)
  local _ <close> = setmetatable({}, { __close = function() setting(before) end })
  local result = work()
  return result
end

-- `expected` broadcasts to `actual`. A NaN fails.
function support.assert_near(expected, actual, tolerance, label)
  local worst = (array.from(actual, "f64") - expected):abs():max()
  assert(
    worst <= tolerance,
    ("%s is off by %g, over %g"):format(label or "array", worst, tolerance)
  )
end

function support.settled_memory()
  collectgarbage()
  collectgarbage()
  return runtime.memory()
end

-- Each case is { pattern, function, arguments... }: it must raise that error and leak nothing.
function support.assert_refusals(cases)
  local before = support.settled_memory()
  for _, case in ipairs(cases) do
    assert.error_matches(function() case[2](table.unpack(case, 3)) end, case[1])
  end
  assert.equal(before, support.settled_memory())
end

-- Raises the memory limit by `step` bytes at a time until `work` succeeds, and returns its result.
-- Every failure on the way must name its cause and leak nothing.
function support.starve(step, work)
  local before = support.settled_memory()
  for room = step, math.maxinteger, step do
    local ok, result = pcall(support.with, runtime.memory_limit, before + room, work)
    if ok then
      assert(room > step, "the first limit refused nothing")
      assert.equal(before, support.settled_memory())
      return result
    end
    assert.matches("not enough memory", result)
    collectgarbage()
    assert.equal(before, runtime.memory())
  end
end

return support
