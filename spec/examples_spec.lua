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

-- A page's blocks may build on each other, so they run as one script. The prose becomes blank
-- lines, so that an error names the line of the page.
local function code_of(page)
  local lines, inside = {}, false
  for line in io.lines(page) do
    local fence = line:match "^%s*```(.*)"
    lines[#lines + 1] = inside and not fence and line or ""
    if fence then inside = fence == "lua" end
  end
  return table.concat(lines, "\n")
end

describe("the Lua code in", function()
  local pages = { "README.md" }
  for _, name in ipairs(shell.list("docs", "%.md$")) do
    pages[#pages + 1] = "docs/" .. name
  end

  for _, page in ipairs(pages) do
    local code = code_of(page)
    if code:find "%S" then
      it(page .. " runs", function()
        local scratch <close> = shell.scratch()
        scratch:write("page.lua", code)
        scratch:check "lamina page.lua"
      end)
    end
  end
end)
