-- The arguments of topopt's functions, checked where they come in.
local check = {}

---@param value any
---@return string?
local function kind_of(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.__name or nil
end

---@param problem any
function check.problem(problem)
  if kind_of(problem) == "lamina.problem" then return end
  error("expected a problem, as from topopt.problem or topopt.mbb", 0)
end

---@param scatter any
function check.scatter(scatter)
  if kind_of(scatter) == "lamina.print_scatter" then return end
  error("expected a scatter, as from topopt.scatter", 0)
end

---A picture has as many values, but its rows are in another order.
---@param name string
---@param values any
---@param problem lamina.problem
function check.elements(name, values, problem)
  if kind_of(values) == "lamina.array" and values:rank() == 1 and #values == #problem.low then
    return
  end
  error(("%s must be an array of %d numbers, one for each element"):format(name, #problem.low), 0)
end

return check
