-- lamina thermo: holes in a plate from its temperature under a lamp.
local reading = require "lamina.cli.reading"
local values = require "lamina.cli.values"

local COUNTS = values.list(values.count, "positive integers, as in 30 or 30,60")
local RATES = values.list(values.nonnegative, "rates from 0 to 0.9, as in 0.2 or 0.2,0.5")

local positive = values.positive
local MATERIAL = { expected = "a name or a Lua file", read = values.path.read }

---The options that describe a rig and train its network, after a command's own.
---@param own lamina.cli_option[]
---@param required? boolean whether the plate must be described
---@return lamina.cli_option[]
local function with_rig(own, required)
  local rig = {
    {
      "--material NAME",
      "Such as PETG, or a Lua file of its properties.",
      value = MATERIAL,
      required = required,
    },
    { "--thickness MM", "Of the plate.", value = positive, required = required },
    { "--pixel MM", "Size of a pixel on the plate.", value = positive },
    { "--rate HZ", "Frames a second.", value = positive },
    { "--heating S", "How long the lamp or the flash is on.", value = positive },
    {
      "--mode MODE",
      "transmission (the camera sees the far face) or reflection.",
      value = values.choice("transmission", "reflection"),
    },
    { "--count N", "Random plates to train on (default: 900).", value = values.count },
    { "--steps N", "Of the training (default: 8000).", value = values.count },
  }
  return table.move(rig, 1, #rig, #own + 1, own)
end

---@type lamina.cli_family
return {
  summary = "Holes in a plate, from its temperature under a lamp.",
  commands = {
    {
      name = "inspect",
      summary = "Find, size and depth-gauge the defects in a thermal recording.",
      prepare = function(o) reading.gather(o, { pixel = true, rate = true }) end,
      options = reading.flags(
        with_rig {
          { "FILE", "The recording, in any format or as a folder of frames.", value = values.path },
        },
        "sequence"
      ),
    },
    {
      name = "plan",
      summary = "The best heating for a plate, and the defects that it will show.",
      options = with_rig({
        { "--noise K", "The camera's noise (default: 0.03).", value = positive },
        { "--power W", "Of the lamp (default: 1070).", value = positive },
        { "--distance MM", "From the lamp to the plate (default: 100).", value = positive },
        { "--flux W_M2", "Irradiance in W/m², in place of the lamp.", value = positive },
        { "--trials N", "Plates on which detection is tried (default: 80).", value = values.count },
      }, true),
    },
    {
      name = "study",
      divisible = true,
      summary = "Simulate a plate with 25 holes, train an LSTM to find them, and score it.",
      prepare = reading.gather,
      options = reading.flags {
        {
          "--measured FILE",
          "A recording of that plate to compare: 360 frames of 220 x 220.",
          value = values.path,
        },
        { "--epochs N", "Passes over the training data (default: 90).", value = values.count },
        { "--units N,...", "Size of an LSTM layer (default: 30).", value = COUNTS },
        { "--layers N,...", "LSTM layers, 1 or 2 (default: 1).", value = COUNTS },
        { "--dropout P,...", "Dropout rate (default: 0.2).", value = RATES },
        {
          "--sweep",
          "Search the paper's sizes, layers and rates, resumably. The whole search takes "
            .. "months on two cores; lists in the three options above narrow it.",
        },
        { "--repeats N", "Runs of each setting in the sweep (default: 5).", value = values.count },
      },
    },
    {
      name = "simulate",
      summary = "Simulate the camera's recording of a heated plate.",
      options = {
        { "[FILE]", "A Lua file of the set-up (default: the paper's plate).", value = values.path },
        { "--radiosity", "Let the walls of each hole exchange radiation." },
        { "--noise K", "The camera's noise (default: none).", value = values.nonnegative },
      },
    },
  },
}
