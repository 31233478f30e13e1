-- Trains a U-Net to mark the defects of random plates, and to tell their depth.
local array = require "lamina.array"
local blemishes = require "lamina.thermo.detector.blemishes"
local checkpoint = require "lamina.train.checkpoint"
local image = require "lamina.image"
local muon = require "lamina.train.muon"
local nn = require "lamina.nn"
local progress = require "lamina.progress"
local random = require "lamina.random"
local random_plates = require "lamina.thermo.detector.random_plates"
local weight_average = require "lamina.train.average"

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
  local number, depths, shares = plate.number, { 0 }, { 0 }
  for i, depth in ipairs(plate.depths) do
    depths[i + 1] = (depth - 0.5) / training.DEPTH_UNIT
    shares[i + 1] = math.sqrt(SMALL_AREA / math.max(number:eq(i):sum(), 4))
  end
  local function painted(values)
    return array.from(values):take(number:flatten() + 1):reshape(number:shape())
  end
  local share = painted(shares)
  local rim = (image.gaussian(plate.mask, { sigma = 1.2 }) - 0.5):abs():lt(0.45)
  local near_small = image.gaussian(share:ge(1), { sigma = 1.2 }):gt(0.04)
  local maps = {
    plate.mask,
    painted(depths),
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

---@param kept lamina.unfinished its folder is this set-up's alone
---@param optimiser lamina.muon
---@param average lamina.weight_average
---@param film lamina.array the first
---@return lamina.checkpoint? saved
---@return integer steps done already
---@return number error of the last of them
local function resume(kept, optimiser, average, film)
  local path = kept:path "training.checkpoint"
  if not path then return nil, 0, 0 end
  local saved = checkpoint.open(path, optimiser, {}, { film = film })
  local state, groups = saved:resume()
  if not state then return saved, 0, 0 end
  average.sums, average.count = groups.sums or {}, state.averaged
  return saved, state.step, state.recent
end

---@param s lamina.inspection_scene
---@param plates lamina.training_plate[]
---@param o { steps: integer, seed: integer, quiet: boolean }
---@param kept lamina.unfinished
---@return lamina.network
function training.run(s, plates, o, kept)
  local stream, pool, filmed = random.stream { seed = o.seed, purpose = "detector" }, {}, 0
  local targets = {}
  local function film_next()
    local plate = plates[filmed % #plates + 1]
    targets[plate] = targets[plate] or targets_of(plate)
    pool[filmed % POOL + 1], filmed =
      { blemishes.film(s, plate, stream), targets[plate] }, filmed + 1
  end
  for _ = 1, math.min(POOL, #plates) do
    film_next()
  end
  local net = unet(pool[1][1]:size(3), o.seed)
  net:parameters()[#net:architecture() .. ".bias"]:assign { -3, 0, -0.5 } -- defects are rare
  local optimiser <close> = muon(net, { rate = RATE, weight_decay = DECAY })
  local bar <close> = progress.start("training steps", o.steps, o.quiet)
  local x, y =
    array.zeros({ BATCH, CROP, CROP, pool[1][1]:size(3) }, "f32"),
    array.zeros({ BATCH, CROP, CROP, 4 }, "f32")
  local average = weight_average(net)
  local isotropic = s.conductivity[1] == s.conductivity[2]
  local function draw_batch(step)
    if step % STEPS_TO_A_FILM == 0 then film_next() end
    for i = 1, BATCH do
      local inputs, wanted =
        crop(pool[stream:integers(nil, 1, #pool)], stream, isotropic and i % 2 == 0)
      x[i]:assign(inputs)
      y[i]:assign(wanted)
    end
  end
  local saved, done, recent = resume(kept, optimiser, average, pool[1][1])
  for step = 1, done do -- the pool and the stream depend on no weight, so they are drawn again
    draw_batch(step)
    bar:update(step, "kept from before")
  end
  for step = done + 1, o.steps do
    draw_batch(step)
    optimiser:rate(RATE * math.min(step / WARMUP, 1, 1.3 * (1 - step / o.steps) + 0.05))
    local gradient, miss = loss_gradient(net:forward(x), y)
    net:backward(gradient)
    optimiser:step()
    if step % AVERAGED_EVERY == 0 and step > (1 - AVERAGED_SHARE) * o.steps then average:add() end
    recent = recent + (miss - recent) / math.min(step, 100)
    bar:update(step, ("error %.4f"):format(recent))
    if saved and saved:due() then
      local state = { step = step, recent = recent, averaged = average.count }
      kept:attempt(saved.save, saved, state, { sums = average.sums })
    end
  end
  average:apply()
  return net
end

return training
