-- The strain exports that lamina knows, as data. A file has the first format of which it holds a
-- signature. Names are compared without letter case, spaces, "_", "-" and ".".

---A column by which a program marks bad points: with one value, or with any below a minimum.
---@class lamina.validity_mark
---@field column string
---@field invalid? number
---@field minimum? number
---@field misplaced? boolean whether such a point loses its x and y too

---@class lamina.strain_format
---@field name string
---@field signatures string[][] sets of columns; all of one set must be there
---@field columns? table<string, string[]> names, where they are not those of a plain table
---@field cased? boolean whether "X" and "x" are different columns
---@field length_unit? string of lengths that state none
---@field stated_unit? string a pattern that captures that unit from the lines above the header
---@field y_up? boolean
---@field shear_up? boolean whether exy alone belongs to axes with y up
---@field deformed? boolean whether x and y include the displacements
---@field marks? lamina.validity_mark[]
---@field zero_marks? string[] quantities that are all 0 at a point where they are missing
---@field percent_or_plain? boolean whether normal strains come in either unit without saying so
---@field banner? string a pattern for the line that stands in for a header
---@field order? string[] the columns under a banner

local FAILED = { { column = "sigma", invalid = -1 } }
local STRAINS = { "eyy", "exx", "exy" }

-- Beside x and y, a format may have `column` and `row`: the same points in the image, in pixels.
---@type lamina.strain_format[]
return {
  {
    name = "DaVis 8",
    signatures = {},
    banner = "^DaVis [^ ]+ 2D%-vector [^ ]+ ([0-9]+) ([0-9]+) (.*)",
    order = { "x", "y", "u", "v" },
    zero_marks = { "u", "v" },
  },
  {
    name = "VIC-3D",
    signatures = { { "sigma", "Z", "W" }, { "sigma", "Z", "exx", "eyy", "exy" } },
    columns = {
      x = { "X" },
      y = { "Y" },
      u = { "U" },
      v = { "V" },
      column = { "x" },
      row = { "y" },
    },
    cased = true,
    y_up = true,
    marks = { { column = "sigma", invalid = -1, misplaced = true } },
  },
  {
    name = "VIC-2D",
    signatures = {
      { "sigma", "x", "u", "v" },
      { "sigma", "x", "x_c" },
      { "sigma", "x", "exx", "eyy", "exy" },
    },
    length_unit = "px",
    shear_up = true,
    marks = FAILED,
  },
  {
    name = "VIC-2D",
    signatures = { { "sigma", "x_c" } },
    columns = { x = { "x_c" }, y = { "y_c" }, u = { "u_c" }, v = { "v_c" } },
    y_up = true,
    marks = FAILED,
  },
  {
    name = "OpenCorr",
    signatures = { { "ZNCC" } },
    length_unit = "px",
    marks = { { column = "ZNCC", minimum = 0.9 } }, -- the threshold of its own strain fit
    zero_marks = STRAINS,
  },
  {
    name = "DICe",
    signatures = { { "COORDINATE_X", "DISPLACEMENT_Y" }, { "COORDINATE_X", "VSG_STRAIN_YY" } },
    columns = {
      x = { "COORDINATE_X" },
      y = { "COORDINATE_Y" },
      exx = { "VSG_STRAIN_XX" },
      eyy = { "VSG_STRAIN_YY" },
      exy = { "VSG_STRAIN_XY" },
    },
    length_unit = "px",
    marks = { { column = "SIGMA", invalid = -1 }, { column = "MATCH", invalid = -1 } },
    zero_marks = STRAINS,
  },
  {
    name = "MatchID",
    signatures = { { "x_pic", "x" }, { "x_pic", "w" } },
    columns = { column = { "x_pic" }, row = { "y_pic" } },
    deformed = true,
  },
  {
    name = "MatchID",
    signatures = { { "x_pic" } },
    columns = { x = { "x_pic" }, y = { "y_pic" } },
    length_unit = "px",
  },
  {
    name = "MatchID",
    signatures = { { "Coordinates.Image X" }, { "coor.X" } },
    columns = {
      column = { "Coordinates.Image X" },
      row = { "Coordinates.Image Y" },
      x = { "coor.X" },
      y = { "coor.Y" },
      u = { "disp.Horizontal Displacement U" },
      v = { "disp.Vertical Displacement V" },
      exx = { "strain.Strain-global frame: Exx" },
      eyy = { "strain.Strain-global frame: Eyy" },
      exy = { "strain.Strain-global frame: Exy" },
    },
    deformed = true,
  },
  { name = "DaVis 10", signatures = { { "X-displacement", "Y-displacement" } }, y_up = true },
  {
    name = "CrackPy nodemap",
    signatures = { { "x_undef" }, { "x_undf" } },
    columns = { x = { "x_undef", "x_undf" }, y = { "y_undef", "y_undf" } },
    y_up = true,
  },
  {
    name = "GOM",
    signatures = { { "id", "z", "displacement_y" }, { "id", "z", "epsilon_y" } },
    stated_unit = "Units:.-length:([A-Za-z\x80-\xFF]+)",
    y_up = true,
    deformed = true,
    percent_or_plain = true,
  },
  {
    name = "table",
    signatures = { {} },
    columns = {
      x = { "x", "x_coordinate", "x_coord", "x_position", "x_pos" },
      y = { "y", "y_coordinate", "y_coord", "y_position", "y_pos" },
      u = { "u", "ux", "displacement_x", "x_displacement", "disp_x" },
      v = { "v", "uy", "displacement_y", "y_displacement", "disp_y" },
      exx = { "exx", "eps_xx", "epsilon_xx", "strain_xx", "eps_x", "epsilon_x" },
      eyy = { "eyy", "eps_yy", "epsilon_yy", "strain_yy", "eps_y", "epsilon_y" },
      exy = { "exy", "eps_xy", "epsilon_xy", "strain_xy" },
    },
  },
}
