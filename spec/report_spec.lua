local base64 = require "lamina.core.base64"
local plot = require "lamina.plot"
local report = require "lamina.report"

local function holds(page, part) assert.is_truthy(page:html():find(part, 1, true), part) end

describe("base64.encode", function()
  it("gives the test vectors of RFC 4648", function()
    local vectors = { [0] = "", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy" }
    for length, expected in pairs(vectors) do
      assert.equal(expected, base64.encode(("foobar"):sub(1, length)))
    end
    assert.equal("+/8A", base64.encode "\251\255\0")
  end)
end)

describe("report.number", function()
  it("keeps four digits, and integers whole", function()
    for value, expected in pairs {
      [0] = "0",
      [0.995] = "0.995",
      [-1234.56] = "−1235",
      [123456.7] = "123457",
      [9.99996] = "10",
      [12345678] = "12345678",
      [1.5e-7] = "1.5\u{A0}×\u{A0}10⁻⁷",
      [math.huge] = "∞",
    } do
      assert.equal(expected, report.number(value))
    end
    assert.equal("–", report.number(0 / 0))
    assert.equal("1200", report.number(1234, 2))
  end)
end)

describe("a report", function()
  it("leads with the answer whenever it is given", function()
    local page = report.new({ title = "T" }):section "Method"
    page:answer { status = "bad", headline = "Void", figures = { { label = "Size", value = 1.5 } } }
    assert.matches('class="answer bad".*Void.*<b>1.5</b>.*Method', page:html())
  end)

  it("keeps all text as text", function()
    local text = "<x a='1' b=\"2\">&%s\255\0"
    local page = report.new { title = text, subtitle = text }
    local figure = { label = text, value = text, unit = text, note = text }
    page:answer { headline = text, text = { text }, reasons = { text }, figures = { figure } }
    page:section(text):text(text):note(text):list({ text }):facts { { text, text } }
    page:table { caption = text, columns = { text }, rows = { { text } } }
    page:figure { plot.figure { title = text }, caption = text }
    assert.is_nil(page:html():find "<x")
    assert.is_truthy(utf8.len(page:html()))
    holds(page, 'alt="&lt;x a=&#39;1&#39; b=&quot;2&quot;&gt;&amp;%s\u{FFFD} "')
  end)

  it("aligns columns of numbers right, formatted or not", function()
    local page = report.new():table { rows = { { "Bulk", 0.99512, "−3 to 4 MPa" } } }
    holds(page, "<td>Bulk</td>")
    holds(page, '<td class="number">0.9951</td>')
    holds(page, '<td class="number">−3 to 4 MPa</td>')
  end)

  it("embeds its figures and saves itself", function()
    local figure, path = plot.line { y = { 1, 2 }, x_axis = "Time", y_axis = "Load" }, os.tmpname()
    finally(function() os.remove(path) end)
    local page = report.new():figure({ figure, caption = "Test" }):save(path)
    holds(page, 'alt="Load against Time" src="data:image/svg+xml;base64,')
    holds(page, base64.encode(figure:render "svg"))
    holds(page, "<b>Figure 1.</b> Test")
    local file <close> = assert(io.open(path, "rb"))
    assert.equal(page:html(), file:read "a")
  end)

  it("names what is wrong", function()
    local page = report.new()
    for message, call in pairs {
      ["did you mean 'good'"] = { "answer", { headline = "", status = "god" } },
      ["row 1 has 2 cells"] = { "table", { columns = { "A" }, rows = { { 1, 2 } } } },
      ["entry 1 must be a figure"] = { "figure", { "plot.png" } },
      ["fact 1 must be { name, value }"] = { "facts", { "Seed" } },
      ["expected a string, got nil"] = { "text" },
    } do
      assert.error_matches(function() page[call[1]](page, call[2]) end, message, 1, true)
    end
  end)
end)
