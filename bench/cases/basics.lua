-- The dull parts: arithmetic, reductions, statistics, filters, readers, plots and start-up.
local lamina = require "lamina"
local measure = require "bench.measure"

local array, image, stats = lamina.array, lamina.image, lamina.stats

local function noise(shape, dtype)
  return lamina.random.stream():uniform(shape, 0.1, 3):astype(dtype)
end

local function on_vectors(count, dtype)
  local a, b = noise(count, dtype), noise(count, dtype) + 1
  local bins = { bins = 100, range = { 0, 3 } }
  return {
    { "add", function() return a + b end },
    { "exp", function() return a:exp() end },
    { "log", function() return a:log() end },
    { "sin", function() return a:sin() end },
    { "power", function() return a ^ b end },
    { "modulo", function() return a % 0.7 end },
    { "sum", function() return a:sum() end },
    { "std", function() return a:std() end },
    { "max", function() return a:max() end },
    { "select", function() return a:select(a:gt(1.5)) end },
    { "histogram", function() return lamina.histogram(bins):add(a) end },
    { "median", function() return stats.median(a) end },
    { "sort", function() return stats.sort(a) end },
  }
end

local function on_pictures(scratch)
  local frame, frames = noise({ 509, 641 }, "f32"), noise({ 50, 509, 641 }, "f32")
  frames:save(scratch .. ".npy")
  lamina.io.save_image(scratch .. ".png", (frame * 80):astype "u8")
  return {
    { "transpose", function() return frame:transpose():copy() end },
    { "mean_frame", function() return frames:mean(1) end },
    { "gaussian", function() return image.gaussian(frame, { sigma = 3 }) end },
    { "median_filter", function() return image.median(frame, { radius = 2 }) end },
    { "regions", function() return image.regions(frame:gt(2.8)) end },
    { "read_npy", function() return array.load(scratch .. ".npy") end },
    { "read_png", function() return lamina.io.image(scratch .. ".png") end },
    { "heat_map", function() return lamina.plot.heatmap({ values = frame }):render "png" end },
    { "start", function() os.execute(arg[-1] .. " -e 'lamina.array.ones(1):close()'") end },
  }
end

return function()
  lamina.runtime.threads(1)
  local scratch, rows, figures = os.tmpname(), {}, measure.peer_figures "basics_peer.py"
  local function add(suffix, tasks, calls)
    for _, task in ipairs(tasks) do
      local name, work = task[1] .. suffix, task[2]
      local seconds = measure.best(9, function()
        for _ = 1, calls do
          work()
        end
      end)
      rows[#rows + 1] = { name, seconds = seconds / calls, against = figures[name], speedup = 1 }
    end
  end
  add("_1003_f64", on_vectors(1003, "f64"), 300)
  add("_1000003_f64", on_vectors(1000003, "f64"), 2)
  add("_1000003_f32", on_vectors(1000003, "f32"), 2)
  add("", on_pictures(scratch), 1)
  for _, ending in ipairs { "", ".npy", ".png" } do
    os.remove(scratch .. ending)
  end
  return rows
end
