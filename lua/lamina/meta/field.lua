---@meta lamina.field

---A random field with one value for each element of a region.
---@class lamina.field
local Field = {}

---Random fields on meshes.
---@class lamina.fields
local field = {}

---With a = dx / length[1] and b = dy / length[2], the correlation is:
---@alias lamina.kernel
---| "squared_exponential" # exp(-a^2 - b^2)
---| "exponential" # exp(-|a| - |b|)
---| "radial_exponential" # exp(-sqrt(a^2 + b^2))

---@class lamina.kl_options
---@field mesh lamina.mesh
---@field length number|[number, number] mm, for both axes or for x and y
---@field region? string the whole mesh by default
---@field kernel? lamina.kernel "squared_exponential" by default
---@field variance? number the share of the variance to keep; 0.999 by default
---@field terms? integer how many terms to keep, in place of `variance`

---The Karhunen-Loeve expansion of the correlation between element centres.
---@param options lamina.kl_options
---@return lamina.field
function field.kl(options) end

---@class lamina.draw_options
---@field mean? number|number[]|lamina.array one for all samples, or one for each
---@field std? number|number[]|lamina.array one for all samples, or one for each
---@field count? integer samples; without it or a list, the result has no sample axis
---@field seed? integer 1 by default
---@field first? integer the number of the first sample; 1 by default

---Normal f32 values as [sample, member], with mean 0 and std 1 by default.
---@param options? lamina.draw_options
---@return lamina.array
function Field:gaussian(options) end

---Lognormal f32 values as [sample, member]. `mean` and `std` are required, and are those of the
---values, while the field's correlation is that of their logarithm.
---@param options lamina.draw_options
---@return lamina.array
function Field:lognormal(options) end

---How many terms are kept.
---@return integer
function Field:terms() end

---The share of the variance that the terms hold, before samples are rescaled to the whole of it.
---@return number
function Field:variance_kept() end

---The eigenvalues of the terms kept, falling. Those of all terms sum to the number of elements.
---@param count? integer at most so many; required of a large field that keeps every term
---@return lamina.array
function Field:eigenvalues(count) end

---Releases the field.
function Field:close() end

return field
