local shell = require "spec.support.shell"

describe("the example", function()
  for _, name in ipairs(shell.list("examples", "%.lua$")) do
    it(name .. " runs", function()
      local scratch <close> = shell.scratch()
      local script = shell.quote(shell.ROOT .. "/examples/" .. name)
      assert.matches("%S", scratch:check(("lamina %s results 4"):format(script)))
    end)
  end
end)

describe("the Lua code in", function()
  local pages = { "README.md" }
  for _, name in ipairs(shell.list("docs", "%.md$")) do
    pages[#pages + 1] = "docs/" .. name
  end

  for _, page in ipairs(pages) do
    local file <close> = assert(io.open(page))
    local text = file:read "a"
    for start, code in text:gmatch "\n```lua\n()(.-\n)```" do
      local margin = text:sub(1, start - 1):gsub("[^\n]", "") -- so that errors name the page's line
      it(("%s, line %d, runs"):format(page, #margin + 1), function()
        local scratch <close> = shell.scratch()
        scratch:write("block.lua", margin .. code)
        scratch:check "lamina block.lua"
      end)
    end
  end
end)
