-- Arrays beside NumPy: arithmetic, reductions, layouts, random numbers and start-up.
local lamina = require "lamina"
local measure = require "bench.measure"

local array, stream = lamina.array, lamina.random.stream()
local ITEM_BYTES = { f32 = 4, f64 = 8 }

local function noise(shape, dtype) return stream:uniform(shape, 0.1, 3):astype(dtype) end

-- `passes` is how many vectors a task must read or write. Only light work is timed at every size.
local function on_vectors(count, dtype, all)
  local a, b = noise(count, dtype), noise(count, dtype) + 1
  local tasks = {
    { "add", function() return a + b end, passes = 3 },
    { "formula", function() return (a - 0.5) * b + 2 end },
    { "sum", function() return a:sum() end, passes = 1 },
    { "max", function() return a:max() end, passes = 1 },
  }
  if all then
    local mask, places = a:gt(1.5), stream:permutation(count)
    tasks = measure.joined(tasks, {
      { "divide", function() return a / b end, passes = 3 },
      { "exp", function() return a:exp() end },
      { "log", function() return a:log() end },
      { "sin", function() return a:sin() end },
      { "power", function() return a ^ b end },
      { "modulo", function() return a % 0.7 end },
      { "compare", function() return a:gt(1.5) end, passes = 1 + 1 / ITEM_BYTES[dtype] },
      { "where", function() return array.where(mask, a, b) end },
      { "select", function() return a:select(mask) end },
      { "take", function() return a:take(places) end },
      { "std", function() return a:std() end },
      { "argmax", function() return a:argmax() end, passes = 1 },
      { "cumsum", function() return a:cumsum() end, passes = 2 },
      { "concat", function() return array.concat { a, b } end, passes = 4 },
    })
  end
  for _, task in ipairs(tasks) do
    local in_place = task[1] == "formula" and count > 1e5
    task[1] = ("%s_%d_%s"):format(task[1], count, dtype)
    task.label = in_place and task[1] .. " (NumPy works in place)" or nil
    task.bytes = count > 1e4 and task.passes and task.passes * count * ITEM_BYTES[dtype] or nil
  end
  return tasks
end

local function on_frames()
  local frames = noise({ 50, 509, 641 }, "f32")
  local counts, frame, size = (frames * 9000):astype "u16", frames[1], frames:size()
  local mask, points = frames:gt(2.9), noise({ 300007, 3 }, "f64")
  local row, column, centre = frame[1], frame:slice({}, { 1, 1 }), points[1]
  local odd = frames:slice({}, { 1, -1, 2 }, { 1, -1, 2 })
  return {
    { "transpose_frame", function() return frame:transpose():copy() end, bytes = 8 * frame:size() },
    { "time_last", function() return frames:transpose({ 2, 3, 1 }):copy() end, bytes = 8 * size },
    { "every_other_pixel", function() return odd:copy() end },
    { "strided_add", function() return odd + odd end },
    { "flip", function() return frame:flip(2):copy() end },
    { "minus_frame", function() return frames - frame end, bytes = 8 * size },
    { "outer_sum", function() return column + row end },
    { "minus_centre", function() return points - centre end },
    { "u16_to_f32", function() return counts:astype "f32" end, bytes = 6 * size },
    { "f32_to_u8", function() return frames:astype "u8" end, bytes = 5 * size },
    { "compare_u16", function() return counts:gt(20000) end, bytes = 3 * size },
    { "max_u16", function() return counts:max() end, bytes = 2 * size },
    { "mean_frame_u16", function() return counts:mean(1) end, bytes = 2 * size },
    { "count_mask", function() return mask:sum() end, bytes = size },
    { "find", function() return mask:find() end },
    { "mean_axis_1", function() return frames:mean(1) end, bytes = 4 * size },
    { "mean_axis_2", function() return frames:mean(2) end, bytes = 4 * size },
    { "mean_axis_3", function() return frames:mean(3) end, bytes = 4 * size },
    { "max_axis_1", function() return frames:max(1) end, bytes = 4 * size },
    { "max_axis_3", function() return frames:max(3) end, bytes = 4 * size },
    { "std_axis_1", function() return frames:std(1) end },
    { "argmax_axis_1", function() return frames:argmax(1) end },
    { "argmax_axis_3", function() return frames:argmax(3) end },
    { "cumsum_axis_1", function() return frames:cumsum(1) end, bytes = 8 * size },
    { "mean_point", function() return points:mean(1) end },
    { "sum_coordinates", function() return points:sum(2) end },
    { "take_frames", function() return frames:take { 40, 3, 17 } end },
    { "ones", function() return array.ones { 509, 641 } end },
  }
end

local function others()
  local small, large, count = noise({ 7, 7 }, "f64"), noise({ 701, 701 }, "f32"), 1000003
  local start = measure.shell(arg[-1], "-e", "lamina.array.ones(1):close()")
  return {
    { "matmul_7_f64", function() return small:matmul(small) end },
    { "matmul_701_f32", function() return large:matmul(large) end, flops = 2 * 701 ^ 3 },
    { "item", function() return small:get(3, 4) end },
    { "slice", function() return small:slice({ 2, 5 }, 3) end },
    { "one_uniform", function() return stream:uniform() end },
    { "uniform", function() return stream:uniform(count) end },
    { "normal", function() return stream:normal(count) end },
    { "integers", function() return stream:integers(count, 1, 1000) end },
    { "permutation", function() return stream:permutation(count) end },
    { "start", function() os.execute(start) end },
  }
end

return function()
  local tasks = measure.joined(
    on_vectors(31, "f64"),
    on_vectors(1003, "f64", true),
    on_vectors(1000003, "f64", true),
    on_vectors(1000003, "f32", true),
    on_vectors(24000001, "f32"),
    on_frames(),
    others()
  )
  return measure.beside_peer { script = "basics_peer.py", tasks = tasks }
end
