-- lamina.save: the picture of `lamina.show`, as a file.
local array = require "lamina.array"
local guess = require "lamina.plot.guess"

---Writes what `show` draws as `.png`, `.svg` or `.pdf`, or an array's numbers as `.npy`.
---@param subject any
---@param path string
---@param given? lamina.show_options
return function(subject, path, given)
  if type(path) ~= "string" then error('save needs a file name, as in save(x, "x.png")', 2) end
  local as_numbers = array.is(subject) and path:lower():find "%.npy$"
  local saved = as_numbers and subject or guess(subject, given)
  saved:save(path)
end
