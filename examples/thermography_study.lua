-- The thermography study from lamina's building blocks: an LSTM learns to find the holes behind a
-- heated plate's face from each pixel's temperature.
-- Usage: lamina examples/thermography_study.lua [OUT_DIR] [EPOCHS]
local lamina = require "lamina"
local image, nn, stats = lamina.image, lamina.nn, lamina.stats
local plates, train = lamina.thermo.plates, lamina.train
local out, epochs = arg[1] or "out/thermography-example", math.tointeger(arg[2] or 100)

local setup = plates.paper()
setup.camera.noise = 0.03 -- on every curve, or the network learns that noisy means defect
local sequence, holes = plates.record(setup), plates.hole_map(setup)

-- Contrast over the lamp's local heating, scaled frame by frame, with its peaks compressed.
local heating = image.trend(sequence:mean(1) - sequence[1], { degree = 6 }):astype "f32"
local contrast = image.detrend(sequence, { degree = 6 }) / heating
local x = image.curves(image.normalise(contrast, { by = "frame", floor = 0.07 }))
x = 90 * x / (1 + 30 * x:abs()):sqrt()

-- Split the 26 groups first. Then copy, until the sound group matches the 25 holes together.
local groups = holes:flatten()
local function balanced(pixels, per_hole)
  local count = { [0] = 25 * per_hole }
  for hole = 1, 25 do
    count[hole] = per_hole
  end
  pixels = pixels:take(stats.balance(groups:take(pixels), { count = count }))
  return train.data(x:take(pixels), groups:take(pixels):gt(0) + 1)
end
local training, validation, test = stats.stratified_split(groups, { 0.7, 0.15, 0.15 })

local net =
  nn.sequential { nn.lstm(1, 30, { memory = 180 }), nn.last(), nn.dropout(0.2), nn.linear(30, 2) }
train.fit {
  net = net,
  data = balanced(training, 119),
  validation = balanced(validation, 50),
  loss = nn.cross_entropy(),
  optimiser = nn.adam(net, { rate = 1e-3, clip = 1 }),
  schedule = train.cosine(),
  epochs = epochs,
  batch = 51,
}

local tested = balanced(test, 100)
local scores = stats.binary_scores(tested.y, net:predict(tested.x):argmax(2))
local line = ("Accuracy %.3f, TPR %.3f, TNR %.3f"):format(scores.accuracy, scores.tpr, scores.tnr)
print(line)
local marked = net:predict(x):argmax(2):eq(2):reshape(holes:shape())
local page = lamina.report.new { title = "Thermography study", subtitle = "On a simulated plate" }
page:answer({ headline = line }):figure {
  lamina.plot.heatmap { values = contrast[60], title = "Contrast at 60 s", aspect = "equal" },
  lamina.plot.heatmap { values = marked, title = "Predicted defects", aspect = "equal" },
}
lamina.output.open(out):write { result = { test = scores }, report = page }
