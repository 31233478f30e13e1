-- The study of "Machine learning for characterizing uncertain elastic properties of fused filament
-- fabricated materials for topology optimization applications", from lamina's building blocks.
-- Usage: lamina examples/stiffness_study.lua [OUT_DIR] [REALISATIONS]
local lamina = require "lamina"
local array, nn, stats, train = lamina.array, lamina.nn, lamina.stats, lamina.train
local out, count = arg[1] or "out/stiffness-example", math.tointeger(arg[2] or 500)

local mesh = lamina.mesh.layered { width = 66.3, pairs = 50, bulk = 0.39, fusion = 0.13 }
local bulk = lamina.field.kl { mesh = mesh, region = "bulk", length = 1.0 }
local fusion = lamina.field.kl { mesh = mesh, region = "fusion", length = 1.0 }
local fix, move = { bottom = "xy" }, { top = { y = 0.026 } }
local solver = lamina.fem.elastic { mesh = mesh, poisson = 0.35, fix = fix, move = move }

-- Each combination of means (MPa) and coefficients of variation gives `count` strain histograms.
local histograms, targets = {}, {}
local function simulate(p)
  local first = #targets * count + 1
  local moduli = mesh:assign {
    bulk = bulk:lognormal { mean = p[1], std = p[2], count = count, first = first },
    fusion = fusion:lognormal { mean = p[3], std = p[4], count = count, first = first },
  }
  local solution <close> = solver:solve(moduli)
  local window = mesh:grid(solution:strain "yy"):slice({}, { 21, 80 }, { 11, 160 })
  table.insert(
    histograms,
    stats.histograms(window, { bins = 100, range = { 0, 5e-3 }, fold = true })
  )
  table.insert(targets, array.ones { count, 1 } * p)
end
for _, b in ipairs { 1500, 2000, 2700 } do
  for _, f in ipairs { 450, 1100 } do
    for _, cv in ipairs { { 0.2, 0.2 }, { 0.2, 0.5 }, { 0.5, 0.2 }, { 0.5, 0.5 } } do
      simulate { b, b * cv[1], f, f * cv[2] }
    end
  end
end

local x, y = array.concat(histograms), array.concat(targets)
local training, test = stats.split(#x, { 20 * count, 4 * count })
x = stats.robust_scaler(x:take(training)):apply(x)
x = stats.variance_filter(x:take(training), 0.01):apply(x)
local scaler = stats.standard_scaler(y:take(training))

-- stylua: ignore
local net = nn.sequential {
  nn.linear(x:size(2), 150), nn.relu(), nn.linear(150, 150), nn.relu(),
  nn.linear(150, 150), nn.relu(), nn.dropout(0.3), nn.linear(150, 4),
}
local data = train.data(x:take(training), scaler:apply(y:take(training)))
train.fit { net = net, data = data, epochs = 60, batch = 128, schedule = train.cosine() }

local truth, predicted = y:take(test), scaler:invert(net:predict(x:take(test)))
local r2, scores, plots = stats.r2(truth, predicted), {}, { columns = 2 }
for i, name in ipairs { "Bulk mean", "Bulk std", "Fusion mean", "Fusion std" } do
  print(("%-12s R² = %.3f"):format(name, r2[i]))
  scores[i] = { label = name, value = ("%.3f"):format(r2[i]) }
  plots[i] = lamina.plot.figure { title = name, x = "True (MPa)", y = "Predicted (MPa)" }
  plots[i]:scatter { x = truth:slice({}, i), y = predicted:slice({}, i) }
end
local page = lamina.report.new { title = "Stiffness study" }
page:answer({ headline = "R² on the test set", figures = scores }):figure(plots)
lamina.output.open(out):write { result = { r2 = r2:totable() }, report = page }
