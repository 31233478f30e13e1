local array = require "lamina.array"
local lamina_io = require "lamina.io"
local mat = require "lamina.io.mat"
local shell = require "spec.support.shell"
local support = require "spec.support"

local read, near = lamina_io.read, support.assert_near

-- spec/containers/make.py says what these files hold.
local function sample(name) return "spec/containers/" .. name end

local function bytes_of(name)
  local file <close> = assert(io.open(sample(name), "rb"))
  return file:read "a"
end

local TIMES = array.from { 0, 0.5, 1, 1.5, 2.5, 3, 3.5 }
local FRAMES = array.range(0, 600, 100):reshape { 7, 1, 1 }
  + array.range(0, 20, 10):reshape { 3, 1 }
  + array.range(0, 3)

local function assert_frames(expected, recording)
  assert.same(expected:shape(), { recording.frames, recording.rows, recording.columns })
  near(expected:slice { 3, 5 }, recording:read(3, 5), 1e-4)
  near(expected, recording:read(), 1e-4)
end

describe("gzip chunks", function()
  it("give any range along any axis, though the array's edges cut them", function()
    local file <close> = require("lamina.io.containers").variables(sample "chunks.h5")
    assert.equal(12, #file.variables)
    for _, variable in ipairs(file.variables) do
      near(FRAMES, file:read(variable.name), 0)
      near(FRAMES:slice { 3, 7 }, file:read(variable.name, 1, 3, 7, "f32"), 0)
      near(FRAMES:slice({}, { 2, 3 }), file:read(variable.name, 2, 2, 3, "f64"), 0)
      near(FRAMES:slice({}, {}, { 4, 4 }), file:read(variable.name, 3, 4, 4, "i32"), 0)
    end
  end)
end)

describe("the process that reads small containers", function()
  local function first_item(path)
    local file <close> = require("lamina.io.containers").variables(path)
    return file.variables[1].name, file:read(file.variables[1].name):flatten()[1]
  end

  it("sees a file anew each time, also after a failure and after it has gone", function()
    local scratch <close> = shell.scratch()
    local path = scratch:path "again.mat"
    for round = 1, 250 do
      mat.save(path, { ["v" .. round] = array.full({ 2, 2 }, round) })
      assert.same({ "v" .. round, round }, { first_item(path) })
      if round == 3 then os.execute "sleep 0.1" end
      if round == 5 then
        scratch:write("again.mat", bytes_of("v6.mat"):sub(1, 300))
        assert.error_matches(function() first_item(path) end, "cut short")
      end
    end
  end)

  it("follows a change of folder", function()
    local lfs = require "lfs"
    local home, expected = assert(lfs.currentdir()), { first_item(sample "chunks.h5") }
    lfs.chdir(sample "")
    local found = { pcall(first_item, "chunks.h5") }
    lfs.chdir(home)
    assert.same({ true, table.unpack(expected) }, found)
  end)
end)

describe("a recording in a container", function()
  it("comes from a .npy file in any order of axes and bytes", function()
    local scratch <close> = shell.scratch()
    local path = scratch:path "frames.npy"
    FRAMES:save(path)
    assert_frames(FRAMES + 273.15, read(path, { unit = "C" }))
    assert.equal("unknown", read(path).unit)
    FRAMES:transpose({ 2, 3, 1 }):save(path)
    assert_frames(FRAMES, read(path, { time_axis = "last" }))
    local columns <close> = read(sample "columns.npy", { rate = 5 })
    assert_frames(FRAMES, columns)
    assert.same({ "counts", 5 }, { columns.unit, columns.rate })
  end)

  it("is the same when its frames come last and are read ahead", function()
    local scratch <close> = shell.scratch()
    FRAMES:transpose({ 2, 3, 1 }):astype("u16"):save(scratch:path "last.npy")
    local recording <close> = read(scratch:path "last.npy", { time_axis = "last" })
    for _, range in ipairs { { 1, 2 }, { 3, 3 }, { 4, 6 }, { 4, 4 }, { 2, 5 }, { 6, 7 } } do
      local frames = recording:read(table.unpack(range))
      near(FRAMES:slice(range), frames, 0)
      frames:fill(0)
    end
  end)

  it("is the only stack of an archive, with the rate beside it", function()
    local recording <close> = read(sample "stored.npz")
    assert_frames(FRAMES, recording)
    assert.same({ "NumPy .npz", 25 }, { recording.format, recording.rate })
  end)

  for name, field in pairs {
    ["packed.npz"] = "hot",
    ["v6.mat"] = false,
    ["v7.mat"] = "run.T",
    ["v73.mat"] = "T",
  } do
    it("takes its time axis from the time vector in " .. name, function()
      local recording <close> = read(sample(name), { field = field or nil })
      assert_frames(FRAMES, recording)
      near(TIMES, recording.times, 0)
      assert.equal(2, recording.rate)
    end)
  end

  it("has the units that HDF5 attributes state", function()
    local recording <close> = read(sample "plain.h5")
    assert_frames(FRAMES + 273.15, recording)
    near(TIMES, recording.times, 1e-12)
  end)

  it("goes through PyThermoNDT's table", function()
    local recording <close> = read(sample "thermondt.h5")
    assert_frames(FRAMES / 8 + 290, recording)
    assert.same({ "PyThermoNDT HDF5", "K" }, { recording.format, recording.unit })
  end)

  it("streams in less memory than it takes", function()
    local scratch <close> = shell.scratch()
    local runtime = require "lamina.runtime"
    array.ones({ 400, 50, 60 }, "f32"):save(scratch:path "long.npy")
    mat.save(scratch:path "long.mat", { T = array.ones({ 50, 60, 400 }, "f32") })
    local matlab <close> = read(scratch:path "long.mat", { time_axis = "last" })
    support.with(runtime.memory_limit, support.settled_memory() + (1 << 20), function()
      assert.equal(3000, read(scratch:path "long.npy"):read(400, 400):sum())
      assert.equal(3000, matlab:read(400, 400):sum())
    end)
  end)

  it("asks for what the file leaves open, and refuses what it cannot give", function()
    local scratch <close> = shell.scratch()
    local path, plain = scratch:path "last.npy", sample "plain.h5"
    array.zeros({ 6, 8, 40 }):save(path)
    assert.equal(6, read(path, { describe = true }).frames)
    local function values(field) return read(plain, { field = field }):read() end
    support.assert_refusals {
      { "either end of array %(6 x 8 x 40%) .* pass time_axis", read, path },
      { "holds hot %(3 x 4 x 7%), cold %(3 x 4 x 7%); pass field", read, sample "packed.npz" },
      { "holds no array 'warm', but hot", read, sample "packed.npz", { field = "warm" } },
      { "run/by is text", read, sample "v7.mat", { field = "by" } },
      { "states the unit C, but option 'unit' is K", read, plain, { unit = "K" } },
      { "is K, C or F, got 'percent'", read, plain, { unit = "percent" } },
      { "'frame' is for the data_dic_save of Ncorr", read, plain, { frame = 1 } },
      { "holds no array 'linked'", values, "linked" },
      { "'outside' is stored in other files", values, "outside" },
      { "'unwritten' are lost, or were never written", values, "unwritten" },
      { "compressed with the plug%-in 'lzf'", values, "lzf" },
    }
  end)
end)

describe("io.variables", function()
  for _, name in ipairs { "v6.mat", "v7.mat", "v73.mat" } do
    it("shows " .. name .. " as MATLAB does", function()
      local file <close> = lamina_io.variables(sample(name))
      assert.equal(6, #file.variables)
      assert.same({ 3, 4, 7 }, file:find("run/T").shape)
      assert.same({ { 10, 11, 12, 13 } }, file:read("mask", 1, 2, 2):totable())
      assert.same({ "me", 2 }, { file:text "run/by", file:number "set/gain/2" })
      assert.error_matches(function() file:read("mask", 1, 2, 4) end, "outside")
    end)
  end
end)

describe("mat.save", function()
  it("keeps shapes, types and values, and the frames first", function()
    local scratch <close> = shell.scratch()
    local path = scratch:path "saved.mat"
    mat.save(path, { frames = FRAMES:astype "u16", row = { 1, 2, 3 }, rate = 30 })
    local recording <close> = read(path)
    assert_frames(FRAMES, recording)
    assert.same({ "counts", 30 }, { recording.unit, recording.rate })
    assert.same({ { 1, 2, 3 } }, lamina_io.variables(path):read("row"):totable())
    assert.error_matches(function() mat.save(path, { ["2d"] = 1 }) end, "'2d' is not a name")
  end)
end)

describe("a strain field in a container", function()
  it("is a matrix with a step or with vectors of places", function()
    local scratch <close> = shell.scratch()
    local eyy = array.from { { 1, 2, 3 }, { 4, 5, 6 } }
    eyy:save(scratch:path "map.npy")
    local grid = read(scratch:path "map.npy", { unit = "percent", step = 0.5 }):grid()
    near(eyy / 100, grid.values, 1e-15)
    near(array.from { 0, 0.5, 1 }, grid.x, 1e-15)
    mat.save(scratch:path "map.mat", { eyy = eyy / 100, v = eyy, x = { 2, 4, 6 }, y = { 1, 3 } })
    near(array.from { 1, 3 }, read(scratch:path "map.mat"):grid().y, 1e-15)
    support.assert_refusals {
      { "pass step", read, scratch:path "map.npy", { unit = "percent" } },
      { "pass unit", read, scratch:path "map.npy", { step = 1 } },
    }
  end)

  it("is a frame of Ncorr's, in mm and without its zeros", function()
    local field = read(sample "ncorr.mat", { frame = 2 })
    assert.same(
      { "Ncorr", "mm", 63, 9 },
      { field.format, field.length_unit, #field.x, field.skipped }
    )
    assert.near(4 * 0.0125, field.x:min(), 1e-12)
    assert.near(32 * 0.0125, field.y:max(), 1e-12)
    near(field.y / 0.0125 * 1e-5 + 0.02, field.eyy, 1e-12)
    near(field.y * 0.02, field.v, 1e-12)
    assert.near(-0.003, read(sample "ncorr.mat", { frame = 1 }).exx:mean(), 1e-12)
    assert.equal(2, read(sample "ncorr.mat", { describe = true }).details.frame)
    support.assert_refusals {
      { "holds 2 frames; pass frame", read, sample "ncorr.mat" },
      { "has no frame 3, only 2", read, sample "ncorr.mat", { frame = 3 } },
    }
  end)

  it("follows from Ncorr's displacements where its strains are empty", function()
    local field = read(sample "ncorr-early.mat")
    assert.same({ "px", 63, 28 }, { field.length_unit, #field.x, field.x:max() })
    near(0.01 + 0.01 ^ 2 / 2, field.eyy, 1e-12)
    assert.near(2.8, read(sample "ncorr-early.mat", { pixel = 0.1 }).x:max(), 1e-12)
  end)
end)

describe("a damaged container", function()
  local function read_all(path)
    local file <close> = lamina_io.variables(path)
    local all = {}
    for _, variable in ipairs(file.variables) do
      all[variable.name] = file:read(variable.name):totable()
    end
    return all
  end

  local function flipped(bytes, at)
    return bytes:sub(1, at - 1) .. string.char(~bytes:byte(at) & 255) .. bytes:sub(at + 1)
  end

  for _, name in ipairs {
    "columns.npy",
    "stored.npz",
    "packed.npz",
    "v6.mat",
    "v7.mat",
    "v73.mat",
    "thermondt.h5",
  } do
    it("is refused when " .. name .. " is cut short, and survives any changed byte", function()
      local scratch <close> = shell.scratch()
      local bytes, path = bytes_of(name), scratch:path(name)
      for _, length in ipairs { 100, #bytes // 2, #bytes - 9 } do
        scratch:write(name, bytes:sub(1, length))
        assert.error_matches(
          function() read_all(path) end,
          "cannot read '" .. path:gsub("%p", "%%%0")
        )
      end
      for at = 30, #bytes, #bytes // 5 do
        scratch:write(name, flipped(bytes, at))
        local ok, problem = pcall(read_all, path)
        assert(ok or problem:find(path, 1, true), problem)
      end
    end)
  end

  it("fails the checksum of a compressed MAT variable at its last value", function()
    local scratch <close> = shell.scratch()
    local path, values = scratch:path "a.mat", array.range(1, 15):astype("u16"):reshape { 3, 5 }
    mat.save(path, { T = values })
    local header, variable = scratch:read("a.mat"):sub(1, 128), scratch:read("a.mat"):sub(129)
    local low, high = 1, 0 -- Adler-32
    for _, byte in ipairs { variable:byte(1, -1) } do
      low, high = (low + byte) % 65521, (high + low + byte) % 65521
    end
    local stored = ("<c3I2i2"):pack("\x78\1\1", #variable, ~#variable) .. variable
    stored = stored .. (">I2I2"):pack(high, low)
    scratch:write("a.mat", header .. ("<I4s4"):pack(15, stored))
    local file <close> = lamina_io.variables(path)
    near(values:slice({}, { 4, 5 }), file:read("T", 2, 4, 5), 0)
    near(values:slice { 2, 2 }, file:read("T", 1, 2, 2), 0)
    scratch:write("a.mat", header .. ("<I4s4"):pack(15, flipped(stored, #stored - 20)))
    assert.error_matches(function() read_all(path) end, "damaged in the variable at byte 128")
  end)

  it("names the place", function()
    local scratch <close> = shell.scratch()
    local function damage(name, at)
      scratch:write(name, flipped(bytes_of(name), at))
      return read(scratch:path(name)):read()
    end
    support.assert_refusals {
      { "damaged in the variable at byte 128", damage, "v7.mat", 200 },
      {
        "damaged in the variable at byte 128",
        damage,
        "v6.mat",
        bytes_of("v6.mat"):find "\3\0\0\0\4\0\0\0\7",
      },
      { "frames 1 to 7: .*stored.npz/frames.npy': CRC error", damage, "stored.npz", 300 },
    }
  end)
end)

describe("real containers", function()
  local data = os.getenv "LAMINA_DATA"
  if not data then return pending "need LAMINA_DATA" end

  for name, expected in pairs {
    ["cfrp-pulsed/cfrp.npy"] = {
      { 73, 150, 220 },
      { 11, 100.609, 199 },
      { 11, 86, 97 },
      108,
      tolerance = 1e-3,
    },
    ["comsol/data0.npy"] = {
      { 250, 100, 100 },
      { 293.15, 294.4561, 304.5212 },
      { 56, 83, 43 },
      294.4074,
    },
    ["comsol/data0.hdf5"] = {
      { 1000, 100, 100 },
      { 293.15, 294.4602, 309.3516 },
      { 221, 83, 43 },
      294.4074,
      step = 3.809305e-3,
    },
    ["comsol/source1.mat"] = {
      { 1000, 100, 100 },
      { 293.15, 294.4426, 317.1284 },
      { 101, 21, 51 },
      294.9333,
      step = 8.988714e-3,
    },
  } do
    it("give the published values of " .. name, function()
      local recording <close> = read(data .. "/thermal/" .. name)
      local frames = recording:read()
      assert.same(expected[1], frames:shape())
      near(
        array.from(expected[2]),
        { frames:min(), frames:mean(), frames:max() },
        expected.tolerance or 1e-4
      )
      assert.near(expected[4], frames:get(table.unpack(expected[3])), 1e-4)
      if expected.step then assert.near(expected.step, 1 / recording.rate, 1e-9) end
    end)
  end

  it("open DuoDIC's variables, though not as Ncorr's", function()
    local path = data .. "/dic/mat73/DIC2DpairResults.mat"
    assert.error_matches(function() read(path) end, "ROImask .* pass field")
    local mask = read(path, { field = "DIC2DpairResults/ROImask" }):read()
    assert.same({ 1, 2048, 2448, 52167 }, { #mask, mask:size(2), mask:size(3), mask:sum() })
    local file <close> = lamina_io.variables(path)
    near(array.from { 581.672333, 1300.048476 }, file:read("DIC2DpairResults/Points/40")[1], 1e-6)
    assert.equal("pixels", file:text "DIC2DpairResults/ncorrInfo/units")
  end)
end)
