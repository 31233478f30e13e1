-- Tables of arrays by name, such as a network's weights.
local named = {}

---@alias lamina.named_arrays table<string, lamina.array>

---Overwrites each array with its namesake.
---@param arrays lamina.named_arrays
---@param source lamina.named_arrays
function named.assign(arrays, source)
  for name, values in pairs(arrays) do
    values:assign(source[name])
  end
end

return named
