-- A file's name is the user's text, wherever a command shows it.
local json = require "lamina.json"
local lamina = require "lamina"
local shell = require "spec.support.shell"

local NAME = [[=1+1,"a" 'b' <i id=x>&amp;%s]]
local ESCAPED = "=1+1,&quot;a&quot; &#39;b&#39; &lt;i id=x&gt;&amp;amp;%s"

describe("a name with markup, quotes, a comma and a formula", function()
  local scratch
  before_each(function() scratch = shell.scratch() end)
  after_each(function() scratch:remove() end)

  -- NAME in the command stands for the file. Returns the report.
  local function run(command)
    scratch:check(
      (("lamina %s --out out"):format(command):gsub("NAME", { NAME = shell.quote(NAME) }))
    )
    assert.is_table(json.decode(scratch:read "out/result.json"))
    for _, name in ipairs(shell.list(scratch:path "out")) do
      local text, extension = scratch:read("out/" .. name), name:match "%w+$"
      if extension == "html" or extension == "svg" then
        assert.is_nil(text:find("<i id=x", 1, true), name)
      elseif extension == "csv" then
        assert.is_nil(text:find '[=<"]', name)
      end
    end
    return scratch:read "out/report.html"
  end
  local function assert_shown(command) assert.is_truthy(run(command):find(ESCAPED, 1, true)) end

  it("stays text in dic", function()
    local picture = lamina.dic.speckle({ width = 80, height = 80 }):astype "u8"
    lamina.io.save_image(scratch:path(NAME .. ".png"), picture)
    assert_shown "dic NAME.png NAME.png NAME.png"
  end)

  it("stays text in modulus infer", function()
    local lines = { "x,y,eyy" }
    for i = 0, 399 do
      lines[#lines + 1] = ("%d,%d,%g"):format(i % 20, i // 20, 0.1 + 0.01 * math.sin(i * i))
    end
    scratch:write(NAME .. ".csv", table.concat(lines, "\n"))
    assert_shown "modulus infer NAME.csv --stress 5"
  end)

  it("stays text in thermo simulate and thermo inspect", function()
    local plate =
      "return { size = { 20, 20 }, pixels = { 16, 16 }, holes = {}, camera = { frames = 20 } }"
    scratch:write(NAME .. ".lua", plate)
    run "thermo simulate NAME.lua --noise 0.02"
    assert(os.rename(scratch:path "out/sequence.npy", scratch:path(NAME .. ".npy")))
    assert_shown "thermo inspect NAME.npy --rate 1"
  end)

  it("stays text in design", function()
    local problem = [[return { size = { 8, 4 }, fix = { { at = "left" } },
      loads = { { at = "right", force = { 0, -1 } } } }]]
    scratch:write(NAME .. ".lua", problem)
    run "design NAME.lua --iterations 3"
  end)
end)
