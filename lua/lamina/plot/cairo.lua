-- The drawing module, which is built only where cairo is installed.
local NAME = "lamina.core.canvas"

if not package.searchpath(NAME, package.cpath) then
  error("plotting needs cairo: install the package libcairo2-dev and build lamina again", 0)
end

return require "lamina.core.canvas"
