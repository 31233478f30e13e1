-- lamina dic: displacement and strain from photographs of a speckle pattern.
local values = require "lamina.cli.values"

---@param o table
local function gather_files(o)
  o.files = table.move(o.def, 1, #o.def, 2, { o.ref })
  o.ref, o.def = nil, nil
end

---@type lamina.cli_command
return {
  name = "run",
  summary = "Displacement and strain, from photographs of a speckle pattern.",
  prepare = gather_files,
  options = {
    { "REF", "The photograph before loading: PNG, TIFF, BMP or JPEG.", value = values.path },
    { "DEF...", "The photographs under load, in their order.", value = values.path },
    { "--radius PX", "Of a subset (default: from the speckle size).", value = values.count },
    { "--step PX", "Between grid nodes (default: from the speckle size).", value = values.count },
    {
      "--strain-radius NODES",
      "Of the strain window (default: from the speckle size).",
      value = values.positive,
    },
    { "--paper", "The stiffness paper's: circles of radius 20, step 4, strain radius 5." },
    {
      "--shape SHAPE",
      "How a subset deforms: affine (default), or quadratic, which is sharper and noisier.",
      value = values.choice("affine", "quadratic"),
    },
    { "--subset FORM", "square (default) or circle.", value = values.choice("circle", "square") },
    {
      "--roi X,Y,W,H",
      "The rectangle to measure, in pixels from the top left.",
      value = values.rectangle,
    },
    { "--mask FILE", "An image that is black outside the region.", value = values.path },
    { "--pixel MM", "Size of a pixel, to give lengths in mm.", value = values.positive },
    {
      "--measure NAME",
      "Of strain: small (default) or green_lagrange.",
      value = values.choice("small", "green_lagrange"),
    },
    { "--search PX", "The largest shift to look for.", value = values.count },
    {
      "--least-correlation C",
      "A point that matches less well fails (default: 0.9).",
      value = values.nonnegative,
    },
  },
}
