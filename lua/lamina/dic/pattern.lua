-- Finds the speckled parts of a photograph and measures their pattern.
local array = require "lamina.array"
local core = require "lamina.core.camera"
local fail = require("lamina.errors").fail
local stats = require "lamina.stats"

local pattern = {}

local LEAST_SIDE = 16 -- samples across the smallest tile
local WELL_RESOLVED = 8 -- samples across the largest speckle that a tile measures without bias
local FULL_SCALES = { 1, 255, 1023, 4095, 16383, 65535 }

---@class lamina.pattern
---@field size number the speckles' diameter in pixels: the autocorrelation's width at half height
---@field coverage number the dark share
---@field contrast number the bright parts' mean less the dark parts', as a share of the full scale
---@field gradient number grey levels a pixel: the root mean square along one axis
---@field saturated number the share of the pixels that are at 0 or at the full scale

---Cameras of 10 to 14 bits write 16-bit files, so the levels tell more than the type does.
---@param picture lamina.array
---@param tiles lamina.tiles
---@return number
local function full_scale(picture, tiles)
  if picture:dtype() == "u8" then return 255 end
  local peak = tiles.peak:select(tiles.peak:isfinite()):max()
  -- Noise and interpolation carry a computed picture a little past its scale.
  local overshoot = picture:dtype():find "^f" and 1.5 or 1
  for _, scale in ipairs(FULL_SCALES) do
    if peak <= scale * overshoot then return scale end
  end
  return peak
end

---@param tiles lamina.tiles
---@param scale number
---@return lamina.array shares
local function saturation(tiles, scale)
  return tiles.at_zero + tiles.at_peak * tiles.peak:ge(0.999 * scale)
end

---The tiles that show more than noise, which is faint and differs from one pixel to the next.
---@param tiles lamina.tiles
---@param scale number
---@param spacing integer
---@return lamina.array mask
local function textured(tiles, scale, spacing)
  local coherent = tiles.coherence:gt(0.25) * tiles.deviation:gt(0.004 * scale)
  return spacing == 1 and coherent:maximum(tiles.deviation:gt(0.06 * scale)) or coherent
end

---The tiles of speckle, unless most of the texture is too coarse for them. Faint ones are left out:
---they show the grain of the grips or of the background.
---@param tiles lamina.tiles
---@param candidates lamina.array mask
---@return lamina.array? mask
local function speckled(tiles, candidates)
  local resolved = candidates * tiles.size:isfinite()
  local gradients = tiles.gradient:select(resolved)
  if gradients:sum() <= tiles.gradient:select(candidates):sum() / 5 then return nil end
  local typical = (gradients ^ 3):sum() / (gradients ^ 2):sum()
  local strong = resolved * tiles.gradient:ge(typical / 4)
  -- A tile that straddles the specimen's edge always reads too large.
  return strong * tiles.size:le(1.4 * stats.quantile(tiles.size:select(strong), 0.25))
end

---@param tiles lamina.tiles
---@param chosen lamina.array mask
---@param scale number
---@return lamina.pattern
local function summary(tiles, chosen, scale)
  return {
    size = stats.median(tiles.size:select(chosen)),
    coverage = tiles.coverage:select(chosen):mean(),
    contrast = stats.median(tiles.contrast:select(chosen)) / scale,
    gradient = stats.median(tiles.gradient:select(chosen)),
    saturated = saturation(tiles, scale):select(chosen):mean(),
  }
end

---@param tiles lamina.tiles
---@param scale number
local function refuse(tiles, scale)
  local white = (saturation(tiles, scale) - tiles.at_zero):select(tiles.peak:isfinite()):mean()
  if white > 0.5 then
    fail("the picture is saturated: %.0f%% of it is pure white, and no speckle shows", 100 * white)
  end
  fail "the picture is blank: no speckle shows in it, or the region holds too few speckles"
end

---@param values any
---@param what string
---@return lamina.array
local function to_plane(values, what)
  if type(values) == "table" then values = array.from(values) end
  if not array.is(values) then fail("the %s must be an array, got %s", what, type(values)) end
  if values:rank() ~= 2 then
    fail("the %s must be [row, col], got the shape %s", what, table.concat(values:shape(), " x "))
  end
  return values
end

---The rows and the columns of a rectangle, as `slice` takes them.
---@param picture lamina.array
---@param roi number[]
---@return integer[] rows
---@return integer[] columns
local function rectangle(picture, roi)
  local box = {}
  for i = 1, 4 do
    box[i] = math.type(roi[i]) and math.tointeger(roi[i])
    if not box[i] or #roi ~= 4 then fail "option 'roi' must be four integers: { x, y, w, h }" end
  end
  local x, y, width, height = table.unpack(box)
  if width < 1 or height < 1 then fail("the region is empty: %d x %d pixels", width, height) end
  if x < 0 or y < 0 or width > picture:size(2) - x or height > picture:size(1) - y then
    fail(
      "the region must lie in the picture, %d wide and %d high",
      picture:size(2),
      picture:size(1)
    )
  end
  return { y + 1, y + height }, { x + 1, x + width }
end

---Views of the picture and the mask that hold just the region, so that no tile is wasted.
---@param picture lamina.array
---@param region { mask: any, roi: number[]? }
---@return lamina.array picture
---@return lamina.array? mask
local function crop(picture, region)
  local rows, columns = {}, {}
  if region.roi then
    rows, columns = rectangle(picture, region.roi)
  end
  if not region.mask then return picture:slice(rows, columns) end
  local mask = to_plane(region.mask, "mask")
  local wanted, got = table.concat(picture:shape(), " x "), table.concat(mask:shape(), " x ")
  if wanted ~= got then fail("the mask must be %s like the picture, got %s", wanted, got) end
  picture, mask = picture:slice(rows, columns), mask:slice(rows, columns):ne(0)
  local down, across = mask:max(2):find(), mask:max(1):find()
  if #down == 0 then fail "the region is empty: the mask chooses no pixel" end
  rows, columns = { down[1], down[#down] }, { across[1], across[#across] }
  return picture:slice(rows, columns), mask:slice(rows, columns)
end

---Looks at ever coarser tiles until they are several speckles wide.
---@param photograph lamina.array|table
---@param region { mask: any, roi: number[]? }
---@return lamina.pattern
function pattern.measure(photograph, region)
  local picture, mask = crop(to_plane(photograph, "picture"), region)
  local side = math.min(picture:size(1), picture:size(2))
  if side < LEAST_SIDE then
    fail("the region must be at least %d pixels across, got %d", LEAST_SIDE, side)
  end
  local finest = core.texture(picture, mask, 1)
  if not finest.peak:isfinite():any() then fail "the region has too few pixels to assess" end
  local scale, spacing, found = full_scale(picture, finest), 1, nil
  while side // spacing >= LEAST_SIDE do
    local tiles = spacing == 1 and finest or core.texture(picture, mask, spacing)
    local chosen = speckled(tiles, textured(tiles, scale, spacing))
    if found and not chosen then break end
    found = chosen and summary(tiles, chosen, scale)
    if found and found.size <= WELL_RESOLVED * spacing then break end
    spacing = 2 * spacing
  end
  if not found then refuse(finest, scale) end
  return found --[[@as lamina.pattern]]
end

return pattern
