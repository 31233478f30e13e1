-- The paper's LSTM, which tells a defect's curve from that of sound material.
local array = require "lamina.array"
local curves = require "lamina.thermo.study.curves"
local nn = require "lamina.nn"
local stats = require "lamina.stats"
local train = require "lamina.train"

local CURVES_AT_ONCE = 4096 -- of a plate: enough to keep every thread at work

local classifier = {
  -- Saved with each network. A sweep trains a run again if any of this has changed.
  RECIPE = { version = 1, rate = 1e-3, decay = 0.4, batch = 51, clip = 1, memory = 180 },
}
local RECIPE = classifier.RECIPE

---@class lamina.thermo_settings
---@field units integer
---@field layers integer
---@field dropout number
---@field epochs integer
---@field seed integer of the weights, the dropout and the batches

---@class lamina.thermo_classifier
---@field net lamina.network gives the logits of sound and defect
---@field settings lamina.thermo_settings
---@field history lamina.history
---@field threshold number a curve of this probability or more is a defect
---@field validation lamina.binary_scores
---@field record? string its name in a sweep, which stands for its settings and its data
local Classifier = {}
Classifier.__index = Classifier

---@param x lamina.array [curve, frame]
---@return lamina.array probability [curve] of a defect
function Classifier:probability(x)
  return nn.sequential({ nn.softmax() }):predict(self.net:predict(x)):slice({}, 2)
end

---@param plate lamina.thermo_curves
---@param shape integer[] rows and columns
---@return lamina.array probability [row, col]
function Classifier:map(plate, shape)
  local probability = array.zeros(shape[1] * shape[2], "f32")
  for first = 1, #probability, CURVES_AT_ONCE do
    local last = math.min(first + CURVES_AT_ONCE - 1, #probability)
    probability
      :slice({ first, last })
      :assign(self:probability(plate:inputs(array.range(first, last))))
  end
  return probability:reshape(shape)
end

---@param path string
function Classifier:save(path)
  local metadata = {
    classes = { "sound", "defect" },
    preprocessing = curves.PREPROCESSING,
    recipe = RECIPE,
    settings = self.settings,
    history = self.history,
    threshold = self.threshold,
    validation = self.validation,
    record = self.record,
  }
  nn.save(path, self.net, { metadata = metadata })
end

---@param path string
---@return lamina.thermo_classifier
function classifier.load(path)
  local net, extras = nn.load(path)
  extras.metadata.net = net
  return setmetatable(extras.metadata, Classifier)
end

---@param settings lamina.thermo_settings
---@return lamina.network
function classifier.network(settings)
  local layers = {}
  for i = 1, settings.layers do
    layers[i] = nn.lstm(i == 1 and 1 or settings.units, settings.units, { memory = RECIPE.memory })
  end
  table.insert(layers, nn.last())
  table.insert(layers, nn.dropout(settings.dropout))
  table.insert(layers, nn.linear(settings.units, 2))
  return nn.sequential(layers, { seed = settings.seed })
end

---The full rate, then a straight fall over the last epochs.
---@type lamina.schedule
local function hold_then_decay(epoch, epochs, rate)
  return rate * math.min(1, (epochs - epoch + 1) / (RECIPE.decay * epochs))
end

---The threshold with the best accuracy on balanced classes.
---@param defect lamina.array
---@param probability lamina.array
---@return number
local function best_threshold(defect, probability)
  local roc = stats.roc(defect, probability)
  return math.min(roc.thresholds[(roc.tpr - roc.fpr):argmax()], 1)
end

---Trains on a new draw in each epoch. The validation curves choose the epoch and the threshold;
---the test curves are never drawn here.
---@param database lamina.thermo_database
---@param settings lamina.thermo_settings
---@param quiet boolean
---@param checkpoint? string it stays, for the caller to remove
---@return lamina.thermo_classifier
function classifier.fit(database, settings, quiet, checkpoint)
  local training, validation = database:draw "training", database:draw "validation"
  local net = classifier.network(settings)
  local data = train.data(training.x, training.defect + 1)
  local self = setmetatable({ net = net, settings = settings }, Classifier)
  self.history = train.fit {
    net = net,
    data = data,
    validation = train.data(validation.x, validation.defect + 1),
    loss = nn.cross_entropy(),
    optimiser = nn.adam(net, { rate = RECIPE.rate, clip = RECIPE.clip }),
    schedule = hold_then_decay,
    epochs = settings.epochs,
    batch = RECIPE.batch,
    seed = settings.seed,
    checkpoint = checkpoint,
    keep_checkpoint = checkpoint ~= nil,
    quiet = quiet,
    on_epoch = function(epoch) data.x:assign(database:draw("training", epoch + 1).x) end,
  }
  local probability = self:probability(validation.x)
  self.threshold = best_threshold(validation.defect, probability)
  self.validation = stats.binary_scores(validation.defect, probability:ge(self.threshold))
  return self
end

return classifier
