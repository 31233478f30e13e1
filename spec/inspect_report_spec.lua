local array = require "lamina.array"
local contrast = require "lamina.thermo.inspect.contrast"
local inspect_report = require "lamina.thermo.inspect.report"
local inspection = require "spec.support.inspection"
local support = require "spec.support"

local function amended(original, changes, ...)
  local copy = {}
  for _, source in ipairs { original, changes } do
    for key, value in pairs(source) do
      copy[key] = value
    end
  end
  for _, key in ipairs { ... } do
    copy[key] = nil
  end
  return copy
end

describe("the contrast of an inspection", function()
  it("is a defect's own signal, without the offsets or the lamp's pattern", function()
    local lamp = 1 + array.linspace(-1, 1, 30) ^ 2 * array.ones { 20, 1 }
    local offset = 290 + array.range(1, 600):reshape { 20, 30 } % 7
    local rise = array.from { 0, 0, 0, 1, 2, 3 }
    local frames = offset + lamp * rise:reshape { -1, 1, 1 }
    local labels = array.zeros({ 20, 30 }, "i32")
    labels:slice({ 5, 8 }, { 5, 8 }):fill(1)
    -- The defect warms before the sound material does.
    frames = frames + labels * array.from({ 0, 0, 1, 5, 2, 1 }):reshape { -1, 1, 1 }
    local reference = contrast.reference(frames, labels)
    support.assert_near(offset, reference.offset, 1e-4)
    support.assert_near(3 * lamp, reference.gain * reference.curve[6], 1e-3)
    local noise = require("lamina.random").stream({ seed = 1 }):normal(frames:shape(), 0, 0.01)
    local view = contrast.clearest(frames + noise, labels, reference)
    assert.equal(4, view.first)
    support.assert_near(5 * labels, view.values, 0.05)
  end)
end)

describe("the report of an inspection", function()
  local result, seen

  setup(function()
    result, seen = inspection(40, 30)
  end)

  it("leads with the count, and then shows the evidence", function()
    local page = inspect_report.page(result, seen):html()
    assert.matches(
      'answer bad".*2 defects found</h2>.*Depth %(mm%).*"viewer".*Calibration.*Last frame',
      page
    )
    assert.matches(
      "^2 defects found.\n.*\n +1 +10.0 +25.0 +8.0 +1.00 ",
      inspect_report.summary(result)
    )
    assert.equal(
      "number,x_mm,y_mm,diameter_mm,depth_mm,depth_low_mm,depth_high_mm,score\n\z
      1,10,25,8,1,0.875,1.25,0.99\n2,28,14,5,2,1.875,2.25,0.99\n",
      inspect_report.csv(result)
    )
    assert.equal("\137PNG", select(2, inspect_report.page(result, seen)):render("png"):sub(1, 4))
  end)

  it("withholds depths everywhere when the fit is poor, and says why", function()
    local poor = amended(result, { fits_model = false, reasons = { "The lamp <b>flickers." } })
    local page, summary = inspect_report.page(poor, seen):html(), inspect_report.summary(poor)
    assert.matches('answer warning".*depths are withheld.*The lamp &lt;b&gt;flickers', page)
    assert.matches("depths are withheld.*\n%- The lamp <b>flickers", summary)
    assert.is_nil(page:find "Depth %(mm%)" or page:find "Least depth" or summary:find "Depth")
    assert.matches("^number,x_mm,y_mm,diameter_mm,score\n", inspect_report.csv(poor))
  end)

  it("leaves a depth that is not known empty", function()
    local defect = amended(result.defects[1], {}, "depth", "depth_low", "depth_high")
    local vague = amended(result, { defects = { defect } })
    assert.matches("\n1,10,25,8,,,,0.99\n$", inspect_report.csv(vague))
    assert.matches("^1 defect found.* %- +%- +%- +0.99$", inspect_report.summary(vague))
  end)

  it("counts in pixels and frames without a set-up", function()
    local changes = { fits_model = false, method = "anomalies", unit = "px", rig = {} }
    local bare = amended(result, changes, "calibration", "training")
    local film = amended(seen.film, { timed = false, kelvin = false, name = "<i>.png" }, "rate")
    local page = inspect_report.page(bare, amended(seen, { film = film }, "fit")):html()
    assert.matches(
      '&lt;i&gt;.png.*answer neutral".*without depths.*material, frame.*Diameter %(px%)',
      page
    )
    assert.is_nil(page:find "Calibration")
    assert.matches("^number,x_px,y_px,diameter_px,score\n1,9.5,24.5,", inspect_report.csv(bare))
  end)

  it("passes a sound plate, and draws one that is all defect", function()
    local sound = amended(result, { defects = {} })
    local page = inspect_report.page(sound, amended(seen, { labels = seen.labels * 0 }))
    assert.matches('answer good".*No defects found', page:html())
    assert.matches("^number,[^\n]*\n$", inspect_report.csv(sound))
    local _, picture = inspect_report.page(result, amended(seen, { labels = seen.labels * 0 + 1 }))
    assert.matches("^Contrast to sound material", picture:describe())
  end)
end)
