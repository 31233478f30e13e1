-- How the commands of both sides put a verdict, on the page and in the terminal.
local report = require "lamina.report"

local wording = {}

---A measured value, to the three digits that it can bear.
---@param value? number a dash stands for nil
---@return string
function wording.number(value) return report.number(value or (0 / 0), 3) end

---What a command prints: the verdict, what speaks against it, and then the figures.
---@param headline string
---@param reasons string[]
---@param lines? string[]
---@return string
function wording.summary(headline, reasons, lines)
  local text = table.concat({ headline, table.unpack(reasons) }, "\n- ")
  return table.concat({ text, table.unpack(lines or {}) }, "\n")
end

---The answer of a study that repeats a paper.
---@param page lamina.report
---@param reached boolean whether every score is as good as the paper's
---@param answer { text: string, figures: table[] }
function wording.reproduction(page, reached, answer)
  page:answer {
    status = reached and "good" or "warning",
    headline = reached and "The paper's scores are reproduced, on simulated data"
      or "This run falls short of the paper's scores",
    text = answer.text,
    figures = answer.figures,
  }
end

return wording
