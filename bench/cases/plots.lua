-- Figures from data to the bytes of a file, and a report of them, beside Matplotlib.
local lamina = require "lamina"
local measure = require "bench.measure"

local plot = lamina.plot

local function noise(shape, sample)
  local stream = lamina.random.stream { sample = sample }
  return stream:normal(shape)
end

local function figures(count)
  local x, y, side = noise(count, 1), noise(count, 2), math.floor(math.sqrt(count))
  local walk, map = y:cumsum(), noise({ side, side }, 3):astype "f32"
  local function figure() return plot.figure { title = "Title", x = "Time", y = "Value" } end
  return {
    { "line", function() return figure():line { y = walk, label = "Walk" } end },
    { "scatter", function() return figure():scatter { x = x, y = y } end },
    { "histogram", function() return figure():histogram { values = x, bins = 50 } end },
    { "heat_map", function() return figure():heatmap { values = map } end },
  }
end

local function report()
  local page, rows = lamina.report.new { title = "Report" }, noise({ 200, 6 }):totable()
  for _, figure in ipairs(figures(1009)) do
    page:figure { figure[2](), caption = figure[1] }
  end
  return page:table({ rows = rows }):html()
end

return function()
  local tasks = { { "report", report, label = "report of 4 plots and a table", repeats = 3 } }
  for _, count in ipairs { 1009, 3000017 } do
    for _, figure in ipairs(figures(count)) do
      for _, format in ipairs { "png", "svg" } do
        tasks[#tasks + 1] = {
          ("%s_%d_%s"):format(figure[1], count, format),
          function() return figure[2]():render(format) end,
          label = ("%s of %d, %s"):format(figure[1]:gsub("_", " "), count, format),
          repeats = 3,
        }
      end
    end
  end
  return measure.joined(
    measure.beside_peer { script = "plots_peer.py", tasks = tasks },
    measure.growth {
      "scatter of a million",
      run = function(scale)
        local code =
          "local x = lamina.array.range(1, %d); lamina.plot.scatter({ y = x }):render 'png'"
        return measure.command("-e", code:format(1000003 * scale))
      end,
    }
  )
end
