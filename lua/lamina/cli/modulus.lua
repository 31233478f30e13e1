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

local STRESSES = values.list(values.nonnegative, "a positive number, or one for each frame")
local IMAGE = values.pair(values.count, "x", values.count, "two counts of pixels, as in 2448x2048")
local SETTINGS = values.list(positive, "", 3)
local DIC = {
  expected = "'exact' or a radius, a step and a strain radius, as in 20,4,5",
  read = function(text)
    local list = SETTINGS.read(text)
    local radius, step = list and math.tointeger(list[1]), list and math.tointeger(list[2])
    if radius and step then return { radius = radius, step = step, strain_radius = list[3] } end
    return text:lower():match "^exact$"
  end,
}

local BULK_AND_FUSION = { "--layers BULK,FUSION", "Their thicknesses in mm.", value = LAYERS }
local WIDTH =
  { "--width MM", "Of the specimen (default: from the section or the view).", value = positive }
local CROSS_SECTION =
  { "--section WxT", "Width and thickness in mm, with --force.", value = SECTION }
local COUNT =
  { "--count N", "Specimens to simulate (default: 9216 to 12288).", value = values.count }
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
    local stress = require("lamina.array").from(force) / (section[1] * section[2])
    o.stress, o.width = stress:totable(), o.width or section[1]
  elseif force or section then
    return "--force N and --section WxT go together: the stress is the force over the section"
  elseif not o.stress then
    return "give --stress MPA, or --force N and --section WxT: under a prescribed displacement, "
      .. "scaling every modulus changes no strain, so strains alone fix only ratios"
  end
  if math.max(table.unpack(o.stress)) == 0 then return "the load must be a positive number" end
end

---@param o table
---@return string? problem
local function prepare_infer(o)
  reading.gather(o)
  if type(o.dic) == "table" then
    o.dic.shape, o.dic.subset = o.shape, o.subset
  elseif o.shape or o.subset then
    return "--shape and --subset go with --dic RADIUS,STEP,STRAIN_RADIUS"
  end
  o.files, o.file, o.shape, o.subset = o.file, nil, nil, nil
  return find_stress(o)
end

---@param o table
---@return string? problem
local function prepare_plan(o)
  local problem = find_stress(o)
  if problem or #o.stress > 1 then return problem or "a plan is for one load" end
  o.stress = o.stress[1]
end

---@type lamina.cli_family
return {
  summary = "Stiffness of the bulk and fusion layers, from a strain field.",
  commands = {
    {
      name = "study",
      divisible = true,
      summary = "Simulate 24 materials, train a network to tell their moduli, and score it.",
      options = {
        { "--count N", "Realisations of each material (default: 500).", value = values.count },
        EPOCHS,
      },
    },
    {
      name = "simulate",
      divisible = true,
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
      prepare = prepare_infer,
      options = reading.flags({
        {
          "FILE...",
          "Strain files, or an unloaded photograph and those under load.",
          value = values.path,
        },
        {
          "--stress MPA",
          "Mean tensile stress; with commas, one for each frame.",
          value = STRESSES,
        },
        { "--force N", "Load in newtons, in place of --stress.", value = STRESSES },
        CROSS_SECTION,
        WIDTH,
        BULK_AND_FUSION,
        { "--axis AXIS", "Of the load: x, or y (default).", value = values.choice("x", "y") },
        {
          "--dic SETTINGS",
          "Behind a strain file: exact, or RADIUS,STEP,STRAIN_RADIUS.",
          value = DIC,
        },
        {
          "--shape SHAPE",
          "With --dic: affine (default) or quadratic.",
          value = values.choice("affine", "quadratic"),
        },
        {
          "--subset FORM",
          "With --dic: circle or square, if known.",
          value = values.choice("circle", "square"),
        },
        { "--unloaded FILE", "A frame without load, which shows the noise.", value = values.path },
        {
          "--roi X,Y,W,H",
          "The rectangle of the photographs to measure.",
          value = values.rectangle,
        },
        COUNT,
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
    {
      name = "plan",
      summary = "The settings to use and the accuracy to expect, for a camera and a load.",
      prepare = prepare_plan,
      options = {
        { "--pixel MM", "Size of a pixel on the specimen.", value = positive, required = true },
        { "--image WxH", "Pixels across and along the load.", value = IMAGE, required = true },
        { "--stress MPA", "Mean tensile stress.", value = STRESSES },
        { "--force N", "Load in newtons, in place of --stress.", value = STRESSES },
        CROSS_SECTION,
        WIDTH,
        BULK_AND_FUSION,
        { "--bulk MEAN,STD", "Modulus to expect, in MPa (default: 2500,1000).", value = MODULUS },
        { "--fusion MEAN,STD", "Modulus to expect, in MPa (default: 1000,500).", value = MODULUS },
        { "--length MM", "Correlation length to expect (default: 1).", value = positive },
        { "--speckle PX", "Size of the speckles (default: 5).", value = positive },
        {
          "--noise LEVELS",
          "Of the camera, on a scale of 255 (default: 2).",
          value = values.nonnegative,
        },
        COUNT,
        EPOCHS,
      },
    },
  },
}
