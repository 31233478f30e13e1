---@meta lamina.core.canvas

---How a shape or a text is drawn. Lengths are in points.
---@class lamina.pen
---@field colour integer 0xRRGGBB
---@field opacity? number
---@field width? number of a line or a dot
---@field dash? boolean
---@field size? number of text
---@field bold? boolean

---A rectangle of the page, whose y runs down.
---@alias lamina.box { left: number, top: number, right: number, bottom: number }

---Puts the value `low` at the page position `from`, and `high` at `to`.
---@class lamina.scale
---@field low number
---@field high number
---@field from number
---@field to number
---@field log? boolean

---@alias lamina.view { x: lamina.scale, y: lamina.scale }

---@alias lamina.plot_values lamina.array|number[]

---@class lamina.canvas
local Canvas = {}

---Confines later drawing to the box, or frees it without one.
---@param box? lamina.box
function Canvas:clip(box) end

---Joins page positions, given as x1, y1, x2, y2, ...
---@param pen lamina.pen
---@param points number[]
function Canvas:stroke(pen, points) end

---Fills the polygon of page positions x1, y1, x2, y2, ...
---@param pen lamina.pen
---@param points number[]
function Canvas:fill(pen, points) end

---Writes valid UTF-8 from a position on its baseline.
---@param pen lamina.pen
---@param text string
---@param x number
---@param y number
---@param upward? boolean
function Canvas:text(pen, text, x, y, upward) end

---Joins data points, leaving gaps at those that the view cannot show.
---@param pen lamina.pen
---@param view lamina.view
---@param x lamina.plot_values
---@param y lamina.plot_values
function Canvas:line(pen, view, x, y) end

---Draws a dot at each data point.
---@param pen lamina.pen
---@param view lamina.view
---@param x lamina.plot_values
---@param y lamina.plot_values
function Canvas:dots(pen, view, x, y) end

---Fills the area between two curves.
---@param pen lamina.pen
---@param view lamina.view
---@param x lamina.plot_values
---@param low lamina.plot_values
---@param high lamina.plot_values
function Canvas:band(pen, view, x, low, high) end

---Paints a grid of cells with colours that are spread evenly from `low` to `high`.
---@param view lamina.view
---@param values lamina.array|number[][]
---@param x_edges lamina.plot_values
---@param y_edges lamina.plot_values
---@param colours integer[]
---@param low number
---@param high number
---@param opacity? number
function Canvas:cells(view, values, x_edges, y_edges, colours, low, high, opacity) end

---The colours of a PNG that is not finished, as i32 `[row, col]` of 0xRRGGBB.
---@return lamina.array
function Canvas:pixels() end

---Ends the drawing and returns the bytes of the file. After that the canvas can only be closed.
---@return string
function Canvas:finish() end

---Frees the canvas.
function Canvas:close() end

---@class lamina.canvases
local canvas = {}

---Makes a white page, measured in points.
---@param format "png"|"svg"|"pdf"
---@param width number
---@param height number
---@return lamina.canvas
function canvas.new(format, width, height) end

---Returns the width of a text in points.
---@param pen lamina.pen
---@param text string
---@return number
function canvas.measure(pen, text) end

---Returns the least, the greatest and the least positive of the finite values.
---@param values lamina.plot_values
---@return number low, number high, number least_positive
function canvas.extent(values) end

---Tells whether a data point, or with `joined` a segment between two, falls in the box.
---@param box lamina.box
---@param view lamina.view
---@param x lamina.plot_values
---@param y lamina.plot_values
---@param joined? boolean
---@return boolean
function canvas.touches(box, view, x, y, joined) end

return canvas
