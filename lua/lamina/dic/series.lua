-- Follows a grid of points through a series of pictures.
local advice = require "lamina.dic.advice"
local array = require "lamina.array"
local core = require "lamina.core.dic"
local options = require "lamina.options"
local stats = require "lamina.stats"

-- Each update adds its own noise to every later frame, so it waits until the reference has decayed:
-- the median correlation has fallen this far from its best, or this share of the points has failed.
local CORRELATION_DROP, POINTS_LOST = 0.03, 0.02
local OUTSIDE, OUT_OF_VIEW, CRACKED = 1, 8, 10 -- in dic.REASONS

---@class lamina.dic_options
---@field radius? integer of a subset, px; this and the next two follow from the speckle by default
---@field step? integer between points, px
---@field strain_radius? number of the strain window, in points
---@field shape? "affine"|"quadratic"
---@field subset? "square"|"circle" the square by default
---@field measure? "small"|"green_lagrange"
---@field roi? [integer, integer, integer, integer] x, y, width and height, px
---@field mask? lamina.array like the pictures, and not 0 on the specimen
---@field search? integer the largest shift to look for, px
---@field least_correlation? number 0.9 by default
---@field update? boolean whether a decayed reference is replaced; true by default

local RULES = {
  radius = { "count" },
  step = { "count" },
  strain_radius = { "nonnegative" },
  shape = { { "affine", "quadratic" }, "affine" },
  subset = { { "circle", "square" }, "square" },
  measure = { { "small", "green_lagrange" }, "small" },
  roi = { "table" },
  mask = { "array" },
  search = { "count" },
  least_correlation = { "fraction", 0.9 },
  update = { "boolean", true },
}

---Every array is [row, col] on the grid. Lengths are in pixels, with y down.
---@class lamina.dic_field
---@field x lamina.array in the first picture
---@field y lamina.array
---@field u lamina.array NaN where the point failed
---@field v lamina.array
---@field exx lamina.array also NaN where too few points are near
---@field eyy lamina.array
---@field exy lamina.array the tensor's shear
---@field correlation lamina.array zero-normalised, also for most failed points
---@field uncertainty lamina.array of the displacement, one standard deviation
---@field reason lamina.array 0, or an index into `dic.REASONS`
---@field links lamina.array for `dic.strain`
---@field valid integer points matched
---@field attempted integer points in the region
---@field updated boolean whether the reference was replaced for this frame
---@field settings table

---@class lamina.dic_frame
---@field match lamina.match
---@field field table
---@field correlation number the median
---@field image lamina.array

---@class lamina.dic_series
---@field settings table
---@field private tracker lamina.tracker
---@field private updates boolean
---@field private last? lamina.dic_frame the last frame that matched
---@field private best number median correlation against the present reference
---@field private x lamina.array
---@field private y lamina.array
local Series = {}
Series.__index = Series

---@private
---@param image lamina.array
---@return lamina.dic_frame
function Series:match(image)
  local match = self.tracker:match(image, self.last and self.last.match)
  local field = self.tracker:read(match) --[[@as table]]
  local matched = field.correlation:select(field.reason:eq(0))
  field.valid, field.attempted = #matched, math.tointeger(field.reason:ne(OUTSIDE):sum())
  return {
    match = match,
    field = field,
    correlation = #matched > 0 and stats.median(matched) or 0,
    image = image,
  }
end

---@private
---@param frame lamina.dic_frame
---@return boolean
function Series:has_decayed(frame)
  local last = self.last
  if not (self.updates and last) then return false end
  local now = frame.field.reason
  -- A new reference would hide a crack that grows slowly, and let subsets span it again.
  local failed = (last.field.reason:eq(0) * now:ne(0) * now:ne(OUT_OF_VIEW) * now:ne(CRACKED)):sum()
  return frame.correlation < self.best - CORRELATION_DROP or failed > POINTS_LOST * last.field.valid
end

---Tries the last frame as the reference. It stays only if it helps, which it does not where glare
---or a crack has spoilt the points.
---@private
---@param frame lamina.dic_frame
---@return lamina.dic_frame?
function Series:match_renewed(frame)
  local last = self.last --[[@as lamina.dic_frame]]
  self.tracker:update(last.match, last.image)
  self.last = nil
  local renewed = self:match(frame.image)
  local gained = (renewed.field.valid - frame.field.valid) / last.field.valid
  local clearer = renewed.correlation > frame.correlation + CORRELATION_DROP / 3
  if gained > POINTS_LOST / 2 or clearer and gained > -POINTS_LOST then
    last.match:close()
    frame.match:close()
    self.best = 0
    return renewed
  end
  renewed.match:close()
  self.tracker:revert()
  self.last = last
end

---@param field table
---@param settings table
local function add_strain(field, settings)
  local strain = core.strain(field.u, field.v, {
    step = settings.step,
    radius = settings.strain_radius,
    measure = settings.measure,
    links = field.links,
  })
  field.exx, field.eyy, field.exy = strain.exx, strain.eyy, strain.exy
end

---On the first frame that matches, no strain at all means that the settings leave none.
---@param field table
local function check_windows(field)
  if field.valid > 0 and not field.exx:isfinite():any() then
    local message =
      "every strain window has too few points: %d matched on a grid of %s, and the strain \z
        radius is %g; lower the step or the strain radius"
    error(
      message:format(
        field.valid,
        table.concat(field.u:shape(), " x "),
        field.settings.strain_radius
      ),
      0
    )
  end
end

---Finds the points in the next picture. Displacements are always from the first.
---@param image lamina.array [row, col] grey levels
---@return lamina.dic_field
function Series:next(image)
  if not array.is(image) then error("a picture is a [row, col] array; see lamina.io.image", 2) end
  if image:size() > 0 and image:min() == image:max() then
    error(("the deformed picture is blank or saturated: every pixel is %g"):format(image:min()), 2)
  end
  local frame = self:match(image)
  local renewed = self:has_decayed(frame) and self:match_renewed(frame)
  frame = renewed or frame
  local field = frame.field
  field.x, field.y, field.updated, field.settings =
    self.x, self.y, renewed and true or false, self.settings
  add_strain(field, self.settings)
  if not (self.last or renewed) then check_windows(field) end
  if field.valid > 0 then
    if self.last then self.last.match:close() end
    frame.image = self.updates and image:copy() or image -- the caller may fill it again
    self.last, self.best = frame, math.max(self.best, frame.correlation)
  end
  return field
end

---Releases the reference and the last match.
function Series:close()
  self.tracker:close()
  if self.last then self.last.match:close() end
  self.last = nil
end
Series.__close = Series.close

function Series:__tostring() return tostring(self.tracker) end

---What the user left open follows from the speckle, and from what the user did set.
---@param reference lamina.array
---@param o table
local function complete(reference, o)
  o.search = o.search or math.max(150, math.max(table.unpack(reference:shape())) // 8)
  o.radius = o.radius or advice.suggest(advice.assess_around(reference, o)).radius
  local suited = advice.for_subset(o.radius, o.step)
  o.step, o.strain_radius = suited.step, o.strain_radius or suited.strain_radius
end

---Starts to follow the points of a reference through a series of pictures.
---@param reference lamina.array [row, col] grey levels of the unloaded specimen
---@param given? lamina.dic_options
---@return lamina.dic_series
return function(reference, given)
  local o = options.read(given, RULES)
  if not array.is(reference) then
    error("a picture is a [row, col] array; see lamina.io.image", 2)
  end
  o.mask = o.mask and array.from(o.mask):ne(0)
  complete(reference, o)
  -- Refuses a bad window before the long work.
  core.strain({ { 0 } }, { { 0 } }, { step = o.step, radius = o.strain_radius })
  local tracker = core.tracker(reference, {
    radius = o.radius,
    step = o.step,
    search = o.search,
    shape = o.shape,
    subset = o.subset,
    least_correlation = o.least_correlation,
    roi = o.roi,
    mask = o.mask,
  })
  local left, top, columns, rows = tracker:grid()
  local grid = array.zeros { rows, columns }
  return setmetatable({
    tracker = tracker,
    updates = o.update,
    best = 0,
    x = grid + (left + o.step * array.range(0, columns - 1)),
    y = grid + (top + o.step * array.range(0, rows - 1)):reshape { -1, 1 },
    settings = {
      radius = o.radius,
      step = o.step,
      strain_radius = o.strain_radius,
      shape = o.shape,
      subset = o.subset,
      measure = o.measure,
    },
  }, Series)
end
