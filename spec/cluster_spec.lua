local json = require "lamina.json"
local shell = require "spec.support.shell"
local support = require "spec.support"

describe("on many machines", function()
  local OPTIONS = "modulus simulate --bulk 1200,400 --fusion 400,200 --count 66 "
  local SIMULATE = "lamina " .. OPTIONS
  local scratch = shell.scratch()
  -- Under the sanitizers, whole blocks of specimens take too long.
  local is_plain = not support.SANITIZED
  local plain = is_plain and it or pending
  setup(function() scratch:check(is_plain and SIMULATE .. "--out one" or "mkdir one") end)
  teardown(function() scratch:remove() end)

  local function assert_as_one_process(out, names)
    for _, name in ipairs(names) do
      assert.is_true(scratch:read("one/" .. name) == scratch:read(out .. "/" .. name), name)
    end
  end

  plain("three shards merge into the files of one process, and a lost one is named", function()
    scratch:check(
      SIMULATE .. "--out parts --shard 1/3 && " .. SIMULATE .. "--out parts --shard 3/3"
    )
    local early = scratch:run "lamina merge parts"
    assert.equal(1, early.status)
    assert.matches("shard 2/3 is missing", early.err)
    assert.same({ "blocks" }, shell.list(scratch:path "parts"))
    assert.matches("Shard 2/3 is done", scratch:check(SIMULATE .. "--out parts --shard 2/3"))
    scratch:check "lamina merge parts"
    assert_as_one_process("parts", { "histograms.npy", "result.json", "report.html" })

    scratch:check "rm parts/*.* parts/blocks/*/000002-*"
    local again = scratch:run(SIMULATE .. "--out parts")
    assert.matches("shard 2/3 is missing.*specimens: 2 in .* 64 kept from before", again.err)
    assert_as_one_process("parts", { "histograms.npy", "result.json", "report.html" })
  end)

  it("a wrong shard or folder is refused", function()
    assert.matches("--shard must be K/N", scratch:run(SIMULATE .. "--shard 4/3").err, 1, true)
    assert.matches("no shard has finished in 'one'", scratch:run("lamina merge one").err)
  end)

  describe("under mpirun", function()
    local with_mpi = package.searchpath("lamina.core.mpi", package.cpath) and it or pending
    -- MPICH keeps memory to the end, and its transports are kept to this machine's memory.
    local MPIRUN = "LSAN_OPTIONS=detect_leaks=0 UCX_TLS=self,sm timeout 60 mpirun.mpich "

    local whole = is_plain and with_mpi or pending
    whole("two ranks that share no folder give the histograms of one process", function()
      scratch:check "mkdir first second"
      local rank = "-n 1 -wdir %s " .. SIMULATE .. "--out . "
      local out = scratch:check(MPIRUN .. rank:format "first" .. ": " .. rank:format "second")
      assert.equal("66 histograms of 100 bins\nReport: ./report.html\n", out)
      assert_as_one_process("first", { "histograms.npy" })
      assert.equal(2, json.decode(scratch:read "first/result.json").ranks)
      assert.same({}, shell.list(scratch:path "second"))
    end)

    local function script(code)
      local line = MPIRUN .. "-n 2 lamina -e " .. shell.quote(code)
      return scratch:run(line)
    end

    with_mpi("the ranks take turns at a script's rows, and share the cores", function()
      local run = script [[
local function make() return { { tonumber(os.getenv "PMI_RANK"), lamina.runtime.threads() } } end
local rows = lamina.dataset.generate { count = 3, settings = {}, make = make }
if rows then print(require("lamina.json").encode(rows:totable())) end]]
      local share = math.max(tonumber(scratch:check "nproc") // 2, 1)
      assert.same({ { 0, share }, { 1, share }, { 0, share } }, json.decode(run.out))
    end)

    with_mpi("a rank that fails, differs or leaves early ends the job with the cause", function()
      local START = 'local rank, generate = os.getenv "PMI_RANK", lamina.dataset.generate '
      for cause, code in pairs {
        ["no such row"] = "generate { count = 2, settings = {}, \z
          make = function(row) return row == 1 and { 1 } or error 'no such row' end }",
        ["rank 1 has other options"] = "generate { count = 2, settings = { rank }, make = print }",
        ["all must make the same calls"] = "for _ = 1, 2 - rank do \z
          generate { count = 1, settings = {}, make = function() return { 1 } end } end",
      } do
        local run = script(START .. code)
        assert.matches(cause, run.err)
        assert.equal(1, run.status)
      end
    end)
  end)

  -- Only a Slurm whose one node is this machine sees the scratch folder.
  local is_local = '[ -f "${SLURM_CONF:-/etc/slurm/slurm.conf}" ] && \z
    [ "$(timeout 5 sinfo -h -o %N)" = "$(hostname -s)" ]'
  local with_slurm = scratch:run(is_local).status == 0 and plain or pending

  with_slurm("the example's job array gives the same files (needs a single-node Slurm)", function()
    local example = shell.quote(shell.ROOT .. "/examples/job_array.slurm")
    local merge = scratch:check(("sh %s 3 %s --out slurm"):format(example, OPTIONS)):match "%d+"
    scratch:check(('while [ -n "$(squeue -h -j %s)" ]; do sleep 1; done'):format(merge))
    assert.matches("0 in .* 66 kept from before", scratch:read(("slurm-%s.out"):format(merge)))
    assert_as_one_process("slurm", { "histograms.npy", "result.json", "report.html" })
  end)
end)
