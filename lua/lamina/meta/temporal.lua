---@meta lamina.core.temporal

local temporal = {}

---Weighted sums of each pixel's curve: of its rise above the baseline, of the logarithm of that
---rise, or of the curve brought to mean 0 and deviation 1.
---@param frames lamina.array
---@param weights lamina.array [output, frame]
---@param form "rise"|"logarithm"|"standard"
---@param baseline? lamina.array [row, col]; the first frame by default
---@param floor? number the least rise under the logarithm
---@return lamina.array sums f32 [output, row, col]
function temporal.project(frames, weights, form, baseline, floor) end

---X X' W' for the standardised curves X `[frame, pixel]`, without those that miss a value.
---@param frames lamina.array
---@param weights lamina.array W [output, frame]
---@return lamina.array product f64 [frame, output]
function temporal.scatter(frames, weights) end

---Turns real and imaginary parts `[2, ...]` into amplitudes and angles, in place if they are f32.
---@param parts lamina.array
---@return lamina.array
function temporal.to_polar(parts) end

---The eigenvalues of a symmetric matrix, rising, and its eigenvectors, one a row.
---@param matrix lamina.array
---@return lamina.array values
---@return lamina.array vectors
function temporal.eigen(matrix) end

return temporal
