-- Picture files. Their module is built only where its libraries are installed.
local array = require "lamina.array"
local codecs = require "lamina.optional" "picture"
local options = require "lamina.options"
local sequence = require "lamina.io.sequence"
local temperature = require "lamina.io.temperature"

local picture = {}

local SIGNATURES = {
  ["^\x89PNG"] = "PNG",
  ["^II[*+]\0"] = "TIFF",
  ["^MM\0[*+]"] = "TIFF",
  ["^\xff\xd8\xff"] = "JPEG",
  ["^BM....\0\0\0\0"] = "BMP",
}

picture.OPTIONS = {
  scale = { "number", help = "Degrees for each count of a picture; needs the unit." },
  offset = { "number", help = "The temperature at which a picture has 0 counts; needs the unit." },
}

---Reads a PNG, TIFF, JPEG or BMP file as grey values at their full depth, with row 1 on top.
---@param path string
---@return lamina.array image `[row, col]` of u8, u16 or f32
---@return lamina.image_facts facts
function picture.read(path)
  local image, facts = codecs.read(path)
  return image, facts
end

---A TIFF file's description.
---@param unit? string
---@param rate? number
---@return string
local function note_of(unit, rate)
  local note = unit and ("temperature_unit=%s\n"):format(unit) or ""
  return rate and note .. ("frame_rate=%s\n"):format((tostring(rate):gsub(",", "."))) or note
end

---Writes a grey PNG or TIFF file, by the extension of `path`.
---@param path string
---@param image lamina.array `[row, col]` of u8 or u16; for TIFF also f32, and `[frame, row, col]`
---@param given? { unit: string?, rate: number? } kept by a TIFF file, for `lamina.io.read`
function picture.write(path, image, given)
  local o = options.read(given, { unit = { { "K", "C", "F" } }, rate = { "positive" } })
  return codecs.write(path, image, note_of(o.unit, o.rate))
end

---Writes a recording as TIFF, in bounded memory. The format has no time stamps, so it gets the rate
---only if that puts each frame in its place.
---@param recording lamina.sequence
---@param path string
function picture.write_sequence(recording, path)
  local rate, times = recording.rate, recording.times
  if rate and times then
    local slip = (times - times[1]) * rate - array.range(0, #times - 1)
    rate = slip:abs():max() < 0.5 and rate or nil
  end
  local function chunk(number) return recording:chunk(number) end
  local note = note_of(recording.unit == "K" and "K" or nil, rate)
  codecs.write(path, assert(chunk(1)), note, recording.frames, chunk)
end

---@param head string
---@return string? format
function picture.recognise(head)
  for signature, format in pairs(SIGNATURES) do
    if head:find(signature) then return format end
  end
end

---@param path string
---@param note string
---@param facts lamina.image_facts
---@param o table
---@return string? unit of the temperatures, if there are any
local function unit_of(path, note, facts, o)
  local stated = note:match "temperature_unit=([KCF])\n"
  local unit = temperature.choose_unit(path, stated, o.unit)
  if not unit and (o.scale or o.offset) then
    error(path .. ": pass unit (K, C or F) to say what scale and offset lead to", 0)
  elseif facts.colour and (unit or facts.format == "JPEG" and not o.describe) then
    error(path .. " is a colour picture without temperatures: use the camera's own file", 0)
  elseif unit and facts.format == "JPEG" and not o.scale then
    error(path .. " is a picture without temperatures: use the camera's own file, or pass scale", 0)
  end
  return unit
end

---The rate that lamina or ImageJ has left in a TIFF file's description.
---@param note string
---@return number?
local function rate_in(note)
  local interval = not note:find "\ntunit=[^s]" and tonumber(note:match "\nfinterval=(%S+)" or "")
  local rate = tonumber(note:match "frame_rate=(%S+)" or "") or interval and 1 / interval
  return rate and rate > 0 and rate < math.huge and rate or nil
end

---Raises unless the pages that ImageJ or tifffile describes are all there, and are all frames.
---@param path string
---@param note string
---@param pages integer
local function check_stack(path, note, pages)
  local function count(key) return tonumber(note:match("^ImageJ=.-\n" .. key .. "=(%d+)") or 1) end
  local channels, slices, frames = count "channels", count "slices", count "frames"
  local all = 1.0 * channels * slices * frames
  -- Past 4 GB, both describe only the first page, and append the others' pixels.
  if count "images" > pages or note:find '"truncated": true' then
    local message = "%s lists no frame after frame %d, but its description does: save it as BigTIFF"
    error(message:format(path, pages), 0)
  elseif all > math.max(channels, slices, frames) then
    error(path .. " mixes channels or slices with its frames: save one of them as a stack", 0)
  end
end

---What `sequence.new` needs to know of frames that are all like the first in `path`.
---@param path string
---@param o table
---@param decode fun(first: integer, last: integer, ...: any): lamina.array
---which also gets the rows, columns, bits and colour
---@return table
---@return lamina.array? places of the pages, if there are several
local function frames_like(path, o, decode)
  local image, facts, note, places = codecs.read(path)
  check_stack(path, note, facts.pages)
  local rows, columns = image:size(1), image:size(2)
  local unit = unit_of(path, note, facts, o)
  local integers = facts.white < math.huge
  local plain = not unit and integers and (facts.pages == 1 or facts.colour)
  return {
    format = facts.format .. (plain and " picture without temperatures" or ""),
    frames = facts.pages,
    rows = rows,
    columns = columns,
    unit = unit and "K" or integers and "counts" or "unknown",
    rate = rate_in(note) or o.rate,
    details = { bits = facts.bits, colour = facts.colour },
    read = function(first, last)
      local values = decode(first, last, rows, columns, facts.bits, facts.colour)
      if o.scale or o.offset then values = values * (o.scale or 1) + (o.offset or 0) end
      return unit and sequence.to_kelvin(values, unit) or values
    end,
  },
    places
end

---Pictures of one page as the frames of a recording, for `lamina.io.folder`.
---@param paths string[]
---@param o table
---@return table given for `sequence.new`; `frames` counts those of the first file
function picture.series(paths, o)
  local function read(first, last, ...)
    return codecs.read_files(table.move(paths, first, last, 1, {}), ...)
  end
  return (frames_like(paths[1], o, read))
end

---@param path string
---@param o table
---@return lamina.sequence
function picture.open(path, o)
  local given, places
  given, places = frames_like(path, o, function(first, last, ...)
    if not places then return codecs.read_files({ path }, ...) end
    return codecs.read_pages(path, places:slice { first, last }, first, ...)
  end)
  return sequence.new(given)
end

return picture
