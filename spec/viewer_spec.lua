local array = require "lamina.array"
local browser = require "spec.support.browser"
local json = require "lamina.json"
local report = require "lamina.report"

local SQUARE = { { 19.5, 9.5 }, { 24.5, 9.5 }, { 24.5, 14.5 }, { 19.5, 14.5 } }

-- 300 + 2 t on 30 x 40 pixels, and 300 + 3 t in a square.
local function warm_spot(label)
  local times = array.range(0, 10)
  local gain = array.full({ 30, 40 }, 2)
  gain:slice({ 11, 15 }, { 21, 25 }):fill(3)
  return report.new():viewer {
    frames = 300 + gain * times:reshape { -1, 1, 1 },
    times = times,
    frame = 5,
    pixel = 0.5,
    label = label,
    unit = "K",
    colours = { "#000000", "#ff0000" },
    reference = { curve = times, gain = 2, offset = 300, label = label },
    outlines = { { points = SQUARE, label = label } },
  }
end

describe("page:viewer", function()
  it("is the only reason for a script", function()
    assert.is_nil(report.new():text("Plain"):html():find "<script")
    assert.equal(
      1,
      select(2, warm_spot("A"):viewer({ frames = { { { 1 } } } }):html():gsub("class Viewer", ""))
    )
  end)

  it("thins a long sequence, and keeps its flash and the opening frame", function()
    local curve = array.zeros(1000)
    curve:slice({ 501, 505 }):assign { 100, 50, 25, 12, 6 }
    local frames = array.ones { 1000, 4, 4 } * curve:reshape { -1, 1, 1 }
    local page = report.new():viewer { frames = frames, frame = 777 }
    local data = json.decode(page:html():match 'application/json">(.-)</script>')
    local kept = {}
    for _, frame in ipairs(data.frames) do
      kept[frame.time] = true
    end
    assert.is_true(#data.frames <= 150)
    assert.is_true(kept[1] and kept[501] and kept[502] and kept[503] and kept[1000])
    assert.equal(777, data.frames[data.opening + 1].time)
  end)

  it("names bad input", function()
    local frames = array.zeros { 3, 2, 2 }
    for message, given in pairs {
      ["must be %[frame, row, col%]"] = { frames = { 1, 2 } },
      ["times must have the shape 3, got 2"] = { frames = frames, times = { 1, 2 } },
      ["no frame 4 among 3"] = { frames = frames, frame = 4 },
      ["curve holds NaN"] = { frames = frames, reference = { curve = { 1, 2, 0 / 0 } } },
      ["outline 1 must have"] = { frames = frames, outlines = { { points = { 1, 2 } } } },
    } do
      assert.error_matches(function() report.new():viewer(given) end, message)
    end
  end)
end)

describe("a viewer in a browser", function()
  if not browser.available then return pending "needs chromium on the PATH" end
  local tab

  local function shown(name) return tab:get(("[name=%s]"):format(name), "it.value") end
  local function reading(name) return tonumber(shown(name):match ": ([%d.]+)") end
  local function colour(column, row)
    local read = "[...it.getContext('2d').getImageData(%d, %d, 1, 1).data]"
    return tab:get(".stage canvas", read:format(column, row))
  end

  setup(function() tab = browser.open() end)
  teardown(function() tab:close() end)
  after_each(function() assert.same({}, tab.problems) end)

  it("follows the slider, by mouse and by keyboard", function()
    tab:show(warm_spot "Sound")
    assert.equal("4 s", shown "time")
    assert.same({ { 255, 0, 0, 255 }, { 0, 0, 0, 255 } }, { colour(22, 12), colour(12, 22) })
    tab:press("[name=frame]", "ArrowRight")
    assert.same({ "5 s", 315 }, { shown "time", reading "value" })
    tab:click("[name=frame]", 0.8)
    assert.same({ "8 s", 324 }, { shown "time", reading "value" })
    tab:press("[name=frame]", "Home")
    assert.same(colour(22, 12), colour(12, 22))
  end)

  it("draws the pixel under the pointer against the reference", function()
    local function curve(name) return tab:get(".chart ." .. name, "it.getAttribute('points')") end
    tab:show(warm_spot "Sound")
    tab:hover(".stage", 5.5 / 40, 20.5 / 30)
    assert.matches("^Column 5, row 20 %(x 2.8 mm", shown "place")
    assert.same({ 308, 308 }, { reading "value", reading "reference" })
    assert.equal(curve "reference", curve "value")
    tab:hover(".stage", 24.5 / 40, 10.5 / 30)
    assert.same({ 312, 308 }, { reading "value", reading "reference" })
    assert.not_equal(curve "reference", curve "value")
    tab:press(".stage", "ArrowRight")
    assert.equal(308, reading "value")
  end)

  it("switches to contrast, and hides the outlines", function()
    tab:show(warm_spot "Sound")
    tab:click "[name=contrast]"
    assert.same({ 4, "−4.0 K", "4.0 K" }, { reading "value", shown "low", shown "high" })
    assert.is_true(tab:get("polygon", "it.getBoundingClientRect().width > 0"))
    tab:click "[name=outlines]"
    assert.is_false(tab:get("polygon", "it.getBoundingClientRect().width > 0"))
  end)

  it("bins a large picture in place, and leaves NaN clear", function()
    local frames = array.zeros({ 2, 301, 401 }, "f32")
    frames:slice({}, { 201, 301 }, { 301, 401 }):fill(7)
    frames:set(1, 1, 1, 0 / 0)
    tab:show(report.new():viewer { frames = frames })
    assert.same({ 201, 0 }, { tab:get(".stage canvas", "it.width"), colour(0, 0)[4] })
    tab:hover(".stage", 304 / 401, 204 / 301)
    assert.same({ "Frame 1", 7 }, { shown "time", reading "value" })
    tab:hover(".stage", 296 / 401, 204 / 301)
    assert.equal(0, reading "value")
  end)

  it("shows labels as text", function()
    local label = '</script><!-- <b>"A" & 100%s'
    tab:show(warm_spot(label))
    assert.equal(label, tab:get(".outlines text", "it.textContent"))
    assert.is_truthy(shown("reference"):find(label, 1, true))
    assert.is_true(tab:get("b", "it === null"))
  end)
end)
