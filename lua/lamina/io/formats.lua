-- The strain exports that lamina knows, as data. A file has the first format whose signature it
-- holds. Names are compared without letter case, spaces, "_", "-" and ".".

---A column by which a program marks bad points: with one value, or with any below a minimum.
---@class lamina.validity_mark
---@field column string
---@field invalid? number
---@field minimum? number

---@class lamina.strain_format
---@field name string
---@field signature string[] columns that must all be there
---@field x? string[] the names of this column, where they are not those of a plain table
---@field y? string[]
---@field eyy? string[]
---@field length_unit? string of coordinates that state none
---@field marks? lamina.validity_mark[]
---@field refusal? string why the format cannot be read

---@type lamina.strain_format[]
return {
  {
    name = "VIC-3D",
    signature = { "sigma", "z", "u", "v", "w" },
    refusal = "its X and Y are lengths of no stated unit, and its x and y are pixels",
  },
  {
    name = "VIC-2D",
    signature = { "sigma", "eyy", "exx", "exy", "u", "v" },
    length_unit = "px",
    marks = { { column = "sigma", invalid = -1 } },
  },
  {
    name = "OpenCorr",
    signature = { "ZNCC" },
    length_unit = "px",
    marks = { { column = "ZNCC", minimum = 0.9 } }, -- the threshold of its own strain fit
  },
  -- MatchID's coordinates in mm are deformed positions; its pixels are the reference grid.
  {
    name = "MatchID",
    signature = { "x_pic" },
    x = { "x_pic" },
    y = { "y_pic" },
    length_unit = "px",
  },
  {
    name = "MatchID",
    signature = { "Coordinates.Image X" },
    x = { "Coordinates.Image X" },
    y = { "Coordinates.Image Y" },
    eyy = { "strain.Strain-global frame: Eyy" },
    length_unit = "px",
  },
  { name = "DaVis 10", signature = { "X-displacement", "Y-displacement" } },
  {
    name = "table",
    signature = {},
    x = { "x", "x_coordinate", "x_coord", "x_position", "x_pos" },
    y = { "y", "y_coordinate", "y_coord", "y_position", "y_pos" },
    eyy = { "eyy", "eps_yy", "epsilon_yy", "strain_yy" },
  },
}
