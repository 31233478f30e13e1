-- The paper's search over sizes, depths and dropout rates. Each finished run is a file, so an
-- interrupted search goes on where it stopped.
local array = require "lamina.array"
local bytes = require "lamina.core.bytes"
local checkpoint = require "lamina.train.checkpoint"
local classifier = require "lamina.thermo.study.classifier"
local cluster = require "lamina.cluster"
local file = require "lamina.core.file"
local json = require "lamina.json"
local nn = require "lamina.nn"
local progress = require "lamina.progress"
local runtime = require "lamina.runtime"

-- A step's time grows in proportion to the frames, so a few tell it.
local TIMED_FRAMES = 12
local PREDICTION_COST = 1 / 3 -- of a training step on as many curves

local sweep = {
  -- The paper names only the ends of its six sizes.
  GRID = {
    units = { 30, 60, 120, 360, 720, 1080 },
    layers = { 1, 2 },
    dropout = { 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9 },
    repeats = 5,
  },
}

---@class lamina.thermo_grid
---@field units integer[]
---@field layers integer[]
---@field dropout number[]
---@field repeats integer
---@field epochs integer
---@field seed integer

---@class lamina.thermo_run: lamina.thermo_settings
---@field validation_accuracy? number

---Every run of a grid. The first has the grid's own seed.
---@param grid lamina.thermo_grid
---@return lamina.thermo_run[]
function sweep.runs(grid)
  local runs = {}
  for _, units in ipairs(grid.units) do
    for _, layers in ipairs(grid.layers) do
      for _, dropout in ipairs(grid.dropout) do
        for run = 1, grid.repeats do
          runs[#runs + 1] = {
            units = units,
            layers = layers,
            dropout = dropout,
            epochs = grid.epochs,
            seed = grid.seed + run - 1,
          }
        end
      end
    end
  end
  return runs
end

---Ends in a checksum of everything that affects the run.
---@param settings lamina.thermo_settings
---@param fingerprint number of the data
---@return string
local function record_name(settings, fingerprint)
  local hash = bytes.checksum(json.encode { settings, classifier.RECIPE, fingerprint })
  return ("%dx%d-%016x.safetensors"):format(settings.layers, settings.units, hash)
end

---@param settings lamina.thermo_settings
---@return number seconds for one frame of one curve in a training step
local function time_step(settings)
  local net <close> = classifier.network(settings)
  local batch, least = classifier.RECIPE.batch, math.huge
  local x, labels = array.ones({ batch, TIMED_FRAMES }, "f32"), array.ones(batch)
  for _ = 1, 3 do
    local started = runtime.clock()
    net:backward(nn.cross_entropy():gradient(net:forward(x), labels))
    least = math.min(least, runtime.clock() - started)
  end
  return least / x:size()
end

---@param seconds number
---@return string
local function duration(seconds)
  for _, unit in ipairs { { "days", 86400 }, { "hours", 3600 }, { "minutes", 60 } } do
    if seconds >= 2 * unit[2] then return ("%.0f %s"):format(seconds / unit[2], unit[1]) end
  end
  return ("%.0f s"):format(seconds)
end

---@param pending lamina.thermo_settings[]
---@param total integer
---@param database lamina.thermo_database
local function announce(pending, total, database)
  local work = database:draw("training").x:size()
    + PREDICTION_COST * database:draw("validation").x:size()
  local seconds, timed = 0, {}
  for _, run in ipairs(pending) do
    local shape = run.layers .. "x" .. run.units
    timed[shape] = timed[shape] or time_step(run)
    seconds = seconds + run.epochs * work * timed[shape]
  end
  local line = "sweep: %d of %d runs to do, roughly %s in one process; the same command resumes it"
  progress.note(line:format(#pending, total, duration(seconds)))
end

---A record as the bytes of its file, since the rank that trains it may not see the folder.
---@param trained lamina.thermo_classifier
---@return string
local function record_bytes(trained)
  local path = os.tmpname()
  local _ <close> = setmetatable({}, { __close = function() os.remove(path) end })
  trained:save(path)
  local record <close> = assert(io.open(path, "rb"))
  return record:read "a"
end

---@param database lamina.thermo_database
---@param runs lamina.thermo_run[]
---@param names string[] of their records
---@param folder lamina.output_folder
---@param quiet boolean
---@return lamina.job
local function job_of(database, runs, names, folder, quiet)
  local job = { name = "runs", key = table.concat(names), pieces = #runs, folder = folder }
  local function checkpoint_of(i)
    local path = folder and folder:path(names[i] .. ".checkpoint") -- other ranks have no folder
    return path or nil
  end
  function job.recall(i)
    local ok, trained = pcall(classifier.load, folder:path(names[i]))
    local sound = ok and trained.record == names[i]
    if sound then os.remove(assert(checkpoint_of(i))) end -- left by a kill within `keep`
    return sound
  end
  function job.begin(pending)
    local left = {}
    for position, i in ipairs(pending) do
      left[position] = runs[i]
    end
    if not quiet then announce(left, #runs, database) end
  end
  function job.make(i)
    local run, line = runs[i], "run %d of %d: %d × %d units, dropout %g, seed %d"
    line = line:format(i, #runs, run.layers, run.units, run.dropout, run.seed)
    if not quiet then progress.note(line) end
    local trained = classifier.fit(database, run, quiet, checkpoint_of(i))
    trained.record = names[i]
    return record_bytes(trained)
  end
  function job.keep(i, _, record)
    file.write(folder:path(names[i]), record)
    checkpoint.remove(assert(checkpoint_of(i)))
  end
  return job
end

---Trains the runs that have no sound record yet. Of equally good runs, the first is chosen.
---@param database lamina.thermo_database
---@param grid lamina.thermo_grid
---@param folder lamina.output_folder for the records; only rank 0 needs it
---@param role lamina.role
---@return lamina.thermo_classifier? best by validation accuracy, if this process finishes the sweep
---@return lamina.thermo_run[]?
function sweep.run(database, grid, folder, role)
  local runs, names = sweep.runs(grid), {}
  local fingerprint = database:draw("training").x:var() + database:draw("validation").x:var()
  for i, run in ipairs(runs) do
    names[i] = record_name(run, fingerprint)
  end
  cluster.run(job_of(database, runs, names, folder, role.quiet), role)
  if not role.finishes then return end
  local best
  for i, run in ipairs(runs) do
    local trained = classifier.load(folder:path(names[i]))
    run.validation_accuracy = trained.validation.accuracy
    if not best or run.validation_accuracy > best.validation.accuracy then best = trained end
  end
  return best, runs
end

return sweep
