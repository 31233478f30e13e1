-- lamina modulus: the stiffness of a print's layers from its strain field.
local reading = require "lamina.cli.reading"
local values = require "lamina.cli.values"

local positive = values.positive
local MODULUS = values.pair(
  positive,
  ",",
  values.nonnegative,
  "a positive mean and a standard deviation of zero or more, as in 1200,400"
)
local LAYERS = values.pair(positive, ",", positive, "two positive heights, as in 0.39,0.13")
local SECTION = values.pair(positive, "x", positive, "a positive width and thickness, as in 25x4")

local EPOCHS = { "--epochs N", "Passes over the training data.", value = values.count }

---Turns a force and a section into the stress.
---@param o table
---@return string? problem
local function find_stress(o)
  local force, section = o.force, o.section
  o.force, o.section = nil, nil
  if o.stress and (force or section) then
    return "give --stress or --force and --section, not both"
  end
  if force and section then
    o.stress = force / section[1] / section[2]
  elseif force or section then
    return "--force N and --section WxT go together: the stress is the force over the section"
  elseif not o.stress then
    return "give --stress MPA, or --force N and --section WxT: under a prescribed displacement, "
      .. "scaling every modulus changes no strain, so strains alone fix only ratios"
  end
end

---@type lamina.cli_family
return {
  summary = "Stiffness of the bulk and fusion layers, from a strain field.",
  commands = {
    {
      name = "study",
      summary = "Simulate 24 materials, train a network to tell their moduli, and score it.",
      options = {
        { "--count N", "Realisations of each material (default: 500).", value = values.count },
        EPOCHS,
      },
    },
    {
      name = "simulate",
      summary = "Simulate the strain histograms of one material.",
      options = {
        { "--bulk MEAN,STD", "Bulk modulus, in MPa.", value = MODULUS, required = true },
        { "--fusion MEAN,STD", "Fusion modulus, in MPa.", value = MODULUS, required = true },
        { "--length MM", "Correlation length (default: 1).", value = positive },
        { "--count N", "Realisations (default: 500).", value = values.count },
      },
    },
    {
      name = "infer",
      summary = "Estimate the moduli of a specimen from its strains and its load.",
      prepare = function(o)
        reading.gather(o)
        return find_stress(o)
      end,
      options = reading.flags({
        { "FILE", "A DIC program's export, or a table of x, y and eyy.", value = values.path },
        { "--stress MPA", "Mean tensile stress along y.", value = positive },
        { "--force N", "Load in newtons, in place of --stress.", value = positive },
        { "--section WxT", "Width and thickness in mm, with --force.", value = SECTION },
        { "--layers BULK,FUSION", "Layer heights in mm (default: 0.39,0.13).", value = LAYERS },
        { "--count N", "Simulations to train on (default: 6144).", value = values.count },
        EPOCHS,
      }, {
        "unit",
        "length_unit",
        "pixel",
        "step",
        "field",
        "frame",
        "y_axis",
        "strain_radius",
        "separator",
        "decimal",
      }),
    },
  },
}
