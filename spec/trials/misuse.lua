-- Spoils the calls that the jobs make, and makes up calls of the bindings that they leave out. Any
-- error is a right answer, and a crash or a leak is not. Each call is first named in the file
-- "last".
local bindings = require "spec.trials.bindings"

local jobs = require "spec.trials.jobs"
local lamina = require "lamina"
local spoil = require "spec.trials.spoil"

local runtime = lamina.runtime
local CALLS_PER_BINDING = 2
local last = assert(io.open("last", "w"))

local misuse = {}

local function attempt(binding, arguments, how)
  last:seek "set"
  last:write(binding.name, " ", how, "\n"):flush()
  local ok, result = pcall(binding.call, table.unpack(arguments, 1, arguments.n))
  if ok and type(result) == "userdata" then pcall(tostring, result) end
end

local function is_closing(binding) return binding.name:find "close$" end

-- The first calls of each binding in a job, with their objects left open.
local function record(job)
  local calls, counts = {}, {}
  bindings.under(function(binding, ...)
    if is_closing(binding) then return end
    counts[binding] = (counts[binding] or 0) + 1
    if counts[binding] <= CALLS_PER_BINDING then
      calls[#calls + 1] = { binding = binding, arguments = spoil.clone(table.pack(...)) }
    end
    return binding.call(...)
  end, job)
  return calls
end

-- Calls `visit(call, job, index)` for the calls of all jobs; those of arrays come from their own
-- job.
local function each_call(visit)
  for _, name in ipairs(bindings.sorted_keys(jobs)) do
    for index, call in ipairs(record(jobs[name])) do
      if name == "arrays" or not call.binding.name:find "^lamina.array" then
        visit(call, jobs[name], index)
      end
    end
  end
end

local function close_all(places)
  for _, place in ipairs(places) do
    if type(place.value) == "userdata" then pcall(function() place.value:close() end) end
  end
end

-- Wrong values in place of one or two parts of the arguments, then wholly wrong arguments.
function misuse.values(rounds)
  local objects = {}
  each_call(function(call)
    local first = call.arguments[1]
    if type(first) == "userdata" then objects[getmetatable(first).__name] = first end
    for _ = 1, rounds * math.min(#spoil.places(call.arguments), 8) do
      local arguments = spoil.clone(call.arguments)
      attempt(call.binding, arguments, spoil.some(arguments))
    end
    attempt(call.binding, call.arguments, "as recorded, afterwards")
  end)
  local owners = bindings.sorted_keys(objects)
  for _, binding in ipairs(bindings.all) do
    for _ = 1, is_closing(binding) and 0 or 3 * rounds do
      local arguments = { n = math.random(0, 7) }
      for i = 1, arguments.n do
        arguments[i] = math.random(9) == 1 and objects[owners[math.random(#owners)]] or spoil.any()
      end
      if binding.owner and math.random(4) > 1 then
        arguments[1] = spoil.clone(objects[binding.owner])
      end
      attempt(binding, arguments, "with made-up arguments")
    end
  end
end

-- Runs `work` with a whole collection at every allocation, and `interrupt` in the n-th of them.
local function collecting(n, interrupt, work)
  local finaliser = {}
  function finaliser.__gc()
    n = n - 1
    if n == 0 then interrupt() end
    if n > 0 then setmetatable({}, finaliser) end
  end
  collectgarbage("incremental", 0, 1000, 40)
  collectgarbage("setpause", 0)
  collectgarbage()
  setmetatable({}, finaliser)
  work()
  n = -1
  collectgarbage("incremental", 200, 100, 13)
end

local function holds_objects(places)
  for _, place in ipairs(places) do
    if type(place.value) == "userdata" and not lamina.array.is(place.value) then return true end
  end
end

-- A finaliser closes all arguments in the middle of the call, which is then made again.
function misuse.finalisers(rounds)
  each_call(function(call, job, index)
    for _ = 1, rounds do
      local fresh = holds_objects(spoil.places(call.arguments)) and record(job)[index] or call
      local arguments, n = spoil.clone(fresh.arguments), math.random(math.random(6))
      local places = spoil.places(arguments)
      attempt(
        { name = fresh.binding.name, call = tostring },
        { 1, n = 1 },
        "closed in collection " .. n
      )
      collecting(
        n,
        function() close_all(places) end,
        function() pcall(fresh.binding.call, table.unpack(arguments, 1, arguments.n)) end
      )
      close_all(places)
      attempt(fresh.binding, arguments, "with closed arguments")
    end
  end)
end

-- Each callback in turn closes the arguments, or takes them away and collects them.
function misuse.callbacks()
  each_call(function(call, job, index)
    for at, place in ipairs(spoil.places(call.arguments)) do
      for _, closes in ipairs(type(place.value) == "function" and { true, false } or {}) do
        local arguments = record(job)[index].arguments
        local places = spoil.places(arguments)
        places[at].holder[places[at].key] = function(x)
          if closes then close_all(places) end
          for i = closes and 0 or #places, 1, -1 do
            places[i].holder[places[i].key], places[i] = nil, nil
          end
          collectgarbage()
          collectgarbage()
          return x, x
        end
        attempt(call.binding, arguments, "with a callback that takes its arguments away")
      end
    end
  end)
end

-- The methods of an object whose makers were closed or forgotten before it.
function misuse.orphans()
  for _, name in ipairs(bindings.sorted_keys(jobs)) do
    for _, backwards in ipairs { false, true } do
      local calls = record(jobs[name])
      for i = 1, #calls do
        local call = calls[backwards and #calls + 1 - i or i]
        attempt(call.binding, call.arguments, "after other objects were closed")
        if not call.binding.owner then close_all(spoil.places(call.arguments)) end
      end
    end
  end
end

-- Prints how many bindings there are, and how many native bytes were lost.
return function(kind, seed, rounds)
  math.randomseed(seed)
  runtime.threads(1)
  runtime.memory_limit(16 << 20)
  misuse[kind](rounds)
  collectgarbage()
  collectgarbage()
  print(#bindings.all, runtime.memory())
end
