-- Fits a Lua state to the program that embeds it.
local progress = require "lamina.progress"
local ranks = require "lamina.cluster.ranks"

---@param report fun(label: string, done: number, total: number)
---@param log fun(line: string)
---@param kind "attached"|"own"|"restricted" a host's own state keeps its print and its os.exit
return function(report, log, kind)
  progress.redirect { progress = report, log = log }
  ranks.stay_alone()
  rawset(_G, "lamina", require "lamina")
  if kind == "attached" then return end
  rawset(_G, "print", function(...)
    local words = table.pack(...)
    for i = 1, words.n do
      words[i] = tostring(words[i])
    end
    log(table.concat(words, "\t"))
  end)
  rawset(os, "exit", function() error("a script cannot end the program that embeds it", 2) end)
  if kind == "restricted" then require "lamina.restricted"() end
end
