local lamina = require "lamina"
local shell = require "spec.support.shell"
local support = require "spec.support"
local trials = require "spec.support.trials"

describe("a failed allocation is an error that leaks and damages nothing", function()
  local scratch
  setup(function()
    scratch = shell.scratch()
    trials.build_host(scratch, "failing")
  end)
  teardown(function() scratch:remove() end)

  for _, job in ipairs(require("lamina.options").sorted_keys(require "spec.trials.jobs")) do
    it("in " .. job:gsub("_", " "), function()
      local code = ("require 'spec.trials.starve' %q"):format(job)
      assert.is_true(tonumber(trials.run(scratch, "./failing", code)) > 10)
    end)
  end
end)

describe("the memory limit", function()
  local HUGE = {
    "lamina.array.zeros { 1 << 15, 1 << 15 }",
    "return lamina.array.ones { 1 << 15, 1 } * lamina.array.ones(1 << 15)",
    "lamina.random.stream():normal(1 << 30)",
    "lamina.nn.sequential { lamina.nn.linear(1 << 15, 1 << 15) }",
    "lamina.dic.speckle { width = 30000, height = 30000 }",
    [[local plate = { size = { 99, 99 }, thickness = 3, pixels = { 99, 99 }, material = "PLA" }
      plate.source = lamina.heat.flux(1)
      lamina.heat.plate(plate):camera({ rate = 1 }):record(1e6)]],
  }

  -- The sanitizers reserve terabytes of address space.
  for _, flag in ipairs(support.SANITIZED and {} or { "-v", "-d" }) do
    it("follows ulimit " .. flag .. ", and names the size of what it refuses", function()
      local scratch <close> = shell.scratch()
      for _, code in ipairs(HUGE) do
        local run = scratch:run(
          ("ulimit %s 2000000; ulimit -t 1; lamina -e %s"):format(flag, shell.quote(code))
        )
        local needed, limit = run.err:match "needs ([%d.]+) GB, and the limit is ([%d.]+) GB"
        assert(needed, code .. ": " .. run.err)
        assert.is_true(tonumber(needed) > 3 and tonumber(limit) <= 2.05, run.err)
      end
    end)
  end

  it("is the least of a control group and its ancestors, in both versions", function()
    local scratch <close> = shell.scratch()
    scratch:write(
      "limit.c",
      [[#include <stdio.h>
        #include "base/allowance.c"
        int main(int n, char **words) { return !printf("%g", lam_cgroup_limit(words[1], ".")); }]]
    )
    scratch:check(
      ("cc -I%s/csrc limit.c -lm -o limit && mkdir -p job/step memory/job"):format(
        shell.quote(shell.ROOT)
      )
    )
    scratch:write("job/memory.max", "5000\n")
    scratch:write("job/step/memory.max", "max\n")
    scratch:write("memory/job/memory.limit_in_bytes", "9223372036854771712\n")
    scratch:write("memory/memory.limit_in_bytes", "7000\n")
    for membership, expected in pairs {
      ["0::/job/step\n"] = "5000",
      ["0::/\n"] = "inf",
      ["5:cpu:/other\n4:memory:/job\n0::/\n"] = "7000",
      ["4:memory:/seen/only/by/the/host\n"] = "7000",
    } do
      scratch:write("membership", membership)
      assert.equal(expected, scratch:check "./limit membership")
    end
  end)

  it("refuses an array with its size", function()
    assert.error_matches(function() lamina.array.zeros(1 << 40) end, "needs 8.8e%+03 GB")
  end)
end)
