---@meta lamina.core.image

local core = {}

---The least-squares polynomial surface of each frame, or the frame less that surface.
---@param frames lamina.array|table
---@param degree integer
---@param mask? lamina.array
---@param residual boolean
---@return lamina.array
function core.trend(frames, degree, mask, residual) end

---Rescales by the spread of each frame, of each pixel's curve or of all values.
---@param frames lamina.array|table
---@param by "frame"|"pixel"|"all"
---@param method "std"|"standard"|"range"
---@param floor number
---@return lamina.array
function core.normalise(frames, by, method, floor) end

---Smooths each frame with a Gaussian.
---@param frames lamina.array|table
---@param sigma number
---@return lamina.array
function core.gaussian(frames, sigma) end

---The median of the square round each pixel.
---@param frames lamina.array|table
---@param radius integer
---@return lamina.array
function core.median(frames, radius) end

---The mean of the marked pixels in each frame.
---@param sequence lamina.array|table
---@param mask lamina.array u8
---@return lamina.array
function core.area_curve(sequence, mask) end

---Pearson's coefficient of each pixel's curves in two sequences, as f32 `[row, col]`.
---@param a lamina.array|table
---@param b lamina.array|table
---@return lamina.array
function core.correlation(a, b) end

---Numbers the connected regions of a mask.
---@param mask lamina.array u8
---@param corners boolean whether pixels that meet at a corner are connected
---@param least integer
---@return lamina.array labels
---@return integer count
function core.label(mask, corners, least) end

---Numbers and describes them.
---@param mask lamina.array u8
---@param corners boolean
---@param least integer
---@return lamina.array labels
---@return lamina.region[] regions
function core.regions(mask, corners, least) end

---The closed polygons round the pixels above a level.
---@param values lamina.array|table
---@param level number
---@return lamina.contour[]
function core.contours(values, level) end

---Averages maps of thin and thick stripes over each thin one and each third of a thick one.
---@param maps lamina.array [map, row, col], NaN where there is no value
---@param position lamina.array [row], rising, in periods
---@param start lamina.array|number[] [map]: the position at which its first thin stripe begins
---@param share number of a period that a thin stripe takes
---@param pairs integer
---@return lamina.array means f32 [map, 4, pair, col]
function core.fold_stripes(maps, position, start, share, pairs) end

---The count, sum and sum of squares of the steps from thick to thin stripes, for starts that run
---through one period.
---@param maps lamina.array
---@param position lamina.array
---@param start lamina.array|number[]
---@param share number
---@param pairs integer
---@param phases integer
---@return lamina.array sums [map, phase, 3]
function core.stripe_steps(maps, position, start, share, pairs, phases) end

return core
