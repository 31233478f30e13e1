-- Every reader and writer, on small and large files that the peers wrote.
local lamina = require "lamina"
local mat = require "lamina.io.mat"
local measure = require "bench.measure"

local io = lamina.io

-- Where the two sides' work is not the plain one, or not the same.
local TOLD, GUARDED = "peer told the layout", "peer has no crash guard"
local NOTES = {
  strain_table = TOLD,
  strain_matrix = TOLD,
  thermal_text = TOLD,
  mat = GUARDED,
  mat_packed = GUARDED,
  hdf5 = GUARDED,
  hdf5_packed = GUARDED,
  tiff_stack = "peer checks one page",
  gmsh4_binary = "both find the boundary",
}

local function tasks_in(scratch)
  local tasks, loaded = {}, {}
  local function add(name, work) tasks[#tasks + 1] = { name, work, repeats = 5 } end
  local function reads(name, file, reader, options)
    add(name, function() return reader(scratch / file, options) end)
  end
  local function writes(name, target, write, source, load)
    add(name, function()
      loaded[name] = loaded[name] or load(scratch / source)
      write(scratch / target, loaded[name])
      os.remove(scratch / target)
    end)
  end
  local function runs(name, ...)
    local words = { ... }
    local function time() return (measure.command(table.unpack(words))) end
    tasks[#tasks + 1] = { name, time = function() return math.min(time(), time(), time()) end }
  end
  local function frames(path, options)
    local recording <close> = io.read(path, options)
    return recording:read()
  end
  local first, last = { time_axis = "first" }, { time_axis = "last" }

  reads("table", "table.csv", io.table)
  reads("table_19_digits", "exact.csv", io.table)
  reads("strain_table", "table.csv", io.read)
  reads("strain_matrix", "matrix.csv", io.read, { step = 0.37 })
  reads("thermal_text", "thermal.csv", frames)
  reads("npy", "stack.npy", lamina.array.load)
  reads("npy_i16", "counts.npy", frames, first)
  reads("npz", "stack.npz", frames, first)
  reads("npz_packed", "packed.npz", frames, first)
  reads("mat", "stack.mat", frames, last)
  reads("mat_packed", "packed.mat", frames, last)
  reads("hdf5", "stack.h5", frames, first)
  reads("hdf5_packed", "packed.h5", frames, first)
  reads("tiff_stack", "stack.tif", frames)
  reads("png", "grey.png", io.image)
  reads("png_colour", "colour.png", io.image)
  reads("jpeg", "grey.jpg", io.image)
  reads("bmp", "grey.bmp", io.image)
  reads("tiff", "deep.tif", io.image)
  reads("tiff_lzw", "lzw.tif", io.image)
  reads("gmsh2_text", "text2.msh", io.read)
  reads("gmsh4_text", "text4.msh", io.read)
  reads("gmsh4_binary", "binary4.msh", io.read)
  reads("abaqus", "deck.inp", io.read)

  local load, out = lamina.array.load, scratch / "out"
  writes(
    "write_csv",
    "out.csv",
    function(to, from) io.convert(from, to) end,
    "matrix.npy",
    tostring
  )
  writes("write_npy", "out.npy", function(to, a) a:save(to) end, "stack.npy", load)
  writes("write_mat", "out.mat", function(to, a) mat.save(to, { T = a }) end, "stack.npy", load)
  writes("write_tiff_stack", "out.tif", io.save_image, "stack.npy", load)
  writes("write_png", "out.png", io.save_image, "grey.png", io.image)
  writes("write_tiff", "out.tif", io.save_image, "deep.tif", io.image)
  writes("write_vtu", "out.vtu", io.save_vtu, "deck.inp", lamina.mesh.read)

  runs("info_table", "info", scratch / "table.csv")
  runs("info_hdf5", "info", scratch / "stack.h5")
  runs("convert_mat_npy", "convert", scratch / "stack.mat", out .. ".npy", "--time-axis", "last")
  runs("convert_npy_tif", "convert", scratch / "stack.npy", out .. ".tif")
  return tasks
end

local function of_size(size)
  local scratch <close> = measure.scratch()
  local tasks = tasks_in(scratch)
  for _, task in ipairs(tasks) do
    local note = NOTES[task[1]]
    task.label = ("%s, %s%s"):format(task[1], size, note and " (" .. note .. ")" or "")
  end
  local script = "files_peer.py " .. measure.shell(scratch.path, size)
  return measure.beside_peer { script = script, tasks = tasks }
end

---`lamina info` on a file and on one ten times as long.
local function growth(label, name, memory, write)
  local function run(scale)
    local scratch <close> = measure.scratch()
    write(scratch / name, scale)
    return measure.command("info", scratch / name)
  end
  return measure.growth { label, run = run, memory = memory }
end

local function write_table(path, scale)
  local points = lamina.random.stream():normal { 500 * scale, 701 } / 1000
  mat.save(path .. ".mat", { eyy = points })
  io.convert(path .. ".mat", path, { step = 0.37 })
end

local function write_pages(path, scale)
  io.save_image(path, lamina.array.ones({ 1000 * scale, 61, 83 }, "u16"))
end

return function()
  return measure.joined(
    of_size "small",
    of_size "large",
    growth("info of a table", "table.csv", 10, write_table),
    growth("info of TIFF pages", "pages.tif", 10, write_pages)
  )
end
