-- The training loop.
local nn = require "lamina.nn"
local options = require "lamina.options"
local progress = require "lamina.progress"

---@class lamina.fit_options
---@field net lamina.network
---@field data lamina.data
---@field validation? lamina.data measured after each epoch; the best weights are kept
---@field loss? lamina.loss default nn.mse()
---@field optimiser? lamina.optimiser default nn.adam(net)
---@field epochs? integer default 100
---@field batch? integer default 32
---@field schedule? lamina.schedule default: a constant rate
---@field patience? integer stop after this many epochs without a better validation loss
---@field seed? integer of the shuffles; default: the data's
---@field quiet? boolean
---@field on_epoch? fun(epoch: integer, history: lamina.history): string? may return "stop"

---@class lamina.history
---@field loss number[] the mean over each epoch's batches
---@field validation_loss number[] empty without validation data
---@field rate number[]
---@field best_epoch integer the epoch whose weights the network ends with
---@field stopped "epochs"|"patience"|"on_epoch"

local RULES = {
  net = { "any", required = true },
  data = { "any", required = true },
  validation = { "any" },
  loss = { "any" },
  optimiser = { "any" },
  epochs = { "count", 100 },
  batch = { "count", 32 },
  schedule = { "function" },
  patience = { "count" },
  seed = { "integer" },
  quiet = { "boolean", false },
  on_epoch = { "function" },
}

local TYPES = {
  net = { "lamina.network", "nn.sequential { ... }" },
  data = { "lamina.data", "train.data(x, y)" },
  validation = { "lamina.data", "train.data(x, y)" },
  loss = { "lamina.loss", "nn.mse()" },
  optimiser = { "lamina.optimiser", "nn.adam(net)" },
}

---@param o lamina.fit_options
local function check_objects(o)
  for key, wanted in pairs(TYPES) do
    local got = o[key] ~= nil and ((getmetatable(o[key]) or {}).__name or type(o[key]))
    if got and got ~= wanted[1] then
      error(
        ("option '%s' must be a %s, as from %s, got %s"):format(key, wanted[1], wanted[2], got),
        3
      )
    end
  end
  if o.optimiser and o.optimiser:network() ~= o.net then
    error("the optimiser belongs to another network", 3)
  end
  if o.patience and not o.validation then error("option 'patience' needs validation data", 3) end
end

---Trains on every sample once, then validates. `place` follows the work, for an error to name.
---@param o lamina.fit_options
---@param epoch integer
---@param place { batch: integer? }
---@return number loss
---@return number? validation_loss
local function run_epoch(o, epoch, place)
  local net, total = o.net, 0
  for x, y in o.data:batches(o.batch, { seed = o.seed, epoch = epoch }) do
    place.batch = (place.batch or 0) + 1
    local gradient, value = o.loss:gradient(net:forward(x), y)
    net:backward(gradient)
    o.optimiser:step()
    total = total + value * #x
  end
  place.batch = nil
  return total / #o.data, o.validation and o.loss:value(net:predict(o.validation.x), o.validation.y)
end

---@param o lamina.fit_options
---@param epoch integer
---@param history lamina.history
---@return string note for the progress bar
local function record_epoch(o, epoch, history)
  local place = {}
  local ok, loss, validation_loss = pcall(run_epoch, o, epoch, place)
  if not ok then
    local where = place.batch and "batch " .. place.batch or "validation"
    local cause = tostring(loss):gsub("^[^\n]-%.lua:%d+: ", "")
    error(("epoch %d, %s: %s"):format(epoch, where, cause), 3)
  end
  history.loss[epoch], history.validation_loss[epoch] = loss, validation_loss
  history.rate[epoch] = o.optimiser:rate()
  local best = history.validation_loss[history.best_epoch]
  if not best or validation_loss < best then history.best_epoch = epoch end
  local note = ("loss %.4g"):format(loss)
  return validation_loss and ("%s, validation %.4g"):format(note, validation_loss) or note
end

---@param o lamina.fit_options
---@param epoch integer
---@param first_rate number
local function follow_schedule(o, epoch, first_rate)
  local rate = o.schedule(epoch, o.epochs, first_rate)
  if type(rate) ~= "number" then
    error(("the schedule must return a rate, got %s in epoch %d"):format(type(rate), epoch), 3)
  end
  o.optimiser:rate(rate)
end

---@param net lamina.network
---@return table<string, lamina.array>
local function copy_weights(net)
  local copies = {}
  for name, values in pairs(net:parameters()) do
    copies[name] = values:copy()
  end
  return copies
end

---Trains a network. With validation data, it ends with the weights of its best epoch.
---@param given lamina.fit_options
---@return lamina.history
return function(given)
  local o = options.read(given, RULES)
  check_objects(o)
  o.loss, o.optimiser = o.loss or nn.mse(), o.optimiser or nn.adam(o.net)
  local first_rate, best_weights = o.optimiser:rate(), {}
  local history = { loss = {}, validation_loss = {}, rate = {}, best_epoch = 0 }
  local bar <close> = progress.start("training epochs", o.epochs, o.quiet)
  for epoch = 1, o.epochs do
    if o.schedule then follow_schedule(o, epoch, first_rate) end
    bar:update(epoch, record_epoch(o, epoch, history))
    if o.validation and history.best_epoch == epoch then best_weights = copy_weights(o.net) end
    if o.patience and epoch - history.best_epoch >= o.patience then history.stopped = "patience" end
    if o.on_epoch and o.on_epoch(epoch, history) == "stop" then history.stopped = "on_epoch" end
    if history.stopped then break end
  end
  history.stopped = history.stopped or "epochs"
  if o.schedule then o.optimiser:rate(first_rate) end
  local parameters = o.net:parameters()
  for name, values in pairs(best_weights) do
    parameters[name]:assign(values)
  end
  return history
end
