local characters = require "lamina.plot.characters"
local guess = require "lamina.plot.guess"
local lamina = require "lamina"
local shell = require "spec.support.shell"

local array = lamina.array
local mesh = lamina.mesh.layered { width = 4, pairs = 4, bulk = 0.4, fusion = 0.1 }

-- The rows of the frame, as lists of code points.
local function frame_of(subject, options)
  local rows = {}
  for line in characters(guess(subject, options), 60, 20, false):gmatch "[^\n]+" do
    local marks = line:match "│(.*)" or line:match "┤(.*)"
    rows[#rows + 1] = marks and { utf8.codepoint(marks, 1, -1) }
  end
  return rows
end

describe("show", function()
  it("draws a rising line from the bottom left to the top right", function()
    local rows = frame_of(array.range(1, 100))
    for row = 2, #rows do
      assert.is_true(#rows[row] < #rows[row - 1])
    end
    assert.is_true(#rows[1] > 44 and #rows[#rows] < 6)
  end)

  it("puts an image's first row on top, and leaves NaN blank", function()
    local rows = frame_of(array.from { { 1, 0 }, { 0 / 0, 0 } })
    assert.equal("█", utf8.char(rows[1][1]))
    assert.equal("░", utf8.char(rows[1][#rows[1]]))
    assert.equal(" ", utf8.char(rows[#rows][1]))
  end)

  it("puts a mesh's first element at the bottom, in mm", function()
    local heights = mesh:centres():slice({}, 2)
    local rows = frame_of(heights, { mesh = mesh })
    assert.same({ "█", "░" }, { utf8.char(rows[1][1]), utf8.char(rows[#rows][1]) })
    assert.matches("x %(mm%)", characters(guess(heights, { mesh = mesh }), 60, 20, false))
  end)

  it("draws meshes, random fields, histograms and recordings", function()
    local field = lamina.field.kl { mesh = mesh, length = 1 }
    local histogram = lamina.histogram({ bins = 4, range = { 0, 4 } }):add { 1, 2, 2 }
    local recording = require("lamina.io.sequence").new {
      format = "test",
      unit = "K",
      frames = 2,
      rows = 3,
      columns = 3,
      read = function(first, last) return array.ones({ last - first + 1, 3, 3 }, "f32") end,
    }
    assert.matches("bulk.*fusion", characters(guess(mesh), 60, 20, false))
    assert.is_true(#frame_of(field, { mesh = mesh }) > 4)
    assert.matches("⣿", characters(guess(histogram), 60, 20, false))
    assert.is_true(#frame_of(recording) > 4)
  end)

  it("draws a strain field on its own axes", function()
    local scratch <close> = shell.scratch()
    scratch:write("a.csv", "x,y,eyy\n0,0,0.001\n1,0,0.002\n0,1,0.003\n1,1,0.004\n")
    local field = lamina.io.strain(scratch:path "a.csv", { unit = "plain", length_unit = "mm" })
    assert.matches("x %(mm%).*0.001 ░.*█ 0.004  eyy", characters(guess(field), 60, 20, false))
  end)

  it("gives uneven rows their own heights", function()
    local edges = require("lamina.plot.data").edges_round
    assert.same({ -0.5, 0.5, 3, 7 }, edges(array.from { 0, 1, 5 }):totable())
    assert.same({ 1.5, 2.5 }, edges(array.from { 2 }):totable())
  end)

  it("names what it cannot draw", function()
    assert.error_matches(function() lamina.show(5) end, "cannot draw a number")
    assert.error_matches(function() lamina.show(array.ones { 1, 1, 1, 1 }) end, "1 to 3 axes")
    assert.error_matches(function() lamina.show({ 1 }, { titel = "" }) end, "did you mean 'title'")
  end)
end)

describe("save", function()
  it("writes pictures and numbers by the extension", function()
    local scratch <close> = shell.scratch()
    local values = array.range(1, 6):reshape { 2, 3 }
    lamina.save(values, scratch:path "a.png")
    lamina.save(values, scratch:path "a.npy")
    assert.equal("PNG", scratch:read("a.png"):sub(2, 4))
    assert.is_true(array.load(scratch:path "a.npy"):equals(values))
    assert.error_matches(function() lamina.save(values, "a.doc") end, "must end in .png")
    assert.error_matches(function() lamina.save(values) end, "needs a file name")
  end)
end)
