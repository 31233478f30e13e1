-- Tables of arrays by name, such as a network's weights.
local named = {}

---@alias lamina.named_arrays table<string, lamina.array>

---@param arrays lamina.named_arrays
---@param change fun(values: lamina.array, name: string): lamina.array
---@return lamina.named_arrays
function named.map(arrays, change)
  local changed = {}
  for name, values in pairs(arrays) do
    changed[name] = change(values, name)
  end
  return changed
end

---Overwrites each array with its namesake.
---@param arrays lamina.named_arrays
---@param source lamina.named_arrays
function named.assign(arrays, source)
  for name, values in pairs(arrays) do
    values:assign(source[name])
  end
end

return named
