-- Stiffness: the statistics of the modulus in a print's beads and in the fusion layers between
-- them.

---The statistics of a print's moduli, from its strain field.
---@class lamina.modulus
local modulus = {
  plate = require("lamina.modulus.plate").new,
  simulate = require "lamina.modulus.simulate",
  study = require "lamina.modulus.study",
  plan = require "lamina.modulus.plan",
  infer = require "lamina.modulus.infer",
}

return modulus
