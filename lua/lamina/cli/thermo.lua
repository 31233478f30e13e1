-- lamina thermo: holes in a plate from its temperature under a lamp.
local reading = require "lamina.cli.reading"
local values = require "lamina.cli.values"

local COUNTS = values.list(values.count, "positive integers, as in 30 or 30,60")
local RATES = values.list(values.nonnegative, "rates from 0 to 0.9, as in 0.2 or 0.2,0.5")

---@type lamina.cli_family
return {
  summary = "Holes in a plate, from its temperature under a lamp.",
  commands = {
    {
      name = "study",
      summary = "Simulate a plate with 25 holes, train an LSTM to find them, and score it.",
      prepare = reading.gather,
      options = reading.flags {
        {
          "--measured FILE",
          "A recording of that plate to compare: 360 frames of 220 x 220.",
          value = values.path,
        },
        { "--epochs N", "Passes over the training data (default: 150).", value = values.count },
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
