-- The arguments of topopt's functions, checked where they come in.
local options = require "lamina.options"

local check = {}

---@param problem any
function check.problem(problem)
  if options.class_of(problem) == "lamina.problem" then return end
  error("expected a problem, as from topopt.problem or topopt.mbb", 0)
end

---@param scatter any
function check.scatter(scatter)
  if options.class_of(scatter) == "lamina.print_scatter" then return end
  error("expected a scatter, as from topopt.scatter", 0)
end

---A picture has as many values, but its rows are in another order.
---@param name string
---@param values any
---@param problem lamina.problem
function check.elements(name, values, problem)
  if
    options.class_of(values) == "lamina.array"
    and values:rank() == 1
    and #values == #problem.low
  then
    return
  end
  error(("%s must be an array of %d numbers, one for each element"):format(name, #problem.low), 0)
end

return check
