-- A small job for each module. Each returns a list of arrays, numbers and texts: its answer.
-- Files go to the current folder.
local flir = require "spec.support.flir"
local lamina = require "lamina"

local array, nn = lamina.array, lamina.nn
local ROOT = debug.getinfo(1, "S").source:match "^@(.*)spec/trials/"

local jobs = {}

local function noise(shape) return lamina.random.stream({ seed = 3 }):normal(shape) end

local function write(path, text) assert(io.open(path, "wb")):write(text):close() end

local function layered()
  return lamina.mesh.layered { width = 1, pairs = 2, bulk = 0.4, fusion = 0.2 }
end

function jobs.arrays()
  local a = array.range(1, 24):reshape { 2, 3, 4 }
  local b = a:transpose({ 3, 1, 2 }):flip(1):slice({ 1, -1, 2 }, {}, 2):astype "f32"
  b[1] = b[2]
  b:fill(2):assign(b:flip(2)):set(1, 2, 5)
  local answer = { tostring(a), a:get(1, 2, 3), a:bytes(), a:totable()[1][1][1], a:size(2), #a }
  for name in
    ("abs sqrt exp log sin cos tanh floor ceil round isnan isfinite any \z
    all"):gmatch "%S+"
  do
    answer[#answer + 1] = b[name](b)
  end
  for name in ("minimum maximum lt le gt ge eq ne matmul equals"):gmatch "%S+" do
    answer[#answer + 1] = b[name](b, { { 1, 2 }, { 3, 4 } })
  end
  for name in ("sum mean var std min max argmin argmax cumsum"):gmatch "%S+" do
    answer[#answer + 1] = a[name](a, 2)
  end
  return {
    answer,
    (-a + 1 - a * a / 2) ^ 2 % 7,
    array.where(a:gt(3), a:clip(5, 9), 0):take({ 2, 1 }, 2):flatten():copy(),
    array.concat({ a, a }, 2):select(array.ones { 2, 6, 4 }):find(),
    array.stack { array.zeros(3, "u8"), array.full(3, 2), array.linspace(0, 1, 3), { 1, 2, 3 } },
  }
end

function jobs.random()
  local stream <close> = lamina.random.stream { seed = 2, sample = 3, purpose = "trial" }
  return {
    stream:uniform({ 2, 3 }, 1, 2),
    stream:log_uniform(3, 1, 2),
    stream:normal(3, 0, 1),
    stream:integers(3, 1, 6),
    stream:permutation(5),
    stream:bits(3),
    stream:uniform(3000),
    stream:integers(5000, 1, 6),
    stream:permutation(5000),
  }
end

function jobs.meshes()
  local plain <close> = lamina.mesh.new {
    nodes = { { 0, 0 }, { 10, 0 }, { 10, 5 }, { 0, 5 }, { 16, 0 } },
    elements = { { { 1, 2, 3, 4 } }, { { 2, 5, 3 } } },
    regions = { left = { 1 } },
    edges = { slope = { { 5, 3 } } },
    points = { tip = { 5 } },
  }
  local mesh <close> = lamina.mesh.named(plain, { edges = { wall = { x = 0 } } })
  local grid <close> = layered()
  lamina.io.save_vtu("mesh.vtu", mesh, { elements = { area = mesh:areas() } })
  return {
    { mesh:area(), mesh:centres(), mesh:edge "wall", mesh:point "tip", mesh:region "left" },
    { grid:shape(), grid:elements(), grid:grid(grid:assign { bulk = 1, fusion = 2 }) },
    mesh:assign({ left = 2 }, 3),
  }
end

function jobs.fields()
  local mesh <close> = layered()
  local answer = {}
  for i, kernel in ipairs { "squared_exponential", "radial_exponential" } do
    local field <close> =
      lamina.field.kl { mesh = mesh, region = "bulk", length = 1, kernel = kernel }
    local draw = { mean = { 4, 5 }, std = 1, count = 2, seed = 1, first = 2 }
    answer[i] = { field:lognormal(draw), field:gaussian(draw), field:eigenvalues(2) }
    answer[-i] = { field:terms(), field:variance_kept() }
  end
  return answer
end

function jobs.elasticity()
  local mesh <close> = layered()
  local solver <close> = lamina.fem.elastic {
    mesh = mesh,
    material = {
      bulk = { poisson = 0.3 },
      fusion = { along = 3, across = 1, shear = 1, poisson = 0.3 },
    },
    thickness = 2,
    fix = { bottom = "xy" },
    move = { top = { y = 0.01 } },
    traction = { left = function(x, y) return x + y, 0 end },
    cases = {
      { pressure = { right = function(_, y) return y end }, load = { top = { x = 1 } } },
      { body = { bulk = { x = function(x) return x end, y = 1 } } },
    },
  }
  local one = solver:solve(2)[1]
  local many = solver:solve(noise({ 3, (mesh:size()) }):exp(), { precision = "f32" })[2]
  return {
    { many:strain "yy", many:stress("xx", "nodes"), many:displacement("x", { { 0.5, 0.5 } }) },
    { one:displacement(), one:reaction("top", "y"), one:energy(), one:compliance() },
    solver:matrix(1),
  }
end

function jobs.conduction()
  local wall <close> = lamina.fem.thermal {
    mesh = lamina.mesh.rectangle { width = 4, height = 4, columns = 2, rows = 2, order = 2 },
    conductivity = 0.13,
    density = 1240,
    specific_heat = 1800,
    temperature = { bottom = 300 },
    flux = { top = function(x) return 100 * x end },
    source = function(x) return x end,
    convection = { left = { film = 10, ambient = 293.15 } },
  }
  wall:step(60, 2)
  return { wall:temperature { 2, 1 }, wall:solve():flux "x" }
end

function jobs.heat()
  local heat = lamina.heat
  local plate <close> = heat.plate {
    size = { 12, 10 },
    thickness = 3,
    pixels = { 6, 5 },
    layers = 4,
    material = "PLA",
    holes = { { x = -3, y = 0, diameter = 4, depth = 2 } },
    voids = { { outline = { { 1, -3 }, { 5, -3 }, { 3, 3 } }, depth = 0.8, height = 0.2 } },
    source = heat.flux(4000, { face = "front" }),
    course = heat.pulse(0.1),
  }
  local frames = plate:camera({ rate = 2, noise = 0.02 }):record(2)
  return { frames, plate:face "rear", plate:energy(), plate:temperature(), plate:defect_map() }
end

function jobs.statistics()
  local stats, x = lamina.stats, noise { 6, 4 }
  local bins = { bins = 4, range = { -1, 1 } }
  local h <close> = lamina.histogram(bins)
  h:reset():add(x, x:abs()):merge(lamina.histogram(bins):add(0.5))
  local scatter <close> = require("lamina.core.scatter").new(x[1], x[2], x[3])
  return {
    { h:counts { fold = true }, h:edges(), h:centres(), h:density(), h:quantile(0.5) },
    { h:underflow(), h:overflow(), h:nans(), h:total() },
    { stats.sort(x[1]), stats.quantile(x, { 0.1, 0.5 }, 1), stats.histograms(x, bins) },
    { stats.roc({ 0, 0, 1, 1 }, x[1]).auc, stats.add_noise(x, 0.1) },
    stats.standard_scaler(x):apply(x),
    { scatter:spacing(), scatter:sample(x[1], x[2]) },
  }
end

function jobs.images()
  local image, frames = lamina.image, noise { 12, 7, 9 }
  local core, times = require "lamina.core.image", array.range(1, 12)
  local warming = frames:abs() + times:reshape { -1, 1, 1 }
  local position = array.linspace(0, 2, 7)
  return {
    { image.detrend(frames, { degree = 2 }), image.normalise(frames) },
    { core.gaussian(frames, 1), core.median(frames, 1), core.correlation(frames, frames) },
    { image.curves(frames, { 1, 5 }), core.area_curve(frames, frames[1]:gt(0)) },
    { image.label(frames[2]:gt(0)) },
    { image.regions(frames[1]:gt(0)), image.contours(frames[1]:slice({ 1, 3 }, { 1, 3 }), 0) },
    core.fold_stripes(frames:slice { 1, 1 }, position, { 0 }, 0.25, 2),
    core.stripe_steps(frames:slice { 1, 1 }, position, { 0 }, 0.25, 2, 4),
    lamina.thermo.tsr(warming, { times = times, baseline = 0 }):derivative(6),
    lamina.thermo.phase(warming, { times = times, frequencies = { 0.1 } }),
    lamina.thermo.components(warming, { count = 2 }),
  }
end

function jobs.correlation()
  local dic = lamina.dic
  local reference = dic.speckle { width = 48, height = 44, size = 4 }
  local deformed = dic.warp(reference, { u = 0.5, v = 0.25 })
  local series <close> = dic.series(reference, { radius = 7, step = 8, search = 3 })
  local mesh <close> = layered()
  local solver <close> = lamina.fem.elastic {
    mesh = mesh,
    poisson = 0.3,
    fix = { bottom = "xy" },
    move = { top = { y = 0.01 } },
  }
  local shot = dic.camera { solution = solver:solve(1), mesh = mesh, pixel = 0.05 }
  local tiles = require("lamina.core.camera").texture(reference, nil, 16)
  local tracker <close> = dic.series(reference, { radius = 7, step = 8 }).tracker
  tracker:update(tracker:match(deformed), deformed)
  tracker:revert()
  local u = require("lamina.core.camera").invert(reference, reference / 999, reference * 0)
  return { u, series:next(deformed).u, series:next(deformed).eyy, shot.deformed, tiles.size }
end

local function trained(net, x, loss, optimiser, target)
  local y = net:forward(x)
  target = target or y * 0
  net:backward(loss:gradient(y, target))
  optimiser:rate(0.01)
  optimiser:step()
  return { loss:value(optimiser:network():predict(x), target), net:parameters(), net:gradients() }
end

function jobs.dense_networks()
  local net <close> = nn.sequential({
    nn.linear(3, 4),
    nn.relu(),
    nn.tanh(),
    nn.dropout(0.5),
    nn.sigmoid(),
    nn.silu(),
    nn.softmax(),
  }, { seed = 2 })
  local sgd <close> = nn.sgd(net, { momentum = 0.9 })
  require("lamina.core.nn").check_finite(noise { 2, 2 }, "noise")
  local answer = trained(net, noise { 5, 3 }, nn.mse(), sgd)
  nn.save("net.safetensors", net, { metadata = { task = "trial" } })
  return { answer, nn.load("net.safetensors"):predict { { 1, 2, 3 } } }
end

function jobs.recurrent_networks()
  local x = noise { 3, 4, 2 }
  local last <close> = nn.sequential { nn.lstm(2, 3, { memory = 4 }), nn.last() }
  local mean <close> = nn.sequential { nn.lstm(2, 2), nn.average() }
  return {
    trained(last, x, nn.cross_entropy(), nn.adam(last, { clip = 1 }), { 1, 2, 3 }),
    trained(mean, x, nn.likelihood(), nn.adam(mean), noise { 3, 1 }),
  }
end

function jobs.image_networks()
  local net <close> = nn.sequential {
    nn.conv(1, 16, 3),
    nn.skip { nn.pool(), nn.conv(16, 16, 3), nn.upsample() },
    nn.conv(32, 1, 1),
  }
  return trained(net, noise { 1, 8, 6, 1 }, nn.mse(), nn.adam(net))
end

function jobs.design()
  local topopt = lamina.topopt
  local beam, answer = topopt.mbb { size = { 12, 6 } }, {}
  for i, method in ipairs { "oc", "mma" } do
    answer[i] = topopt.optimise(beam, { iterations = 2, method = method, quiet = true }).density
  end
  return { answer, topopt.outline(beam, answer[1]):stl() }
end

function jobs.plots()
  local x = array.linspace(0, 1, 5)
  local figure = lamina.plot.figure { width = 200, height = 160 }
  figure:heatmap { values = noise { 3, 3 } }
  figure:line { x = x, y = x, label = "Line" }
  figure:scatter { x = x, y = x }
  figure:band { x = x, low = x - 1, high = x + 1 }
  figure:save "plot.svg"
  figure:save "plot.png"
  return { (lamina.io.image "plot.png"):mean(), require("lamina.core.base64").encode "text" }
end

function jobs.recordings()
  local frames, answer = (noise { 2, 3, 4 } + 300):astype "f32", {}
  frames:save "frames.npy"
  for i, name in ipairs { "copy.npy", "copy.tif", "copy.csv", "copy.mat" } do
    lamina.io.convert("frames.npy", name, { unit = "K", time_axis = "first" })
    local time_axis = (name:find "npy" or name:find "mat") and "first" or nil
    local recording <close> = lamina.io.read(name, { unit = "K", time_axis = time_axis })
    answer[i] = recording:read()
  end
  write("camera.seq", flir.recording { 0, 1 })
  lamina.io.save_image("grey.png", frames[1]:astype "u16")
  return { answer, array.load "frames.npy", lamina.io.read("camera.seq"):read() }
end

function jobs.other_files()
  write("field.csv", "X (mm);Y (mm);Eyy [%]\n0;0;0,2\n0,5;0;0,3\n0;0,5;0,4\n")
  write("mesh.inp", "*Node\n1, 0, 0\n2, 4, 0\n3, 4, 2\n*Element, type=CPS3\n1, 1, 2, 3\n")
  local answer =
    { lamina.io.strain("field.csv"):grid("eyy").values, lamina.mesh.read("mesh.inp"):area() }
  for _, name in ipairs { "packed.npz", "plain.h5" } do
    write(name, assert(io.open(ROOT .. "spec/containers/" .. name, "rb")):read "a")
    answer[name] = #lamina.io.variables(name)
  end
  return answer
end

return jobs
