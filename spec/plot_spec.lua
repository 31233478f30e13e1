local array = require "lamina.array"
local colours = require "lamina.plot.colours"
local plot = require "lamina.plot"
local runtime = require "lamina.runtime"
local ticks = require "lamina.plot.ticks"

local NAN = 0 / 0

local function rejects(message, f, ...)
  local arguments = table.pack(...)
  assert.error_matches(function() f(table.unpack(arguments)) end, message, 1, true)
end

local function plan_of(figure) return figure:arrange()[1] end

local function labels(marks)
  local found = {}
  for _, tick in ipairs(marks) do
    found[#found + 1] = tick.label
  end
  return table.concat(found, " ")
end

-- The corners of the line drawn in pure red, and how many pieces it has.
local function red_path(figure)
  local svg = figure:render "svg"
  local path = svg:match 'stroke[:=]"?rgb%(100%%, ?0%%, ?0%%%)[^>]- d="([^"]*)"'
  local corners, pieces = {}, 0
  for verb, x, y in path:gmatch "(%u) (%S+) (%S+)" do
    corners[#corners + 1] = { x = tonumber(x), y = tonumber(y) }
    pieces = pieces + (verb == "M" and 1 or 0)
  end
  return corners, pieces
end

describe("ticks", function()
  it("are round, with as many decimals as the step needs", function()
    assert.equal("305.1 305.2 305.3 305.4", labels(ticks.linear(305.1, 305.4, 4)))
    assert.equal("−10 0 10 20", labels(ticks.linear(-12, 27, 5)))
    assert.equal("1 2", labels(ticks.linear(0.5, 2.5, 8, true)))
  end)

  it("move a power of ten or an offset into the caption", function()
    local small, shifted = ticks.linear(0, 6e-4, 3), ticks.linear(1e9, 1e9 + 2, 2)
    assert.equal("0.0 0.2 0.4 0.6", labels(small))
    assert.equal("u (×10⁻³ mm)", ticks.caption(small, "u", "mm"))
    assert.equal("0 1 2", labels(shifted))
    assert.equal("Time − 1000000000 (s)", ticks.caption(shifted, "Time", "s"))
  end)

  it("mark decades on a logarithmic axis", function()
    assert.equal("10⁻⁶ 10⁻⁵ 10⁻⁴ 10⁻³", labels(ticks.logarithmic(1e-6, 1e-3, 6)))
    assert.equal("1 2 5 10 20", labels(ticks.logarithmic(1, 30, 6)))
  end)
end)

describe("colours", function()
  it("match Ottosson's OKLab value for sRGB red", function()
    local lightness, a, b = colours.to_oklab(0xFF0000)
    assert.near(0.62796, lightness, 1e-4)
    assert.near(0.22486, a, 1e-4)
    assert.near(0.12585, b, 1e-4)
  end)

  it("rise in lightness along each sequential map", function()
    for _, name in ipairs { "sequential", "thermal", "grey" } do
      local map = colours.map(name)
      for i = 5, #map do
        assert.is_true(colours.to_oklab(map[i]) > colours.to_oklab(map[i - 4]), name)
      end
    end
  end)

  it("blend a list from its first colour to its last", function()
    local map = colours.map { "#102030", "white" }
    assert.same({ 0x102030, 0xFFFFFF }, { map[1], map[#map] })
  end)
end)

describe("a line", function()
  it("passes through its points on linear and logarithmic axes", function()
    local figure = plot.figure { x = { range = { 0, 4 } }, y = { range = { 1, 100 }, log = true } }
    figure:line { x = { 0, 1, 4 }, y = { 1, 10, 100 }, colour = "#ff0000" }
    local frame, corners = plan_of(figure).frame, red_path(figure)
    local middle = corners[#corners - 1]
    assert.near(0.75 * frame.left + 0.25 * frame.right, middle.x, 0.01)
    assert.near((frame.top + frame.bottom) / 2, middle.y, 0.01)
  end)

  it("breaks at NaN", function()
    local _, pieces = red_path(plot.line { y = { 1, 2, NAN, 2, 1 }, colour = "#ff0000" })
    assert.equal(2, pieces)
  end)

  it("keeps a single spike among many points", function()
    local y = array.zeros { 200000 }
    y[77777] = 1
    local figure = plot.line { y = y, colour = "#ff0000", y_axis = { range = { 0, 1 } } }
    local corners, top = red_path(figure), math.huge
    for _, corner in ipairs(corners) do
      top = math.min(top, corner.y)
    end
    assert.is_true(#corners < 4000)
    assert.near(plan_of(figure).frame.top, top, 0.01)
  end)

  it("keeps its slope towards a point far outside the frame", function()
    local figure = plot.figure { x = { range = { 0, 1 } }, y = { range = { 0, 1 } } }
    figure:line { x = { 0, 2e30 }, y = { 0, 1e30 }, colour = "#ff0000" }
    local frame, corners = plan_of(figure).frame, red_path(figure)
    assert.near((frame.top + frame.bottom) / 2, corners[#corners].y, 1)
  end)
end)

describe("a heat map", function()
  local function picture(given)
    given.range, given.x, given.figure_width, given.figure_height = { 0, 4 }, { 0, 1 }, 200, 150
    given.y = given.y or { 0, 1 }
    return plot.heatmap(given):render "png"
  end

  it("lets earlier marks show through by its opacity", function()
    local function over(below, opacity)
      local figure = plot.heatmap { values = { { below } }, range = { 0, 4 }, figure_width = 200 }
      return figure:heatmap({ values = { { 2 } }, opacity = opacity }):render "png"
    end
    assert.is_true(over(0, 1) == over(4, 1))
    assert.is_false(over(0, 0.5) == over(4, 0.5))
    assert.is_false(over(0, 0.5) == over(0, 0))
  end)

  it("has row 1 on top unless the origin is lower", function()
    local upper = picture { values = { { 1, 2 }, { 3, 4 } }, y = { 1, 0 } }
    assert.is_true(upper == picture { values = { { 3, 4 }, { 1, 2 } }, origin = "lower" })
    assert.is_false(upper == picture { values = { { 1, 2 }, { 3, 4 } }, origin = "lower" })
    assert.is_true(plan_of(plot.heatmap { values = { { 1 }, { 2 } } }).y.reverse)
  end)

  it("follows uneven edges", function()
    local uneven = picture { values = { { 1 }, { 3 } }, y = { 0, 0.25, 1 } }
    assert.is_true(uneven == picture { values = { { 1 }, { 3 }, { 3 }, { 3 } } })
  end)

  it("averages the cells under one pixel", function()
    local stripes = 1.007 + 2 * (array.linspace(1, 200000, 200000) % 2):reshape { 200000, 1 }
    assert.is_true(picture { values = stripes } == picture { values = { { 2.007 } } })
  end)

  it("centres the diverging map on zero, and keeps an equal aspect", function()
    local figure =
      plot.heatmap { values = { { -1, 0, 3 } }, colours = "diverging", aspect = "equal" }
    local plan = plan_of(figure)
    assert.same({ -3, 3 }, { plan.bar.low, plan.bar.high })
    assert.near(
      3,
      (plan.frame.right - plan.frame.left) / (plan.frame.bottom - plan.frame.top),
      1e-9
    )
  end)
end)

describe("a histogram", function()
  it("is the same from values, from a histogram and from counts", function()
    local values, range = { 0.5, 1.5, 1.6, NAN, 2.5 }, { 0, 3 }
    local histogram = require "lamina.histogram" { bins = 3, range = range }
    histogram:add(values)
    local expected = plot.histogram({ edges = { 0, 1, 2, 3 }, counts = { 1, 2, 1 } }):render "svg"
    assert.equal(
      expected,
      plot.histogram({ values = values, bins = 3, range = range }):render "svg"
    )
    assert.equal(expected, plot.histogram({ histogram = histogram }):render "svg")
  end)

  it("has unit area as a density", function()
    local figure = plot.histogram { edges = { 0, 1, 5 }, counts = { 2, 2 }, density = true }
    assert.same({ 0.125 / 2, 0.5 }, { figure.marks[1].y.least_positive, figure.marks[1].y.high })
  end)
end)

describe("a legend", function()
  it("takes a corner that the data leave free, or else goes above", function()
    local rising = plan_of(plot.line { y = { 0, 1 }, label = "Rising" })
    assert.is_true(rising.key_box.right < (rising.frame.left + rising.frame.right) / 2)
    local full = plan_of(plot.heatmap({ values = { { 1 } } }):rule { x = 1, label = "Edge" })
    assert.is_nil(full.key_box)
    assert.is_true(full.key_height > 0)
  end)
end)

describe("a figure", function()
  local function everything()
    local many, label = array.linspace(0, 1, 3000), '<b>&"\0\255\u{FFFF}'
    return plot
      .figure({ title = label:rep(40), x = label, width = 240, height = 200 })
      :heatmap({ values = { { 1, NAN } }, label = label })
      :scatter({ x = many, y = many, label = label })
      :scatter({ y = { 1, 2 } })
      :line({ x = many * 1e4 % 1.7, y = many, dash = true })
      :line({ x = array.linspace(0, 1e4, 15000) % 1.7, y = array.linspace(0, 1, 15000) })
      :band({ low = { 0, 1 }, high = { 1, 2 }, label = "Band" })
      :rectangle({ x = { 0, 1 }, fill = true, colour = "white", label = "Area" })
      :arrow({ from = { 0, 0 }, to = { 1, 1 } })
      :text { x = 1, y = 1, text = label }
  end

  it("renders the same bytes every time, and frees its memory", function()
    for format, start in pairs { png = "\137PNG", svg = "<?xml", pdf = "%PDF" } do
      collectgarbage()
      local before = runtime.memory()
      local bytes = everything():render(format)
      assert.equal(start, bytes:sub(1, #start))
      assert.is_true(bytes == everything():render(format))
      assert.is_nil(bytes:find "CreationDate")
      assert.is_true(runtime.memory() <= before)
    end
  end)

  it("finds an axis for any data", function()
    local cases = { {}, { NAN }, { 0 }, { 7, 7 }, { -1, -2 }, { 1, 1 + 1e-12 }, { 1, 1 + 1e-15 } }
    table.move(
      { { -1e308, 1e308 }, { 5e-324, 1e-320 }, { 1e-300, 1e300 } },
      1,
      3,
      #cases + 1,
      cases
    )
    for _, values in ipairs(cases) do
      for _, log in ipairs { false, true } do
        local figure = plot.line { x = values, y = values, y_axis = { log = log } }
        local plan = plan_of(figure)
        assert.matches(" ", labels(plan.x.ticks))
        assert.matches(" ", labels(plan.y.ticks))
        assert.matches("</svg>", figure:histogram({ values = values }):render "svg")
      end
    end
  end)

  it("wraps a long axis label, and keeps its unit", function()
    local y = { label = ("Long "):rep(50), unit = "mm" }
    local caption = plan_of(plot.line { y = { 0, 5e-4 }, y_axis = y }).y.caption
    assert.equal(2, #caption)
    assert.matches("… %(×10⁻³ mm%)$", caption[2])
  end)

  it("saves panels in the format that the name ends in", function()
    local base, figure = os.tmpname(), plot.line { y = { 1, 2 }, figure_width = 150 }
    finally(function() return os.remove(base), os.remove(base .. ".PNG") end)
    plot.grid({ figure, figure, figure, columns = 2 }):save(base .. ".PNG")
    local file <close> = assert(io.open(base .. ".PNG", "rb"))
    assert.same({ 600, 1280, 25 }, { string.unpack(">I4I4", file:read "a", 17) })
  end)

  it("names what is wrong", function()
    local figure = plot.figure()
    rejects("did you mean 'title'", plot.line, { y = { 1 }, titel = "" })
    rejects("option 'x' must have 2 values, got 1", plot.line, { x = { 1 }, y = { 1, 2 } })
    rejects("option 'y' must have one axis, got 1 x 1", plot.scatter, { y = { { 1 } } })
    rejects("did you mean 'blue'", plot.line, { y = { 1 }, colour = "blu" })
    rejects("must have rows and columns", plot.heatmap, { values = { 1 } })
    rejects("rise or fall", plot.heatmap, { values = { { 1, 2 } }, x = { 0, 2, 1 } })
    rejects("needs one of", plot.histogram, { counts = { 1 } })
    rejects("needs a positive range", plot.figure, { x = { log = true, range = { 0, 1 } } })
    rejects("from 100 to 4000 points", plot.figure, { width = 1e9 })
    rejects("entry 2 must be a figure", plot.grid, { figure, 3 })
    rejects("must end in .png, .svg or .pdf", figure.save, figure, "figure.gif")
    rejects("unknown format 'gif'", figure.render, figure, "gif")
  end)

  it("names the package to install when cairo is missing", function()
    local cpath = package.cpath
    finally(function() package.cpath = cpath end)
    package.cpath = ""
    rejects("libcairo2-dev", function() return require "lamina.optional"("canvas").new end)
  end)
end)
