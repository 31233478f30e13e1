-- Tells which strain maps show one specimen at several loads, and merges those.
local array = require "lamina.array"
local image = require "lamina.image"

local SPACING_TOLERANCE = 0.03 -- coordinates may be those under load
-- In pitches. Finer scales have more independent values, and coarser ones less noise.
local SCALES = { { lag = 0.5, blur = 0.2 }, { lag = 1.5, blur = 0.6 }, { lag = 3, blur = 1 } }
local LEAST_CORRELATION, LEAST_SIGMAS = 0.2, 4.5
local LEAST_LINES, MOST_LINES = 4, 150

local load_steps = {}

---A map, and how many lines its first row and column lie after those of its specimen's first map.
---@alias lamina.load_step { map: lamina.strain_map, row: integer, column: integer }

---The lines that two axes share, as ranges of the first and of the second.
---@param first integer how many lines it has
---@param second integer
---@param offset integer
---@return integer[], integer[]
local function shared(first, second, offset)
  local from, to = math.max(1, 1 + offset), math.min(first, second + offset)
  return { from, to }, { from - offset, to - offset }
end

---The offsets at which two axes may hold the same points: by their coordinates or, after a rigid
---shift, by either end. Each may have lost lines at its border.
---@param first lamina.array
---@param second lamina.array
---@return integer[]
local function offsets(first, second)
  local found, tried = {}, {}
  local by_place = second[1] >= first[1] and (first - second[1]):abs():argmin() - 1
    or 1 - (second - first[1]):abs():argmin()
  for _, offset in ipairs { by_place, 0, #first - #second } do
    local a, b = shared(#first, #second, offset)
    local count = a[2] - a[1] + 1
    if not tried[offset] and count >= math.max(LEAST_LINES, #first / 2, #second / 2) then
      local along = first:slice(a) - first[a[1]]
      local drift = (second:slice(b) - second[b[1]] - along):abs():max()
      found[#found + 1] = drift < SPACING_TOLERANCE * along[count] and offset or nil
    end
    tried[offset] = true
  end
  return found
end

---Differences along the layers, which hold neither the layers nor a slow trend. They are squashed,
---so that no single soft spot decides a correlation, and are 0 in holes.
---@param map lamina.strain_map
---@param scale { lag: number, blur: number }
---@param pitch number mm
---@return lamina.array [row, col]
local function texture(map, scale, pitch)
  local columns = #map.x
  local per_pitch = math.min(pitch * (columns - 1) / (map.x[columns] - map.x[1]), columns / 8)
  local lag = math.max(1, math.floor(scale.lag * per_pitch + 0.5))
  local change = map.values:slice({}, { 1 + lag, -1 }) - map.values:slice({}, { 1, -1 - lag })
  change = image.gaussian(change, { sigma = math.min(scale.blur * per_pitch, MOST_LINES) })
  local known = change:isfinite()
  local zeroed = array.where(known, change, 0)
  zeroed = (zeroed - (zeroed:sum(2) / known:sum(2):maximum(1)):reshape { -1, 1 }) * known
  local squashed = array.zeros(map.values:shape(), "f32")
  squashed:slice({}, { 1, -1 - lag }):assign((zeroed * (known:sum() / zeroed:abs():sum())):tanh())
  return squashed
end

---How many rows count as one, in the correlation of two unrelated textures (Bartlett's formula).
---@param a lamina.array
---@param b lamina.array
---@return number
local function redundancy(a, b)
  local function covariance(values, lag)
    return (values:slice { 1 + lag, -1 } * values:slice { 1, -1 - lag }):sum()
  end
  local sum = 0
  for lag = 1, #a - 1 do
    sum = sum + covariance(a, lag) * covariance(b, lag)
  end
  return 1 + 2 * math.max(sum, 0) / (covariance(a, 0) * covariance(b, 0))
end

---Whether two textures correlate far better than chance allows.
---@param a lamina.array
---@param b lamina.array
---@return boolean
local function agree(a, b)
  local rows, columns = { 1, -1, #a // MOST_LINES + 1 }, { 1, -1, a:size(2) // MOST_LINES + 1 }
  a, b = a:slice(rows, columns):copy(), b:slice(rows, columns):copy()
  local correlation = (a * b):sum() / math.sqrt((a * a):sum() * (b * b):sum())
  if correlation ~= correlation or correlation < LEAST_CORRELATION then return false end
  local points = (a * b):ne(0):sum()
  local independent = points / redundancy(a, b) / redundancy(a:transpose(), b:transpose())
  local fisher = math.log((1 + correlation) / math.max(1 - correlation, 1e-9)) / 2
  return fisher * math.sqrt(math.max(independent - 3, 0)) > LEAST_SIGMAS
end

---@param first lamina.strain_map
---@param map lamina.strain_map
---@param texture_of fun(map: lamina.strain_map, scale: table): lamina.array
---@return lamina.load_step? step if `map` shows the specimen of `first`
local function match(first, map, texture_of)
  if map.series and map.series == first.series then return { map = map, row = 0, column = 0 } end
  for _, row in ipairs(offsets(first.y, map.y)) do
    local rows, own_rows = shared(#first.y, #map.y, row)
    for _, column in ipairs(offsets(first.x, map.x)) do
      local columns, own_columns = shared(#first.x, #map.x, column)
      for _, scale in ipairs(SCALES) do
        local theirs = texture_of(first, scale):slice(rows, columns)
        if agree(theirs, texture_of(map, scale):slice(own_rows, own_columns)) then
          return { map = map, row = row, column = column }
        end
      end
    end
  end
end

---Sorts maps by specimen, in the order in which the specimens first appear. Each specimen's steps
---begin with its highest stress, whose map is the clearest to compare with.
---@param maps lamina.strain_map[] with the load along y
---@param pitch number mm
---@return lamina.load_step[][]
function load_steps.group(maps, pitch)
  local place, textures, groups = {}, {}, {}
  for i, map in ipairs(maps) do
    place[map], textures[map] = i, {}
  end
  local function texture_of(map, scale)
    textures[map][scale] = textures[map][scale] or texture(map, scale, pitch)
    return textures[map][scale]
  end
  local sorted = table.move(maps, 1, #maps, 1, {})
  table.sort(sorted, function(a, b)
    if a.stress ~= b.stress then return a.stress > b.stress end
    return place[a] < place[b]
  end)
  for _, map in ipairs(sorted) do
    local home, step = {}, nil
    for _, group in ipairs(groups) do
      step = match(group[1].map, map, texture_of)
      if step then
        home = group
        break
      end
    end
    if not step then groups[#groups + 1] = home end
    home[#home + 1] = step or { map = map, row = 0, column = 0 }
    place[home] = math.min(place[home] or math.huge, place[map])
  end
  table.sort(groups, function(a, b) return place[a] < place[b] end)
  return groups
end

---@param step lamina.load_step
---@param first lamina.strain_map
---@return lamina.array values on the grid of `first`
local function placed(step, first)
  local rows, own_rows = shared(#first.y, #step.map.y, step.row)
  local columns, own_columns = shared(#first.x, #step.map.x, step.column)
  local values = array.full(first.values:shape(), 0 / 0)
  values:slice(rows, columns):assign(step.map.values:slice(own_rows, own_columns))
  return values
end

---The least-squares line of strain on stress through the origin, read at the highest stress. A
---point that some step lacks is a hole, so that all points have the same noise.
---@param steps lamina.load_step[] as from `group`
---@return lamina.strain_grid grid
---@return number noise_gain the merged noise over that of one step
---@return number nonlinearity the largest relative departure of a step's mean strain over stress
function load_steps.merge(steps)
  local first = steps[1].map
  if #steps == 1 then return first, 1, 0 end
  local stresses, all = array.zeros { #steps }, {}
  for i, step in ipairs(steps) do
    stresses[i], all[i] = step.map.stress, placed(step, first)
  end
  local weights = stresses * (first.stress / (stresses ^ 2):sum())
  local merged = all[1] * weights[1]
  for i = 2, #steps do
    merged = merged + all[i] * weights[i]
  end
  local valid, nonlinearity = merged:isfinite(), 0
  local compliance = merged:select(valid):sum() / first.stress
  for i, values in ipairs(all) do
    local departure = values:select(valid):sum() / stresses[i] / compliance - 1
    nonlinearity = math.max(nonlinearity, math.abs(departure))
  end
  -- Half of a map's variance comes from the reference photograph, which all steps share.
  local noise_gain = math.sqrt(((weights ^ 2):sum() + weights:sum() ^ 2) / 2)
  return { x = first.x, y = first.y, values = merged }, noise_gain, nonlinearity
end

return load_steps
