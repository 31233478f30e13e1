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
---@return string note the start of a TIFF file's description
---@return lamina.array? places where its pages lie, if it has several
function core.read(path) end

---The same for the bytes of a PNG file.
---@param bytes string
---@return lamina.array image
---@return lamina.image_facts facts
function core.decode_png(bytes) end

---Reads files of one page each, on every thread.
---@param paths string[]
---@param rows integer
---@param columns integer
---@param bits integer
---@param colour boolean
---@return lamina.array frames f32 `[frame, row, col]`
function core.read_files(paths, rows, columns, bits, colour) end

---Reads the TIFF pages at `places`, on every thread.
---@param path string
---@param places lamina.array
---@param first integer the number of the first, for messages
---@param rows integer
---@param columns integer
---@param bits integer
---@param colour boolean
---@return lamina.array frames f32 `[frame, row, col]`
function core.read_pages(path, places, first, rows, columns, bits, colour) end

---Writes an array as PNG or TIFF, by the extension.
---@param path string
---@param image lamina.array
---@param note? string a TIFF file's description
---@param frames? integer of a TIFF file in all, where `image` has only the first
---@param more? fun(part: integer): lamina.array? gives the others, in parts 2, 3, ...
function core.write(path, image, note, frames, more) end

return core
