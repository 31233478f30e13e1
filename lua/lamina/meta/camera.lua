---@meta lamina.core.camera

---The loops behind the virtual camera and the advice of `lamina.dic`.
---@class lamina.core.camera
local core = {}

---One value for each tile, or NaN. Levels are in the picture's own units.
---@class lamina.tiles
---@field size lamina.array the width of the autocorrelation, where that is well within the tile
---@field deviation lamina.array
---@field coherence lamina.array the correlation of neighbouring samples
---@field gradient lamina.array
---@field coverage lamina.array
---@field contrast lamina.array
---@field peak lamina.array the brightest level
---@field at_peak lamina.array the share of the pixels at that level
---@field at_zero lamina.array

---Dark discs on a bright ground, before any lens or sensor.
---@param rows integer
---@param columns integer
---@param size number
---@param coverage number
---@param seed integer
---@return lamina.array
function core.speckle(rows, columns, size, coverage, seed) end

---Measures tiles spread over a picture, reading one pixel in `spacing` along each axis.
---@param picture lamina.array
---@param mask? lamina.array
---@param spacing integer
---@return lamina.tiles
function core.texture(picture, mask, spacing) end

return core
