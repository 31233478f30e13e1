-- Correlating virtual photographs: a megapixel with the paper's settings, from start to strain, and
-- 24 megapixels through `lamina dic` with its defaults and its report.
local lamina = require "lamina"
local measure = require "bench.measure"

local dic, range = lamina.dic, lamina.array.range

local SIZES = { { 1897, 1265 }, [10] = { 6000, 4000 } }

local function photographs(width, height)
  local paint = dic.speckle { width = width, height = height }
  local u, v = 3.3 - 0.003 * range(0, width - 1), 0.01 * range(0, height - 1):reshape { -1, 1 }
  return lamina.stats.add_noise(paint, 2), dic.warp(paint, { u = u, v = v, noise = 2 })
end

local function in_lua()
  local points, reference, deformed = 0, photographs(1024, 1024)
  local function correlate() points = dic.correlate(reference, deformed, dic.PAPER).valid end
  local function time() return measure.best(2, correlate) end
  local threads = lamina.runtime.threads(1)
  local seconds = time()
  lamina.runtime.threads(threads)
  local rate = ("DIC, %.0f points a second"):format(points / seconds)
  return measure.joined(
    { { rate, value = 1e6 * seconds / points, unit = "us", limit = 23 } },
    measure.second_thread { "DIC", time = time, speedup = 1.8 }
  )
end

local function as_command()
  local scratch <close> = measure.scratch()
  local files, seconds, megabytes = { scratch / "reference.tif", scratch / "deformed.tif" }, 0, 0
  local function run(scale)
    for i, picture in ipairs { photographs(table.unpack(SIZES[scale])) } do
      lamina.io.save_image(files[i], picture:astype "u8")
    end
    seconds, megabytes =
      measure.command("dic", files[1], files[2], "--out", scratch / "out", "--quiet")
    return seconds, megabytes
  end
  local growth = measure.growth { "lamina dic", run = run }
  return measure.joined({
    { "lamina dic, 24 megapixels", seconds = seconds },
    { "lamina dic, 24 megapixels, memory", value = megabytes, unit = "MB", limit = 2000 },
  }, growth)
end

return function() return measure.joined(in_lua(), as_command()) end
