-- The thermal video of one experiment.
local array = require "lamina.array"
local options = require "lamina.options"
local output = require "lamina.output"
local plates = require "lamina.thermo.plates"
local plot = require "lamina.plot"
local report = require "lamina.report"
local script = require "lamina.script"

local number = report.number

local EXAMPLE = "{ thickness = 5, holes = {} }"

---@class lamina.thermo_simulate_options
---@field file? string a Lua file that returns what differs from the paper's set-up
---@field setup? table the same, as a table
---@field radiosity? boolean
---@field noise? number of the camera, K
---@field seed? integer
---@field out? string the folder for the result, the report and sequence.npy
---@field quiet? boolean

local RULES = {
  file = { "string" },
  setup = { "table" },
  radiosity = { "boolean" },
  noise = { "nonnegative" },
  seed = { "integer" },
  out = { "string" },
  quiet = { "boolean", false },
}

---@param o lamina.thermo_simulate_options
---@return table setup
local function complete(o)
  if o.file and o.setup then error("give either a file or a set-up", 0) end
  local changes, setup = o.setup or o.file and script.load(o.file, EXAMPLE) or {}, plates.paper()
  -- The paper's holes belong to the paper's plate.
  if changes.size or changes.voids or changes.inclusions then setup.holes = {} end
  local camera = setup.camera
  setup = options.join(setup, changes)
  if o.radiosity ~= nil then setup.radiosity = o.radiosity end
  if type(setup.camera) == "table" then
    setup.camera = options.join(camera, setup.camera, { noise = o.noise, seed = o.seed })
  end
  return setup
end

---@param sequence lamina.array
---@param rate number
---@return { temperature: number, time: number, frame: integer, row: integer, col: integer }
local function find_peak(sequence, rate)
  local columns = sequence:size(3)
  local frame = sequence:reshape({ #sequence, -1 }):max(2):argmax() --[[@as integer]]
  local pixel = sequence[frame]:argmax() - 1
  return {
    temperature = sequence[frame]:max(),
    time = frame / rate,
    frame = frame - 1,
    row = pixel // columns,
    col = pixel % columns,
  }
end

---@param sequence lamina.array
---@param frame integer
---@param setup table
---@return lamina.figure
local function thermogram(sequence, frame, setup)
  local width, height = setup.size[1] / 2, setup.size[2] / 2
  local title = ("At %s s"):format(number(frame / setup.camera.rate))
  return plot
    .figure({
      title = title,
      x = { label = "x", unit = "mm" },
      y = { label = "y", unit = "mm" },
      aspect = "equal",
      width = 400,
    })
    :heatmap {
      values = sequence[frame],
      x = { -width, width },
      y = { -height, height },
      colours = "thermal",
      label = "Temperature",
      unit = "K",
    }
end

---@param sequence lamina.array
---@param result table
---@return lamina.figure
local function pixel_curves(sequence, result)
  local time = array.range(1, #sequence) / result.rate
  local figure = plot.figure {
    x = { label = "Time", unit = "s" },
    y = { label = "Temperature", unit = "K" },
    width = 640,
    height = 280,
  }
  for _, pixel in ipairs {
    { "Hottest pixel", result.peak.row + 1, result.peak.col + 1 },
    { "Centre", (sequence:size(2) + 1) // 2, (sequence:size(3) + 1) // 2 },
    { "Corner", 1, 1 },
  } do
    figure:line { x = time, y = sequence:slice({}, pixel[2], pixel[3]), label = pixel[1] }
  end
  return figure
end

---@param sequence lamina.array
---@param setup table
---@param plate lamina.heated_plate
---@param result table
---@return lamina.report
local function page_for(sequence, setup, plate, result)
  local peak, face = result.peak, setup.camera.face or "front"
  local page = report.new {
    title = "Simulated thermal video",
    subtitle = ("%s, seen from the %s"):format(plate.material.name, face),
  }
  page:answer {
    status = "neutral",
    headline = ("The %s face peaks at %.2f K after %s s"):format(
      face,
      peak.temperature,
      number(peak.time)
    ),
    text = "sequence.npy holds the temperatures in K, as [frame, row, column].",
    figures = {
      { label = "Frames", value = tostring(#sequence), note = number(result.rate) .. " a second" },
      {
        label = "Pixels",
        value = ("%d × %d"):format(sequence:size(3), sequence:size(2)),
        note = number(result.pixel[1], 3) .. " mm wide",
      },
      { label = "Defects", value = tostring(result.defects) },
    },
  }
  local _, switch = setup.course:after(0)
  local lit = math.floor(math.min(switch * result.rate + 1e-9, #sequence))
  page:figure {
    thermogram(sequence, math.max(lit, 1), setup),
    thermogram(sequence, lit == peak.frame + 1 and #sequence or peak.frame + 1, setup),
    columns = 2,
    caption = "When the source first changes, and later.",
  }
  page:figure { pixel_curves(sequence, result), caption = "Three pixels through time." }
  return page:facts {
    {
      "Plate",
      ("%s × %s × %s mm"):format(
        number(setup.size[1]),
        number(setup.size[2]),
        number(setup.thickness)
      ),
    },
    { "Lit face", setup.source.face },
    { "Layers", #plate.z - 1 },
    { "Radiosity", setup.radiosity and "on" or "off" },
    { "Camera noise", number(result.noise) .. " K" },
  }
end

---Simulates the paper's experiment, with whatever a file or a table changes in it.
---
---    local result, summary = lamina.thermo.simulate { file = "plate.lua", out = "out/plate" }
---@param given? lamina.thermo_simulate_options
---@return table result as in result.json
---@return string summary
---@return lamina.array sequence [frame, row, col], K
return function(given)
  local o = options.read(given, RULES)
  local setup = complete(o)
  local plate <close> = plates.build(setup)
  local folder = o.out and output.open(o.out, { inputs = { o.file } })
  local sequence = plates.record(setup, plate)
  local result = {
    shape = sequence:shape(),
    rate = setup.camera.rate,
    pixel = { setup.size[1] / sequence:size(3), setup.size[2] / sequence:size(2) },
    peak = find_peak(sequence, setup.camera.rate),
    defects = #setup.holes + #(setup.voids or {}) + #(setup.inclusions or {}),
    radiosity = setup.radiosity,
    noise = setup.camera.noise,
    seed = setup.camera.seed,
  }
  if folder then
    folder:write {
      result = result,
      report = page_for(sequence, setup, plate, result),
      arrays = { sequence = sequence },
    }
  end
  local summary = "%d frames of %d x %d; peak %.2f K at %s s"
  return result,
    summary:format(
      #sequence,
      sequence:size(3),
      sequence:size(2),
      result.peak.temperature,
      number(result.peak.time)
    ),
    sequence
end
