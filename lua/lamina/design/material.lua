-- The result of `modulus infer`, as the material of a design.
local json = require "lamina.json"
local parameters = require "lamina.modulus.parameters"

local MOST_BYTES = 1 << 22

---@param path string
---@return any
local function read(path)
  local file <close>, problem = io.open(path, "rb")
  local text, cause = (file or error("cannot read " .. problem, 0)):read(MOST_BYTES)
  if cause then error(("cannot read %s: %s"):format(path, cause), 0) end
  local ok, result = pcall(json.decode, ((text or ""):gsub("^\xEF\xBB\xBF", "")))
  return ok and result
end

---@param value any
---@return boolean
local function is_size(value) return type(value) == "number" and value >= 0 and value < 1 / 0 end

---@param layers any
---@param name string of the material
---@return [number, number]?
local function thicknesses(layers, name)
  if layers == nil then return nil end
  if type(layers) ~= "table" or not (is_size(layers.bulk) and is_size(layers.fusion)) then
    error(name .. " must give layers.bulk and layers.fusion, both in mm, or no layers", 0)
  end
  return { layers.bulk, layers.fusion }
end

---@param given string|table a result.json, or what `modulus.infer` returns
---@return lamina.print
return function(given)
  local name = type(given) == "string" and ("'%s'"):format(given) or "the material"
  local result = type(given) == "string" and read(given) or given
  if type(result) ~= "table" then
    error(name .. " is not the result.json of `lamina modulus infer`", 0)
  end
  if result.fits_model == false then
    local reason = type(result.reasons) == "table" and result.reasons[1]
    error(
      ("%s is of a measurement that does not fit the model (fits_model is false), so its moduli \z
      mean nothing. %s"):format(name, reason or ""),
      0
    )
  end
  local values = {}
  for i, target in ipairs(parameters.TARGETS) do
    local entry = type(result.estimate) == "table" and result.estimate[target.key]
    values[i] = type(entry) == "table" and entry.value
    if type(values[i]) ~= "number" then
      error(
        ("%s lacks estimate.%s.value, which `lamina modulus infer` \z
          writes"):format(name, target.key),
        0
      )
    elseif not is_size(values[i]) or values[i] == 0 and not target.key:find "_std$" then
      error(("%s has an impossible estimate.%s.value, %g"):format(name, target.key, values[i]), 0)
    end
  end
  return {
    bulk = { values[1], values[2] },
    fusion = { values[3], values[4] },
    length = values[5],
    layers = thicknesses(result.layers, name),
  }
end
