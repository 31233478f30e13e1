-- Trains a U-Net to mark the defects of random plates, and to tell their depth.
local array = require "lamina.array"
local blemishes = require "lamina.thermo.detector.blemishes"
local groups = require "lamina.stats.groups"
local image = require "lamina.image"
local loop = require "lamina.train.loop"
local muon = require "lamina.train.muon"
local named = require "lamina.train.named"
local nn = require "lamina.nn"
local options = require "lamina.options"
local progress = require "lamina.progress"
local random = require "lamina.random"
local random_plates = require "lamina.thermo.detector.random_plates"

local CROP, BATCH, POOL = 48, 8, 192
local RATE, WARMUP, DECAY = 4e-3, 100, 0.1
local AVERAGED_SHARE, AVERAGED_EVERY = 0.25, 10 -- or the weights would lean to the last plates
local STEPS_TO_A_FILM = 3
local SMALL_AREA, SMALL_WEIGHT = 30, 4 -- px; the weight of such a defect and its surroundings
local FAINT_WEIGHT = 5 -- more on the smallest themselves: a miss is worse than a false call
local RIM_WEIGHT, DEPTH_WEIGHT = 4, 2

local training = { DEPTH_UNIT = 0.25 } -- of the thickness, in the network's output

---Three levels, whose outputs are a defect's logit, its depth and the logarithm of that's scale.
---@param inputs integer
---@param seed integer
---@return lamina.network
local function unet(inputs, seed)
  local conv, relu = nn.conv, nn.relu
  local bottom = nn.skip {
    nn.pool(),
    conv(24, 32, 3),
    relu(),
    conv(32, 32, 3),
    relu(),
    conv(32, 32, 3),
    relu(),
    nn.upsample(),
  }
  local middle = nn.skip {
    nn.pool(),
    conv(16, 24, 3),
    relu(),
    conv(24, 24, 3),
    relu(),
    bottom,
    conv(56, 24, 3),
    relu(),
    nn.upsample(),
  }
  return nn.sequential({
    conv(inputs, 24, 1),
    relu(),
    conv(24, 16, 3),
    relu(),
    middle,
    conv(40, 16, 3),
    relu(),
    nn.linear(16, 3),
  }, { seed = seed })
end

---For each pixel: 1 in a defect, its depth, and the weights of the two.
---@param plate lamina.training_plate
---@return lamina.array targets [row, col, 4]
local function targets_of(plate)
  local number = plate.number
  local function painted(by_defect)
    return array.concat({ { 0 }, by_defect }):take(number:flatten() + 1):reshape(number:shape())
  end
  local share = painted((SMALL_AREA / groups.sizes(number, #plate.depths):maximum(4)):sqrt())
  local rim = (image.gaussian(plate.mask, { sigma = 1.2 }) - 0.5):abs():lt(0.45)
  local near_small = image.gaussian(share:ge(1), { sigma = 1.2 }):gt(0.04)
  local maps = {
    plate.mask,
    painted((plate.depths - 0.5) / training.DEPTH_UNIT),
    (1 + (SMALL_WEIGHT - 1) * near_small):maximum(RIM_WEIGHT * rim) + FAINT_WEIGHT * share:ge(1.4),
    share,
  }
  return array.stack(maps):astype("f32"):transpose({ 2, 3, 1 }):copy()
end

---The weighted sum of the mask's cross-entropy and the depth's logistic likelihood.
---@param output lamina.array [sample, row, col, 3]
---@param targets lamina.array [sample, row, col, 4]
---@return lamina.array gradient
---@return number error the mean absolute error of the probabilities
local function loss_gradient(output, targets)
  local out, want =
    output:reshape({ -1, 3 }):transpose():copy(), targets:reshape({ -1, 4 }):transpose():copy()
  ---@type lamina.array, lamina.array
  local logits, log_scale = out[1], out[3]:clip(-4, 3)
  local miss = 1 / (1 + (-logits):exp()) - want[1]
  local precision = (-log_scale):exp()
  local z, weight = (out[2] - want[2]) * precision, want[4] * DEPTH_WEIGHT
  local slope = (z / 2):tanh()
  -- The depth's gradient is not divided by its scale, or well-known depths would drown the mask.
  local parts =
    array.stack { miss * want[3], slope * weight, (1 - z * slope):maximum(-4) * weight * 0.2 }
  return (parts * (20 / #miss)):transpose():reshape(output:shape()), miss:abs():mean()
end

---A crop lies at an edge more often than by chance, since edges are where false calls arise.
---@param maps lamina.array[] [row, col, channel] each; all are cut and mirrored alike
---@param stream lamina.stream
---@param turned boolean whether rows and columns change places
---@return lamina.array ...
local function crop(maps, stream, turned)
  local function span()
    local last = random_plates.SIDE - CROP + 1
    local first = math.max(1, math.min(stream:integers(nil, -11, last + 12), last))
    return stream:uniform() < 0.5 and { first, first + CROP - 1 } or { first + CROP - 1, first, -1 }
  end
  local rows, columns = span(), span()
  local axes = turned and { 2, 1, 3 } or { 1, 2, 3 }
  return maps[1]:slice(rows, columns):transpose(axes), maps[2]:slice(rows, columns):transpose(axes)
end

---Batches of crops from a pool of filmed plates, which is renewed in turn.
---@param s lamina.inspection_scene
---@param plates lamina.training_plate[]
---@param seed integer
---@return fun(step: integer): lamina.array, lamina.array draw overwrites the last batch
---@return lamina.array first the inputs of the first plate
local function batches_of(s, plates, seed)
  local stream, pool, targets, filmed =
    random.stream { seed = seed, purpose = "detector" }, {}, {}, 0
  local function film_next()
    local plate = plates[filmed % #plates + 1]
    targets[plate] = targets[plate] or targets_of(plate)
    pool[filmed % POOL + 1] = { blemishes.film(s, plate, stream), targets[plate] }
    filmed = filmed + 1
  end
  for _ = 1, math.min(POOL, #plates) do
    film_next()
  end
  local first, isotropic = pool[1][1], s.conductivity[1] == s.conductivity[2]
  local x = array.zeros({ BATCH, CROP, CROP, first:size(3) }, "f32")
  local y = array.zeros({ BATCH, CROP, CROP, 4 }, "f32")
  local function draw(step)
    if step % STEPS_TO_A_FILM == 0 then film_next() end
    for i = 1, BATCH do
      local inputs, wanted =
        crop(pool[stream:integers(nil, 1, #pool)], stream, isotropic and i % 2 == 0)
      x[i]:assign(inputs)
      y[i]:assign(wanted)
    end
    return x, y
  end
  return draw, first
end

---Brings the batches to where a killed training left them. They depend on no weight.
---@param draw fun(step: integer)
---@param steps integer
---@param quiet boolean
local function draw_again(draw, steps, quiet)
  local bar <close> = progress.start("batches drawn again", steps, quiet or steps == 0)
  for step = 1, steps do
    draw(step)
    bar:update(step)
  end
end

---The network ends with the mean of its late weights, which is steadier than those of any one step.
---@param s lamina.inspection_scene
---@param plates lamina.training_plate[]
---@param o lamina.detector_options
---@param kept lamina.unfinished its folder is this set-up's alone
---@return lamina.network
function training.run(s, plates, o, kept)
  local draw, first = batches_of(s, plates, o.seed)
  local net = unet(first:size(3), o.seed)
  local weights, state = net:parameters(), { error = 0, averaged = 0 }
  weights[#net:architecture() .. ".bias"]:assign { -3, 0, -0.5 } -- defects are rare
  local sums = options.map(weights, function(w) return array.zeros(w:shape()) end)
  local optimiser <close> = muon(net, { rate = RATE, weight_decay = DECAY })
  local steps <close> = loop.start {
    label = "training steps",
    count = o.steps,
    quiet = o.quiet,
    path = kept:path "training.checkpoint",
    attempt = function(...) kept:attempt(...) end,
    optimiser = optimiser,
    settings = {},
    data = { film = first },
    state = state,
    arrays = { sums = sums },
  }
  draw_again(draw, steps.done, o.quiet)
  for step = steps.done + 1, o.steps do
    local x, y = draw(step)
    optimiser:rate(RATE * math.min(step / WARMUP, 1, 1.3 * (1 - step / o.steps) + 0.05))
    local gradient, miss = loss_gradient(net:forward(x), y)
    net:backward(gradient)
    optimiser:step()
    if step % AVERAGED_EVERY == 0 and step > (1 - AVERAGED_SHARE) * o.steps then
      named.assign(sums, options.map(sums, function(sum, name) return sum + weights[name] end))
      state.averaged = state.averaged + 1
    end
    state.error = state.error + (miss - state.error) / math.min(step, 100)
    steps:advance(("error %.4f"):format(state.error))
  end
  if state.averaged > 0 then
    named.assign(weights, options.map(sums, function(sum) return sum / state.averaged end))
  end
  return net
end

return training
