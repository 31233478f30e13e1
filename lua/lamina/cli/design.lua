-- lamina design: the stiffest part of a given volume, also under a measured scatter.
local values = require "lamina.cli.values"

local positive = values.positive
local SIZE = values.pair(values.count, "x", values.count, "two counts of elements, as in 60x20")
local DIRECTION = {
  expected = "x, y or degrees from x",
  read = function(text) return ({ x = 0, y = 90 })[text:lower()] or values.number.read(text) end,
}

---@type lamina.cli_command
return {
  name = "run",
  summary = "The stiffest part of a given volume, also under a measured scatter.",
  options = {
    { "PROBLEM", "mbb, cantilever, or a Lua file that describes one.", value = values.path },
    { "--size NXxNY", "Elements along x and y.", value = SIZE },
    { "--volume F", "The share of the domain to fill (default: 0.5).", value = positive },
    {
      "--radius R",
      "Of the filter, in elements (default: a 25th of the length).",
      value = positive,
    },
    {
      "--filter KIND",
      "density (default) or sensitivity.",
      value = values.choice("density", "sensitivity"),
    },
    { "--iterations N", "At most so many (default: 2000).", value = values.count },
    { "--method NAME", "oc (default) or mma.", value = values.choice("oc", "mma") },
    { "--projection BETA", "Sharpen the design up to this, such as 16.", value = positive },
    { "--element MM", "Side of an element (default: 1).", value = positive },
    { "--thickness MM", "Of the part (default: 1).", value = positive },
    { "--force N", "On mbb or cantilever (default: 1).", value = positive },
    {
      "--material FILE",
      "The result.json of `modulus infer`, for a robust design.",
      value = values.path,
    },
    {
      "--print-direction DIR",
      "Of the beads: x (default), y or degrees from x.",
      value = DIRECTION,
    },
    {
      "--k K",
      "Standard deviations in the robust objective (default: 1).",
      value = values.nonnegative,
    },
    {
      "--robust NAME",
      "perturbation (default) or sampling.",
      value = values.choice("sampling", "perturbation"),
    },
    { "--samples N", "Parts in the Monte Carlo run (default: 200 to 2000).", value = values.count },
  },
}
