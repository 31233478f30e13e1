-- The markup of a viewer of sequences, which viewer.js brings to life.
local array = require "lamina.array"
local colours = require "lamina.plot.colours"
local html = require "lamina.report.html"
local input = require "lamina.stats.input"
local json = require "lamina.json"
local options = require "lamina.options"
local pack = require "lamina.report.viewer_data"
local text = require "lamina.plot.text"

local FOLDER = select(2, ...):match "^(.*)viewer%.lua$"

---@class lamina.viewer_options
---@field frames lamina.array|table [frame, row, col]
---@field times? lamina.array|number[] in seconds
---@field timed? boolean false if the times are the frames' numbers
---@field label? string
---@field unit? string
---@field colours? string|(integer|string)[]
---@field pixel? number mm
---@field frame? integer shown first
---@field reference? { curve: any, gain: any, offset: any, label: string? }
---@field outlines? { points: number[][], label: string? }[]
---@field caption? string

local viewer = {}

viewer.RULES = {
  frames = { "array", required = true },
  times = { "array" },
  timed = { "boolean", true },
  label = { "string", "Value" },
  unit = { "string", "" },
  colours = { "string|table", "thermal" },
  pixel = { "positive" },
  frame = { "count", 1 },
  reference = { "table" },
  outlines = { "table", {} },
  caption = { "string" },
}
local REFERENCE = {
  curve = { "array", required = true },
  gain = { "array|number", 1 },
  offset = { "array|number", 0 },
  label = { "string", "Reference" },
}
local OUTLINE = { points = { "array", required = true }, label = { "string", "" } }

local MARKUP = [[
<div class="viewer">
<div class="controls">
<input type="range" name="frame" min="0" aria-label="Frame"><output name="time"></output>
<label><input type="checkbox" name="contrast"> Contrast</label>
<label><input type="checkbox" name="outlines" checked> Outlines</label>
</div>
<div>
<div class="stage" tabindex="0" role="img" aria-label="%s; the arrow keys choose a pixel">
<canvas></canvas><svg><g class="outlines"></g><circle class="probe"/></svg>
</div>
<div class="scale"><output name="low"></output><canvas></canvas><output name="high"></output></div>
</div>
<div>
<svg class="chart" viewBox="0 0 440 320"></svg>
<p class="readout"><output name="place"></output>
<output name="value"></output><output name="reference"></output></p>
</div>
<noscript>The viewer needs JavaScript.</noscript>
<script type="application/json">%s</script>
<script type="application/octet-stream">%s</script>
</div>]]

---@param given any
---@param what string
---@param shape integer[]
---@return lamina.array
local function shaped(given, what, shape)
  if type(given) == "number" then return array.full(shape, given) end
  local values, wanted = input.finite(given, what), table.concat(shape, " x ")
  if input.shape_text(values) ~= wanted then
    input.fail("%s must have the shape %s, got %s", what, wanted, input.shape_text(values))
  end
  return values
end

---@param given table
---@param frames lamina.array
---@return table
local function read_reference(given, frames)
  local o, map = options.read(given, REFERENCE), { frames:size(2), frames:size(3) }
  o.curve = shaped(o.curve, "the reference's curve", { #frames })
  o.gain = shaped(o.gain, "the reference's gain", map)
  o.offset = shaped(o.offset, "the reference's offset", map)
  return o
end

---@param given table[]
---@return table[]
local function read_outlines(given)
  local outlines = {}
  for i, outline in ipairs(given) do
    local o = options.read(outline, OUTLINE)
    local points = shaped(o.points, "outline " .. i, { #o.points, 2 })
    outlines[i] = { label = text.clean(o.label), points = ((points * 20):round() / 20):totable() }
  end
  return outlines
end

---@param o table options read by viewer.RULES
---@return string
function viewer.markup(o)
  local frames = input.to_array(o.frames, "frames")
  if frames:rank() ~= 3 or frames:size() == 0 then
    input.fail("frames must be [frame, row, col], got the shape %s", input.shape_text(frames))
  end
  if o.frame > #frames then input.fail("there is no frame %d among %d", o.frame, #frames) end
  local times = shaped(o.times or array.range(1, #frames), "times", { #frames })
  local reference = o.reference and read_reference(o.reference, frames)
  local data, bytes = pack(frames, times, reference, o.frame)
  data.height, data.width, data.pixel = frames:size(2), frames:size(3), o.pixel
  data.timed = o.timed and o.times ~= nil
  data.label, data.unit = text.clean(o.label), text.clean(o.unit)
  data.reference = reference and text.clean(reference.label)
  data.colours = { raw = colours.map(o.colours), contrast = colours.map "diverging" }
  data.outlines = read_outlines(o.outlines)
  -- Without a "<", no label can end the script element.
  return MARKUP:format(html.escape(o.label), json.encode(data):gsub("<", "\\u003c"), bytes)
end

---@param name string
---@return string
local function source(name)
  local file <close> = assert(io.open(FOLDER .. name, "rb"))
  return file:read "a"
end

---@return string
function viewer.style() return source "viewer.css" end

---@return string
function viewer.script()
  local code = source "viewer.js"
  return '<script type="module">\n' .. code .. "</script>\n"
end

return viewer
