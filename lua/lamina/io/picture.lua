-- Picture files. Their module is built only where its libraries are installed.
local picture = {}

local function codecs()
  if not package.searchpath("lamina.core.picture", package.cpath) then
    error(
      "picture files need the packages libpng-dev, libtiff-dev, libjpeg-dev and \z
        libstb-dev: install them and build lamina again",
      0
    )
  end
  return require "lamina.core.picture"
end

---Reads a PNG, TIFF, JPEG or BMP file as grey values at their full depth, with row 1 on top.
---@param path string
---@return lamina.array image `[row, col]` of u8, u16 or f32
---@return lamina.image_facts facts
function picture.read(path) return codecs().read(path) end

---The same for the bytes of a PNG file.
---@param bytes string
---@return lamina.array image
---@return lamina.image_facts facts
function picture.decode_png(bytes) return codecs().decode_png(bytes) end

---Writes a grey PNG or TIFF file, by the extension of `path`.
---@param path string
---@param image lamina.array `[row, col]` of u8 or u16
function picture.write(path, image) return codecs().write(path, image) end

return picture
