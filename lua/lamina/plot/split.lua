local options = require "lamina.options"

---Parts a table such as { a, b, columns = 2 } into its list and its named options.
---@param given table
---@return any[] list, table named
return function(given)
  if type(given) ~= "table" then error("expected a list of figures, got " .. type(given), 3) end
  local list, named, last = {}, {}, 0
  for key, value in pairs(given) do
    if math.type(key) == "integer" then
      list[key], last = value, math.max(last, key)
    else
      named[key] = value
    end
  end
  for i = 1, math.max(last, 1) do
    local name = options.class_of(list[i])
    if name ~= "lamina.figure" and name ~= "lamina.grid" then
      error(("entry %d must be a figure, got %s"):format(i, type(list[i])), 3)
    end
  end
  return list, named
end
