-- lamina.report: one self-contained HTML page that leads with the answer.
local base64 = require "lamina.core.base64"
local file = require "lamina.core.file"
local html = require "lamina.report.html"
local options = require "lamina.options"
local render_table = require "lamina.report.table"
local split = require "lamina.plot.split"
local style = require "lamina.report.style"
local viewer = require "lamina.report.viewer"

---Self-contained HTML reports.
---@class lamina.reports
local report = { number = html.number }

---@class lamina.report
---@field private title string
---@field private subtitle? string
---@field private lead string the answer
---@field private blocks string[]
---@field private counts table<string, integer> of captioned figures and tables
---@field private has_viewer? boolean
local Page = { __name = "lamina.report" }
Page.__index = Page

local PAGE = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
%s
<style>
%s%s</style>
</head>
<body>
<header>%s%s</header>
<main>
%s
%s
</main>
%s</body>
</html>
]]

-- A word and a sign, so that the status does not rest on colour alone.
local STATUSES = {
  good = "✓ Result",
  warning = "! Result, with caution",
  bad = "✕ Result, needs attention",
  neutral = "Result",
}
local ANSWER = {
  status = { { "good", "warning", "bad", "neutral" }, "neutral" },
  headline = { "string", required = true },
  text = { "string|table", {} },
  reasons = { "table", {} },
  figures = { "table", {} },
}
local KEY_FIGURE = {
  label = { "string", required = true },
  value = { "any", required = true },
  unit = { "string" },
  note = { "string" },
}
local TABLE = { caption = { "string" }, columns = { "table" }, rows = { "table", required = true } }
local FIGURE = { caption = { "string" }, columns = { "count" } }

---Starts an empty page.
---@param given? { title: string?, subtitle: string? }
---@return lamina.report
function report.new(given)
  local o = options.read(given, { title = { "string", "Report" }, subtitle = { "string" } })
  o.lead, o.blocks, o.counts = "", {}, { Figure = 0, Table = 0 }
  return setmetatable(o, Page)
end

---@param value any
---@param kind string
local function expect(value, kind)
  if type(value) ~= kind then error(("expected a %s, got %s"):format(kind, type(value)), 3) end
end

---@private
---@param block string
---@return lamina.report self
function Page:add(block)
  table.insert(self.blocks, block)
  return self
end

---@private
---@param kind "Figure"|"Table"
---@param caption? string
---@return string
function Page:caption(kind, caption)
  if not caption or caption == "" then return "" end
  self.counts[kind] = self.counts[kind] + 1
  local template = "<figcaption><b>%s %d.</b> %s</figcaption>"
  return template:format(kind, self.counts[kind], html.escape(caption))
end

---@param given table
local function key_figure(given)
  local o = options.read(given, KEY_FIGURE)
  return ("<div>%s<dd>%s %s%s</dd></div>"):format(
    html.element("dt", o.label),
    html.element("b", o.value),
    html.element("span", o.unit),
    html.element("small", o.note)
  )
end

---@param paragraph string
local function paragraph_of(paragraph) return html.element("p", paragraph) end

---@class lamina.answer_options
---@field headline string
---@field status? "good"|"warning"|"bad"|"neutral"
---@field text? string|string[] one paragraph or several
---@field reasons? string[]
---@field figures? { label: string, value: string|number, unit: string?, note: string? }[]

---Sets the answer, which comes first on the page whenever it is given.
---@param given lamina.answer_options
---@return lamina.report self
function Page:answer(given)
  local o = options.read(given, ANSWER)
  local figures = html.each(o.figures, key_figure)
  self.lead = table.concat({
    ('<section class="answer %s">'):format(o.status),
    html.element('p class="status"', STATUSES[o.status]),
    html.element("h2", o.headline),
    html.each(type(o.text) == "string" and { o.text } or o.text, paragraph_of),
    html.list(o.reasons),
    figures ~= "" and '<dl class="figures">' .. figures .. "</dl>" or "",
    "</section>",
  }, "\n")
  return self
end

---Starts a section.
---@param heading string
---@return lamina.report self
function Page:section(heading)
  expect(heading, "string")
  return self:add(html.element("h2", heading))
end

---Adds a paragraph.
---@param paragraph string
---@return lamina.report self
function Page:text(paragraph)
  expect(paragraph, "string")
  return self:add(paragraph_of(paragraph))
end

---Adds a paragraph of small print.
---@param note string
---@return lamina.report self
function Page:note(note)
  expect(note, "string")
  return self:add(html.element('p class="note"', note))
end

---Adds a bulleted list.
---@param items string[]
---@return lamina.report self
function Page:list(items)
  expect(items, "table")
  return self:add(html.list(items))
end

---@param fact any
---@param index integer
local function render_fact(fact, index)
  if type(fact) ~= "table" or #fact ~= 2 then
    error(("fact %d must be { name, value }"):format(index), 0)
  end
  local name, value = html.escape(fact[1]), html.escape(fact[2])
  local class = #name + #value > 36 and ' class="long"' or ""
  return ("<div%s><dt>%s</dt><dd>%s</dd></div>"):format(class, name, value)
end

---Adds a compact list of { name, value } pairs.
---@param facts [string, string|number|boolean][]
---@return lamina.report self
function Page:facts(facts)
  expect(facts, "table")
  return self:add('<dl class="facts">' .. html.each(facts, render_fact) .. "</dl>")
end

---Adds a table. Columns of numbers are aligned right.
---@param given { caption: string?, columns: string[]?, rows: (string|number|boolean)[][] }
---@return lamina.report self
function Page:table(given)
  local o = options.read(given, TABLE)
  local body = render_table(o.columns, o.rows)
  return self:add("<figure>" .. self:caption("Table", o.caption) .. body .. "</figure>")
end

---Each plot is a document of its own, so the names inside different ones cannot collide.
---@param drawing lamina.drawing
local function image(drawing)
  local source = "data:image/svg+xml;base64," .. base64.encode(drawing:render "svg")
  return ('<img alt="%s" src="%s">'):format(html.escape(drawing:describe()), source)
end

---Adds plots side by side, as they are now. A narrow screen stacks them.
---@param given { [integer]: lamina.drawing, caption: string?, columns: integer? }
---@return lamina.report self
function Page:figure(given)
  local drawings, named = split(getmetatable(given) and { given } or given)
  local o = options.read(named, FIGURE)
  local template = '<figure><div class="plots" style="--columns: %d">\n%s\n</div>%s</figure>'
  local columns, images = o.columns or math.min(#drawings, 2), html.each(drawings, image)
  return self:add(template:format(columns, images, self:caption("Figure", o.caption)))
end

---Adds a sequence with a slider for its frames, and the curve of the pixel under the pointer.
---@param given lamina.viewer_options
---@return lamina.report self
function Page:viewer(given)
  local o = options.read(given, viewer.RULES)
  local markup = viewer.markup(o)
  self.has_viewer = true
  return self:add("<figure>" .. markup .. self:caption("Figure", o.caption) .. "</figure>")
end

---Returns the page.
---@return string
function Page:html()
  return PAGE:format(
    html.element("title", self.title),
    style,
    self.has_viewer and viewer.style() or "",
    html.element("h1", self.title),
    html.element("p", self.subtitle),
    self.lead,
    table.concat(self.blocks, "\n"),
    self.has_viewer and viewer.script() or ""
  )
end

---Writes the page to a file.
---@param path string
---@return lamina.report self
function Page:save(path)
  expect(path, "string")
  file.write(path, self:html())
  return self
end

return report
