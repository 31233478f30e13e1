-- Fails each allocation of each job in turn. It runs in spec/hosts/failing.c.
local bindings = require "spec.trials.bindings"

local jobs = require "spec.trials.jobs"
local lamina = require "lamina"
local shell = require "spec.support.shell"

local allocator = rawget(_G, "allocator")
local CALLS_PER_BINDING = 3
local FINAL = { ["lamina.canvas:finish"] = true } -- it uses its object up, even when it fails

local function fingerprint(value)
  if lamina.array.is(value) then return value:bytes() end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, key in ipairs(bindings.sorted_keys(value)) do
    parts[i] = fingerprint(value[key])
  end
  return table.concat(parts, ",")
end

local function holdings()
  collectgarbage()
  collectgarbage()
  return ("%d bytes, %d files open, %d files"):format(
    lamina.runtime.memory(),
    #shell.list "/proc/self/fd",
    #shell.list "."
  )
end

local function disarmed(...) return allocator.disarm(), table.pack(...) end

-- A handler that repeats a call, failing one allocation later each time, until it gets through.
-- If a failure damages an object, the job goes on to a wrong answer.
local function persistent(kind, tally)
  local calls, inside = {}, false
  return function(binding, ...)
    if inside or FINAL[binding.name] then return binding.call(...) end
    calls[binding] = (calls[binding] or 0) + 1
    if calls[binding] > CALLS_PER_BINDING and kind == "lua" then return binding.call(...) end
    for n = 1, math.maxinteger do
      inside = true
      allocator.fail(kind, n)
      local failed, results = disarmed(pcall(binding.call, ...))
      inside = false
      if results[1] then return table.unpack(results, 2, results.n) end
      if not failed then error(results[2], 0) end
      if not (results[2]:find "not enough memory" or results[2]:find "stack overflow") then
        error(("%s, at %s allocation %d: %s"):format(binding.name, kind, n, results[2]))
      end
      tally.failures = tally.failures + 1
    end
  end
end

-- The same from outside, for the Lua code around the bindings, which must let the error through.
local function abandon(job, expected, tally)
  for n = 1, math.maxinteger do
    allocator.fail("native", n)
    local failed, results = disarmed(pcall(job))
    if results[1] then
      assert(fingerprint(results[2]) == expected, "a failure changed the answer")
    else
      assert(failed and results[2]:find "not enough memory", results[2])
      tally.failures = tally.failures + 1
    end
    if not failed then return end
  end
end

-- Prints how many failures the job met.
return function(name)
  collectgarbage "stop" -- Lua drops a finaliser if the call to it is what fails
  local job, tally = jobs[name], { failures = 0 }
  local expected = fingerprint(job())
  local before = holdings()
  for _, kind in ipairs { "native", "lua" } do
    local answer = fingerprint(bindings.under(persistent(kind, tally), job))
    assert(answer == expected, ("failed %s allocations changed the answer"):format(kind))
  end
  abandon(job, expected, tally)
  local after = holdings()
  assert(after == before, ("%s became %s"):format(before, after))
  print(tally.failures)
end
