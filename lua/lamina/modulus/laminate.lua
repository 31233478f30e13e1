-- The print as one orthotropic material: the closed form for thin layers of even moduli in plane
-- stress. The layers share the strain along them and the stress across them.
local laminate = {}

---@class lamina.laminate
---@field across number Young's modulus across the layers, MPa
---@field along number
---@field shear number
---@field poisson number contraction across the layers under a load along them

---@param bulk number MPa
---@param fusion number
---@param share number of the thickness that is fusion
---@param poisson number of both
---@return lamina.laminate
function laminate.moduli(bulk, fusion, share, poisson)
  local parallel = (1 - share) * bulk + share * fusion
  local series = 1 / ((1 - share) / bulk + share / fusion)
  return {
    across = 1 / ((1 - poisson ^ 2) / series + poisson ^ 2 / parallel),
    along = parallel,
    shear = series / (2 * (1 + poisson)),
    poisson = poisson,
  }
end

return laminate
