-- The C modules on heavy libraries, each of which is built only where its library is installed.
local NEEDS = {
  canvas = "plots need the package libcairo2-dev",
  hdf5 = "HDF5 and MAT 7.3 files need the packages libhdf5-dev and libdeflate-dev",
  jpegls = "JPEG-LS frames need the package libcharls-dev",
  mat5 = "MAT-files need the package libmatio-dev",
  npz = ".npz files need the package libzip-dev",
  picture = "picture files need the packages libpng-dev, libtiff-dev, libjpeg-dev and libstb-dev",
}

---A stand-in that loads `lamina.core.NAME` on first use, or names what to install.
---@param name string
---@return any
return function(name)
  local full = "lamina.core." .. name
  return setmetatable({}, {
    __index = function(stand_in, key)
      if not package.searchpath(full, package.cpath) then
        error(NEEDS[name] .. ": install that, and build lamina again", 0)
      end
      stand_in[key] = require(full)[key]
      return rawget(stand_in, key)
    end,
  })
end
