-- The print as one orthotropic material: the closed form for thin layers of even moduli in plane
-- stress. The layers share the strain along them and the stress across them.
local BISECTIONS = 52

local laminate = {}

---@class lamina.laminate
---@field across number Young's modulus across the layers, MPa
---@field along number
---@field shear number
---@field angle? number of the layers, in degrees from x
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

---The moduli of even layers from their strains under a stress across them. Each strain is
---stress ((1 - poisson²) / modulus + poisson² / parallel), whose last term is common to both.
---@param strains [number, number] of the bulk and of the fusion
---@param stress number
---@param share number
---@param poisson number
---@return [number, number] moduli
function laminate.from_strains(strains, stress, share, poisson)
  local function moduli(common)
    local own = stress * (1 - poisson ^ 2)
    return own / (strains[1] - common), own / (strains[2] - common)
  end
  local low, high = 0, math.min(strains[1], strains[2])
  for _ = 1, BISECTIONS do
    local common = (low + high) / 2
    local bulk, fusion = moduli(common)
    if common * ((1 - share) * bulk + share * fusion) < stress * poisson ^ 2 then
      low = common
    else
      high = common
    end
  end
  return { moduli(low) }
end

return laminate
