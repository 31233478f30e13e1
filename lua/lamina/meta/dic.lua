---@meta lamina.core.dic

local core = {}

---Where a tracker's points are in one picture.
---@class lamina.match
---@field close fun(self: lamina.match)

---A grid of material points, and the reference picture in which they are known.
---@class lamina.tracker
local Tracker = {}

---@return integer x of the first node
---@return integer y
---@return integer columns
---@return integer rows
function Tracker:grid() end

---@param image lamina.array
---@param earlier? lamina.match of a similar picture, as a first guess
---@return lamina.match
function Tracker:match(image, earlier) end

---@param match lamina.match
---@return table<"u"|"v"|"correlation"|"uncertainty"|"reason"|"links", lamina.array>
function Tracker:read(match) end

---Makes the matched picture the reference. Points that failed in it are lost.
---@param match lamina.match
---@param image lamina.array
function Tracker:update(match, image) end

---Undoes the last update.
function Tracker:revert() end

function Tracker:close() end

---@param reference lamina.array
---@param options table as `lamina.dic.series` completes them
---@return lamina.tracker
function core.tracker(reference, options) end

---@class lamina.strain_fit_options
---@field step number between nodes, in the unit of u and v
---@field radius number of the window, in nodes
---@field measure? "small"|"green_lagrange"
---@field links? lamina.array a field's own, so that no window spans a crack

---Strain by a plane fitted to the displacements round each node. The shear is the tensor's.
---@param u lamina.array [row, col], NaN where missing
---@param v lamina.array
---@param options lamina.strain_fit_options
---@return { exx: lamina.array, eyy: lamina.array, exy: lamina.array }
function core.strain(u, v, options) end

return core
