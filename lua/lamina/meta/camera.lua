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

---From the displacement of the point that starts at each pixel, that of the point that ends there.
---@param picture lamina.array gives the shape, to which `u` and `v` broadcast
---@param u lamina.array
---@param v lamina.array
---@return lamina.array u
---@return lamina.array v
function core.invert(picture, u, v) end

---A mesh as a picture shows it, all in pixels.
---@class lamina.mesh_view
---@field mesh lamina.mesh
---@field position lamina.array [node, 2]
---@field displacement lamina.array [node, 2]
---@field reach number how far the outer elements go on past the boundary
---@field width integer
---@field height integer

---The displacement of the point of a mesh that is seen at each pixel, or NaN.
---@param view lamina.mesh_view
---@return lamina.array u
---@return lamina.array v
function core.project(view) end

---The picture after a motion, which is given at the pixels where it ends.
---@param picture lamina.array
---@param u lamina.array
---@param v lamina.array
---@param background? number without it, the picture goes on as its mirror image
---@return lamina.array
function core.warp(picture, u, v, background) end

return core
