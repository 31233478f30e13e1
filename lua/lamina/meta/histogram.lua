---@meta lamina.histogram

---@class lamina.histogram_options
---@field bins integer how many equal bins, from 1 to 1,048,576
---@field range number[] the lowest and the highest edge

---Counts of values in equal bins. A bin holds its lower edge, and the last also its upper one.
---@class lamina.histogram
local Histogram = {}

---Counts the values, each with its weight or with 1.
---@param values lamina.array|table|number
---@param weights? lamina.array|table|number of the values' shape; finite and not negative
---@return lamina.histogram self
function Histogram:add(values, weights) end

---Adds the counts of a histogram with the same bins.
---@param other lamina.histogram
---@return lamina.histogram self
function Histogram:merge(other) end

---Sets every count to 0.
---@return lamina.histogram self
function Histogram:reset() end

---The count of each bin, as f64; `fold` adds the underflow and the overflow to the end bins.
---@param options? { fold: boolean? }
---@return lamina.array
function Histogram:counts(options) end

---The edges of the bins, one more than there are bins.
---@return lamina.array
function Histogram:edges() end

---The middle of each bin.
---@return lamina.array
function Histogram:centres() end

---The counts, scaled so that they integrate to 1 over the range.
---@return lamina.array
function Histogram:density() end

---The count of values below the range.
---@return number
function Histogram:underflow() end

---The count of values above the range.
---@return number
function Histogram:overflow() end

---The count of NaNs.
---@return number
function Histogram:nans() end

---The count of all values but the NaNs, in the range or outside it.
---@return number
function Histogram:total() end

---The value below which the fraction `p` of the total lies, taking each bin as evenly filled.
---@param p number
---@return number
function Histogram:quantile(p) end

---Frees the histogram at once.
function Histogram:close() end

---Makes an empty histogram.
---@param options lamina.histogram_options
---@return lamina.histogram
local function histogram(options) end

return histogram
