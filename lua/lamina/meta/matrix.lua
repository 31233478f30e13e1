---@meta lamina.core.matrix

local core = {}

---`rows` is the height of a frame, where a header states it.
---@alias lamina.matrix_style { separator: string?, decimal: string?, rows: integer? }

---Reads the frames of a text file.
---@param path string
---@param style? lamina.matrix_style
---@return lamina.array frames f32 `[frame, row, col]`
---@return lamina.array numbers of the frames, from labels such as "Frame 7"; NaN without one
---@return lamina.array rests of each frame but the first: bytes from its titles to the file's end
function core.read(path, style) end

---Reads files of one frame each, on every thread.
---@param paths string[]
---@param rows integer
---@param columns integer
---@param style? lamina.matrix_style
---@return lamina.array frames f32 `[frame, row, col]`
function core.read_files(paths, rows, columns, style) end

return core
