---@meta lamina.core.stats

local core = {}

---A sorted copy; an array of several axes is sorted along its last.
---@param values lamina.array|table
---@return lamina.array
function core.sort(values) end

---Quantiles by linear interpolation, of all values or along an axis; a list adds a first axis.
---@param values lamina.array|table
---@param p number|number[]|lamina.array from 0 to 1
---@param axis? integer
---@return any quantiles a number for one `p` over all values, otherwise an f64 array
function core.quantile(values, p, axis) end

---One histogram for each index of the first axis, as f64 `[sample, bin]`.
---@param values lamina.array|table
---@param options { bins: integer, range: number[], fold: boolean? }
---@return lamina.array
function core.histograms(values, options) end

---Places points on their lattice, or returns nil and the reason why they have none.
---@param x lamina.array|table
---@param y lamina.array|table
---@param values lamina.array|table
---@return lamina.array? columns
---@return lamina.array|string rows
---@return lamina.array nodes
function core.lattice(x, y, values) end

---The ROC curve of two classes' sorted scores.
---@param positives lamina.array
---@param negatives lamina.array
---@return lamina.array points rows of the false and true positive rates and the threshold
---@return number area
function core.roc(positives, negatives) end

---A copy with Gaussian noise added.
---@param x lamina.array
---@param std number
---@param seed integer
---@param sample integer
---@return lamina.array
function core.add_noise(x, std, seed, sample) end

---`(x - centre) / scale` along the last axis, in one pass.
---@param x lamina.array
---@param centre lamina.array
---@param scale lamina.array
---@return lamina.array f32 for f32, otherwise f64
function core.scale(x, centre, scale) end

return core
