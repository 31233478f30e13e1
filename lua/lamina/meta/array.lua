---@meta lamina.array

---@alias lamina.dtype "f32"|"f64"|"i32"|"u16"|"u8"
---@alias lamina.shape integer[]|integer
---@alias lamina.array_like lamina.array|table an array, or nested tables of numbers
---@alias lamina.operand lamina.array|table|number

---An array of 1 to 6 axes. `a[i]` is a number for a vector, and otherwise a view.
---@class lamina.array
---@field [integer] any
---@operator len: integer
---@operator unm: lamina.array
---@operator add(lamina.operand): lamina.array
---@operator sub(lamina.operand): lamina.array
---@operator mul(lamina.operand): lamina.array
---@operator div(lamina.operand): lamina.array
---@operator pow(lamina.operand): lamina.array
---@operator mod(lamina.operand): lamina.array
local Array = {}

---Makes, joins and loads arrays.
---@class lamina.arrays
local array = {}

---A new array with the items of nested tables or of another array.
---@param items lamina.array_like
---@param dtype? lamina.dtype by default f64, or the type of the array given
---@return lamina.array
function array.from(items, dtype) end

---An array of zeros.
---@param shape lamina.shape
---@param dtype? lamina.dtype f64 by default
---@return lamina.array
function array.zeros(shape, dtype) end

---An array of ones.
---@param shape lamina.shape
---@param dtype? lamina.dtype f64 by default
---@return lamina.array
function array.ones(shape, dtype) end

---An array of one value.
---@param shape lamina.shape
---@param value number
---@param dtype? lamina.dtype f64 by default
---@return lamina.array
function array.full(shape, value, dtype) end

---The values of a numeric `for` loop, `last` included.
---@param first number
---@param last number
---@param step? number 1 by default
---@return lamina.array
function array.range(first, last, step) end

---Evenly spaced values, both ends included.
---@param first number
---@param last number
---@param count integer
---@return lamina.array
function array.linspace(first, last, count) end

---Joins arrays along an axis that they have.
---@param list lamina.array_like[]
---@param axis? integer 1 by default
---@return lamina.array
function array.concat(list, axis) end

---Joins arrays of one shape along a new first axis.
---@param list lamina.array_like[]
---@return lamina.array
function array.stack(list) end

---Items of `yes` where the mask is not zero, and of `no` elsewhere.
---@param mask lamina.array_like
---@param yes lamina.operand
---@param no lamina.operand
---@return lamina.array
function array.where(mask, yes, no) end

---Whether the value is an array.
---@param value any
---@return boolean
function array.is(value) end

---Reads a .npy file into a type that holds its items exactly.
---@param path string
---@return lamina.array
function array.load(path) end

---A stack of equal arrays that grows on disk.
---@class lamina.spool
local Spool = {}

---Adds an array of the first one's type and shape.
---@param part lamina.array
function Spool:append(part) end

---Writes the arrays as one .npy file, along a new first axis.
---@param path string
function Spool:save(path) end

---Frees the room on disk.
function Spool:close() end

---Starts an empty spool that takes its room in the folder.
---@param folder string
---@return lamina.spool
function array.spool(folder) end

---Writes a .npy file.
---@param path string
function Array:save(path) end

---The size of each axis.
---@return integer[]
function Array:shape() end

---The size of one axis, or the count of all items.
---@param axis? integer
---@return integer
function Array:size(axis) end

---The count of axes.
---@return integer
function Array:rank() end

---The type of the items.
---@return lamina.dtype
function Array:dtype() end

---The item at one index per axis.
---@param ... integer
---@return number
function Array:get(...) end

---Writes one item: one index per axis, then the value.
---@param ... number
function Array:set(...) end

---A view, by an index or a `{first, last, step}` for each leading axis;
---a number if no axis is left.
---@param ... integer|integer[] negative positions count from the end, and `{}` is the whole axis
---@return any
function Array:slice(...) end

---The same items in another shape: a view where the layout allows, else a copy.
---@param shape lamina.shape one size may be -1
---@return lamina.array
function Array:reshape(shape) end

---The items as a vector, last axis fastest: a view where the layout allows, else a copy.
---@return lamina.array
function Array:flatten() end

---A view with the axes in another order.
---@param axes? integer[] reversed by default
---@return lamina.array
function Array:transpose(axes) end

---A view with one axis reversed.
---@param axis? integer 1 by default
---@return lamina.array
function Array:flip(axis) end

---A contiguous copy.
---@return lamina.array
function Array:copy() end

---A copy in another type; conversion to integers rounds and saturates, and NaN gives 0.
---@param dtype lamina.dtype
---@return lamina.array
function Array:astype(dtype) end

---Writes one value to every item.
---@param value number
---@return lamina.array self
function Array:fill(value) end

---Overwrites the items, broadcasting the source, which may overlap them.
---@param source lamina.operand
---@return lamina.array self
function Array:assign(source) end

---A copy of the parts at the given positions along an axis.
---@param indices lamina.array_like
---@param axis? integer 1 by default
---@return lamina.array
function Array:take(indices, axis) end

---A vector of the items where a mask of the same shape is not zero.
---@param mask lamina.array_like
---@return lamina.array
function Array:select(mask) end

---The positions of the non-zero items in the flattened array, as i32.
---@return lamina.array
function Array:find() end

---The items as nested tables.
---@return table
function Array:totable() end

---The items' bytes in the machine's order, last axis fastest.
---@return string
function Array:bytes() end

---Whether shapes and values agree; NaN equals nothing.
---@param other lamina.array_like
---@return boolean
function Array:equals(other) end

---Lets go of the storage; other views of it stay usable.
function Array:close() end

---The absolute value of each item.
---@return lamina.array
function Array:abs() end

---The square root of each item.
---@return lamina.array
function Array:sqrt() end

---The exponential of each item.
---@return lamina.array
function Array:exp() end

---The natural logarithm of each item.
---@return lamina.array
function Array:log() end

---The sine of each item.
---@return lamina.array
function Array:sin() end

---The cosine of each item.
---@return lamina.array
function Array:cos() end

---The hyperbolic tangent of each item.
---@return lamina.array
function Array:tanh() end

---The floor of each item.
---@return lamina.array
function Array:floor() end

---The ceiling of each item.
---@return lamina.array
function Array:ceil() end

---Each item rounded to a whole number, halves to the even one.
---@return lamina.array
function Array:round() end

---Each item, limited to a range.
---@param low lamina.operand
---@param high lamina.operand
---@return lamina.array
function Array:clip(low, high) end

---The smaller of each pair of items.
---@param other lamina.operand
---@return lamina.array
function Array:minimum(other) end

---The larger of each pair of items.
---@param other lamina.operand
---@return lamina.array
function Array:maximum(other) end

---A u8 mask of `self < other`.
---@param other lamina.operand
---@return lamina.array
function Array:lt(other) end

---A u8 mask of `self <= other`.
---@param other lamina.operand
---@return lamina.array
function Array:le(other) end

---A u8 mask of `self > other`.
---@param other lamina.operand
---@return lamina.array
function Array:gt(other) end

---A u8 mask of `self >= other`.
---@param other lamina.operand
---@return lamina.array
function Array:ge(other) end

---A u8 mask of `self == other`.
---@param other lamina.operand
---@return lamina.array
function Array:eq(other) end

---A u8 mask of `self ~= other`.
---@param other lamina.operand
---@return lamina.array
function Array:ne(other) end

---A u8 mask of the items that are NaN.
---@return lamina.array
function Array:isnan() end

---A u8 mask of the items that are neither NaN nor infinite.
---@return lamina.array
function Array:isfinite() end

---The sum of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:sum() end

---The mean of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:mean() end

---The variance, dividing by the count, of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:var() end

---The standard deviation, dividing by the count, of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:std() end

---The least of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:min() end

---The greatest of all items, or along an axis.
---@return number
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:max() end

---The position of the first least of all items, or along an axis.
---@return integer
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:argmin() end

---The position of the first greatest of all items, or along an axis.
---@return integer
---@overload fun(self: lamina.array, axis: integer): lamina.array
function Array:argmax() end

---Whether some item is not zero.
---@return boolean
function Array:any() end

---Whether no item is zero.
---@return boolean
function Array:all() end

---Running sums along an axis, or of the flattened array.
---@param axis? integer
---@return lamina.array
function Array:cumsum(axis) end

---The product of matrices or vectors; a number for two vectors.
---@param other lamina.array_like
---@return any
function Array:matmul(other) end

return array
