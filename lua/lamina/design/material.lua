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
  local ok, result = pcall(json.decode, (text or ""):gsub("^\xEF\xBB\xBF", ""))
  return ok and result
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
    end
  end
  local layers = type(result.layers) == "table"
    and result.layers.bulk
    and { result.layers.bulk, result.layers.fusion }
  return {
    bulk = { values[1], values[2] },
    fusion = { values[3], values[4] },
    length = values[5],
    layers = layers or nil,
  }
end
