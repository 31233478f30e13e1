-- The embedding library, through a C program, beside the same code run by the executable.
local lamina = require "lamina"
local measure = require "bench.measure"

local NEARLY = 0.9 -- both sides run the same kernels

local TASKS = {
  { "call", "result = photograph", label = "an array in, a run, and an array out" },
  {
    "scale",
    "result = photograph:astype 'f32' / 65535",
    label = "24 megapixels in and out, scaled",
    speedup = NEARLY,
  },
  {
    "rows",
    "for i = 1, #photograph do result = photograph[i]:slice { 1, 99 } * 0.5 end",
    label = "4,000 short operations",
    speedup = NEARLY,
  },
  {
    "solve",
    [[local mesh <close> = lamina.mesh.layered {
        width = 66.3, pairs = 50, bulk = 0.39, fusion = 0.13 }
      local field <close> = lamina.field.kl { mesh = mesh, region = "fusion", length = 1 }
      local fusion = field:lognormal { mean = 400, std = 200, count = 16, seed = 1 }
      local solver <close> = lamina.fem.elastic {
        mesh = mesh, poisson = 0.35, fix = { bottom = "xy" }, move = { top = { y = 0.026 } } }
      result = solver:solve(mesh:assign { bulk = 1200, fusion = fusion }):strain "yy"]],
    label = "16 specimens, from mesh to strains",
    speedup = NEARLY,
  },
}

local function host_figures()
  local scratch <close> = measure.scratch()
  local words = { scratch / "timer" }
  for _, task in ipairs(TASKS) do
    table.move(task, 1, 2, #words + 1, words)
  end
  local line = "cc -O2 %s $(PKG_CONFIG_PATH=%s pkg-config --cflags --libs lamina) && %s"
  local command = line:format(
    measure.shell(measure.FOLDER .. "/hosts/timer.c", "-o", words[1]),
    measure.shell(arg[-1]:match "^(.*)/" .. "/lib/pkgconfig"),
    measure.shell(table.unpack(words))
  )
  local pipe <close> = assert(io.popen(command))
  local figures = {}
  for name, milliseconds in pipe:read("a"):gmatch "(%S+) (%S+) ms" do
    figures[name] = milliseconds / 1e3
  end
  assert(figures.solve, "the host failed")
  return figures
end

return function()
  lamina.runtime.threads(1)
  local figures = host_figures()
  local globals = { lamina = lamina, photograph = lamina.array.ones({ 4000, 6000 }, "u16") }
  local rows = { { "an engine's start and close", seconds = figures.start } }
  for _, task in ipairs(TASKS) do
    local work = assert(load(task[2], task[1], "t", globals))
    local against = task.speedup and measure.best(7, work)
    table.insert(
      rows,
      { task.label, seconds = figures[task[1]], against = against, speedup = task.speedup }
    )
  end
  return rows
end
