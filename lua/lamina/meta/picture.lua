---@meta lamina.core.picture

local core = {}

---@class lamina.image_facts
---@field format "PNG"|"TIFF"|"JPEG"|"BMP"
---@field bits integer the depth of the grey values
---@field colour boolean whether the values are the luminance of colours
---@field pages integer how many the file has; the first is read
---@field white number the largest possible value: 2^bits - 1, or infinity for floats

---Reads a picture file as a grey `[row, col]` array of u8, u16 or f32.
---@param path string
---@return lamina.array image
---@return lamina.image_facts facts
function core.read(path) end

---The same for the bytes of a PNG file.
---@param bytes string
---@return lamina.array image
---@return lamina.image_facts facts
function core.decode_png(bytes) end

---Writes a `[row, col]` array of u8 or u16 as PNG or TIFF, by the extension.
---@param path string
---@param image lamina.array
function core.write(path, image) end

return core
