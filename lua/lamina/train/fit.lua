-- Trains a network for a number of epochs, and keeps its best weights.
local checkpoint = require "lamina.train.checkpoint"
local errors = require "lamina.errors"
local lfs = require "lfs"
local loop = require "lamina.train.loop"
local named = require "lamina.train.named"
local nn = require "lamina.nn"
local options = require "lamina.options"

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
---@field checkpoint? string a file that lets a killed training go on, and is removed at the end
---@field keep_checkpoint? boolean leave it there, so that the same call returns at once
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
  checkpoint = { "string" },
  keep_checkpoint = { "boolean", false },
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

---@param path string
---@return boolean
local function names_a_file(path)
  local in_a_folder = lfs.attributes(path:match "^.*/" or ".", "mode") == "directory"
  return path ~= "" and in_a_folder and (lfs.attributes(path, "mode") or "file") == "file"
end

---@param o lamina.fit_options
local function check_options(o)
  for key, wanted in pairs(TYPES) do
    local got = o[key] ~= nil and options.class_of(o[key])
    if got and got ~= wanted[1] then
      local problem = "option '%s' must be a %s, as from %s, got %s"
      error(problem:format(key, wanted[1], wanted[2], got), 3)
    end
  end
  if o.optimiser and o.optimiser:network() ~= o.net then
    error("the optimiser belongs to another network", 3)
  end
  if o.patience and not o.validation then error("option 'patience' needs validation data", 3) end
  if o.keep_checkpoint and not o.checkpoint then
    error("option 'keep_checkpoint' needs option 'checkpoint'", 3)
  elseif o.checkpoint and not names_a_file(o.checkpoint) then
    local problem = "option 'checkpoint' must name a file in an existing folder, got '%s'"
    error(problem:format(o.checkpoint), 3)
  end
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
    error(("epoch %d, %s: %s"):format(epoch, where, errors.cause(loss)), 3)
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

---@param o lamina.fit_options
---@param history lamina.history
---@param best_weights lamina.named_arrays
---@return lamina.loop
local function start_loop(o, history, best_weights)
  local held_out, first_rate = o.validation or {}, o.optimiser:rate()
  local data = { x = o.data.x, y = o.data.y, validation_x = held_out.x, validation_y = held_out.y }
  -- A schedule cannot be part of a key, but it must give the rates that were used.
  local function has_the_same_rates(earlier)
    for epoch, rate in ipairs(earlier.rate) do
      if o.schedule(epoch, o.epochs, first_rate) ~= rate then return false end
    end
    return true
  end
  return loop.start {
    label = "training epochs",
    count = o.epochs,
    quiet = o.quiet,
    path = o.checkpoint,
    optimiser = o.optimiser,
    settings = {
      loss = tostring(o.loss),
      epochs = o.epochs,
      batch = o.batch,
      patience = o.patience,
      seed = o.seed or o.data.seed,
      scheduled = o.schedule ~= nil,
      watched = o.on_epoch ~= nil,
    },
    data = data,
    state = history,
    -- on_epoch may change the data
    arrays = { best = best_weights, data = o.on_epoch and data or {} },
    accepts = o.schedule and has_the_same_rates,
  }
end

---Trains a network. With validation data, it ends with the weights of its best epoch.
---@param given lamina.fit_options
---@return lamina.history
return function(given)
  local o = options.read(given, RULES)
  check_options(o)
  o.loss, o.optimiser = o.loss or nn.mse(), o.optimiser or nn.adam(o.net)
  local first_rate, weights = o.optimiser:rate(), o.net:parameters()
  local history = { loss = {}, validation_loss = {}, rate = {}, best_epoch = 0 }
  local best_weights = options.map(o.validation and weights or {}, function(w) return w:copy() end)
  local epochs <close> = start_loop(o, history, best_weights)
  while not history.stopped do
    local epoch = epochs.done + 1
    if o.schedule then follow_schedule(o, epoch, first_rate) end
    local note = record_epoch(o, epoch, history)
    if history.best_epoch == epoch then named.assign(best_weights, weights) end
    if o.patience and epoch - history.best_epoch >= o.patience then history.stopped = "patience" end
    if o.on_epoch and o.on_epoch(epoch, history) == "stop" then history.stopped = "on_epoch" end
    if epoch == o.epochs then history.stopped = history.stopped or "epochs" end
    epochs:advance(note, o.keep_checkpoint and history.stopped ~= nil)
  end
  if o.checkpoint and not o.keep_checkpoint then checkpoint.remove(o.checkpoint) end
  if o.schedule then o.optimiser:rate(first_rate) end
  if o.validation then named.assign(weights, best_weights) end
  return history
end
