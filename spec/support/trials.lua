-- Runs the code of spec/trials in a process of its own, so that a crash is one failed spec.
local assert = require "luassert"
local shell = require "spec.support.shell"

local trials = {}

-- Compiles a program of spec/hosts into the scratch folder.
function trials.build_host(scratch, name)
  local flags = "$(PKG_CONFIG_PATH=%s/lib/pkgconfig pkg-config --cflags --libs lamina)"
  local source = shell.quote(("%s/spec/hosts/%s.c"):format(shell.ROOT, name))
  local build = shell.quote(shell.LAMINA:match "^(.*)/")
  scratch:check(("cc %s %s -pthread -o %s"):format(source, flags:format(build), name))
end

-- Returns what `code` prints when `program` runs it.
function trials.run(scratch, program, code)
  local line = "LUA_PATH=%s OPENBLAS_NUM_THREADS=1 %s %s || { head -n 1 last >&2; exit 1; }"
  local run =
    scratch:run(line:format(shell.quote(shell.ROOT .. "/?.lua;;"), program, shell.quote(code)))
  assert(run.status == 0 and run.err == "", run.err)
  return run.out
end

return trials
